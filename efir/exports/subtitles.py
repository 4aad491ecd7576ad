"""SubRip and WebVTT."""

import re
from collections import Counter
from html import escape, unescape

from efir.exports.cues import Cue, note_stand_ins, ordered_cues
from efir.exports.layout import one_line
from efir.exports.order import Order
from efir.transcript import clock

VTT_HEADER = "WEBVTT\n\n"

# SubRip has no escapes, so look-alikes stand in where a player would act on the text.
_SUSPECT = re.compile(r"[<>{&\\]")
_MARKUP = (
    (re.compile(r"<[^>]*>|<(?=[A-Za-z/!?])|(?<=--)>"), str.maketrans("<>", "‹›")),
    (re.compile(r"\{[^}]*\}|\{(?=\\)"), str.maketrans("{}", "()")),
    (re.compile(r"\\(?=[Nnh])"), str.maketrans("\\", "＼")),
)
_ENTITY = re.compile(r"&(#?\w+;?)")


def to_srt(order: Order) -> str:
    cues = ordered_cues(order)
    texts = (text for cue in cues if _SUSPECT.search(text := "\n".join(cue.lines)))
    changes = Counter((old, new) for text in texts for old, new in zip(text, _inert(text), strict=True) if old != new)
    note_stand_ins(order, "SRT cannot escape markup", changes)
    return "".join(srt_cue(number, cue) for number, cue in enumerate(cues, 1))


def to_vtt(order: Order) -> str:
    return VTT_HEADER + "".join(map(vtt_cue, ordered_cues(order)))


def srt_cue(number: int, cue: Cue) -> str:
    text = _inert("\n".join(cue.lines))
    return f"{number}\n{_times(cue).replace('.', ',')}\n{text}\n\n"


def vtt_cue(cue: Cue, *, with_voice: bool = True) -> str:
    text = escape("\n".join(cue.lines), quote=False)
    if with_voice and (voice := one_line(cue.speaker)):
        text = f"<v {escape(voice, quote=False)}>{text}</v>"
    return f"{_times(cue)}\n{text}\n\n"


def _times(cue: Cue) -> str:
    return f"{clock(cue.start_ms)} --> {clock(cue.end_ms)}"


def _inert(text: str) -> str:
    """Of the same length, so that the lines still fit."""
    if not _SUSPECT.search(text):
        return text
    for pattern, stand_ins in _MARKUP:
        for match in pattern.finditer(text):
            text = text[: match.start()] + match[0].translate(stand_ins) + text[match.end() :]
    return _ENTITY.sub(lambda match: match[0] if unescape(match[0]) == match[0] else f"＆{match[1]}", text)
