"""Plain text."""

from efir.exports.order import Order
from efir.exports.paragraphs import is_labelled, paragraphs
from efir.exports.timecodes import timecode


def to_txt(order: Order) -> str:
    """A paragraph for each turn. Where several people speak, or one has a name, it says who at each change."""
    transcript, options = order.transcript, order.options
    has_labels = is_labelled(transcript)
    return "\n".join(
        (f"[{timecode(paragraph.start_ms, transcript.media, options)}] " if options.timecodes else "")
        + f"{paragraph.speaker}: " * (has_labels and paragraph.is_new_speaker)
        + f"{paragraph.text}\n"
        for paragraph in paragraphs(transcript, whole_turns=not options.timecodes)
    )
