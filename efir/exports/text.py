"""Plain text."""

from collections import deque
from itertools import groupby

from efir.exports.order import Order
from efir.transcript import Turn


def to_txt(order: Order) -> str:
    """A paragraph for each turn. Where several people speak, or one has a name, it says who at each change."""
    transcript = order.transcript
    is_labelled = any(turn.speaker != "S1" for turn in transcript.turns)
    unspoken = deque(omission for omission in transcript.missed if omission.kind == "not_spoken")

    def text(turn: Turn) -> str:
        """With the words of an aligned script that were not spoken, in their places."""
        parts = []
        for word in turn.words:
            while unspoken and unspoken[0].start_ms <= word.start_ms:
                parts.append(f"[not spoken: {unspoken.popleft().detail}]")
            parts.append(word.text)
        rest = unspoken if turn is transcript.turns[-1] else ()
        return " ".join([*parts, *(f"[not spoken: {omission.detail}]" for omission in rest)])

    paragraphs = (
        f"{speaker}: " * is_labelled + "\n\n".join(map(text, run))
        for speaker, run in groupby(transcript.turns, key=lambda turn: turn.speaker)
    )
    return "\n".join(f"{paragraph}\n" for paragraph in paragraphs)
