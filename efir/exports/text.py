"""Plain text."""

from efir.transcript import Transcript


def to_txt(transcript: Transcript) -> str:
    """A paragraph for each turn."""
    return "\n".join(f"{turn.text}\n" for turn in transcript.turns)
