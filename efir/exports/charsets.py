"""Text for files that cannot hold Unicode."""

import re
import unicodedata
from collections import Counter

CYRILLIC = "iso8859_5"
UNKNOWN = "?"

_STAND_INS = {
    **dict.fromkeys("«»„“”‟″", '"'),
    **dict.fromkeys("’ʼ‘‚‹›′", "'"),
    **dict.fromkeys("—–‒―‑‐−•·", "-"),
    **dict(
        pair.split("=") for pair in "Ґ=Г ґ=г ₴=грн €=EUR £=GBP ₽=руб °=град. ×=x ⁄=/ ±=+/- ß=ss ł=l Ł=L ø=o Ø=O".split()
    ),
}
# Soft hyphens and no-break spaces are in the table, but teletext has neither.
_NOT_CYRILLIC = re.compile(f"[^\n -~{bytes(set(range(0xA1, 0x100)) - {0xAD}).decode(CYRILLIC)}]")

# Ukraine's official romanization, and the letters that Russian adds.
_LATIN = dict(
    zip(
        "абвгґдеєжзиіїйклмнопрстуфхцчшщюяёыэьъ",
        [*"a b v h g d e ie zh z y i i i k l m n o p r s t u f kh ts ch sh shch iu ia e y e".split(), "", ""],
        strict=True,
    )
)
_LATIN_AT_START = {"є": "ye", "ї": "yi", "й": "y", "ю": "yu", "я": "ya"}
_CYRILLIC_WORD = re.compile(f"[{''.join(_LATIN)}]+(?:['’ʼ][{''.join(_LATIN)}]+)*", re.IGNORECASE)


class Respeller:
    """Rewrites text in the characters of ISO 8859-5, and counts what stood in for what."""

    def __init__(self) -> None:
        self.counts: Counter[tuple[str, str]] = Counter()

    def __call__(self, text: str) -> str:
        return _NOT_CYRILLIC.sub(self._replace, text)

    def _replace(self, match: re.Match[str]) -> str:
        old, new = match[0], _stand_in(match[0])
        if not old.isspace():
            self.counts[old if old.isprintable() and new else f"U+{ord(old):04X}", new] += 1
        return new


def romanized(text: str) -> str:
    """In printable ASCII."""
    text = _CYRILLIC_WORD.sub(_romanized_word, unicodedata.normalize("NFC", text).replace("№", "No"))
    text = "".join(letter if " " <= letter <= "~" else _stand_in(letter) for letter in text)
    return _CYRILLIC_WORD.sub(_romanized_word, text).encode("ascii", "replace").decode()


def _romanized_word(match: re.Match[str]) -> str:
    word = match[0].lower().replace("зг", "зґг")  # zgh, which is not ж
    latin = _LATIN_AT_START.get(word[0], _LATIN.get(word[0], "")) + "".join(_LATIN.get(one, "") for one in word[1:])
    return latin.upper() if match[0].isupper() and len(word) > 1 else latin.title() if match[0][0].isupper() else latin


def _stand_in(character: str) -> str:
    if character in _STAND_INS:
        return _STAND_INS[character]
    if character.isspace():
        return " "
    parts = [one for one in unicodedata.normalize("NFKD", character) if unicodedata.category(one) not in ("Mn", "Cf")]
    plain = "".join(_STAND_INS.get(one, one) for one in parts)
    return UNKNOWN if _NOT_CYRILLIC.search(plain) else plain
