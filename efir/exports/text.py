"""Plain text."""

from itertools import groupby

from efir.transcript import Transcript


def to_txt(transcript: Transcript) -> str:
    """A paragraph for each turn. Where several people speak, or one has a name, it says who at each change."""
    is_labelled = any(turn.speaker != "S1" for turn in transcript.turns)
    paragraphs = (
        f"{speaker}: " * is_labelled + "\n\n".join(turn.text for turn in run)
        for speaker, run in groupby(transcript.turns, key=lambda turn: turn.speaker)
    )
    return "\n".join(f"{paragraph}\n" for paragraph in paragraphs)
