"""Loads the models that the settings name."""

from collections.abc import Callable
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

from efir.audio import Samples
from efir.diarization.campplus import CamPlusPlus
from efir.diarization.head import VoiceHead
from efir.diarization.protocol import Diarizer
from efir.diarization.pyannote import Pyannote
from efir.diarization.second import CamPlusPlusDiarizer
from efir.pipeline.speech import Silero, SpeechDetector, WebRtc
from efir.progress import ProgressHook
from efir.recognizer.parakeet.recognizer import Lower, LowerHalf, Parakeet, prepare
from efir.recognizer.protocol import Recognizer
from efir.settings import Settings
from efir.transcript import Model


class Stages(NamedTuple):
    detector: SpeechDetector
    recognizer: Recognizer[Any, Any]
    diarizer: Diarizer | None
    lower_half: Callable[[Samples], Lower] | None  # for a diarizer that needs it beside another recognizer

    @property
    def models(self) -> tuple[Model, ...]:
        return (self.detector.model, self.recognizer.model, *([self.diarizer.embedder] if self.diarizer else []))


class Loader:
    """The large models wait until a file proves readable, so that a mistyped name costs no download."""

    def __init__(self, settings: Settings, streams: int) -> None:
        self.silero = Silero()  # the reader always chooses tracks with it: WebRTC takes tone for speech
        self._settings, self._streams = settings, streams
        self._stages: Stages | None = None
        self._lock = Lock()

    def stages(self, progress: ProgressHook) -> Stages:
        with self._lock:
            if self._stages is None:
                detector = WebRtc() if self._settings.detector == "webrtc" else self.silero
                diarizer = self._diarizer(progress)
                self._stages = Stages(detector, self._recognizer(progress), diarizer, self._lower_half(progress))
            return self._stages

    def _recognizer(self, progress: ProgressHook) -> Recognizer[Any, Any]:
        settings = self._settings
        if settings.recognizer == "parakeet":
            return Parakeet(_folder(settings.model), progress)
        from efir.recognizer.whisper import Whisper  # slow to import

        return Whisper(settings.model, language=settings.language, streams=self._streams, progress=progress)

    def _diarizer(self, progress: ProgressHook) -> Diarizer | None:
        folder = _folder(self._settings.diarizer_model)
        match self._settings.diarizer:
            case "efir":
                return VoiceHead()
            case "campplus":
                return CamPlusPlusDiarizer(CamPlusPlus(folder, progress))
            case "pyannote":
                return Pyannote(folder)
            case "none":
                return None

    def _lower_half(self, progress: ProgressHook) -> LowerHalf | None:
        settings = self._settings
        if settings.recognizer == "parakeet" or settings.diarizer not in ("efir", "campplus"):
            return None
        return LowerHalf(
            prepare(_folder(settings.diarizer_model) if settings.diarizer == "efir" else None, progress)[0]
        )


def _folder(typed: str | None) -> Path | None:
    return Path(typed).expanduser() if typed else None
