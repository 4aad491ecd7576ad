"""Hears the last few seconds again and again, and makes final the words that enough audio has followed."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from efir.audio import SAMPLES_PER_MS, Samples, duration_ms
from efir.diarization.protocol import Segment
from efir.exports.breaks import BEFORE_UNIT, break_costs
from efir.exports.cues import binds
from efir.folding import folded_words
from efir.knowledge.lexicon import Lexicon
from efir.pipeline.chunks import ONSET, PAD, Chunk
from efir.pipeline.languages import language_of
from efir.pipeline.live.writing import written_after
from efir.pipeline.speech import FRAME_MS, FRAME_SAMPLES
from efir.pipeline.stages import Stages
from efir.pipeline.utterances import SURE, Utterance, decode_chunks, encode_chunk
from efir.settings import Settings
from efir.transcript import Span, Turn, Word

AHEAD_MS = 1000  # of audio must follow a word
CLOSING_MS = 1300  # and of silence, before it is taken to end its sentence
DUE_MS = 1300  # with a step and its work, this keeps a word within 4 s
UNIT_AHEAD_MS = 500  # is enough after a number's unit, once the next word has begun
NUMBER_DUE_MS = 2000  # a number waits this long for a unit that is not ripe
BEHIND_MS = (2500, 5000)  # the final speech that is heard again, as context; it starts at its longest pause
JITTER_MS = 400  # by which two hearings of a word may differ
KEPT_WORDS = 50


class Final(NamedTuple):
    """What one hearing settles."""

    turns: list[Turn]  # a turn for each voice; their speakers tell only where the voice changes
    until_ms: int  # no later word starts before this
    segments: list[Segment]  # the voices in the audio that will not be heard again


class Listener:
    def __init__(self, stages: Stages, lexicon: Lexicon, settings: Settings) -> None:
        self._stages, self._lexicon, self._settings = stages, lexicon, settings
        self._samples, self._start_ms, self._until_ms = np.zeros(0, np.float32), 0, 0
        self._said: list[Word] = []  # the last final words, as written
        self._last: Word | None = None  # and the very last, as heard
        self._voice = 0

    def hear(self, samples: Samples, *, is_last: bool = False) -> Final:
        self._samples = np.concatenate([self._samples, samples])
        now_ms = self._start_ms + duration_ms(self._samples)
        utterances = self._decoded()
        fresh = self._fresh(utterances)
        heard = [word for turn in fresh for word in turn.words]
        turns = written_after(
            self._said, f"S{self._voice}", fresh, self._stages.punctuator(), self._lexicon, self._settings
        )
        words = [word for turn in turns for word in turn.words]
        count = len(words) if is_last else _ripe(words, now_ms)
        until_ms = min([now_ms - (0 if is_last else AHEAD_MS), *(word.start_ms for word in words[count:])])
        final = _first(turns, count, self._until_ms)
        if final:
            self._said = [*self._said, *(word for turn in final for word in turn.words)][-KEPT_WORDS:]
            self._last = max(
                (word for word in heard if word.start_ms < words[count - 1].end_ms), key=_start, default=None
            )
            self._voice = int(final[-1].speaker[1:])
            until_ms = max(until_ms, final[-1].end_ms)
        self._until_ms = max(self._until_ms, until_ms)
        return Final(final, self._until_ms, self._move_on(utterances, now_ms if is_last else self._next_start_ms()))

    def _decoded(self) -> list[Utterance]:
        filler = np.zeros(-len(self._samples) % FRAME_SAMPLES, np.float32)
        speech = self._stages.detector(np.concatenate([self._samples, filler]))
        unsettled = max(0, self._until_ms - self._start_ms - AHEAD_MS) // FRAME_MS
        if speech[unsettled:].max(initial=0) <= ONSET:
            return []
        # As in a file, the recognizer is not given the silence or the music around the speech.
        voiced = np.flatnonzero(speech > ONSET)
        first, stop = max(0, int(voiced[0]) - PAD), int(voiced[-1]) + 1 + PAD
        samples = self._samples[first * FRAME_SAMPLES : stop * FRAME_SAMPLES]
        chunk = Chunk(self._start_ms + first * FRAME_MS, samples, speech[first:stop])
        return decode_chunks(self._stages.recognizer, [encode_chunk(self._stages, chunk)])

    def _fresh(self, utterances: Sequence[Utterance]) -> list[Turn]:
        """The words after the final ones. The voice that spoke those keeps its number."""
        edge_ms = self._edge_ms([word for utterance in utterances for word in utterance.words])
        turns, voice = [], self._voice
        for place, utterance in enumerate(one for one in utterances if one.words):
            if words := tuple(word for word in utterance.words if word.middle_ms > edge_ms):
                voice += place > 0 and len(words) == len(utterance.words)
                turns.append(Turn(f"S{voice}", language_of(utterance.words, self._settings.language), words))
        return turns

    def _edge_ms(self, words: Sequence[Word]) -> int:
        """Times waver between hearings, so the last final word is looked for by its letters too."""
        if (last := self._last) is None:
            return self._until_ms - AHEAD_MS
        same = [word for word in words if folded_words(word.text) == folded_words(last.text)]
        nearest = min(same, key=lambda word: abs(word.middle_ms - last.middle_ms), default=None)
        is_found = nearest and abs(nearest.middle_ms - last.middle_ms) < JITTER_MS
        # A word that comes out only now is still wanted, unless it is long overdue.
        return max(nearest.middle_ms if nearest and is_found else last.end_ms, self._until_ms - AHEAD_MS)

    def _next_start_ms(self) -> int:
        latest_ms, earliest_ms = (self._until_ms - behind_ms for behind_ms in BEHIND_MS)
        if earliest_ms <= self._start_ms:
            return self._start_ms
        edges = [(word.end_ms, word.ends_sentence) for word in self._said]
        starts = [word.start_ms for word in self._said[1:]] + [self._until_ms] * bool(self._said)
        pauses = [
            (min(start_ms - end_ms, 1000) + 300 * closes, max((end_ms + start_ms) // 2, start_ms - PAD * FRAME_MS))
            for (end_ms, closes), start_ms in zip(edges, starts, strict=True)
        ]
        return max((pause for pause in pauses if earliest_ms <= pause[1] <= latest_ms), default=(0, latest_ms))[1]

    def _move_on(self, utterances: Sequence[Utterance], start_ms: int) -> list[Segment]:
        left = Span(self._start_ms, start_ms)
        self._samples, self._start_ms = self._samples[left.duration_ms * SAMPLES_PER_MS :], start_ms
        segments = (segment for utterance in utterances for segment in utterance.segments)
        return [
            one._replace(span=Span(max(one.span.start_ms, left.start_ms), min(one.span.end_ms, left.end_ms)))
            for one in segments
            if one.span.overlap_ms(left)
        ]


def _start(word: Word) -> int:
    return word.start_ms


def _ripe(words: Sequence[Word], now_ms: int) -> int:
    """How many of the words can be made final."""
    if words and words[-1].end_ms <= now_ms - CLOSING_MS:
        return len(words)
    due, ripe = (sum(word.end_ms <= now_ms - age_ms for word in words[:-1]) for age_ms in (DUE_MS, AHEAD_MS))
    ripe = next((at for at in range(due, ripe) if words[at].confidence < SURE), ripe)  # the next hearing may mend it
    # Each release is a cue, so it waits for a good place while no word is due.
    places = range(max(due, 1), ripe + 1)
    ends = [count for count in places if words[count - 1].ends_sentence]
    free = [count for count in places if not binds(words[count - 1], words[count])]
    count = max(ends or (free if due else []), default=due)
    is_in_amount = count and break_costs([words[count - 1].text, words[count].text]) == [BEFORE_UNIT]
    return _around_amount(words, count, now_ms) if is_in_amount else count


def _around_amount(words: Sequence[Word], count: int, now_ms: int) -> int:
    """The place after the unit, else the one before the number and its preposition, else `count`, between them."""
    free = [at for at in range(1, len(words)) if not binds(words[at - 1], words[at])]
    before, after = max((at for at in free if at < count), default=0), min((at for at in free if at > count), default=0)
    if after and words[after - 1].end_ms <= now_ms - UNIT_AHEAD_MS:
        return after
    return before if words[before].end_ms > now_ms - NUMBER_DUE_MS else count


def _first(turns: Sequence[Turn], count: int, from_ms: int) -> list[Turn]:
    """So many words of the turns, none starting before the cues that are out already."""
    found = []
    for turn in turns:
        if count > 0:
            words = (
                replace(w, start_ms=max(w.start_ms, from_ms), end_ms=max(w.end_ms, from_ms)) for w in turn.words[:count]
            )
            found.append(replace(turn, words=tuple(words)))
        count -= len(turn.words)
    return found
