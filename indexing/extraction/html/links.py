"""Link URLs: made absolute, rid of tracking parameters, and not repeated."""

import re
from urllib.parse import quote, urljoin, urlsplit

from indexing.text.urls import TRACKING_PARAMETER, is_route

MAX_LINK_LENGTH = 2_000
REPEAT_DISTANCE = 500
"""Characters within which main content gives an address once: a card links its name, price and button."""

_LINK_SCHEMES = ("http", "https", "ftp", "mailto", "tel")
_BREAKS_A_LINK = re.compile(r"[\s\x00-\x1f()<>\\|`]")


def absolute_url(base: str | None, reference: str) -> str | None:
    """None for what cannot be followed: scripts, embedded data, broken addresses."""
    try:
        url = urljoin(base or "", reference.strip())
        scheme = urlsplit(url).scheme
    except ValueError:
        return None
    return url if scheme in _LINK_SCHEMES or (url and not scheme and not base) else None


class LinkUrls:
    def __init__(self, base: str | None, repeat_distance: int) -> None:
        self._base, self._repeat_distance = base, repeat_distance
        self._written_at: dict[str, int] = {}
        self.offset = 0
        """Where the block that is being written starts."""

    def stays_on_page(self, href: str) -> bool:
        document, sign, fragment = href.partition("#")
        if not sign or is_route(fragment):
            return False
        return not document or (self._base is not None and absolute_url(self._base, document) == self._base)

    def to_write(self, href: str, label: str) -> str | None:
        """None where the link is to be plain text."""
        url = absolute_url(self._base, href)
        if not url or url == label:
            return None
        url = _without_tracking(url)
        last = self._written_at.get(url)
        if len(url) > MAX_LINK_LENGTH or (last is not None and self.offset - last <= self._repeat_distance):
            return None
        self._written_at[url] = self.offset
        return _BREAKS_A_LINK.sub(lambda found: quote(found[0]), url)


def _without_tracking(url: str) -> str:
    if "?" not in url:
        return url
    parts = urlsplit(url)
    pairs = parts.query.split("&")
    kept = [pair for pair in pairs if not TRACKING_PARAMETER.fullmatch(pair.partition("=")[0])]
    return url if kept == pairs else parts._replace(query="&".join(kept)).geturl()
