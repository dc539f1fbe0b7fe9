"""Which of a page's addresses are worth the reader's room, and in what form."""

import re
from urllib.parse import quote, urljoin, urlsplit

MAX_LINK_LENGTH = 2_000
REPEAT_DISTANCE = 500
"""Characters within which main content gives an address once: a card links its name, price and button."""

_LINK_SCHEMES = ("http", "https", "ftp", "mailto", "tel")
_TRACKING = re.compile(
    r"(?:utm_\w+|(?:fb|g|d|y|tw|tt)clid|msclkid|[gw]braid|gad_source|srsltid|igshid|mc_[ce]id|mkt_tok"
    r"|_ga|_gl|_hs(?:enc|mi)|__hs(?:tc|sc|fp)|p[df]_rd_\w+|itm(?:prp|meta)|_trk(?:parms|sid))="
)
_BREAKS_A_LINK = re.compile(r"[\s\x00-\x1f()<>\\|`]")


def absolute_address(base: str | None, reference: str) -> str | None:
    """None for what cannot be followed: scripts, embedded data, broken addresses."""
    try:
        address = urljoin(base or "", reference.strip())
        scheme = urlsplit(address).scheme
    except ValueError:
        return None
    return address if scheme in _LINK_SCHEMES or (address and not scheme and not base) else None


class Addresses:
    def __init__(self, base: str | None, repeat_distance: int) -> None:
        self._base, self._repeat_distance = base, repeat_distance
        self._written_at: dict[str, int] = {}
        self.offset = 0
        """Where the block that is being written starts."""

    def stays_on_page(self, href: str) -> bool:
        """A fragment that starts with / or ! is another page of an application."""
        document, sign, fragment = href.partition("#")
        if not sign or fragment.startswith(("/", "!")):
            return False
        return not document or (
            self._base is not None and absolute_address(self._base, document) == self._base
        )

    def to_write(self, href: str, label: str) -> str | None:
        """None where the link is to be plain text."""
        address = absolute_address(self._base, href)
        if not address or address == label:
            return None
        address = _without_tracking(address)
        last = self._written_at.get(address)
        if len(address) > MAX_LINK_LENGTH or (
            last is not None and self.offset - last <= self._repeat_distance
        ):
            return None
        self._written_at[address] = self.offset
        return _BREAKS_A_LINK.sub(lambda found: quote(found[0]), address)


def _without_tracking(address: str) -> str:
    if not _TRACKING.search(address):
        return address
    parts = urlsplit(address)
    query = "&".join([it for it in parts.query.split("&") if not _TRACKING.match(it)])
    return parts._replace(query=query).geturl()
