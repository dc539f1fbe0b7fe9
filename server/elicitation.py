"""MCP elicitation of consent, in the way that the host's protocol version allows."""

from typing import Any

import anyio
import mcp_types as types
from mcp import MCPError
from mcp.server import ServerRequestContext
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from server.consent import QUESTION, Asker, Decision

_KEY = "consent"
# The field is required because a host may accept an empty form without showing it.
_FORM = {
    "type": "object",
    "properties": {"allow": {"type": "boolean", "title": "Allow web access in this chat"}},
    "required": ["allow"],
}
QUESTION_RESULT = types.InputRequiredResult(
    input_requests={
        _KEY: types.ElicitRequest(
            params=types.ElicitRequestFormParams(message=QUESTION, requested_schema=_FORM)
        )
    },
    request_state=_KEY,
)


def asker_for(context: ServerRequestContext[Any, Any], params: types.CallToolRequestParams) -> Asker | None:
    capabilities = context.session.client_capabilities
    modes = capabilities.elicitation if capabilities else None
    if modes is None or (modes.form is None and modes.url is not None):
        return None

    async def ask() -> Decision | None:
        try:
            return _answer(await context.session.elicit_form(QUESTION, _FORM, context.request_id))
        except (MCPError, ValueError, anyio.BrokenResourceError, anyio.ClosedResourceError):
            return None

    if context.protocol_version not in MODERN_PROTOCOL_VERSIONS:
        return Asker(ask)
    # The state is sealed, so only a call that was sent the question can carry an answer.
    response = (params.input_responses or {}).get(_KEY) if params.request_state == _KEY else None
    return Asker(None, _answer(response) if isinstance(response, types.ElicitResult) else None)


def _answer(response: types.ElicitResult) -> Decision:
    agreed = response.action == "accept" and (response.content or {}).get("allow") is True
    return Decision.YES if agreed else Decision.NO
