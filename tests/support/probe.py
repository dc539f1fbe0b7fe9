"""A real client on a server whose tools a test supplies."""

from contextlib import asynccontextmanager
from dataclasses import replace

from mcp import Client

from server.dispatch import Dispatcher
from server.protocol import build_server
from server.registry import TOOLS
from tests.support.assistant import Assistant
from tools.results import Listing, Record
from tools.services import open_services
from tools.settings import Settings


async def echo(params, call):
    return Listing([Record(params.model_dump_json(exclude_defaults=True))])


@asynccontextmanager
async def probe(handler=echo, consent="allow", **client_options):
    """Our own tools, with `handler` in place of theirs."""
    tools = {tool.name: replace(tool, handler=handler) for tool in TOOLS}
    async with open_services(Settings(consent=consent)) as services:
        dispatcher = Dispatcher(tools, services)
        async with Client(build_server(dispatcher), **client_options) as client:
            yield Assistant(client)
