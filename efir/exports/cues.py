"""Divides a transcript into the cues of every subtitle format. No word is dropped, and no cue has two speakers."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain, groupby
from typing import NamedTuple

from efir.errors import counted
from efir.exports.breaks import BOUND, break_costs, leans_forward
from efir.exports.layout import Draft, drafts
from efir.exports.order import ExportOptions, Order
from efir.exports.timecodes import frame_rate
from efir.exports.timing import reading_ms, screen_times
from efir.transcript import UNDETERMINED, Span, Transcript, Turn, Word, short_clock

TIMES_REPORTED = 3
ROUNDING_MS = 1  # of frames to milliseconds


class Cue(NamedTuple):
    start_ms: int
    end_ms: int
    lines: tuple[str, ...]
    speaker: str = ""
    language: str = UNDETERMINED


def binds(word: Word, following: Word) -> bool:
    """Whether no break may fall between the two."""
    return break_costs([word.text, following.text])[0] >= BOUND


def build_cues(
    transcript: Transcript,
    options: ExportOptions = ExportOptions(),  # noqa: B008
    *,
    from_ms: int | None = None,
    on_frames: bool = False,
    respell: Callable[[str], str] = str,
) -> list[Cue]:
    """No cue starts before `from_ms`. That is the first word unless given, as a stream's earlier cues may reach it."""
    passages = _passages(transcript.turns)
    found: list[Draft] = []
    turns: list[Turn] = []
    for index, turn in enumerate(passages):
        is_named = options.speaker_names and not (turns and turns[-1].speaker == turn.speaker)
        until_ms = passages[index + 1].start_ms if index + 1 < len(passages) else transcript.duration_ms
        found += drafts(turn.words, turn.speaker if is_named else None, until_ms, options.profile, respell)
        turns += [turn] * (len(found) - len(turns))
    if not found:
        return []
    if from_ms is None:
        from_ms = found[0].start_ms
    rate = frame_rate(transcript.media, options)
    times = screen_times(found, Span(from_ms, transcript.duration_ms), options.profile, rate, on_frames=on_frames)
    return [
        Cue(*span, draft.lines, turn.speaker, turn.language)
        for span, draft, turn in zip(times, found, turns, strict=True)
    ]


def ordered_cues(order: Order, *, on_frames: bool = False, respell: Callable[[str], str] = str) -> list[Cue]:
    """The cues of a whole recording. The user is told of those that lack time."""
    cues = build_cues(order.transcript, order.options, from_ms=0, on_frames=on_frames, respell=respell)
    profile = order.options.profile
    faults = {
        f"faster than {profile.characters_per_second:g} characters a second": [
            cue for cue in cues if cue.end_ms - cue.start_ms + ROUNDING_MS <= reading_ms(cue.lines, profile)
        ],
        f"shorter than {profile.shortest_ms} ms": [
            cue for cue in cues if cue.end_ms - cue.start_ms + ROUNDING_MS * on_frames < profile.shortest_ms
        ],
    }
    for fault, found in faults.items():
        if found:
            times = [short_clock(cue.start_ms) for cue in found[:TIMES_REPORTED]] + ["…"] * (
                len(found) > TIMES_REPORTED
            )
            order.note(f"{len(found)} of {counted(len(cues), 'cue')} {fault}, at {', '.join(times)}")
    return cues


def note_stand_ins(order: Order, reason: str, counts: Mapping[tuple[str, str], int]) -> None:
    """Tells the user of each character that was written as another."""
    if counts:
        changes = (f"{old} as {new or 'nothing'} ({count})" for (old, new), count in counts.items())
        order.note(f"{reason}, so wrote {', '.join(changes)}")


def _passages(turns: Sequence[Turn]) -> list[Turn]:
    """The turns as they go on screen: one that breaks into another follows the sentence that it breaks into."""
    parts = []
    for index, turn in enumerate(turns):
        is_broken_into = index + 1 < len(turns) and turns[index + 1].start_ms < turn.words[-1].start_ms
        start_ms = 0
        for words in _sentences(turn.words) if is_broken_into else [turn.words]:
            start_ms = max(start_ms, words[0].start_ms)
            parts.append((start_ms, index, words))
    passages: list[Turn] = []
    for index, run in groupby(sorted(parts, key=lambda part: part[0]), key=lambda part: part[1]):
        turn, words = turns[index], tuple(chain.from_iterable(part[2] for part in run))
        if passages and passages[-1].speaker == turn.speaker and _goes_on(passages[-1].words[-1], words[0]):
            turn = passages.pop()
            words = turn.words + words
        passages.append(Turn(turn.speaker, turn.language, words))
    return passages


def _goes_on(last: Word, first: Word) -> bool:
    """Whether two turns are one phrase. A headline may end in a number, and a paragraph start with a dash."""
    return binds(last, first) and (leans_forward(last.text) or first.text[:1].islower())


def _sentences(words: tuple[Word, ...]) -> Iterator[tuple[Word, ...]]:
    first = 0
    for stop, word in enumerate(words, 1):
        if stop == len(words) or (word.ends_sentence and not binds(word, words[stop])):
            yield words[first:stop]
            first = stop
