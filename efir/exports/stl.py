"""EBU STL (EBU Tech 3264), as teletext subtitles in Cyrillic."""

import struct
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from pathlib import PurePath

from efir.errors import OptionError
from efir.exports.charsets import CYRILLIC, Respeller, romanized
from efir.exports.cues import Cue, note_stand_ins, ordered_cues
from efir.exports.order import Order
from efir.exports.timecodes import DAY_MINUTES, DROPPED_LABELS, Timebase, shown, timebase
from efir.transcript import main_language

RATES = (25, min(DROPPED_LABELS), 30)
LANGUAGES = {"uk": "49", "ru": "56", "en": "09"}
HEADER_SIZE, TEXT_SIZE = 1024, 112
MOST_CUES, MOST_BLOCKS = 0xFFFF, 99_999

COLUMNS, ROWS = 40, 23
ROW_START, ROW_END = b"\x0d\x0b\x0b", b"\x0a\x0a"  # double height and a box; each code takes a column
ROW_LENGTH = COLUMNS - len(ROW_START)  # the row's end also ends its box
NEXT_ROW, UNUSED = b"\x8a\x8a", b"\x8f"
LAST_BLOCK, CENTRED = 0xFF, 2

# Group, number, extension, cumulative status, in, out, row, justification, comment flag, text.
_BLOCK = struct.Struct(f"<BHBB4B4BBBB{TEXT_SIZE}s")


def to_stl(order: Order) -> bytes:
    base, profile, respell = _timebase(order), order.options.profile, Respeller()
    if profile.line_length > ROW_LENGTH:
        order.note(f"a teletext row holds {ROW_LENGTH} characters, so lines keep to that, not to {profile.line_length}")
        profile = replace(profile, line_length=ROW_LENGTH)
    options = replace(order.options, profile=profile, frame_rate=str(base.rate))
    cues = ordered_cues(order._replace(options=options), on_frames=True, respell=respell)
    note_stand_ins(order, "STL's character table is ISO 8859-5", respell.counts)

    frames_a_ms, day = float(base.rate / 1000), base.frames_before(DAY_MINUTES)
    # An out-time names the last frame that shows the cue.
    frames = [(round(cue.start_ms * frames_a_ms), round(cue.end_ms * frames_a_ms) - 1) for cue in cues]
    first, last = (frames[0][0], frames[-1][1]) if cues else (0, 0)
    if last >= day:
        raise OptionError("STL's timecodes cannot hold more than 24 hours; export SRT, VTT or TTML")
    if base.start_frame + last >= day:
        order.note("the timecode passes midnight and starts again from 00:00:00:00, which some STL readers reject")
    blocks = [
        block
        for number, (cue, (start, end)) in enumerate(zip(cues[:MOST_CUES], frames, strict=False), 1)
        for block in _blocks(number, cue, (*base.label(start), *base.label(end)))
    ]
    if len(cues) > MOST_CUES or len(blocks) > MOST_BLOCKS:
        raise OptionError(f"one STL file cannot hold {len(cues):,} cues; export SRT, VTT or TTML")
    return _header(order, base, cues, len(blocks), first) + b"".join(blocks)


def _timebase(order: Order) -> Timebase:
    base = timebase(order.transcript.media, order.options)
    if base.rate / 2 in RATES:  # at 50 and 60 a second, STL counts pairs of frames
        base = Timebase(base.rate / 2, base.is_drop_frame, base.start_frame // 2)
    if base.rate not in RATES:
        raise OptionError(
            f"STL holds 25, 29.97 or 30 frames a second, not {shown(base.rate)}; "
            "give the rate of the broadcast in --frame-rate"
        )
    if base.nominal == 30:
        counting = "drop-frame" if base.is_drop_frame else "non-drop"
        order.note(f"the timecodes are {counting} at {shown(base.rate)} frames a second, which STL cannot record")
    return base


def _blocks(number: int, cue: Cue, times: Sequence[int]) -> Iterator[bytes]:
    """One, or more if the text is long."""
    text = NEXT_ROW.join([(ROW_START + line.encode(CYRILLIC) + ROW_END)[:COLUMNS] for line in cue.lines]) + UNUSED
    row = ROWS + 1 - 2 * len(cue.lines)
    for extension, at in enumerate(range(0, len(text), TEXT_SIZE)):
        part = text[at : at + TEXT_SIZE].ljust(TEXT_SIZE, UNUSED)
        is_last = at + TEXT_SIZE >= len(text)
        yield _BLOCK.pack(0, number, LAST_BLOCK if is_last else extension, 0, *times, row, CENTRED, 0, part)


def _header(order: Order, base: Timebase, cues: Sequence[Cue], blocks: int, first_frame: int) -> bytes:
    title, today = romanized(order.title or PurePath(order.transcript.media.name).stem), f"{date.today():%y%m%d}"
    start, first = ("".join(f"{part:02}" for part in base.label(frame)) for frame in (0, first_frame))
    fields = (
        "850",  # the header's own code page, which has no Cyrillic
        f"STL{base.nominal}.01",
        "1",  # level-1 teletext
        "01",  # the Latin/Cyrillic table
        LANGUAGES.get(main_language(cue.language for cue in cues), "00"),
        f"{title:32.32}",
        " " * (5 * 32 + 16),  # the episode, translations, translator and reference
        f"{today}{today}00",  # made, revised, and the revision's number
        f"{blocks:05}{len(cues):05}001",  # and one group
        f"{COLUMNS}{ROWS}",
        "1",  # the timecodes are for use
        start,
        first,
        "11",  # disk 1 of 1
        "UKR",
    )
    return "".join(fields).ljust(HEADER_SIZE).encode("ascii")
