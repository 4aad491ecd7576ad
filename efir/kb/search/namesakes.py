"""Names that Ukrainian and Russian spell differently: Харків is Харьков."""

from functools import cache

from efir import data
from efir.kb.search.tokens import spellings, token

# It lists the forms, because a dictionary's include other names: the plural of Иван gives Иванов.
NAMES_FILE = data.FOLDER / "namesakes.txt"


def namesakes(word: str) -> frozenset[str]:
    """The tokens of every form of the name in both languages; none for a word that is not listed."""
    return _by_form().get(token(word), frozenset())


@cache
def _by_form() -> dict[str, frozenset[str]]:
    found: dict[str, frozenset[str]] = {}
    for line in NAMES_FILE.read_text("utf-8").splitlines():
        forms = frozenset(map(token, spellings(line.partition("#")[0])))
        found |= {form: forms.union(found.get(form, ())) for form in forms}
    return found
