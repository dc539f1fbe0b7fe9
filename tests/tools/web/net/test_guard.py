"""Verdicts on a network of the test's own making, so that even a broken guard sends nothing."""

from contextlib import aclosing
from ipaddress import ip_network

import anyio
import pytest

from tools.results import Failure
from tools.web.net.client import WebClient
from tools.web.net.guard import Guard

PUBLIC, PUBLIC_V6 = "93.184.216.34", "2606:2800:220:1::1"
NOT_PUBLIC = {
    "loopback": "127.0.0.1 127.255.255.254 ::1",
    "unspecified": "0.0.0.0 0.1.2.3 ::",
    "private": "10.0.0.1 172.16.0.1 172.31.255.255 192.168.1.1 fc00::1 fd12:3456::1 fec0::1",
    "link-local": "169.254.0.1 169.254.169.254 fe80::1",
    "shared": "100.64.0.1 100.127.255.255",
    "multicast": "224.0.0.1 239.255.255.250 ff02::1 ff0e::1",
    "reserved": "240.0.0.1 255.255.255.255 192.0.0.9 198.18.0.1 168.63.129.16 100::1 4000::1",
    "documentation": "192.0.2.1 198.51.100.1 203.0.113.1 2001:db8::1 3fff::1",
    "mapped": "::ffff:127.0.0.1 ::ffff:a00:1 ::127.0.0.1 ::ffff:0:10.0.0.1",
    "NAT64": "64:ff9b::7f00:1 64:ff9b::10.0.0.1 64:ff9b::e000:1 64:ff9b:1::1",
    "6to4 and Teredo": "2002:7f00:1::1 2002:c0a8:101::1 192.88.99.1 2001:0:4136:e378:8000:63bf:3fff:fdd2",
}


class Network:
    """Resolves from a table, and connects every address that passes to one loopback site."""

    def __init__(self, site):
        self.site, self.names, self.dialled = site, {}, []
        self.refusing, self.silent, self.own = set(), set(), []

    async def resolve(self, host):
        if host not in self.names:
            raise OSError("no such name")
        answers = self.names[host]
        return answers if isinstance(answers, list) else next(answers)

    async def dial(self, address, port):
        self.dialled.append((address, port))
        if address in self.refusing:
            raise ConnectionRefusedError
        if address in self.silent:
            await anyio.sleep_forever()
        return await anyio.connect_tcp("127.0.0.1", self.site.server_port)

    def client(self, *allowed):
        return aclosing(WebClient(Guard(allowed, self.resolve, self.dial, lambda: self.own)))

    async def verdict(self, url, *allowed):
        async with self.client(*allowed) as client:
            return outcome(await client.request(url))


def outcome(response):
    return response.code if isinstance(response, Failure) else response.content.decode()


def address_of(ip):
    return f"http://[{ip}]/" if ":" in ip else f"http://{ip}/"


@pytest.fixture
def network(site):
    site.page("/", "reached")
    return Network(site)


@pytest.mark.parametrize("kind", NOT_PUBLIC)
async def test_an_address_that_is_not_public_is_refused_as_written_and_behind_a_name(network, kind):
    for ip in NOT_PUBLIC[kind].split():
        network.names["site.test"] = [ip]
        assert await network.verdict(address_of(ip)) == "blocked_address", ip
        assert await network.verdict("https://site.test/") == "blocked_address", ip
    assert network.dialled == []


async def test_public_addresses_pass_even_next_to_a_refused_range(network):
    public = [PUBLIC, PUBLIC_V6, "172.15.255.255", "172.32.0.1", "100.128.0.1", "64:ff9b::5db8:d822"]
    assert [await network.verdict(address_of(ip)) for ip in public] == ["reached"] * len(public)
    assert network.dialled == [(ip, 80) for ip in public]


async def test_other_spellings_of_an_address_gain_nothing(network):
    for host in ("2130706433", "0x7f000001", "017700000001", "127.1", "0x7f.1", "0", "10.1", "127。0。0。1"):
        assert await network.verdict(f"http://{host}/") == "blocked_address", host
    for host in ("0177.0.0.1", "[fe80::1%25eth0]", "%31%32%37.0.0.1", "①②⑦.0.0.1", "127.0.0.1."):
        assert await network.verdict(f"http://{host}/") in ("blocked_address", "bad_address", "unknown_host")
    assert network.dialled == []


async def test_the_computers_own_public_looking_network_is_refused(network):
    network.own = [ip_network(PUBLIC), ip_network("2606:2800:220:1::/64")]
    for ip in (PUBLIC, PUBLIC_V6):
        assert await network.verdict(address_of(ip)) == "blocked_address"


