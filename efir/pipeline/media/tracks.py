"""Choosing among audio tracks by listening to short excerpts from all over the file."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress

import av
from av.audio.frame import AudioFrame
from av.audio.stream import AudioStream
from av.container import InputContainer
from av.stream import Disposition

from efir.audio import SAMPLE_RATE
from efir.errors import MediaError
from efir.pipeline.media.channels import FRAME, DetectSpeech, lively, mix
from efir.pipeline.media.decoding import frames, packets
from efir.pipeline.media.length import estimated_s
from efir.pipeline.media.resampling import resample
from efir.pipeline.media.source import Source, format_of

EXCERPT_S = 3.0
BATCH_S = 0.25  # each excerpt leaves buffers of this size to the garbage collector
ENOUGH_EXCERPTS = 16  # if a main track has spoken by then
MAX_EXCERPTS = 256  # all of 13 minutes, or 3 s in every 84 s of six hours
MIN_SPEECH_S = 0.4  # in an excerpt; music sets the detector off for a frame or two
MIN_SHARE = 0.2  # of the best track's speech; less is a spoken line-up ident or a sung line
SECONDARY = Disposition.comment | Disposition.visual_impaired | Disposition.descriptions
SECONDARY_WORDS = ("comment", "descri", "комент", "коммент", "тифло", "дескрип")
UKRAINIAN = ("uk", "ukr")


def listen(source: Source, streams: Sequence[AudioStream], detect_speech: DetectSpeech) -> dict[int, float]:
    """Seconds of speech heard, by stream index."""
    heard = {stream.index: 0.0 for stream in streams}
    with source.open() as container:
        tracks = [stream for stream in container.streams.audio if stream.index in heard and stream.codec_context]
        for count, excerpt in enumerate(_excerpts(source, container, tracks) if tracks else (), 1):
            for index, decoded in excerpt.items():
                with suppress(MediaError):  # a track that cannot be converted must not cost the others
                    heard[index] += _speech_s(decoded, detect_speech)
            if count >= ENOUGH_EXCERPTS and any(heard[track.index] and not _is_secondary(track) for track in tracks):
                break
    return heard


def best(streams: Sequence[AudioStream], heard: dict[int, float]) -> AudioStream:
    def rank(stream: AudioStream) -> tuple[bool, ...]:
        most = max(heard[other.index] for other in streams if _is_secondary(other) == _is_secondary(stream))
        return (
            stream.codec_context is not None,
            heard[stream.index] > MIN_SHARE * most,
            not _is_secondary(stream),
            (stream.language or "").lower().split("-")[0] in UKRAINIAN,
            bool(stream.disposition & Disposition.default),
        )

    return max(streams, key=rank)


def describe(stream: AudioStream, number: int, speech_s: float) -> str:
    """Why an unused track may matter, and how to get it."""
    language = stream.language or "und"
    notes = [language] * (language.isalpha() and language != "und")
    notes += ["description or commentary"] * _is_secondary(stream)
    name = f"track {number} ({', '.join(notes)})" if notes else f"track {number}"
    if stream.codec_context is None:
        return f"{name} is in a codec that cannot be decoded"
    return f"{'speech' if speech_s else 'no speech'} was heard on {name}; --track {number} transcribes it"


def _is_secondary(stream: AudioStream) -> bool:
    title = stream.metadata.get("title", "").lower()
    # DVB broadcasters tag audio description with the pseudo-languages "qad" and "nar".
    marked = stream.disposition & SECONDARY or stream.language in ("qad", "nar")
    return bool(marked) or any(word in title for word in SECONDARY_WORDS)


def _speech_s(decoded: list[AudioFrame], detect_speech: DetectSpeech) -> float:
    blocks = mix(resample(((frame, None) for frame in decoded), BATCH_S), detect_speech)
    count = sum(int((detect_speech(block) > 0.5).sum()) for block in blocks if lively(block[None]))
    speech_s = count * FRAME / SAMPLE_RATE
    return speech_s if speech_s >= MIN_SPEECH_S else 0.0


def _excerpts(
    source: Source, container: InputContainer, tracks: list[AudioStream]
) -> Iterator[dict[int, list[AudioFrame]]]:
    """Coarse to fine, so that any first few span the file."""
    length_s = estimated_s(source, container)
    # A transport stream's clock may restart, so neither its length nor seeking by time can be trusted.
    by_bytes = format_of(container) in ("mpegts", "mpeg")
    count = min(MAX_EXCERPTS, math.ceil(length_s / EXCERPT_S)) if length_s else MAX_EXCERPTS
    count = max(count, ENOUGH_EXCERPTS) if by_bytes else count
    exhausted = count
    for number in sorted(range(count), key=lambda number: f"{number:08b}"[::-1]):
        if number >= exhausted:
            continue
        from_s = -math.inf
        with suppress(av.FFmpegError, OverflowError):  # where seeking fails, the excerpts follow one another
            if by_bytes:
                container.seek(source.size * number // count, unsupported_byte_offset=True)
            elif length_s and number:
                target_s = (container.start_time or 0) / av.time_base + length_s * number / count
                container.seek(round(target_s * av.time_base))
                from_s = target_s
        if excerpt := _excerpt(container, tracks, from_s):
            yield excerpt
        else:
            exhausted = number


def _excerpt(container: InputContainer, tracks: list[AudioStream], from_s: float) -> dict[int, list[AudioFrame]]:
    excerpt: dict[int, list[AudioFrame]] = {}
    by_index = {track.index: track for track in tracks}
    seconds = dict.fromkeys(by_index, 0.0)
    for packet in packets(container, tracks):
        if packet is None or (packet.pts is not None and packet.pts * (packet.time_base or 0) < from_s):
            continue
        index = packet.stream_index
        for frame, _, duration_s in frames(by_index[index], packet) or ():
            excerpt.setdefault(index, []).append(frame)
            seconds[index] += duration_s
        if min(seconds.values()) >= EXCERPT_S or seconds[index] >= 1.5 * EXCERPT_S:
            break
    return excerpt
