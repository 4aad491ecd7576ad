"""A stream's words as text that can be written at once, and is never taken back."""

import json
from collections.abc import Sequence
from math import ceil
from typing import Literal

from efir.exports.cues import build_cues
from efir.exports.json import turn_fields
from efir.exports.order import ExportOptions
from efir.exports.subtitles import VTT_HEADER, srt_cue, vtt_cue
from efir.exports.timecodes import frame_rate
from efir.transcript import Media, Transcript, Turn

CaptionFormat = Literal["vtt", "srt", "txt", "json"]


class Captions:
    def __init__(self, format: CaptionFormat, options: ExportOptions) -> None:
        self._format, self._options, self._cues = format, options, 0
        self._speaker: str | None = None
        self._gap_ms = ceil(options.profile.gap_frames * 1000 / frame_rate(Media(), options))
        self.header = VTT_HEADER if format == "vtt" else ""

    def written(self, turns: Sequence[Turn], until_ms: int) -> str:
        """The last cue leaves the profile's gap before `until_ms`, where the next may start."""
        if self._format in ("txt", "json"):
            return "".join(map(self._line, turns))
        cues = build_cues(Transcript(max(until_ms - self._gap_ms, 0), tuple(turns)), self._options) if turns else []
        first, self._cues = self._cues + 1, self._cues + len(cues)
        if self._format == "srt":
            return "".join(srt_cue(number, cue) for number, cue in enumerate(cues, first))
        return "".join(vtt_cue(cue, with_voice=False) for cue in cues)

    def _line(self, turn: Turn) -> str:
        is_new, self._speaker = turn.speaker != self._speaker, turn.speaker
        if self._format == "txt":
            return "".join(word.text + ("\n" if word.ends_sentence else " ") for word in turn.words)
        fields = {name: value for name, value in turn_fields(turn).items() if name != "speaker"}
        return json.dumps({"new_speaker": is_new, **fields}, ensure_ascii=False) + "\n"