async def test_credentials_and_other_schemes_are_refused(network):
    network.names["site.test"] = [PUBLIC]
    for url in (
        *("http://me:secret@site.test/", "http://site.test@127.0.0.1/", "http://127.0.0.1\\@site.test/"),
        *("file:///notes.txt", "ftp://site.test/", "gopher://site.test/", "ws://site.test/"),
        *("data:text/html,hi", "javascript:alert(1)", "view-source:http://site.test/"),
    ):
        assert await network.verdict(url) == "blocked_address", url
    assert network.dialled == []


async def test_what_is_no_address_is_named_so(network):
    for url in (
        *("http://", "http://site.test:0/", "http://site.test:99999/", "http://site.test:http/"),
        *("http://[::1/", "http://xn--/", "http://site.test/\r\nCookie: a=b"),
    ):
        assert await network.verdict(url) == "bad_address", url
    assert await network.verdict("http://nowhere.test/") == "unknown_host"


async def test_one_private_answer_condemns_a_name(network):
    network.names = {"a.test": [PUBLIC, "10.0.0.1"], "b.test": ["::1", PUBLIC_V6]}
    assert [await network.verdict(f"http://{name}/") for name in network.names] == ["blocked_address"] * 2
    assert network.dialled == []


async def test_a_name_that_changes_its_answer_is_reached_only_where_it_was_checked(network):
    network.names["site.test"] = iter([[PUBLIC], ["127.0.0.1"]])
    network.site.page("/", "reached", headers={"Connection": "close"})
    async with network.client() as client:
        verdicts = [outcome(await client.request("http://site.test/")) for _ in range(2)]
    assert verdicts == ["reached", "blocked_address"]
    assert network.dialled == [(PUBLIC, 80)]
    assert network.site.requests[0].headers["Host"] == "site.test"


async def test_the_next_answer_is_tried_when_one_refuses_or_stays_silent(network):
    network.names["site.test"] = [PUBLIC_V6, "172.32.0.1", PUBLIC]
    network.silent, network.refusing = {PUBLIC_V6}, {"172.32.0.1"}
    assert await network.verdict("http://site.test/") == "reached"
    assert await network.verdict("http://172.32.0.1/") == "unreachable"


async def test_every_redirect_is_judged(network):
    network.names = {"site.test": [PUBLIC], "inner.test": ["192.168.0.1"]}
    for target in ("http://127.0.0.1/", "//inner.test/", "http://0x7f.1/", "file:///a", "//me:pw@site.test/"):
        network.site.page("/go", "", status=302, headers={"Location": target})
        assert await network.verdict("http://site.test/go") == "blocked_address", target
    assert set(network.dialled) == {(PUBLIC, 80)}


@pytest.mark.parametrize(
    ("allowed", "url", "verdict"),
    [
        ("wiki.test", "http://wiki.test:8080/", "reached"),
        ("WIKI.test:8080", "http://wiki.test.:8080/", "reached"),
        ("http://wiki.test:8080/start", "http://wiki.test:8080/", "reached"),
        ("bücher.test", "http://BÜCHER.test/", "reached"),
        ("10.0.0.5:80", "http://10.0.0.5/", "reached"),
        ("::1", "http://[::1]:81/", "reached"),
        ("[::1]:81", "http://[0:0:0:0:0:0:0:1]:81/", "reached"),
        ("wiki.test:8080", "http://wiki.test:8081/", "blocked_address"),
        ("wiki.test", "http://sub.wiki.test/", "blocked_address"),
        ("wiki.test", "http://10.0.0.5/", "blocked_address"),
        ("10.0.0.5", "http://wiki.test/", "blocked_address"),
        ("wiki.test:port", "http://wiki.test/", "blocked_address"),
        ("*", "http://wiki.test/", "blocked_address"),
    ],
)
async def test_an_exception_covers_only_what_it_names(network, allowed, url, verdict):
    names = ("wiki.test", "wiki.test.", "sub.wiki.test", "xn--bcher-kva.test")
    network.names = {name: ["10.0.0.5"] for name in names}
    assert await network.verdict(url, allowed) == verdict


async def test_trust_in_a_provider_reaches_no_other_request_or_host(network):
    network.names = {"search.test": ["10.0.0.5"], "inner.test": ["10.0.0.6"]}
    network.site.page("/go", "", status=302, headers={"Location": "http://inner.test/"})
    async with network.client() as client:
        assert outcome(await client.request("http://search.test/", trusted=True)) == "reached"
        assert outcome(await client.request("http://search.test/")) == "blocked_address"
        assert outcome(await client.request("http://search.test/go", trusted=True)) == "blocked_address"


async def test_fetch_reaches_a_local_site_only_by_the_flag_that_the_refusal_names(connect, site):
    url = site.page("/", "<p>Inner page</p>")
    async with connect() as assistant:
        refused = await assistant.call("fetch", url=url)
    assert (refused.error, site.requests) == ("blocked_address", [])
    assert f"--allow-host {site.host}" in refused.text
    async with connect("--allow-host", site.host) as assistant:
        assert (await assistant.call("fetch", url=url)).body == "Inner page"
