"""URL rules that every tool shares: the default scheme, tracking parameters and route fragments."""

import re

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))", re.IGNORECASE)
_PLAIN_HTTP = re.compile(r"(?:localhost|[\d.]+|\[[^\]]*\]|[^/?#]*:(?!443\b)\d+)(?:[/?#]|$)", re.IGNORECASE)
TRACKING_PARAMETER = re.compile(
    r"utm_\w+|(?:g|d|fb|ms|tw|tt|y)clk?id|[gw]braid|gad_source|srsltid|igshid|mc_[ce]id|mkt_tok|_ga|_gl"
    r"|_hs(?:enc|mi)|__hs(?:tc|sc|fp)|p[df]_rd_\w+|itm(?:prp|meta)|_trk(?:parms|sid)|ref_src|guccounter",
    re.IGNORECASE,
)


def with_scheme(url: str) -> str:
    """http for localhost, an IP address or a port other than 443, as browsers assume; otherwise https."""
    if _SCHEME.match(url := url.strip()):
        return url
    url = url.removeprefix("//")
    return f"{'http' if _PLAIN_HTTP.match(url) else 'https'}://{url}"


def is_route(fragment: str) -> bool:
    """`#/inbox` and `#!inbox` name a page of a scripted site, not a place on one."""
    return fragment.startswith(("/", "!"))
