"""What Efir knows of words: the dictionary, n-gram models and a user's lexicon. Any stage may use it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple


class Term(NamedTuple):
    """A word or a phrase as it is to be written."""

    text: str
    sounds_like: tuple[str, ...] = ()


@dataclass(frozen=True)
class Knowledge:
    """What a user has taught Efir."""

    terms: tuple[Term, ...] = ()
    language_models: Mapping[str, bytes] = field(default_factory=dict, repr=False)  # packed, by language
