"""Consent to web access, asked once for each chat."""

import secrets
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from enum import Enum, auto

import anyio
from anyio.abc import TaskGroup
from cachetools import TTLCache

from tools.results import Failure

IDLE_SECONDS = 30 * 60
ANSWER_SECONDS = 35
MAX_CHATS = 10_000

QUESTION = (
    "May Fieldglass use the internet in this chat? Searches go to search providers, pages are requested "
    "from their sites, and a 23 MB ranking model is downloaded once from huggingface.co."
)
_SETTING = "The person can start Fieldglass with --consent allow (FIELDGLASS_CONSENT=allow)"


class Decision(Enum):
    YES = auto()
    NO = auto()
    LATER = auto()
    """The question goes out in place of the reply, and the answer comes with a repeat of the call."""


Ask = Callable[[], Awaitable[Decision | None]]
"""Gives None, and never raises, where the host turns out to be unable to ask."""


@dataclass(frozen=True, slots=True)
class Asker:
    """A host's way of putting the question to the person."""

    ask: Ask | None
    """None where the question can only go out in place of a reply."""
    answer: Decision | None = None
    """What the person said to the question that an earlier round of this call sent."""


@dataclass
class _Question:
    expires: float
    closed: anyio.Event = field(default_factory=anyio.Event)
    answer: Decision | None = None


@dataclass
class _Chat:
    granted: bool = False
    code: str | None = None
    question: _Question | None = None

    def close_question(self, answer: Decision | None) -> None:
        self.granted |= answer is Decision.YES
        if self.question:
            self.question.answer = answer
            self.question.closed.set()
            self.question = None


class Consent:
    def __init__(self, setting: str, tasks: TaskGroup, clock: Callable[[], float] = time.monotonic) -> None:
        self._setting = setting
        self._tasks = tasks
        self._chats: TTLCache[str, _Chat] = TTLCache(MAX_CHATS, IDLE_SECONDS, clock)

    async def obtain(self, chat_id: str, code: str | None, asker: Asker | None) -> Decision | Failure:
        """YES, LATER, or the reason why the call may not go on."""
        if self._setting == "allow":
            return Decision.YES
        if self._setting == "deny":
            return Failure(
                "consent_denied",
                "Web access is off (--consent deny); nothing was sent.",
                "The person can start Fieldglass with --consent ask or allow (FIELDGLASS_CONSENT).",
            )
        chat = self._chats[chat_id] = self._chats.get(chat_id) or _Chat()
        if asker and asker.answer:
            chat.close_question(asker.answer)
        if chat.granted:
            return Decision.YES
        with anyio.move_on_after(ANSWER_SECONDS):
            answer = asker and (asker.answer or await _elicit(chat, asker, self._tasks))
            if answer is Decision.NO:
                advice = f"Try again only if the person asks. If they saw no question: {_SETTING}."
                return Failure("consent_denied", "Web access was declined; nothing was sent.", advice)
            return answer or _relay(chat, code)
        advice = f"Ask the person to answer it, and call again. {_SETTING}."
        return Failure("consent_required", "The question about web access got no answer.", advice)


async def _elicit(chat: _Chat, asker: Asker, tasks: TaskGroup) -> Decision | None:
    while (shared := chat.question) and shared.expires > anyio.current_time():
        with anyio.CancelScope(deadline=shared.expires):
            await shared.closed.wait()
        if shared.answer:
            return shared.answer
    question = chat.question = _Question(anyio.current_time() + ANSWER_SECONDS)
    if asker.ask is None:
        return Decision.LATER
    tasks.start_soon(_await_answer, chat, question, asker.ask)
    await question.closed.wait()
    return question.answer


async def _await_answer(chat: _Chat, question: _Question, ask: Ask) -> None:
    """Outlives the call that asked, so that a person who comes back late is still heard."""
    answer = None
    with anyio.move_on_after(IDLE_SECONDS):
        answer = await ask()
    if answer or chat.question is question:
        chat.close_question(answer)


def _relay(chat: _Chat, code: str | None) -> Decision | Failure:
    if chat.code and code and code.strip() == chat.code:
        chat.granted, chat.code = True, None
        return Decision.YES
    chat.code = chat.code or f"ok-{secrets.token_hex(4)}"
    return Failure(
        "consent_required",
        f'Nothing was sent. Ask the person: "{QUESTION}"',
        f'Only if they say yes, repeat the call with consent="{chat.code}". {_SETTING} to skip this.',
    )
