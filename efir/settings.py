"""The choices that a user can make about a transcription."""

import re
from dataclasses import dataclass
from typing import Literal, get_args

from efir.errors import OptionError

RecognizerName = Literal["parakeet", "whisper"]
DetectorName = Literal["silero", "webrtc"]
DiarizerName = Literal["auto", "efir", "campplus", "pyannote", "none"]
SearchName = Literal["beam", "greedy"]
NumberStyle = Literal["digits", "words"]

MAIN_LANGUAGES = ("uk", "ru", "en")  # told apart word by word; Parakeet's others, by turn
LANGUAGES = (*MAIN_LANGUAGES, *"bg cs da de el es et fi fr hr hu it lt lv mt nl pl pt ro sk sl sv".split())


@dataclass(frozen=True)
class Settings:
    language: str | None = None  # what to expect; speech in another language is still written as spoken
    track: int | None = None  # from 1; by default, the one with speech
    channel: int | None = None  # from 1; by default, a mix of those with speech
    recognizer: RecognizerName = "parakeet"
    model: str | None = None  # a folder with the recognizer's weights, or the size of a Whisper model
    detector: DetectorName = "silero"
    speakers: int | None = None  # how many there are; by default, found
    diarizer: DiarizerName = "auto"  # CAM++ where it can be had, and otherwise Efir's own head
    diarizer_model: str | None = None  # a folder with the weights that the diarizer needs
    punctuator: str = "efir"  # efir, dewpoint or a folder; none keeps the recognizer's own marks
    search: SearchName = "beam"  # greedy goes without the language models, the lexicon's boost and alternatives
    numbers: NumberStyle = "digits"  # in the house style; words leaves them as the recognizer wrote them
    device: str = "cpu"  # or cuda, cuda:N, or torch-cpu for the GPU's own path without one

    def __post_init__(self) -> None:
        choices = {
            "language": (*LANGUAGES, None),
            "recognizer": get_args(RecognizerName),
            "detector": get_args(DetectorName),
            "diarizer": get_args(DiarizerName),
            "search": get_args(SearchName),
            "numbers": get_args(NumberStyle),
        }
        for name, allowed in choices.items():
            if (value := getattr(self, name)) not in allowed:
                raise OptionError(f"unknown {name} {value!r}; choose from {', '.join(filter(None, allowed))}")
        if not re.fullmatch(r"cpu|cuda(:\d{1,2})?|torch-cpu", self.device):
            raise OptionError(f"unknown device {self.device!r}; choose from cpu, cuda, cuda:N, torch-cpu")
        if self.device != "cpu" and self.recognizer != "parakeet":
            raise OptionError("only Parakeet runs on another device than cpu")
        if self.speakers is not None and self.speakers < 1:
            raise OptionError("the number of speakers must be 1 or more")
        if self.diarizer == "none" and (self.speakers or 1) > 1:
            raise OptionError("several speakers cannot be told apart without a diarizer")
