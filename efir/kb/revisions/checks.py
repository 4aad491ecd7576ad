"""What an edit must satisfy, and what it implies for its words and speakers."""

import dataclasses
import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from sqlalchemy import Row

from efir.folding import folded_words
from efir.kb.revisions.records import (
    ConflictError,
    EditError,
    TurnRow,
    read_revision,
    with_names,
)
from efir.kb.revisions.retiming import OVERRUN_MS, TypedTurn
from efir.transcript import SPEAKER_LABEL, Alternative, Turn, Word, clock

LONGEST_ALTERNATIVE = 1000
MOST_SIGNS = 1000  # in a row; Unicode's normalization takes time as the square of a run of accents

# An editor sends a turn back whole, so what the HTTP API refuses is never stored.
_LANGUAGE = re.compile(r"(?=.{,35}\Z)[a-z]{2,3}(-[A-Za-z0-9]+)*")
_SIGNS = re.compile(r"[^\w\s\x00-\u02ff]+")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def check_typed(new: Sequence[Turn | TypedTurn]) -> None:
    """Before any work on the words, since other writers wait for it."""
    for word in (word for turn in new for word in turn.words):
        text = word if isinstance(word, str) else f"{word.text} {word.spoken}"
        if any(len(run) > MOST_SIGNS for run in _SIGNS.findall(text)):
            raise EditError(f"a word has more than {MOST_SIGNS} accents or signs in a row")


def check_turns(new: Sequence[Turn], earlier: Sequence[TurnRow], later: Sequence[TurnRow], duration_ms: int) -> None:
    for turn in new:
        if any(one.start_ms > other.start_ms for one, other in pairwise(turn.words)):
            fault = "its words are not in order of time"
        elif max(word.end_ms for word in turn.words) > duration_ms + OVERRUN_MS:
            fault = f"it runs past the recording's end, {clock(duration_ms)}"
        elif any(not word.text.strip() or _CONTROL.search(word.text + word.spoken) for word in turn.words):
            fault = "a word is blank, or holds a line break or another control character"
        elif not all(_LANGUAGE.fullmatch(str(code)) for code in (turn.language, *(w.language for w in turn.words))):
            fault = "a language is not a code such as uk"
        elif not all(_is_sound(other) for word in turn.words for other in word.alternatives):
            fault = "an alternative is not a short line of text with a score from 0 to 1"
        else:
            continue
        raise EditError(f"cannot store the turn at {clock(turn.start_ms)}: {fault}")
    starts = [*(row["start_ms"] for row in earlier), *(t.start_ms for t in new), *(row["start_ms"] for row in later)]
    for one, other in pairwise(starts):
        if new and one > other:
            raise EditError(f"turns must be in order of time, but one at {clock(other)} follows one at {clock(one)}")


def _is_sound(other: Alternative) -> bool:
    return 0 <= other.score <= 1 and len(other.text) <= LONGEST_ALTERNATIVE and not _CONTROL.search(other.text)


def labelled(new: Sequence[Turn], old: Sequence[Turn], names: Mapping[str, str]) -> list[Turn]:
    """Where two labels bear one name, a turn keeps the label of the one that it replaces."""
    labels = {name: label for label, name in names.items()} | {names[turn.speaker]: turn.speaker for turn in old}
    for turn in new:
        if turn.speaker not in labels and not SPEAKER_LABEL.fullmatch(turn.speaker):
            advice = "give a new speaker a new label, such as S9, and then a name with `efir speakers name`"
            raise EditError(f"the turn at {clock(turn.start_ms)} has the unknown speaker {turn.speaker!r}; {advice}")
    return with_names(new, labels)


def retyped(new: Sequence[Turn], old: Sequence[Turn]) -> list[Turn]:
    """A retyped word loses its old spoken form, which search would still find and the research formats write."""
    heard = {(word.spoken, word.start_ms) for turn in old for word in turn.words}
    kept = {(word.spoken, *folded_words(word.text)) for turn in old for word in turn.words}

    def corrected(word: Word) -> Word:
        if (word.spoken, word.start_ms) in heard and (word.spoken, *folded_words(word.text)) not in kept:
            return dataclasses.replace(word, spoken="", confidence=1.0, alternatives=())
        return word

    return [dataclasses.replace(turn, words=tuple(map(corrected, turn.words))) for turn in new]


def refuse_undoing(earlier: Sequence[Row[Any]], put_in: set[Turn], names: Mapping[str, str]) -> None:
    for revision in map(read_revision, reversed(earlier)):
        if undone := put_in & (set(with_names(revision.before, names)) - set(with_names(revision.after, names))):
            edit = f"{revision.author}'s edit at {clock(min(turn.start_ms for turn in undone))}"
            raise ConflictError(f"this would undo {edit} (revision {revision.number}); export again, or give --force")
