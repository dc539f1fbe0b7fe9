"""Fills fields, picks options, ticks boxes and attaches files."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import anyio
from playwright.async_api import Error, Frame
from playwright.async_api import TimeoutError as ActionTimeout
from rapidfuzz import fuzz

from tools.files.policy import PathPolicy
from tools.results import Failure
from tools.web.browser.actions.pointer import ACTION_MS, click, require_enabled
from tools.web.browser.actions.targets import FIND_SECONDS, RETRY_SECONDS, find_any, plain
from tools.web.browser.page_scripts import Gone, ask
from tools.web.browser.page_text import inert, quoted
from tools.web.browser.playwright_internals import ErrorText
from tools.web.browser.session import Session
from tools.web.browser.snapshot import Control, listed
from tools.web.browser.steps import Stopped
from tools.web.browser.tab import HUNG_SECONDS

TICKED = ("checkbox", "radio")
LISTED_OPTIONS = 30

_FORMATS = {
    "date": "2026-03-31",
    "time": "14:30",
    "datetime": "2026-03-31T14:30",
    "month": "2026-03",
    "week": "2026-W14",
    "color": "#336699",
}


async def fill(session: Session, control: Control, text: str) -> None:
    if control.role == "password" or plain(control.name).endswith("password"):
        page = await session.tab.snapshot(session.refs)
        session.state.passwords.add(text, f"{page.url}\n{page.text}")
    session.tab.filled.add(control.ref)
    await require_enabled(control)
    entry = await control.element.ask("entry")
    if control.role == "select" or (control.role == "combobox" and entry == "none"):
        await select(session, control, text)
    elif control.role in TICKED:
        await set_checked(control, plain(text) not in ("false", "no", "off", "0", ""))
    elif "readonly" in control.states:
        raise Stopped("disabled", f"The {control.label} is read-only.", "Click it: it may open a picker.")
    elif entry == "keyboard":
        await (await control.element.handle()).focus()
        keyboard = control.element.frame.page.keyboard
        await keyboard.press("ControlOrMeta+a")
        await (keyboard.insert_text(text) if text else keyboard.press("Delete"))
    elif entry == "field" and control.role not in ("button", "file"):
        await _fill_field(session, control, text)
    else:
        raise Stopped("bad_step", f"The {control.label} takes no text.", "Name a field, or click this.")


async def _fill_field(session: Session, control: Control, text: str) -> None:
    if not await control.element.ask("accepts", text):
        example = _FORMATS.get(control.role, "12.5, within its range")
        raise Stopped("bad_value", f"The {control.label} does not take that.", f"Write it like {example}.")
    await (await control.element.handle()).fill(text, timeout=ACTION_MS)
    try:
        await control.element.ask("keyUp")
        kept = await control.element.ask("value")
    except (Gone, Error):
        return  # the page reacted by replacing the field
    if control.role != "password" and kept.split() != text.split():
        session.note(f"The {control.label} changed the text to {quoted(kept)}.")


async def select(session: Session, control: Control, wanted: str) -> None:
    await require_enabled(control)
    if control.role == "select":
        options = await control.element.ask("options")
        is_one = "multiple" not in control.states or any(plain(wanted) == plain(it[0]) for it in options)
        names = [wanted] if is_one else wanted.split("\n" if "\n" in wanted else ",")
        chosen = [_option(control, options, name) for name in names]
        await (await control.element.handle()).select_option(index=chosen, timeout=ACTION_MS, force=True)
        session.tab.unfolded.discard(control.ref)
        return
    if control.role in TICKED:
        await set_checked(control, True)
        return
    if control.role == "textbox" and control.options:
        await _fill_field(session, control, wanted)
        return
    if "open" not in await control.element.ask("states"):
        await click(control)
    if await control.element.ask("entry") == "field" and "readonly" not in control.states:
        await _fill_field(session, control, wanted)
    await session.tab.settle(control.element.frame)
    await click(
        await find_any(session, [(wanted, ("option", "menuitem", "treeitem", *TICKED)), (wanted, ())])
    )


def _option(control: Control, options: Sequence[tuple[str, str, bool]], wanted: str) -> int:
    words = re.compile(rf"(?<!\w){re.escape(plain(wanted))}(?!\w)")
    found = (
        [at for at, (label, _, _) in enumerate(options) if plain(label) == plain(wanted)][:1]
        or [at for at, (_, value, _) in enumerate(options) if value == wanted][:1]
        or [at for at, (label, _, _) in enumerate(options) if words.search(plain(label))]
    )
    if len(found) == 1 and not options[found[0]][2]:
        return found[0]
    labels = [label for label, _, is_disabled in options if not is_disabled]
    nearest = sorted(labels, key=lambda label: -fuzz.WRatio(plain(wanted), plain(label)))[:LISTED_OPTIONS]
    what = f"The {control.label} has no single option {quoted(wanted)} that can be chosen."
    advice = f"Use one of these {len(nearest)}, the nearest of {len(labels)}."
    raise Stopped("bad_value", what, advice, inert(listed(nearest)))


async def set_checked(control: Control, wanted: bool) -> None:
    async def is_done() -> bool:
        return ("checked" in await control.element.ask("states")) == wanted

    if await is_done():
        return
    if control.role == "radio" and not wanted:
        raise Stopped("bad_step", "A radio button cannot be unchecked.", "Check another of its group.")
    await click(control)
    deadline = anyio.current_time() + FIND_SECONDS
    with suppress(Gone, Error):  # the page reacted by replacing the box
        while control.role in TICKED and not await is_done():
            if anyio.current_time() >= deadline:
                what = f"The {control.label} was clicked but did not change."
                raise Stopped("no_effect", what, "See what the page says.")
            await anyio.sleep(RETRY_SECONDS)


def files_to_upload(policy: PathPolicy, paths: str) -> list[Path]:
    files = []
    for text in paths.splitlines():
        if isinstance(path := policy.resolve(text), Failure):
            raise Stopped.by(path)
        if not path.is_file():
            raise Stopped("not_found", f"{path} is not a file.", "Find it with search_files.")
        files.append(path)
    return files


async def upload(control: Control, files: Sequence[Path]) -> None:
    try:
        if control.role == "file":
            await (await control.element.handle()).set_input_files(files)
            return
        async with control.element.frame.page.expect_file_chooser(timeout=ACTION_MS) as opening:
            await click(control)
        await (await opening.value).set_files(files)
    except ActionTimeout:
        what = f"The {control.label} did not ask for a file."
        raise Stopped("bad_step", what, "Name the file field, or the button that opens it.") from None
    except Error as error:
        if not ErrorText.ONE_FILE_ONLY.is_in(error):
            raise
        raise Stopped("bad_value", f"The {control.label} takes one file.", "Give one path.") from None


async def require_accepted(session: Session, frame: Frame) -> None:
    """Raises `Stopped` if the browser has just refused to submit a form in the frame."""
    with suppress(Error), anyio.move_on_after(HUNG_SECONDS):
        answer = await ask(frame, "rejections")
        fields = [
            f"{session.refs.control(frame, answer['document'], token)} {quoted(message)}"
            for token, message in answer["fields"]
        ]
        if fields:
            what = "The browser did not submit the form, because it rejects the fields below."
            raise Stopped("form_invalid", what, "Correct them and submit again.", "\n".join(fields))
