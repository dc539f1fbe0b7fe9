"""Case and accent folding. Changing it needs a new index version."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable
from itertools import accumulate

# Scripts in which spaces do not mark words: each character is indexed as one.
SYLLABLES = "\u3005\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff"
UNSPACED_LETTERS = "\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Tibetan, Myanmar, Khmer

_UNSPACED = re.compile(f"[{SYLLABLES}{UNSPACED_LETTERS}]")
_BEYOND_ASCII = re.compile("[^\0-\x7f](?: ?[^\0-\x7f])*")
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
# Accents, Hebrew and Arabic vowel points, soft hyphens, joiners and variation selectors.
_IGNORED = re.compile(
    "[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u0640\u064b-\u065f\xad\u200c\u200d\ufe00-\ufe0f]"
)
_LETTERS_WITHOUT_ACCENT = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
)


class _Forms(dict[int, str]):
    """A table for `str.translate` that fills as characters are met."""

    def __missing__(self, code: int) -> str:
        form = self[code] = _form(chr(code))
        return form


def _form(character: str) -> str:
    if character.isascii():
        return character
    if _IGNORED.match(character):
        return ""
    if unicodedata.category(character)[0] not in "LMN":
        return " "
    bare = _IGNORED.sub("", unicodedata.normalize("NFKD", character).casefold())
    form = unicodedata.normalize("NFC", bare).translate(_LETTERS_WITHOUT_ACCENT)
    if _UNSPACED.match(form):
        return f" {' '.join(form)} "
    return form.upper() if character.isupper() and form.isascii() else form


_FORMS = _Forms()
_ASCII = bytes(range(128))


def _without_colours(text: str) -> str:
    """In a terminal's log, the last letter of a colour code would join the word that follows."""
    return _COLOUR_CODE.sub(lambda code: " " * len(code[0]), text) if "\x1b" in text else text


def fold(text: str) -> str:
    """Whatever is left beyond ASCII is part of a word, and in lower case. ASCII words are untouched."""
    text = _without_colours(text)
    if text.isascii():
        return text
    return _BEYOND_ASCII.sub(lambda run: unicodedata.normalize("NFC", run[0]).translate(_FORMS), text)


def fold_in_place(text: str) -> tuple[str, Callable[[int], int]]:
    """Like `fold`, with the way back from a position in the result to one in `text`."""
    text = _without_colours(text)
    if text.isascii():
        return text, lambda position: position
    forms = list(map(_FORMS.__getitem__, map(ord, text)))
    ends = list(accumulate(map(len, forms)))
    return "".join(forms), lambda position: bisect_right(ends, position)


def fold_for(letters: set[str], text: str) -> tuple[str, Callable[[int], int]]:
    """Like `fold_in_place`, for finding words made of `letters`. Other letters stay, which is far quicker."""
    folded = text = _without_colours(text)
    beyond_ascii = "" if text.isascii() else text.encode().translate(None, _ASCII).decode()
    growth = {}
    for character in set(beyond_ascii):
        form = _FORMS[ord(character)]
        if form != character and (not form.strip() or not letters.isdisjoint(form.lower())):
            folded = folded.replace(character, form)
            growth[character] = len(form) - 1

    def place(position: int) -> int:
        rest = text.split("\n", folded.count("\n", 0, position))[-1]
        line, column = rest.partition("\n")[0], position - folded.rfind("\n", 0, position) - 1

        def width(end: int) -> int:
            return end + sum(more * line.count(character, 0, end) for character, more in growth.items())

        return len(text) - len(rest) + bisect_right(range(1, len(line) + 1), column, key=width)

    return folded, place
