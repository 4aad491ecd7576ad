"""Loads the models that the settings name."""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

from efir.audio import Samples
from efir.diarization import campplus
from efir.diarization.campplus import CamPlusPlus
from efir.diarization.campplus_diarizer import CamPlusPlusDiarizer
from efir.diarization.head import VoiceHead
from efir.diarization.protocol import Diarizer
from efir.diarization.pyannote import Pyannote
from efir.errors import ModelError
from efir.models.cache import cache_folder
from efir.pipeline.speech import Silero, SpeechDetector, WebRtc
from efir.progress import ProgressHook
from efir.punctuation.punctuator import Punctuator
from efir.recognizer.parakeet.encoder import Encoder, Lower, LowerHalf
from efir.recognizer.parakeet.recognizer import WEIGHTS, Parakeet, prepare
from efir.recognizer.protocol import Recognizer
from efir.settings import Settings
from efir.transcript import Model


class Stages(NamedTuple):
    detector: SpeechDetector
    recognizer: Recognizer[Any, Any]
    diarizer: Diarizer | None
    lower_half: Callable[[Samples], Lower] | None  # for a diarizer that needs it beside another recognizer
    punctuator: Callable[[], Punctuator | None]  # it is needed last, and may load only when called

    @property
    def models(self) -> tuple[Model, ...]:
        voices = [self.diarizer.embedder] if self.diarizer else []
        marks = [punctuator.bundle.model] if (punctuator := self.punctuator()) else []
        return (self.detector.model, self.recognizer.model, *voices, *marks)


class Loader:
    """The large models wait until a file proves readable, so that a mistyped name costs no download."""

    def __init__(self, settings: Settings, streams: int) -> None:
        self.silero = Silero()  # the reader always chooses tracks with it: WebRTC takes tone for speech
        self._settings, self._streams = settings, streams
        self._stages: Stages | ModelError | None = None
        self._lock = Lock()

    def stages(self, progress: ProgressHook) -> Stages:
        """A failure is remembered, or every file of a batch would wait for an unreachable hub."""
        with self._lock:
            if self._stages is None:
                try:
                    detector = WebRtc() if self._settings.detector == "webrtc" else Silero(rewritten=True)
                    recognizer, lower_half = self._recognizer(progress), self._lower_half(progress)
                    punctuator = self._punctuator(progress)
                    self._stages = Stages(detector, recognizer, self._diarizer(progress), lower_half, punctuator)
                except ModelError as error:
                    self._stages = error
            if isinstance(self._stages, ModelError):
                raise ModelError(*self._stages.args) from self._stages
            return self._stages

    def _recognizer(self, progress: ProgressHook) -> Recognizer[Any, Any]:
        settings = self._settings
        if settings.recognizer == "parakeet":
            return Parakeet(_folder(settings.model), progress, encoder=self._encoder(progress))
        from efir.recognizer.whisper import Whisper  # slow to import

        return Whisper(settings.model, language=settings.language, streams=self._streams, progress=progress)

    def _encoder(self, progress: ProgressHook) -> Encoder | None:
        if (device := self._settings.device) == "cpu":
            return None
        try:
            from efir.recognizer.parakeet.gpu import HalfPrecisionEncoder
        except ImportError as error:
            raise ModelError(f"--device {device} needs the extra `gpu`: pip install '.[gpu]'") from error
        weights = replace(WEIGHTS, folder=_folder(self._settings.model))
        return HalfPrecisionEncoder(weights, device.removeprefix("torch-"), progress)

    def _diarizer(self, progress: ProgressHook) -> Diarizer | None:
        folder = _folder(self._settings.diarizer_model)
        is_offline = (recognizer_folder := _folder(self._settings.model)) is not None and recognizer_folder.is_dir()
        match self._settings.diarizer:
            case "efir":
                return VoiceHead()
            case "auto" if folder is None:
                return best_diarizer(progress, may_download=not is_offline)
            case "auto" | "campplus":
                return CamPlusPlusDiarizer(CamPlusPlus(folder, progress))
            case "pyannote":
                return Pyannote(folder)
            case "none":
                return None

    def _punctuator(self, progress: ProgressHook) -> Callable[[], Punctuator | None]:
        """Any but the shipped one may fail to load, and must do so before the work starts."""
        if (name := self._settings.punctuator).lower() == "efir":
            return cache(Punctuator)
        punctuator = None if name.lower() == "none" else Punctuator(name, progress)
        return lambda: punctuator

    def _lower_half(self, progress: ProgressHook) -> LowerHalf | None:
        settings = self._settings
        if settings.recognizer == "parakeet" or settings.diarizer in ("pyannote", "none"):
            return None
        return LowerHalf(
            prepare(_folder(settings.diarizer_model) if settings.diarizer == "efir" else None, progress)[0]
        )


def best_diarizer(progress: ProgressHook, may_download: bool) -> Diarizer:
    """The hub is asked only once, so that a machine which cannot reach it never waits for it again."""
    asked = cache_folder() / "campplus.unavailable"
    if campplus.is_cached() or (may_download and not asked.exists()):
        try:
            return CamPlusPlusDiarizer(CamPlusPlus(None, progress))
        except ModelError:
            with suppress(OSError):
                asked.touch()
    logging.getLogger("efir").warning(
        "efir: CAM++ is not available, so the built-in voice model tells speakers apart; "
        "--diarizer campplus tries to download it, and --diarizer efir hides this line"
    )
    return VoiceHead()


def _folder(typed: str | None) -> Path | None:
    return Path(typed).expanduser() if typed else None
