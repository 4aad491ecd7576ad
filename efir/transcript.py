"""What the stages hand each other. Times are whole milliseconds on the media's own timeline."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

UNDETERMINED = "und"  # ISO 639-2's code for an unknown language
SPEAKER_LABEL = re.compile(r"S[1-9]\d{0,3}")


def short_clock(time_ms: int) -> str:
    """HH:MM:SS"""
    return f"{time_ms // 3_600_000:02}:{time_ms // 60_000 % 60:02}:{time_ms // 1000 % 60:02}"


def clock(time_ms: int) -> str:
    """HH:MM:SS.mmm"""
    return f"{short_clock(time_ms)}.{time_ms % 1000:03}"


def main_language(languages: Iterable[str]) -> str:
    counts = Counter(language for language in languages if language != UNDETERMINED)
    return max(counts, key=counts.__getitem__, default=UNDETERMINED)


def bare_language(code: str) -> str:
    """uk for uk-UA."""
    return code.strip().lower().replace("_", "-").partition("-")[0]


class Span(NamedTuple):
    """A stretch of time; the end is excluded."""

    start_ms: int
    end_ms: int

    @property
    def duration_ms(self) -> int:
        return self.end_ms - self.start_ms

    def shifted(self, offset_ms: int) -> Span:
        return Span(self.start_ms + offset_ms, self.end_ms + offset_ms)

    def overlap_ms(self, other: Span) -> int:
        return max(0, min(self.end_ms, other.end_ms) - max(self.start_ms, other.start_ms))


class Cues(NamedTuple):
    """What the recognizer heard of a word's punctuation. The postprocessor uses it up, and it is never stored."""

    marks: tuple[float, ...] = ()  # the chances of none, and of , . ? ! : and a dash after it; empty if unknown
    capital: float = 0.0
    is_first: bool = False  # in the audio that the recognizer was given
    is_last: bool = False


class Alternative(NamedTuple):
    """What else may have been said in a word's place, without marks, and the chance of that."""

    text: str
    score: float


@dataclass(frozen=True, slots=True)
class Word:
    """A word as displayed, with its marks. `confidence` is the chance that it was heard right."""

    text: str
    start_ms: int
    end_ms: int
    confidence: float
    language: str = UNDETERMINED
    spoken: str = ""  # without marks or capitals; the postprocessor fills it in
    alternatives: tuple[Alternative, ...] = ()  # the likeliest first; only unsure words have any
    cues: Cues = field(default=Cues(), compare=False, repr=False)

    def __post_init__(self) -> None:
        if not self.text or not 0 <= self.start_ms <= self.end_ms or not 0 <= self.confidence <= 1:
            raise ValueError(f"not a valid word: {self}")

    @property
    def middle_ms(self) -> int:
        return (self.start_ms + self.end_ms) // 2

    @property
    def ends_sentence(self) -> bool:
        return self.text.rstrip('»"').endswith((".", "?", "!", "…"))

    def shifted(self, offset_ms: int) -> Word:
        return replace(self, start_ms=self.start_ms + offset_ms, end_ms=self.end_ms + offset_ms)

    def within(self, span: Span) -> Word:
        """The word moved and cut so that its middle lies in the span."""
        start_ms = max(min(self.start_ms, span.end_ms - 1), span.start_ms)
        return replace(self, start_ms=start_ms, end_ms=max(min(self.end_ms, span.end_ms), start_ms))


def merged(words: Sequence[Word], text: str) -> Word:
    """One written word in place of one or more: it has their spoken form, their span and their lowest confidence."""
    first, spoken = words[0], " ".join(word.spoken for word in words)
    confidence, alternatives = min(word.confidence for word in words), first.alternatives if len(words) == 1 else ()
    return Word(text, first.start_ms, words[-1].end_ms, confidence, first.language, spoken, alternatives)


def mean_confidence(words: Sequence[Word]) -> float:
    return sum(word.confidence for word in words) / len(words)


@dataclass(frozen=True, slots=True)
class Turn:
    """What one speaker said in one go."""

    speaker: str
    language: str
    words: tuple[Word, ...]

    def __post_init__(self) -> None:
        if not self.words:
            raise ValueError("a turn needs at least one word")

    @property
    def start_ms(self) -> int:
        return self.words[0].start_ms

    @property
    def end_ms(self) -> int:
        return self.words[-1].end_ms

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)


@dataclass(frozen=True, slots=True)
class Voiceprint:
    """What a voice sounds like. `efir.likeness` compares two from one embedder."""

    embedder: str
    vector: tuple[float, ...] = field(repr=False)
    speech_ms: int
    suggests_from: float  # the likeness from which another print may be the same person
    proves_from: float | None  # and from which it surely is; None where the embedder cannot be trusted that far


Naming = Literal["user", "automatic", "suggested"]


@dataclass(frozen=True, slots=True)
class Speaker:
    """One voice in a recording."""

    label: str
    name: str | None = None
    naming: Naming | None = None
    voiceprint: Voiceprint | None = field(default=None, compare=False)  # for the archive alone; never exported

    @property
    def shown(self) -> str:
        """What the turns call this speaker. A suggestion is never shown as a fact."""
        return self.name if self.name and self.naming != "suggested" else self.label


OmissionKind = Literal[
    "damaged", "gap", "truncated", "unused_track", "speech_without_words", "not_spoken", "not_in_script"
]


@dataclass(frozen=True, slots=True)
class Omission:
    """A part of the recording, or of its script, that the transcript does not cover, and why."""

    kind: OmissionKind
    start_ms: int
    end_ms: int
    detail: str = ""


@dataclass(frozen=True, slots=True)
class Media:
    """Facts about the source. None of them shifts a time in the transcript."""

    name: str = ""
    track: int = 1  # among the audio tracks, from 1
    channel: int | None = None  # from 1; None where channels were mixed
    start_timecode: str | None = None  # HH:MM:SS:FF, HH:MM:SS;FF for drop-frame, HH:MM:SS.mmm without frames
    frame_rate: str | None = None  # exact: "25", "30000/1001"
    air_time: str | None = None  # ISO 8601, with an offset only where the file gives one


@dataclass(frozen=True, slots=True)
class Model:
    """A model that took part in making a transcript."""

    role: str
    name: str
    revision: str


@dataclass(frozen=True, slots=True)
class Provenance:
    """What made a transcript."""

    efir_version: str = ""
    models: tuple[Model, ...] = ()
    settings: Mapping[str, str | int | None] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Transcript:
    """A recording's turns in order, with an account of what they leave out."""

    duration_ms: int
    turns: tuple[Turn, ...]
    missed: tuple[Omission, ...] = ()
    media: Media = Media()
    provenance: Provenance = field(default_factory=Provenance)
    speakers: tuple[Speaker, ...] = ()

    @property
    def words(self) -> Iterator[Word]:
        return (word for turn in self.turns for word in turn.words)

    @property
    def text(self) -> str:
        """A turn a line."""
        return "\n".join(turn.text for turn in self.turns)
