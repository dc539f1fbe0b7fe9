"""What the browser can reach, and whom it trusts."""

import socket
import ssl
import threading

import anyio
import pytest
import trustme

from tests.support.site import Site


async def test_nothing_in_the_browser_reaches_a_port_that_is_not_allowed(newcomer):
    site, tried = newcomer.site, threading.Event()
    site.route("/tried", lambda _, response: (tried.set(), response.reply()))
    with Site() as inner:
        secret = inner.page("/", "secret")
        redirect = site.page("/go", "", status=302, headers={"Location": secret})
        attempt = f"fetch('{secret}').catch(() => fetch('/tried'))"
        site.page("/worker.js", attempt, content_type="text/javascript")
        for url in (secret, redirect, "file:///notes.txt", "chrome://version", "view-source:" + site.url):
            assert (await newcomer.call(url=url)).error == "blocked_address", url
            assert (await newcomer.do(("goto", url))).error == "blocked_address", url
        reply = await newcomer.open(
            f"<p>Outer page</p><img src='{secret}'><img src='/go'><iframe src='{secret}'></iframe>"
            f"<a href='file:///notes.txt'>File</a><a href='{secret}' target=_blank>Popup</a>"
            f"<script>{attempt}; new WebSocket('ws://{inner.host}/'); new Worker('/worker.js');"
            "navigator.serviceWorker.register('/worker.js')</script>"
        )
        assert "Outer page" in reply.body and "not a public address" in reply.notes[0]
        assert await anyio.to_thread.run_sync(tried.wait, 30)
        assert (await newcomer.do(("click", "File"))).error == "blocked_address"
        assert (await newcomer.do(("click", "Popup"))).error == "blocked_address"
    assert inner.requests == []


async def test_webrtc_sends_nothing_round_the_proxy(visitor):
    with socket.socket(type=socket.SOCK_DGRAM) as listener:
        listener.bind(("127.0.0.1", 0))
        listener.setblocking(False)
        reply = await visitor.open(
            f"<body><script>const call = new RTCPeerConnection({{iceServers: [{{urls: "
            f"'stun:127.0.0.1:{listener.getsockname()[1]}'}}]}}); call.createDataChannel('');"
            "call.onicegatheringstatechange = () => setTimeout(() => document.body.innerText = 'Tried', 500);"
            "call.setLocalDescription()</script>",
            ("wait", None, "Tried"),
        )
        assert reply.body == "Tried"
        with pytest.raises(BlockingIOError):
            listener.recv(1)


async def test_a_site_that_asks_for_a_password_is_not_given_the_proxys(visitor):
    url = visitor.site.page("/basic", "Members", status=401, headers={"WWW-Authenticate": "Basic realm=x"})
    assert "401" in (await visitor.call(url=url)).text
    assert not any(request.headers["Authorization"] for request in visitor.site.requests)


async def test_the_ca_file_is_trusted_and_no_other_private_authority(connect, tmp_path):
    def secure_site(authority):
        authority.issue_cert("127.0.0.1").configure_cert(tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER))
        return Site(tls)

    company, ca_file = trustme.CA(), tmp_path / "company.pem"
    ca_file.write_bytes((trustme.CA().cert_pem.bytes() + company.cert_pem.bytes()).replace(b"\n", b"\r\n"))
    with secure_site(company) as known, secure_site(trustme.CA()) as stranger:
        known.page("/", "Intranet")
        async with connect(
            "--ca-file", ca_file, "--allow-host", known.host, "--allow-host", stranger.host
        ) as assistant:
            assert (
                await assistant.call("web_browse", query=f"see (https://{known.host}/)")
            ).body == "Intranet"
            assert (
                await assistant.call("web_browse", url=f"https://{stranger.host}/")
            ).error == "bad_certificate"


async def test_a_query_opens_a_bare_address_only_while_no_page_is_open(newcomer, names_looked_up):
    assert (await newcomer.call(query="write to ada@mail.test")).error == "no_page"
    await newcomer.call(query="the prices on shop.test/plans, please")
    assert "shop.test" in names_looked_up
    await newcomer.open("Files: report.test")
    assert (await newcomer.call(query="report.test")).body == "Files: report.test"
