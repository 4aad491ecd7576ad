"""Signals and media files for tests, made with PyAV alone."""

from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from importlib.resources import files
from types import SimpleNamespace

import av
import numpy as np

from efir.pipeline.media import MediaReader
from efir.pipeline.speech import Silero

RATE = 16_000
detector = cache(Silero)


def silence(seconds):
    return np.zeros(round(seconds * RATE), np.float32)


def tone(seconds, hertz=1000, level=0.5):
    return (level * np.sin(2 * np.pi * hertz * np.arange(round(seconds * RATE)) / RATE)).astype(np.float32)


def bursts(seconds, *starts):
    """Beeps of 0.3 s over faint noise, which keeps lossless and variable bit rates even."""
    samples = np.random.default_rng(0).normal(0, 0.003, round(seconds * RATE)).astype(np.float32)
    for start in starts:
        samples[round(start * RATE) :][: round(0.3 * RATE)] += tone(0.3)
    return samples


def onsets(samples):
    loud = np.flatnonzero(np.abs(samples) > 0.2)
    starts = loud[np.diff(loud, prepend=-RATE) > RATE // 10]
    starts = starts[starts + 4000 < len(samples)].tolist()
    return [start / RATE for start in starts if np.std(samples[start + 2400 : start + 4000]) > 0.2]


@cache
def speech(seconds):
    with av.open(str(files("efir") / "data/sample.flac")) as container:
        resampler = av.AudioResampler("flt", "mono", RATE)
        samples = np.hstack([f.to_ndarray()[0] for frame in container.decode() for f in resampler.resample(frame)])
    return np.resize(samples * (0.4 / np.abs(samples).max()), round(seconds * RATE))


def music(seconds, seed=0):
    """Loud plucked chords."""
    rng = np.random.default_rng(seed)
    decay = np.exp(-6 * np.arange(RATE // 4) / RATE, dtype=np.float32)
    chords = [sum(tone(0.25, hertz, 0.25) for hertz in rng.uniform(200, 2000, 3)) * decay for _ in range(16)]
    return np.resize(np.hstack(chords), round(seconds * RATE))


def timecode_signal(seconds):
    """Biphase-mark bits at 2 kbit/s, as LTC is."""
    flips = np.ones((round(seconds * 2000), 2), int)
    flips[:, 1] = np.random.default_rng(0).integers(0, 2, len(flips))
    return np.repeat(np.cumsum(flips) % 2 - 0.5, 4).astype(np.float32)


def likeness(first, second):
    count = min(len(first), len(second))
    return abs(np.corrcoef(first[:count], second[:count])[0, 1])


@dataclass
class Track:
    samples: object  # 16 kHz: [time], or [channel, time]
    codec: str = "pcm_s16le"
    rate: int = 48_000
    layout: str | None = None
    start: float = 0.0
    retime: object = None  # a packet's time → its new time, or None to drop it
    tags: dict = field(default_factory=dict)
    disposition: int = 0
    bit_rate: int | None = None
    options: dict = field(default_factory=dict)


def write(path, *tracks, video=0.0, fps=25, clock=0.0, tags=None, format=None, options=None):
    """`video` is seconds of blank picture; `clock` is added to every timestamp."""
    with path.open("wb") as file, av.open(file, "w", format, container_options=options or {}) as container:
        container.metadata.update(tags or {})
        picture = container.add_stream("mpeg2video", fps, width=32, height=32) if video else None
        streams = [_add_audio(container, track) for track in tracks]
        container.start_encoding()
        packets = _encode_video(picture, video, fps) if picture else []
        for stream, track in zip(streams, tracks, strict=True):
            packets += _encode_audio(stream, track)
        for packet in sorted(packets, key=lambda packet: (packet.dts or 0) * packet.time_base):
            if clock:
                shift = round(clock / packet.time_base)
                packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
            container.mux(packet)
    return path


def _add_audio(container, track):
    count = len(np.atleast_2d(track.samples))
    layout = track.layout or {1: "mono", 2: "stereo"}.get(count, f"{count} channels")
    stream = container.add_stream(track.codec, track.rate, track.options, layout=layout)
    stream.metadata.update(track.tags)
    stream.disposition = track.disposition
    if track.bit_rate is not None:
        stream.cctx.bit_rate = track.bit_rate
    return stream


def _encode_video(stream, seconds, fps):
    frame = av.VideoFrame.from_ndarray(np.zeros((48, 32), np.uint8), "yuv420p")
    packets = []
    for frame.pts in range(round(seconds * fps)):
        frame.time_base = 1 / Fraction(fps)
        packets += stream.encode(frame)
    return packets + stream.encode(None)


def _encode_audio(stream, track):
    samples = np.atleast_2d(np.asarray(track.samples, np.float32))
    packets = []
    for start in range(0, samples.shape[1], 640):
        frame = av.AudioFrame.from_ndarray(samples[:, start : start + 640].T.reshape(1, -1), "flt", stream.cctx.layout)
        frame.sample_rate, frame.time_base, frame.pts = RATE, Fraction(1, RATE), start + round(track.start * RATE)
        packets += stream.encode(frame)
    packets += stream.encode(None)
    if not track.retime:
        return packets
    timed = [(packet, track.retime(float(packet.pts * packet.time_base))) for packet in packets]
    for packet, time in timed:
        packet.pts = packet.dts = round((time or 0) / packet.time_base)
    return [packet for packet, time in timed if time is not None]


def join(path, *parts):
    path.write_bytes(b"".join(part.read_bytes() for part in parts))
    return path


def halve(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    return path


def overwrite(path, start, end, *, zeros=False):
    """Damage the bytes between two fractions of the file."""
    data = bytearray(path.read_bytes())
    first, last = round(start * len(data)), round(end * len(data))
    data[first:last] = bytes(last - first) if zeros else np.random.default_rng(1).bytes(last - first)
    path.write_bytes(data)
    return path


def mutated(data, rng):
    """Cut, flipped or overwritten, most often near the ends, where the headers and the index lie."""
    data = bytearray(data)
    at = rng.choice([1, 1, -1]) * round(rng.random() ** 4 * (len(data) - 1)) % len(data)
    match rng.randrange(5):
        case 0:
            return rng.choice([data[at:], data[:at], data[:at] + data[rng.randrange(len(data)) :]])
        case 1:
            for place in (at, *rng.sample(range(len(data)), rng.choice([0, len(data) // 300]))):
                data[place] ^= 1 << rng.randrange(8)
        case 2:
            size = rng.choice([16, 64, 2000])
            data[at : at + size] = rng.choice([rng.randbytes(size), bytes(size), b"\xff" * size])
        case _:
            size = rng.choice([2, 4, 8])
            number = rng.choice([0, 1, 100, 256**size // 2 - 1, 256**size - 1])
            data[at : at + size] = number.to_bytes(size, rng.choice(["big", "little"]))
    return data


def patch(path, mark, offset, field):
    """Overwrites a header's field, `offset` bytes after the first `mark`."""
    data = bytearray(path.read_bytes())
    at = data.index(mark) + len(mark) + offset
    data[at : at + len(field)] = field
    path.write_bytes(data)
    return path


def read(path, detect_speech=None, **options):
    with MediaReader(path, detect_speech or detector(), **options) as reader:
        blocks = list(reader.blocks())
    samples = np.concatenate(blocks)
    assert samples.dtype == np.float32 and samples.ndim == 1 and np.abs(samples).max() <= 1
    assert reader.duration_ms == len(samples) // 16
    return SimpleNamespace(
        blocks=blocks,
        samples=samples,
        seconds=len(samples) / RATE,
        onsets=onsets(samples),
        media=reader.media,
        declared_ms=reader.declared_ms,
        missed=reader.missed,
        spans=[(miss.kind, miss.start_ms / 1000, miss.end_ms / 1000) for miss in reader.missed],
    )
