"""Loads the models that the settings name."""

from pathlib import Path
from threading import Lock
from typing import Any

from efir.pipeline.speech import Silero, SpeechDetector, WebRtc
from efir.progress import ProgressHook
from efir.recognizer.parakeet import Parakeet
from efir.recognizer.protocol import Recognizer
from efir.settings import Settings


class Stages:
    """The large models wait until a file proves readable, so that a mistyped name costs no download."""

    def __init__(self, settings: Settings, streams: int) -> None:
        self._settings, self._streams = settings, streams
        self.silero = Silero()  # the reader always chooses tracks with it: WebRTC takes tone for speech
        self.detector: SpeechDetector = WebRtc() if settings.detector == "webrtc" else self.silero
        self._recognizer: Recognizer[Any, Any] | None = None
        self._lock = Lock()

    def recognizer(self, progress: ProgressHook) -> Recognizer[Any, Any]:
        with self._lock:
            if self._recognizer is None:
                self._recognizer = self._load_recognizer(progress)
            return self._recognizer

    def _load_recognizer(self, progress: ProgressHook) -> Recognizer[Any, Any]:
        model = self._settings.model
        if self._settings.recognizer == "parakeet":
            return Parakeet(Path(model).expanduser() if model else None, progress)
        from efir.recognizer.whisper import Whisper  # slow to import

        return Whisper(model, language=self._settings.language, streams=self._streams, progress=progress)
