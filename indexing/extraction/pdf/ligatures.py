"""Undoes ligatures, loose accents and hyphenation at the ends of lines."""

import re
import unicodedata

_LIGATURES = re.compile("[\ufb00-\ufdf9\ufe70-\ufefc\u2f00-\u2fd5]")
_ACCENTS = dict(zip("¨´ˆ˜ˇ˚", "\u0308\u0301\u0302\u0303\u030c\u030a", strict=True))
_LOOSE_ACCENT = re.compile("[¨´ˆ˜ˇ˚](?:[aeiouAEIOUı]|(?<=[ˆ˜ˇ˚])[A-Za-z])")
_NOT_TEXT = re.compile("[\x00-\x08\x0b-\x1f\xad\uffff]")
_HYPHEN_MARK = re.compile("[\ufffe\x02]")
_BREAK = re.compile(r"[-\xad\u2010]\n(?<=[^\W\d_].\n)(?=[^\W\d_])")
_WORD = re.compile(r"\w*")
_LONGEST_WORD = 40


def _accented(found: re.Match[str]) -> str:
    accent, letter = found[0][0], found[0][1].replace("ı", "i")
    return unicodedata.normalize("NFC", letter + _ACCENTS[accent])


def mend_words(text: str) -> str:
    text = text.encode("utf_16_le", "surrogatepass").decode("utf_16_le", "replace")
    text = _LIGATURES.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    text = _HYPHEN_MARK.sub("-", _LOOSE_ACCENT.sub(_accented, text))

    def join(hyphen: re.Match[str]) -> str:
        """The hyphen stays before a capital, and where the page spells the word with one elsewhere."""
        before = text[max(0, hyphen.start() - _LONGEST_WORD) : hyphen.start()]
        left = _WORD.findall(before[::-1])[0][::-1]
        right = _WORD.findall(text, hyphen.end(), hyphen.end() + _LONGEST_WORD)[0]
        return "-" if (right[:1].isupper() and not left.isupper()) or f"{left}-{right}" in text else ""

    return _NOT_TEXT.sub("", _BREAK.sub(join, text)).strip()
