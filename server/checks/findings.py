"""The finding of one check: a verdict, what was seen, and advice."""

from dataclasses import dataclass
from enum import StrEnum


class Verdict(StrEnum):
    OK = "ok"
    NOTE = "note"
    """It works, or will by itself, but the person may want to act."""
    FAILED = "FAIL"


@dataclass(frozen=True, slots=True)
class Finding:
    verdict: Verdict
    subject: str
    what: str
    advice: str = ""

    def __str__(self) -> str:
        return f"{self.verdict:<5} {self.subject}: {self.what}" + (self.advice and f"\n      {self.advice}")


def ok(subject: str, what: str) -> Finding:
    return Finding(Verdict.OK, subject, what)


def note(subject: str, what: str, advice: str) -> Finding:
    return Finding(Verdict.NOTE, subject, what, advice)


def failed(subject: str, what: str, advice: str) -> Finding:
    return Finding(Verdict.FAILED, subject, what, advice)
