"""A spreadsheet with a row for each turn."""

from efir.exports.order import Order
from efir.exports.paragraphs import printable_line
from efir.exports.timecodes import timecode
from efir.tables import as_csv
from efir.transcript import clock, mean_confidence


def to_csv(order: Order) -> bytes:
    media, options = order.transcript.media, order.options
    added = ["start_timecode", "end_timecode"] * options.timecodes
    rows: list[list[object]] = [["start", "end", "speaker", "language", "confidence", "text", *added]]
    for turn in order.transcript.turns:
        edges, confidence = (turn.start_ms, turn.end_ms), round(mean_confidence(turn.words), 3)
        timecodes = (timecode(edge, media, options) for edge in edges if options.timecodes)
        rows.append(
            [
                *map(clock, edges),
                printable_line(turn.speaker),
                turn.language,
                confidence,
                printable_line(turn.text),
                *timecodes,
            ]
        )
    return as_csv(rows)
