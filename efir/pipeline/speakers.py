"""Settles who is who, once the whole recording has been heard."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from efir.diarization.clustering import cluster, voiceprint
from efir.diarization.protocol import Diarizer, Segment
from efir.pipeline.languages import Reply
from efir.pipeline.utterances import Utterance
from efir.transcript import Speaker, Voiceprint, Word


class Stretch(NamedTuple):
    """One speaker's words within an utterance."""

    speaker: str
    words: tuple[Word, ...]
    reply: Reply | None


def assign_speakers(
    utterances: Sequence[Utterance], diarizer: Diarizer | None, count: int | None
) -> tuple[list[Stretch], tuple[Speaker, ...]]:
    """Only segments with words count, so a jingle is nobody."""
    if diarizer is None:
        stretches = [Stretch("S1", tuple(one.words), one.reply) for one in utterances if one.words]
        return stretches, (Speaker("S1"),) if stretches else ()
    spoken = [list(_spoken_segments(utterance)) for utterance in utterances]
    segments = [segment for parts in spoken for segment, _ in parts]
    labels = [f"S{number + 1}" for number in cluster(segments, diarizer.calibration, count)]
    voices = defaultdict(list)
    for label, segment in zip(labels, segments, strict=True):
        voices[label].append(segment)

    stretches, remaining = [], iter(labels)
    for utterance, parts in zip(utterances, spoken, strict=True):
        for label, run in groupby([(next(remaining), words) for _, words in parts], key=lambda pair: pair[0]):
            own = sum((words for _, words in run), ())
            stretches.append(Stretch(label, own, utterance.reply if len(own) == len(utterance.words) else None))
    return stretches, tuple(Speaker(label, voiceprint=_voiceprint(found, diarizer)) for label, found in voices.items())


def _spoken_segments(utterance: Utterance) -> Iterator[tuple[Segment, tuple[Word, ...]]]:
    """A word goes whole to the segment under its middle."""
    changes_ms = [segment.span.start_ms for segment in utterance.segments[1:]]
    for index, words in groupby(utterance.words, key=lambda word: bisect_right(changes_ms, word.middle_ms)):
        yield utterance.segments[index], tuple(words)


def _voiceprint(segments: Sequence[Segment], diarizer: Diarizer) -> Voiceprint:
    calibration = diarizer.calibration
    return Voiceprint(
        f"{diarizer.embedder.name}@{diarizer.embedder.revision}",
        tuple(voiceprint(segments, calibration).tolist()),
        sum(min(segment.speech_ms, segment.span.duration_ms) for segment in segments),
        calibration.same_speaker,
        calibration.same_person,
    )
