"""Times for the words that someone typed. A word that comes with its times keeps them."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from rapidfuzz.distance import LCSseq

from efir.folding import aligned, folded_words
from efir.transcript import Span, Turn, Word

LETTER_MS = 70  # about 14 letters a second, the pace of news
DIGIT_LETTERS = 6  # a digit is said as a word
SLOWEST, FASTEST = 2, 0.5  # a run's length against its natural one
OVERRUN_MS = 1000  # a last word may end a little after the media


class TypedTurn(NamedTuple):
    """A turn as an editor sends it: a word that was typed is only text."""

    speaker: str
    language: str
    words: Sequence[Word | str]


class Surroundings(NamedTuple):
    earlier: Turn | None
    later: Turn | None
    duration_ms: int
    unheard: Sequence[Span] = ()  # speech that the recognizer gave no words


def retimed(new: Sequence[TypedTurn], old: Sequence[Turn], around: Surroundings) -> list[Turn]:
    """The turns that take the place of `old`. They always fit between their neighbours."""
    run = _Run(new, around)
    kept = {(word.start_ms, word.end_ms) for word in run.timed if word}
    gone = [word for turn in old for word in turn.words if (word.start_ms, word.end_ms) not in kept]
    run.recognize(gone := sorted(gone, key=lambda word: word.start_ms))
    run.drop_disordered()
    run.free_crowded()
    return run.turns([word for places in list(run.gaps()) for word in run.placed(places, gone)])


class _Run:
    """All the words in one row. A gap is a range of those that have no times yet."""

    def __init__(self, turns: Sequence[TypedTurn], around: Surroundings) -> None:
        self._turns, self._around = turns, around
        self._floor_ms = around.earlier.start_ms if around.earlier else 0
        self._ceiling_ms = around.later.start_ms if around.later else around.duration_ms + OVERRUN_MS
        words = [word for turn in turns for word in turn.words]
        self.timed = [word if isinstance(word, Word) else None for word in words]
        self._texts = [word.text if isinstance(word, Word) else word for word in words]
        self._languages = [turn.language for turn in turns for _ in turn.words]
        self._edges = [0, *accumulate(len(turn.words) for turn in turns)]
        self._openers = set(self._edges)
        self._freed: dict[int, Word] = {}
        self._drop_strays()
        self.drop_disordered()

    def gaps(self) -> Iterator[range]:
        for is_gap, found in groupby(range(len(self.timed)), key=lambda place: self.timed[place] is None):
            if is_gap:
                places = list(found)
                yield range(places[0], places[-1] + 1)

    def drop_disordered(self) -> None:
        """An undo may bring back a word whose time has been taken since."""
        floor_ms = after_ms = self._floor_ms
        for place, word in enumerate(self.timed):
            opens = place in self._openers
            after_ms = floor_ms if opens else after_ms
            if word is None:
                continue
            is_late = word.end_ms > self._around.duration_ms + OVERRUN_MS or (
                opens and word.start_ms > self._ceiling_ms
            )
            if is_late or word.start_ms < after_ms:
                self.timed[place] = None
            else:
                after_ms, floor_ms = word.start_ms, word.start_ms if opens else floor_ms

    def recognize(self, gone: Sequence[Word]) -> None:
        """A word that was typed again, or pasted back, is the one that was there."""
        for places in list(self.gaps()):
            pool = _within(gone, self._room(places))
            before, after = [_key(word.text) for word in pool], [_key(self._texts[place]) for place in places]
            for was, now in aligned(before, after):
                if was is not None and now is not None and before[was] == after[now]:
                    self.timed[places[now]] = replace(pool[was], text=self._texts[places[now]])

    def free_crowded(self) -> None:
        """A sentence is typed over several saves, so the words typed earlier make room for the next."""
        for places in list(self.gaps()):
            if self._room(places).duration_ms < FASTEST * self._natural_ms(places):
                for place, step in ((places.start - 1, -1), (places.stop, 1)):
                    while (word := self._at(place)) and not word.spoken and word.confidence == 1:
                        self._freed[place], self.timed[place] = word, None
                        place += step

    def placed(self, places: range, gone: Sequence[Word]) -> Iterator[Word]:
        room = self._room(places)
        if len(pool := _within(gone, room)) == len(places):
            spans = [Span(word.start_ms, min(word.end_ms, room.end_ms)) for word in pool]
        else:
            whole = self._span(places, room, pool)
            shares = [0, *accumulate(_letters(self._texts[place]) for place in places)]
            edges = (whole.start_ms + whole.duration_ms * share // shares[-1] for share in shares)
            spans = [Span(*pair) for pair in pairwise(edges)]
        for place, span in zip(places, spans, strict=True):
            yield Word(self._texts[place], *span, 1.0, _language(self._texts[place], self._languages[place]))

    def turns(self, placed: Sequence[Word]) -> list[Turn]:
        """Where turns overlap, a word's neighbour in the row is not its bound, so each is held to its own turn's."""
        ceilings, ceiling_ms, opening_ms = [], self._ceiling_ms, self._ceiling_ms
        for place in reversed(range(len(self.timed))):
            if word := self.timed[place]:
                ceiling_ms = word.start_ms
            elif place + 1 in self._openers:
                ceiling_ms = self._around.duration_ms + OVERRUN_MS
            if place in self._openers:
                ceiling_ms = opening_ms = min(ceiling_ms, opening_ms)
            ceilings.append(ceiling_ms)
        words, made, floor_ms, opening_ms = [], iter(placed), self._floor_ms, self._floor_ms
        for place, (word, ceiling_ms) in enumerate(zip(self.timed, reversed(ceilings), strict=True)):
            opens = place in self._openers
            if word is None:
                word = next(made)
                start_ms = min(max(word.start_ms, opening_ms if opens else floor_ms), ceiling_ms)
                word = replace(word, start_ms=start_ms, end_ms=max(word.end_ms, start_ms))
            floor_ms, opening_ms = word.start_ms, word.start_ms if opens else opening_ms
            words.append(word)
        cuts = zip(self._turns, pairwise(self._edges), strict=True)
        return [Turn(turn.speaker, turn.language, tuple(words[start:stop])) for turn, (start, stop) in cuts]

    def _drop_strays(self) -> None:
        """The fewest words that leave each turn in order: one that was moved must not cost the others their times."""
        for edges in pairwise(self._edges):
            starts = {place: word.start_ms for place in range(*edges) if (word := self.timed[place])}
            places, given = list(starts), list(starts.values())
            for step in LCSseq.editops(given, sorted(given)):
                if step.tag == "delete":
                    self.timed[places[step.src_pos]] = None

    def _span(self, places: range, room: Span, pool: Sequence[Word]) -> Span:
        """Where the replaced words were, or speech was missed, or the run began; else beside its sentence."""
        natural_ms = self._natural_ms(places)
        missed = [span for span in self._around.unheard if span.overlap_ms(room)]
        if pool or missed:
            start_ms, end_ms = (pool[0].start_ms, pool[-1].end_ms) if pool else (missed[0].start_ms, missed[-1].end_ms)
            start_ms = max(start_ms, room.start_ms)
            length_ms = int(min(max(end_ms - start_ms, FASTEST * natural_ms), SLOWEST * natural_ms, room.duration_ms))
        elif room.duration_ms <= SLOWEST * natural_ms:
            return room
        elif freed := next((self._freed[place] for place in places if place in self._freed), None):
            start_ms, length_ms = max(freed.start_ms, room.start_ms), natural_ms
        else:
            before = self._at(places.start - 1)
            is_continued = places.stop not in self._openers and not Word(self._texts[places[-1]], 0, 0, 1).ends_sentence
            leads = places.start in self._openers and places.stop not in self._openers
            leads = leads or (is_continued and before is not None and before.ends_sentence)
            start_ms, length_ms = room.end_ms if leads else room.start_ms, natural_ms
        start_ms = min(start_ms, room.end_ms - length_ms)
        return Span(start_ms, start_ms + length_ms)

    def _room(self, places: range) -> Span:
        earlier, later, duration_ms, _ = self._around
        before = self._at(places.start - 1) or (earlier.words[-1] if earlier else None)
        after = self._at(places.stop) or (later.words[0] if later else None)
        start_ms = before.end_ms if before else 0
        end_ms = after.start_ms if after else max(duration_ms, start_ms)
        return Span(min(start_ms, end_ms), end_ms)

    def _at(self, place: int) -> Word | None:
        return self.timed[place] if 0 <= place < len(self.timed) else None

    def _natural_ms(self, places: range) -> int:
        return LETTER_MS * sum(_letters(self._texts[place]) for place in places)


def _within(words: Sequence[Word], room: Span) -> Sequence[Word]:
    first, last = (bisect_left(words, time_ms, key=lambda word: word.start_ms) for time_ms in room)
    return words[first:last]


def _key(text: str) -> str:
    return " ".join(folded_words(text))


def _letters(text: str) -> int:
    return 1 + sum(DIGIT_LETTERS if letter.isdigit() else letter.isalpha() for letter in text)


def _language(text: str, of_turn: str) -> str:
    is_latin = re.search("[a-z]", text, re.IGNORECASE) and not re.search(r"[\u0400-\u04ff]", text)
    return "en" if is_latin and of_turn in ("uk", "ru") else of_turn
