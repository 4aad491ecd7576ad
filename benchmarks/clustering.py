"""Times the clustering of 200 made-up voices, with a segment every five seconds, over more and more hours."""

import time

import numpy as np

from efir.diarization.clustering import cluster
from efir.diarization.head import CALIBRATION, unit
from efir.diarization.protocol import Segment
from efir.transcript import Span

random = np.random.default_rng(0)
voices = [unit(vector) for vector in random.normal(size=(200, 192))]
for hours in (2.4, 24):
    speakers = random.integers(len(voices), size=round(hours * 720))
    segments = [Segment(Span(0, 5000), unit(voices[who] + unit(random.normal(size=192)) / 2), 4000) for who in speakers]
    started = time.perf_counter()
    found = max(cluster(segments, CALIBRATION)) + 1
    print(f"{hours} hours: {time.perf_counter() - started:.2f} s, {found} speakers")
