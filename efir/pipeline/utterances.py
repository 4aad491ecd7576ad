"""From a chunk of speech to utterances: diarization between the recognizer's halves, then each voice decoded alone."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from efir.diarization.protocol import Heard, Segment
from efir.diarization.turns import extent, join_turns
from efir.pipeline import coverage
from efir.pipeline.chunks import Chunk
from efir.pipeline.languages import Reply, language_of, may_have_drifted, with_switches
from efir.pipeline.stages import Stages
from efir.recognizer.protocol import Recognizer
from efir.transcript import Span, Word, mean_confidence

# In a quick exchange each turn leans on the one before for its sense and its marks, so the voices are heard together
# first. One that then comes out unsure may have been rewritten into another's language, and is heard alone.
EXCHANGE_TURN_MS = 4_500  # the mean length of its turns, at most
SURE = 0.93  # a voice's mean confidence; chosen on spliced dialogues in one language and in two

Voice = dict[Span, list[Segment]]  # its turns in a chunk, each with its segments


class EncodedChunk(NamedTuple):
    chunk: Chunk
    voices: list[Voice]
    prepared: Any  # the recognizer's work on the chunk
    encoded: list[Any]  # and on each voice, or on all together


class Utterance(NamedTuple):
    """All that is kept of a decoded turn. Its times are on the media's timeline."""

    words: list[Word]
    segments: list[Segment]
    holes: list[Span]
    reply: Reply | None


def encode_chunk(stages: Stages, chunk: Chunk) -> EncodedChunk:
    recognizer, diarizer, lower_half = stages.recognizer, stages.diarizer, stages.lower_half
    prepared = recognizer.preprocess(chunk.samples)
    voices: defaultdict[int, Voice] = defaultdict(dict)
    if diarizer:
        heard = Heard(chunk.samples, chunk.speech, lambda: lower_half(chunk.samples) if lower_half else prepared)
        for number, segments in join_turns(diarizer(heard), diarizer.calibration):
            voices[number][extent(segments)] = segments
    else:
        voices[0][chunk.span] = []
    is_exchange = chunk.span.duration_ms <= EXCHANGE_TURN_MS * sum(map(len, voices.values()))
    groups = [[chunk.span]] if is_exchange else [list(voice) for voice in voices.values()]
    return EncodedChunk(
        chunk, list(voices.values()), prepared, [recognizer.encode(prepared, turns) for turns in groups]
    )


def decode_chunks(recognizer: Recognizer[Any, Any], chunks: Sequence[EncodedChunk]) -> list[Utterance]:
    """An utterance for each turn, in the order spoken."""
    decoded = iter(recognizer.decode([encoded for chunk in chunks for encoded in chunk.encoded]))
    utterances = []
    for chunk in chunks:
        heard = [next(decoded) for _ in chunk.encoded]
        if len(heard) < len(chunk.voices):
            heard = _by_voice(heard[0], chunk, recognizer)
        turns = {span: (voice[span], words) for voice, words in zip(chunk.voices, heard, strict=True) for span in voice}
        utterances += [_utterance(chunk, span, *turns[span], recognizer) for span in sorted(turns)]
    return utterances


def _by_voice(words: list[Word], chunk: EncodedChunk, recognizer: Recognizer[Any, Any]) -> list[list[Word]]:
    """Each voice's words in an exchange: as heard together, unless a voice alone proves to speak another language."""
    words = [coverage.tightened(word, chunk.chunk) for word in words]
    together = [_within(words, voice) for voice in chunk.voices]
    alone: dict[int, list[Word]] = {}

    def hear_alone(index: int) -> list[Word]:
        if index not in alone:
            (alone[index],) = recognizer.decode([recognizer.encode(chunk.prepared, list(chunk.voices[index]))])
        return alone[index]

    def is_doubtful(index: int) -> bool:
        own = together[index]
        is_skipped = any(coverage.holes(_within(own, [turn]), chunk.chunk, turn) for turn in chunk.voices[index])
        # Only kindred languages are rewritten; speech in a distant one is skipped.
        return is_skipped or (bool(own) and language != "en" and mean_confidence(own) < SURE)

    language, indices = language_of(words), range(len(together))
    if any(
        is_doubtful(index) and hear_alone(index) and language_of(alone[index], language) != language
        for index in indices
    ):
        return [hear_alone(index) for index in indices]
    return together


def _within(words: Sequence[Word], turns: Collection[Span]) -> list[Word]:
    return [word for word in words if any(turn.start_ms <= word.middle_ms < turn.end_ms for turn in turns)]


def _utterance(
    encoded: EncodedChunk, span: Span, segments: list[Segment], heard: list[Word], recognizer: Recognizer[Any, Any]
) -> Utterance:
    chunk, offset_ms = encoded.chunk, encoded.chunk.start_ms
    words = [word.within(span) for word in _within(heard, [span])]
    words = coverage.credible(coverage.recovered(words, chunk, span, recognizer), chunk, span)
    words = with_switches([coverage.tightened(word, chunk) for word in words], span, encoded.prepared, recognizer)
    return Utterance(
        [coverage.tightened(word, chunk).shifted(offset_ms) for word in words],
        [segment._replace(span=segment.span.shifted(offset_ms)) for segment in segments],
        [hole.shifted(offset_ms) for hole in coverage.holes(words, chunk, span)],
        Reply.from_chunk(chunk, span) if may_have_drifted(words, span, heard) else None,
    )
