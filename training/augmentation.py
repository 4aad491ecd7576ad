"""What happens to speech on its way to an archive: rooms, beds, noise, telephone lines and codecs."""

import io
from pathlib import Path

import av
import numpy as np
from scipy import signal

from efir.audio import SAMPLE_RATE, Samples
from training.corpus import read_audio

CODECS = [("mp3", "libmp3lame", 24_000), ("ogg", "libopus", 10_000), ("adts", "aac", 20_000), ("mp2", "mp2", 32_000)]


class Augmenter:
    def __init__(self, data: Path, random: np.random.Generator) -> None:
        self._random = random
        self._backgrounds = {
            kind: [read_audio(path) for path in sorted((data / "background").glob(f"{kind}-*"))]
            for kind in ("music", "noise")
        }

    def __call__(self, samples: Samples, least_snr_db: float = 5) -> Samples:
        """A random mixture of the effects, at a random level."""
        chance = self._random.random
        samples = self.coloured(samples) if chance() < 0.6 else samples
        samples = self.reverberant(samples) if chance() < 0.3 else samples
        if chance() < 0.6:
            samples = self.over(
                "music" if chance() < 0.55 else "noise", samples, self._random.uniform(least_snr_db, 22)
            )
        samples = self.telephoned(samples) if chance() < 0.1 else samples
        samples = at_level(samples, 0.05 * 10 ** self._random.uniform(-0.5, 0.3))
        return self.coded(samples) if chance() < 0.25 else samples

    def background(self, kind: str, length: int) -> Samples:
        sounds = self._backgrounds[kind]
        sound = sounds[self._random.integers(len(sounds))]
        return np.take(sound, self._random.integers(len(sound)) + np.arange(length), mode="wrap")

    def over(self, kind: str, samples: Samples, snr_db: float) -> Samples:
        return samples + at_level(self.background(kind, len(samples)), float(samples.std()) * 10 ** (-snr_db / 20))

    def coloured(self, samples: Samples) -> Samples:
        """Another microphone."""
        corners = [0, 150, 400, 1000, 2500, 5000, SAMPLE_RATE / 2]
        taps = signal.firwin2(129, corners, 10 ** (self._random.normal(0, 3, len(corners)) / 20), fs=SAMPLE_RATE)
        return signal.oaconvolve(samples, taps.astype(np.float32), "same")

    def reverberant(self, samples: Samples) -> Samples:
        length = int(self._random.uniform(0.15, 0.7) * SAMPLE_RATE)
        tail = self._random.normal(size=length) * 10 ** np.linspace(0, -3, length)
        response = tail / np.linalg.norm(tail) * 10 ** (-self._random.uniform(0, 12) / 20)
        response[0] = 1
        return signal.oaconvolve(samples, response.astype(np.float32))[: len(samples)]

    def telephoned(self, samples: Samples) -> Samples:
        band = signal.butter(5, [300, 3400], "bandpass", fs=SAMPLE_RATE, output="sos")
        return signal.sosfilt(band, samples).astype(np.float32)

    def coded(self, samples: Samples) -> Samples:
        container, codec, bit_rate = CODECS[self._random.integers(len(CODECS))]
        frame = av.AudioFrame.from_ndarray(np.clip(samples, -1, 1)[None], format="fltp", layout="mono")
        frame.sample_rate = SAMPLE_RATE
        file = io.BytesIO()
        with av.open(file, "w", container) as output:
            stream = output.add_stream(codec, SAMPLE_RATE, layout="mono", bit_rate=bit_rate)
            output.mux([*stream.encode(frame), *stream.encode(None)])
        resampler = av.AudioResampler("fltp", "mono", SAMPLE_RATE)
        with av.open(io.BytesIO(file.getvalue())) as coded:
            parts = [part.to_ndarray()[0] for frame in coded.decode(audio=0) for part in resampler.resample(frame)]
        return np.resize(np.concatenate(parts), len(samples))


def at_level(samples: Samples, level: float) -> Samples:
    return (samples * (level / (samples.std() + 1e-9))).astype(np.float32)
