"""What Efir knows of words: the dictionary, n-gram models and a user's lexicon. Any stage may use it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256

from efir.errors import OptionError


@dataclass(frozen=True, slots=True, init=False)
class Term:
    """A word or a phrase as it is to be written."""

    text: str
    sounds_like: tuple[str, ...]

    def __init__(self, text: str, sounds_like: str | Iterable[str] = ()) -> None:
        sounds = (sounds_like,) if isinstance(sounds_like, str) else tuple(sounds_like)
        for spelling in (text, *sounds):
            if not any(map(str.isalnum, spelling)):
                raise OptionError(f"{spelling!r} is not a word or a phrase")
        object.__setattr__(self, "text", text)
        object.__setattr__(self, "sounds_like", sounds)


@dataclass(frozen=True)
class Knowledge:
    """What a user has taught Efir."""

    terms: Sequence[Term | str] = ()
    language_models: Mapping[str, bytes] = field(default_factory=dict, repr=False)  # packed, by language

    @cached_property
    def digest(self) -> str:
        """The same for the same knowledge, in any process."""
        models = [(language, sha256(packed).hexdigest()) for language, packed in sorted(self.language_models.items())]
        return sha256(repr((self.terms, models)).encode()).hexdigest()
