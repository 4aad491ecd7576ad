"""How each language writes its marks and capitals."""

import re
from typing import NamedTuple


class Script(NamedTuple):
    signs: tuple[str, ...] = ("", ",", ".", "?", "!", ":", " —")  # for each Mark
    quotes: str = "“”"
    has_case: bool = True  # False only where Unicode's capitals are not used so, or loanwords take none
    has_spaces: bool = True
    dotted_i: bool = False


def _signs(comma_to_exclamation: str) -> tuple[str, ...]:
    return ("", *comma_to_exclamation, *Script().signs[5:])


_SCRIPTS = {
    "uk ru be": Script(quotes="«»"),
    "tr az": Script(dotted_i=True),
    "el": Script(_signs(",.;!")),
    "hy": Script(_signs(",։՞՜")),
    "zh": Script(_signs("，。？！"), has_case=False, has_spaces=False),
    "ja": Script(_signs("、。？！"), has_case=False, has_spaces=False),
    "th": Script(has_case=False, has_spaces=False),
    "km": Script(_signs(",។?!"), has_case=False, has_spaces=False),
    "my": Script(_signs("၊။?!"), has_case=False, has_spaces=False),
    "ar fa": Script(_signs("،.؟!"), has_case=False),
    "ur": Script(_signs("،۔؟!"), has_case=False),
    "hi bn ne pa": Script(_signs(",।?!"), has_case=False),
    "am": Script(_signs("፣።?!"), has_case=False),
    "gu he ka kn ko ml mr si ta te": Script(has_case=False),
}
_BY_LANGUAGE = {language: script for languages, script in _SCRIPTS.items() for language in languages.split()}


def base_language(code: str) -> str:
    return re.split("[-_]", code)[0]


def script_of(language: str) -> Script:
    return _BY_LANGUAGE.get(base_language(language), Script())


def likely_language(text: str) -> str:
    """Ukrainian, Russian or English, by the letters. It chooses only the biases and the shape of quotes."""
    text = text.lower()
    cyrillic, latin, ukrainian, russian = (
        len(re.findall(f"[{letters}]\\S*", text)) for letters in ("а-яіїєґ", "a-z", "іїєґ", "ыэъё")
    )
    return "en" if latin > cyrillic else "ru" if russian > ukrainian else "uk"
