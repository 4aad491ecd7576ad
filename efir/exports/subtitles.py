"""Subtitle files."""

from efir.exports.cues import build_cues
from efir.transcript import Transcript, clock

# SubRip has no escapes, and players act on <tags>, {\overrides} and the arrow, so look-alikes stand in.
_INERT = str.maketrans("<>{}", "‹›()")


def to_srt(transcript: Transcript) -> str:
    return "".join(
        f"{number}\n{_clock(cue.start_ms)} --> {_clock(cue.end_ms)}\n" + "\n".join(cue.lines).translate(_INERT) + "\n\n"
        for number, cue in enumerate(build_cues(transcript), 1)
    )


def _clock(time_ms: int) -> str:
    return clock(time_ms).replace(".", ",")
