"""A diarizer that finds turns with Efir's head, and says who speaks with CAM++."""

import numpy as np

from efir.audio import DETECTOR_FRAME_MS, SAMPLES_PER_MS
from efir.diarization.campplus import CamPlusPlus
from efir.diarization.head import VoiceHead
from efir.diarization.protocol import Calibration, Heard, Segment
from efir.diarization.turns import extent, join_turns
from efir.transcript import Span

EMBEDDED_MS = 4_000  # of each turn; CAM++ costs a quarter as much as the recognizer for each second
JOINING = VoiceHead.calibration._replace(same_speaker=0.85)  # CAM++ can undo a cut, but cannot make one


class CamPlusPlusDiarizer:
    calibration = Calibration(half_reliable_ms=1090, same_speaker=0.7, same_person=0.9)  # training/voices/calibrate.py

    def __init__(self, embed: CamPlusPlus) -> None:
        self._head, self._embed = VoiceHead(), embed
        self.embedder = embed.model

    def __call__(self, chunk: Heard) -> list[Segment]:
        return [self._segment(chunk, extent(turn)) for _, turn in join_turns(self._head(chunk), JOINING)]

    def _segment(self, chunk: Heard, span: Span) -> Segment:
        """From the speech in the middle of the turn, which is furthest from its neighbours."""
        frames = np.arange(span.start_ms // DETECTOR_FRAME_MS, -(-span.end_ms // DETECTOR_FRAME_MS))
        spoken = frames[chunk.speech[frames] >= min(0.5, float(np.median(chunk.speech[frames])))]
        spare = max(len(spoken) - EMBEDDED_MS // DETECTOR_FRAME_MS, 0) // 2
        spoken, size = spoken[spare : len(spoken) - spare], DETECTOR_FRAME_MS * SAMPLES_PER_MS
        samples = np.concatenate([chunk.samples[frame * size : (frame + 1) * size] for frame in spoken])
        return Segment(span, self._embed(samples), round(chunk.speech[spoken].sum() * DETECTOR_FRAME_MS))
