"""Backticks that no run inside the code can close."""

import re


def fence_for(code: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(ticks) + 1 for ticks in re.findall("`+", code))])
