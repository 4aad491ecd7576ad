"""What a revision changed, as a person would tell it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, NamedTuple

from rapidfuzz.distance import LCSseq

from efir.folding import aligned
from efir.transcript import Turn, Word

CONTEXT_WORDS = 4

Kind = Literal["words", "split", "joined", "speaker", "language", "checked"]


@dataclass(frozen=True, slots=True)
class Difference:
    kind: Kind
    start: float  # in seconds
    lead: str  # the words before the place
    before: str
    after: str
    tail: str  # and those after it


class _Said(NamedTuple):
    word: Word
    turn: Turn
    opens: bool


def differing_runs(before: Sequence[Turn], after: Sequence[Turn]) -> list[tuple[int, int, int, int]]:
    """Where each run of changed turns starts and stops in `before`, and in `after`."""
    numbers: dict[Turn, int] = {}
    old, new = ([numbers.setdefault(turn, len(numbers)) for turn in turns] for turns in (before, after))
    runs, done, made = [], 0, 0
    for same in LCSseq.opcodes(old, new).as_matching_blocks():  # the last is empty, and stands at both ends
        if (done, made) != (same.a, same.b):
            runs.append((done, same.a, made, same.b))
        done, made = same.a + same.size, same.b + same.size
    return runs


def differences(before: Sequence[Turn], after: Sequence[Turn]) -> list[Difference]:
    old, new = ([_Said(w, turn, w is turn.words[0]) for turn in turns for w in turn.words] for turns in (before, after))
    pairs = (
        (None if was is None else old[was], None if now is None else new[now])
        for was, now in aligned([one.word.text for one in old], [one.word.text for one in new])
    )
    found, place = [], 0

    def text(said: Sequence[_Said | None]) -> str:
        return " ".join(one.word.text for one in said if one)

    def note(kind: Kind, at: _Said, was: str, now: str, length: int) -> None:
        lead, tail = new[max(0, place - CONTEXT_WORDS) : place], new[place + length : place + length + CONTEXT_WORDS]
        found.append(Difference(kind, at.word.start_ms / 1000, text(lead), was, now, text(tail)))

    for is_same, run in groupby(pairs, key=lambda pair: text(pair[:1]) == text(pair[1:])):
        if is_same:
            for was, now in run:
                if was and now:
                    for kind, one, other in _other_changes(was, now):
                        note(kind, now, one, other, kind == "checked")
                place += 1
        else:
            gone, come = zip(*run, strict=True)
            note("words", next(filter(None, come + gone)), text(gone), text(come), length := sum(map(bool, come)))
            place += length
    return found


def _other_changes(was: _Said, now: _Said) -> Iterator[tuple[Kind, str, str]]:
    # A word typed at a turn's start also changes which word opens it.
    if now.opens and not was.opens and was.turn.start_ms < now.turn.start_ms:
        yield "split", "", ""
    if was.opens and not now.opens and now.turn.start_ms < was.turn.start_ms:
        yield "joined", "", ""
    if now.opens and was.turn.speaker != now.turn.speaker:
        yield "speaker", was.turn.speaker, now.turn.speaker
    if now.opens and was.turn.language != now.turn.language:
        yield "language", was.turn.language, now.turn.language
    if was.word.confidence < now.word.confidence == 1:
        yield "checked", "", now.word.text
