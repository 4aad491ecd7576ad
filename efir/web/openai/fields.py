"""What a request may ask for."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, StringConstraints, ValidationInfo, field_validator

from efir.errors import OptionError
from efir.knowledge.terms import typed_term
from efir.settings import Settings
from efir.transcript import bare_language

MOST_KEYWORDS = 1000
LISTS = ("timestamp_granularities", "keywords", "languages")
REFUSED = {
    "include": "Efir has no tokens' log probabilities; verbose_json gives each word's probability",
    "known_speaker_names": "Efir cannot match speakers to samples; diarized_json labels them A, B and so on",
}
REFUSED["known_speaker_references"] = REFUSED["known_speaker_names"]

ResponseFormat = Literal["json", "text", "srt", "vtt", "verbose_json", "diarized_json"]


class Fields(BaseModel):
    """Any other field, such as `model`, `prompt` or `temperature`, is ignored."""

    response_format: ResponseFormat = "json"
    language: str | None = Field(None, description="The language to expect, such as uk.")
    languages: list[str] = Field([], description="If it holds only one, the same as `language`.")
    timestamp_granularities: list[Literal["word", "segment"]] = []
    keywords: list[Annotated[str, StringConstraints(max_length=1000)]] = Field([], max_length=MOST_KEYWORDS)
    stream: bool = False

    @property
    def expected(self) -> str | None:
        return self.language or (self.languages[0] if len(self.languages) == 1 else None)

    @field_validator("language", "languages")
    @classmethod
    def _known(cls, typed: str | list[str]) -> str | list[str] | None:
        return _code(typed) if isinstance(typed, str) else list(filter(None, map(_code, typed)))

    @field_validator("keywords")
    @classmethod
    def _terms(cls, typed: list[str]) -> list[str]:
        try:
            for keyword in typed:
                typed_term(keyword)
        except OptionError as error:
            raise ValueError(str(error)) from error
        return typed

    @field_validator("timestamp_granularities")
    @classmethod
    def _timed(cls, wanted: list[str], info: ValidationInfo) -> list[str]:
        if "word" in wanted and info.data.get("response_format") != "verbose_json":
            raise ValueError("words' times need response_format=verbose_json")
        return wanted

    @field_validator("stream")
    @classmethod
    def _streamable(cls, is_streamed: bool, info: ValidationInfo) -> bool:
        if is_streamed and info.data.get("response_format") in ("srt", "vtt", "verbose_json"):
            raise ValueError("only json, text and diarized_json can be streamed")
        return is_streamed


def _code(typed: str) -> str | None:
    """Also from a locale, such as uk-UA."""
    code = bare_language(typed)
    try:
        return None if code in ("", "auto") else Settings(language=code).language
    except OptionError as error:
        raise ValueError(str(error)) from error
