"""Chat identity, which keeps consent, cached pages and browser state apart."""

import secrets
from typing import Any

from cachetools import TTLCache
from mcp.server import ServerRequestContext
from mcp_types.version import MODERN_PROTOCOL_VERSIONS
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from server.consent import IDLE_SECONDS, MAX_CHATS

CONVERSATION_KEYS = ("vscode.conversationId", "threadId")
_COOKIE = "fieldglass_client"
_SCOPE_KEY = "fieldglass.client"
_SOCKET_SECONDS = 5


def chat_of(context: ServerRequestContext[Any, Any]) -> str:
    meta: dict[str, Any] = dict(context.meta or {})
    if conversation := next((meta[key] for key in CONVERSATION_KEYS if meta.get(key)), None):
        return f"conversation {conversation}"
    request = context.request
    if not isinstance(request, Request):
        return "stdio"
    if request.url.path != "/mcp":
        return f"sse {request.query_params['session_id']}"
    if context.protocol_version not in MODERN_PROTOCOL_VERSIONS:
        return f"session {request.headers['mcp-session-id']}"
    client = context.session.client_params
    return f"client {request.scope[_SCOPE_KEY]} {client.client_info.name if client else ''}"


class RecogniseClients:
    """Stands in for the connection that the stateless protocol lacks.

    A client is known by a cookie. One that is seen to ignore cookies, by sending a second request without
    one on the same socket, is known by its address and program from then on.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._sockets_given_a_cookie: TTLCache[object, bool] = TTLCache(MAX_CHATS, _SOCKET_SECONDS)
        self._programs_without_cookies: TTLCache[str, bool] = TTLCache(MAX_CHATS, 48 * IDLE_SECONDS)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] != "/mcp":
            return await self._app(scope, receive, send)
        request = Request(scope)
        if cookie := request.cookies.get(_COOKIE):
            return await self._app({**scope, _SCOPE_KEY: f"cookie {cookie}"}, receive, send)
        program = f"program {request.client and request.client.host} {request.headers.get('user-agent')}"
        cookie = secrets.token_urlsafe(16)
        identity = f"cookie {cookie}"
        if request.client in self._sockets_given_a_cookie or program in self._programs_without_cookies:
            self._programs_without_cookies[program] = True
            identity = program

        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                header = f"{_COOKIE}={cookie}; Path=/mcp; HttpOnly; SameSite=Strict"
                MutableHeaders(scope=message).append("set-cookie", header)
                self._sockets_given_a_cookie[request.client] = True
            await send(message)

        return await self._app({**scope, _SCOPE_KEY: identity}, receive, send_with_cookie)
