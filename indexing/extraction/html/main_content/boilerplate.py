"""Boilerplate that the markup itself names: menus, footers, banners and the like."""

from collections.abc import Callable

from indexing.extraction.html.blocks import Element, Page
from indexing.extraction.html.classifier.hints import families_of, family_bits
from indexing.extraction.html.visibility import SCANT_TEXT, prose_before

MISNAMED_SHARE = 0.8
"""An element that holds more of the page's unlinked text is the content, whatever it is called."""

_MENU_TAGS = {"nav", "aside", "footer", "dialog"}
_MENU_ROLES = {"navigation", "banner", "contentinfo", "complementary", "dialog", "alertdialog", "menu"}
_EXTRAS = family_bits(
    *("named_menu", "named_side", "named_footer", "named_popup", "named_comments", "named_related"),
    *("named_share", "named_advert"),
)


def is_menu(element: Element) -> bool:
    return element.tag in _MENU_TAGS or element.attributes.get("role") in _MENU_ROLES


def is_extra(element: Element) -> bool:
    """By its class names too, which mislead more often than tags do."""
    return is_menu(element) or bool(families_of(element.tag, element.attributes) & _EXTRAS)


def boilerplate(page: Page, is_boilerplate: Callable[[Element], bool]) -> set[Element]:
    """Such elements, and all inside them."""
    before = prose_before(page)
    most = max(SCANT_TEXT, MISNAMED_SHARE * before[-1])
    found: set[Element] = set()
    for element in page.elements:
        if element.parent in found or (
            is_boilerplate(element) and before[element.end] - before[element.start] <= most
        ):
            found.add(element)
    return found
