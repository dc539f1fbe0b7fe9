"""The wait step."""

import re

import anyio

from tools.contract import Call
from tools.web.browser.actions.targets import plain
from tools.web.browser.page_scripts import ask
from tools.web.browser.page_text import quoted
from tools.web.browser.session import Session
from tools.web.browser.steps import Step, Stopped
from tools.web.browser.tab import HUNG_SECONDS

WAIT_SECONDS = 15.0
POLL_SECONDS = 0.2

_SECONDS = re.compile(r"(\d+(?:\.\d+)?) ?(?:s|sec|seconds?)|(\d(?:\.\d+)?|10)")
_MILLISECONDS = re.compile(r"(\d+) ?ms|(\d{1,3}00)")
_MARKUP = re.compile(r"\[e\d+[a-z ]*:?|[][]")


async def wait(session: Session, step: Step, call: Call) -> None:
    """For text to appear, for a target to go (value "gone"), or for a time."""
    until_gone = bool(step.target) and plain(step.value or "") in ("gone", "hidden")
    text = ((step.target if until_gone else step.value or step.target) or "").strip()
    limit = call.seconds_left(HUNG_SECONDS, WAIT_SECONDS)
    if (seconds := _duration(text)) is not None:
        await anyio.sleep(min(limit, seconds))
        session.note(f"Waited {min(limit, seconds):.3g} s. To wait for a number, put it in quotes.")
        return
    deadline = anyio.current_time() + limit
    while text and await _shows(session, text) == until_gone:
        if anyio.current_time() >= deadline:
            what = f"{quoted(text)} did not {'go' if until_gone else 'appear'} within {limit:.0f} s."
            raise Stopped("wait_timeout", what, "Wait again, or see what the page shows.")
        await anyio.sleep(POLL_SECONDS)


def _duration(text: str) -> float | None:
    if found := _SECONDS.fullmatch(text):
        return float(found[1] or found[2])
    if found := _MILLISECONDS.fullmatch(text):
        return float(found[1] or found[2]) / 1000
    return None


async def _shows(session: Session, text: str) -> bool:
    snapshot = await session.tab.snapshot(session.refs)
    shown = snapshot.text
    for field in snapshot.controls:
        if field.ref in session.tab.filled:  # the caller waits for the page's answer, not its own words
            shown = shown.replace(str(field), field.name)
    if plain(_MARKUP.sub("", session.refs.mask(text))) in plain(_MARKUP.sub("", shown)):
        return True
    return text[0] in "#." and bool(await ask(session.tab.page.main_frame, "bySelector", text))
