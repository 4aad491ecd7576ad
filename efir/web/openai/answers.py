"""A transcript in each of OpenAI's formats."""

import json
import math
import zlib
from collections.abc import Iterator
from dataclasses import replace
from string import ascii_uppercase
from typing import Any

from efir.exports import export
from efir.transcript import UNDETERMINED, Transcript, Turn, Word, main_language, mean_confidence
from efir.web.openai.fields import Fields

LONGEST_SEGMENT_MS = 30_000  # as Whisper's, which clients lay out their pages for
LANGUAGE_NAMES = dict(
    pair.split(":")
    for pair in """uk:ukrainian ru:russian en:english bg:bulgarian cs:czech da:danish de:german el:greek es:spanish
    et:estonian fi:finnish fr:french hr:croatian hu:hungarian it:italian lt:lithuanian lv:latvian mt:maltese nl:dutch
    pl:polish pt:portuguese ro:romanian sk:slovak sl:slovenian sv:swedish""".split()
)

Record = dict[str, Any]


def answer(transcript: Transcript, fields: Fields) -> tuple[str, str]:
    """The body and its media type."""
    text, seconds = " ".join(turn.text for turn in transcript.turns), transcript.duration_ms / 1000
    if fields.stream:
        events = _events(transcript, text, is_diarized=fields.response_format == "diarized_json")
        return "".join(f"data: {_json(event)}\n\n" for event in events) + "data: [DONE]\n\n", "text/event-stream"
    body: Record = {"text": text, "usage": {"type": "duration", "seconds": math.ceil(seconds)}}
    match fields.response_format:
        case "text":
            return text + "\n", "text/plain"
        case "srt" | "vtt":
            return export(transcript, fields.response_format).decode(), "text/plain"
        case "json":
            body["languages"] = _languages(transcript)
        case "verbose_json":
            body |= {"task": "transcribe", "duration": seconds, **_verbose(transcript, fields)}
        case "diarized_json":
            body |= {"task": "transcribe", "duration": seconds, "segments": _diarized(transcript)}
    return _json(body), "application/json"


def _json(record: Record) -> str:
    return json.dumps(record, ensure_ascii=False)


def _languages(transcript: Transcript) -> list[Record]:
    return [{"code": code} for code in dict.fromkeys(t.language for t in transcript.turns) if code != UNDETERMINED]


def _sentences(transcript: Transcript) -> Iterator[Turn]:
    for turn in transcript.turns:
        first = 0
        for stop, word in enumerate(turn.words, 1):
            is_last = stop == len(turn.words)
            if (
                is_last
                or word.ends_sentence
                or turn.words[stop].end_ms - turn.words[first].start_ms > LONGEST_SEGMENT_MS
            ):
                yield replace(turn, words=turn.words[first:stop])
                first = stop


def _times(part: Turn | Word) -> Record:
    return {"start": part.start_ms / 1000, "end": part.end_ms / 1000}


def _verbose(transcript: Transcript, fields: Fields) -> Record:
    code = main_language(word.language for word in transcript.words)
    body: Record = {"language": LANGUAGE_NAMES.get(code) or LANGUAGE_NAMES[fields.expected or "uk"]}
    if "word" in fields.timestamp_granularities:
        words = transcript.words
        body["words"] = [{"word": word.text, **_times(word), "probability": word.confidence} for word in words]
    if "segment" in (fields.timestamp_granularities or ["segment"]):
        body["segments"] = [_segment(number, sentence) for number, sentence in enumerate(_sentences(transcript))]
    return body


def _segment(number: int, sentence: Turn) -> Record:
    """Its text starts with a space, as Whisper's does: clients join segments with nothing."""
    content = sentence.text.encode()
    return {
        "id": number,
        "seek": 0,
        **_times(sentence),
        "text": f" {sentence.text}",
        "tokens": [],
        "temperature": 0.0,
        "avg_logprob": math.log(max(mean_confidence(sentence.words), 1e-6)),
        "compression_ratio": len(content) / len(zlib.compress(content)),
        "no_speech_prob": 0.0,
    }


def _diarized(transcript: Transcript) -> list[Record]:
    voices = dict.fromkeys(turn.speaker for turn in transcript.turns)
    letters = {voice: ascii_uppercase[at % 26] * (at // 26 + 1) for at, voice in enumerate(voices)}
    return [
        {
            "type": "transcript.text.segment",
            "id": f"seg_{number}",
            **_times(sentence),
            "speaker": letters[sentence.speaker],
            "text": sentence.text,
        }
        for number, sentence in enumerate(_sentences(transcript))
    ]


def _events(transcript: Transcript, text: str, *, is_diarized: bool) -> Iterator[Record]:
    for number, segment in enumerate(_diarized(transcript)):
        delta = {"type": "transcript.text.delta", "delta": " " * bool(number) + segment["text"]}
        yield from [delta | {"segment_id": segment["id"]}, segment] if is_diarized else [delta]
    yield {"type": "transcript.text.done", "text": text, "languages": _languages(transcript)}
