"""Normalises white space, and names that are compared loosely."""


def one_line(text: str | None) -> str:
    return " ".join((text or "").split())


def bare_name(name: str) -> str:
    """Without case, spaces and punctuation."""
    return "".join(filter(str.isalnum, name.casefold()))
