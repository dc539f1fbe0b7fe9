import re
import select
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection

import anyio
import httpx
import pytest
from mcp import Client
from mcp.client.sse import sse_client

from indexing.index.database import database_file
from tests.support.assistant import Assistant
from tests.support.index import eventually
from tests.support.program import PROGRAM, http_server, run
from tests.support.site import Site

ROUTES = [("POST", "/mcp"), ("GET", "/sse"), ("POST", "/messages/")]
CLIENTS = {
    "stateless": lambda address: Client(f"{address}/mcp"),
    "sessions": lambda address: Client(f"{address}/mcp", mode="legacy"),
    "sse": lambda address: Client(sse_client(f"{address}/sse"), mode="legacy"),
}


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("http")
    (folder / "settings.toml").write_text('root = "."\ndata_dir = "data"\nproviders = "searxng"')
    (folder / "note.txt").write_text("Owls hunt at night.")
    with (
        Site() as site,
        http_server("--settings", folder / "settings.toml", "--allow-host", site.host) as url,
    ):
        yield url, site.page("/", "Hello")


@pytest.mark.parametrize("client", CLIENTS)
async def test_each_transport_serves_and_keeps_consent_to_its_own_client(client, served):
    address, url = served
    async with CLIENTS[client](address) as one, CLIENTS[client](address) as other:
        first, second = Assistant(one), Assistant(other)
        assert (await first.call("read", path="note.txt")).body == "Owls hunt at night."
        code = re.search(r'consent="([^"]+)"', (await first.call("fetch", url=url)).text)[1]
        assert not (await first.call("fetch", url=url, consent=code)).is_error
        assert not (await first.call("fetch", url=url)).is_error
        assert (await second.call("fetch", url=url)).error == "consent_required"


@pytest.mark.parametrize(("method", "path"), ROUTES)
@pytest.mark.parametrize(
    ("headers", "status"),
    [({"Host": "rebound.example"}, 421), ({"Origin": "https://a.example"}, 403), ({"Origin": "null"}, 403)],
)
def test_a_foreign_host_or_origin_is_refused(method, path, headers, status, served):
    assert httpx.request(method, served[0] + path, headers=headers, trust_env=False).status_code == status


def test_an_idle_connection_stays_open_longer_than_a_client_would_reuse_it(served):
    with closing(HTTPConnection(served[0].removeprefix("http://"))) as connection:
        connection.request("GET", "/")
        connection.getresponse().read()
        closed, _, _ = select.select([connection.sock], [], [], httpx.Limits().keepalive_expiry + 1)
    assert not closed


def test_a_token_guards_every_route(flags):
    with http_server(*flags, "--token", "sesame") as address, httpx.Client(trust_env=False) as http:
        for method, path in ROUTES:
            for headers in ({}, {"Authorization": "Bearer wrong"}):
                assert http.request(method, address + path, headers=headers).status_code == 401
        with http.stream("GET", f"{address}/sse", headers={"Authorization": "Bearer sesame"}) as stream:
            assert stream.status_code == 200


def test_listening_off_loopback_needs_a_token(flags):
    ended = run("serve", *flags, "--transport", "http", "--host", "192.0.2.1")
    assert ended.returncode == 2
    assert "--token" in ended.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="Windows ends a process without telling it")
def test_a_stopped_server_shuts_down_in_order(flags):
    command = [PROGRAM, "--transport", "http", "--port", "0", *flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        next(line for line in server.stderr if line.startswith("Serving"))
        server.terminate()
        assert "Traceback" not in server.stderr.read()
    assert server.returncode == 0


async def test_indexing_starts_before_any_client_comes(flags, root, tmp_path):
    with http_server(*flags):
        await eventually(anyio.Path(database_file(tmp_path / "data" / "index")).exists, bool)
