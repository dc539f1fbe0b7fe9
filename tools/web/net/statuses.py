"""What an HTTP status means for the caller."""

import time
from email.utils import mktime_tz, parsedate_tz
from http.client import responses

from tools.results import Failure

LOGIN_ADVICE = "If the person wants, log in with web_browse and then fetch again; or use another source."

_BY_STATUS = {
    401: ("login_required", LOGIN_ADVICE),
    402: ("login_required", f"The page is for subscribers. {LOGIN_ADVICE}"),
    403: ("forbidden", "It may refuse programs or need a login: try web_browse, or use another source."),
    404: ("not_found", "Check the address, or look for the page with web_search."),
    407: ("proxy_failed", "Ask the person to put the proxy's user name and password in --proxy."),
    410: ("not_found", "The page was removed: look for a copy with web_search."),
    451: ("forbidden", "The site withholds the page in this country: use another source."),
}


def status_failure(status: int, retry_after: str = "") -> Failure | None:
    if 200 <= status < 300:
        return None
    who = "proxy" if status == 407 else "site"
    what = f"The {who} answered {status} {responses.get(status, '')}".rstrip() + "."
    if status == 429:
        return Failure("rate_limited", what, f"Try again {_when(retry_after)}, or use another source.")
    if 500 <= status < 600:
        advice = f"The fault is the site's: try again {_when(retry_after)}, or use another source."
        return Failure("site_error", what, advice)
    code, advice = _BY_STATUS.get(status, ("http_error", "Check the address, or use another source."))
    return Failure(code, what, advice)


def _when(retry_after: str) -> str:
    """Retry-After holds seconds or a date."""
    try:
        date = parsedate_tz(retry_after)
        seconds = round(mktime_tz(date) - time.time()) if date else int(retry_after)
    except (ValueError, OverflowError):
        return "later"
    return f"in {seconds} seconds" if 0 < seconds < 10**7 else "later"
