"""The read and screenshot steps."""

from dataclasses import dataclass

from playwright.async_api import FloatRect

from indexing.document import Document
from indexing.extraction.source import Source
from tools.contract import Call
from tools.documents import extract_document
from tools.results import Failure
from tools.web.browser.page_scripts import ask
from tools.web.browser.session import Session
from tools.web.browser.snapshot import Control
from tools.web.browser.steps import Stopped
from tools.web.browser.tab import SNAPSHOT_SECONDS, Tab

PICTURE_PIXELS = 2000
_JPEG_QUALITY = 80
_EXTENT = """() => ({x: scrollX, y: scrollY, width: innerWidth, height: innerHeight,
    page: document.documentElement.scrollHeight})"""


@dataclass(frozen=True, slots=True)
class Screenshot:
    jpeg: bytes
    caption: str


async def page_html(tab: Tab) -> str:
    """What is displayed, with shadow DOM written out in place."""
    tab.check_url()
    return str(await tab.patiently(lambda: ask(tab.page.main_frame, "html"), SNAPSHOT_SECONDS))


async def read(tab: Tab, call: Call) -> Document:
    html = (await page_html(tab)).encode()
    source = Source(html, "page.html", media_type="text/html", charset="utf-8", url=tab.page.url)
    if isinstance(document := await extract_document(call.services, source), Failure):
        raise Stopped.by(document)
    return document


async def screenshot(session: Session, control: Control | None, is_full: bool) -> Screenshot:
    """A tall page is cut rather than shrunk, so that its text stays legible."""
    tab, passwords = session.tab, session.state.passwords.pattern
    tab.check_url()
    box = None
    if control:
        await control.element.ask("reveal")
        box = await (await control.element.handle()).bounding_box()
    window = await tab.patiently(lambda: tab.page.evaluate(_EXTENT), SNAPSHOT_SECONDS)
    area = FloatRect(x=window["x"], y=window["y"], width=window["width"], height=window["height"])
    if box and box["width"] and box["height"]:
        area = FloatRect(**{**box, "x": max(0, box["x"] + area["x"]), "y": max(0, box["y"] + area["y"])})
    elif is_full:
        area["height"] = max(area["height"], window["page"] - area["y"])
    area["width"], area["height"] = min(area["width"], PICTURE_PIXELS), min(area["height"], PICTURE_PIXELS)
    beyond_window = bool(box) or is_full
    jpeg = await tab.page.screenshot(
        type="jpeg",
        quality=_JPEG_QUALITY,
        full_page=beyond_window,
        clip=area if beyond_window else None,
        mask=[frame.get_by_text(passwords) for frame in tab.page.frames] if passwords else None,
        timeout=SNAPSHOT_SECONDS * 1000,
    )
    top, bottom = round(area["y"]), round(area["y"] + area["height"])
    caption = (
        f"The screenshot shows {top:,} to {bottom:,} px of a page {max(bottom, window['page']):,} px tall."
    )
    return Screenshot(
        jpeg, caption + (" Scroll for the rest." if bottom < window["page"] and not box else "")
    )
