"""Clicks, hovers and keys."""

import re
from typing import Literal

import anyio
from playwright.async_api import Error, Page
from playwright.async_api import TimeoutError as ActionTimeout

from tools.web.browser.actions.targets import FIND_SECONDS, RETRY_SECONDS
from tools.web.browser.page_text import quoted
from tools.web.browser.playwright_internals import ErrorText, click_was_sent
from tools.web.browser.snapshot import Control
from tools.web.browser.steps import Stopped

ACTION_MS = 5000

_KEYS = {
    **{
        name.lower(): name
        for name in (
            *("Enter", "Tab", "Escape", "Backspace", "Delete", "Insert", "Home", "End", "PageUp", "PageDown"),
            *("Space", "Shift", "Alt", "Meta", "ControlOrMeta", *(f"F{number}" for number in range(1, 13))),
        )
    },
    **{
        f"{arrow}{way.lower()}": f"Arrow{way}"
        for way in ("Up", "Down", "Left", "Right")
        for arrow in ("", "arrow")
    },
    **dict.fromkeys(("ctrl", "control", "cmd", "command"), "ControlOrMeta"),
    "return": "Enter",
    "esc": "Escape",
    "del": "Delete",
    "option": "Alt",
}


async def require_enabled(control: Control) -> None:
    deadline = anyio.current_time() + FIND_SECONDS
    while "disabled" in await control.element.ask("states"):
        if anyio.current_time() >= deadline:
            raise Stopped("disabled", f"The {control.label} is disabled.", "Do what the page needs first.")
        await anyio.sleep(RETRY_SECONDS)


async def click(control: Control, count: int = 1, button: Literal["left", "right"] = "left") -> None:
    await require_enabled(control)
    if not await _takes_pointer(control) and (count, button) == (1, "left"):
        await control.element.ask("press")
        return
    handle = await control.element.handle()
    try:
        await handle.click(click_count=count, button=button, timeout=ACTION_MS, no_wait_after=True)
    except ActionTimeout as error:
        # Once the click is sent, what takes long is the page's own handler.
        if not click_was_sent(error):
            what = f"The {control.label} kept moving, or something lay over it."
            raise Stopped("not_clickable", what, "Close what covers it, or wait and try again.") from None


async def hover(control: Control) -> None:
    is_direct = await _takes_pointer(control)
    await (await control.element.handle()).hover(timeout=ACTION_MS, force=not is_direct)


async def _takes_pointer(control: Control) -> bool:
    """False for a control that a person works through its label or decoration."""
    deadline = anyio.current_time() + FIND_SECONDS
    while (approach := await control.element.ask("approach"))["way"] in ("covered", "hidden"):
        if anyio.current_time() < deadline:
            await anyio.sleep(RETRY_SECONDS)
        elif approach["way"] == "hidden":
            raise Stopped("not_clickable", f"The {control.label} is hidden now.", "Open what holds it first.")
        else:
            what = f"The {control.label} is covered by {quoted(approach['by'] or 'another element')}."
            raise Stopped("not_clickable", what, "Close that first, or press Escape.")
    return bool(approach["way"] == "pointer")


def key_name(written: str) -> str:
    parts = re.split(r"\s*\+\s*(?=.)", written.strip() or "Space")
    names = [_KEYS.get(re.sub(r"[\s_-]", "", part.lower()), part) for part in parts]
    if len(names) > 1 and len(names[-1]) == 1 and "Shift" not in names:
        names[-1] = names[-1].lower()
    return "+".join(names)


async def press(page: Page, key: str) -> None:
    try:
        await page.keyboard.press(key)
    except Error as error:
        if not ErrorText.UNKNOWN_KEY.is_in(error):
            raise
        for modifier in {"Shift", "Alt", "Meta", "ControlOrMeta"}.intersection(key.split("+")):
            await page.keyboard.up(modifier)
        advice = "Name one key, such as Enter, ArrowDown or Control+A. For text, use fill."
        raise Stopped("bad_step", "That is not a key.", advice) from None
