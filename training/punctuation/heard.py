"""Recordings as the recognizer alone writes them, with their references' marks."""

import pickle
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from efir import Settings, Transcriber, Transcript
from efir.audio import Samples
from efir.evaluation.marks import Marked, marked_words
from efir.folding import aligned, folded_words
from training.corpus import read_audio, write_audio


def heard(paths: Sequence[Path], kept_in: Path, change: Callable[[Samples], Samples] | None = None) -> list[Transcript]:
    """With each word's cues. The file `kept_in` saves a second run the recognizer's work."""
    if not kept_in.exists():
        with (
            Transcriber(Settings(punctuator="none", diarizer="efir")) as transcriber,
            tempfile.TemporaryDirectory() as folder,
        ):
            sources = (
                write_audio(change(read_audio(path)), Path(folder, "changed.wav")) if change else path for path in paths
            )
            transcripts = list(map(transcriber.transcribe, sources))
        kept_in.parent.mkdir(parents=True, exist_ok=True)
        kept_in.write_bytes(pickle.dumps(transcripts))
    return pickle.loads(kept_in.read_bytes())


def wanted(transcript: Transcript, reference: str) -> list[Marked | None]:
    """For each heard word, the capital and the mark of what was said there; None for an added word."""
    said, words = marked_words(reference + "\n"), list(transcript.words)
    parts = [(index, part) for index, word in enumerate(words) for part in folded_words(word.text)]
    found: list[Marked | None] = [None] * len(words)
    for at_said, at_heard in aligned([each.word for each in said], [part for _, part in parts]):
        if at_said is not None and at_heard is not None:
            index = parts[at_heard][0]
            found[index] = (found[index] or said[at_said])._replace(mark=said[at_said].mark)
    return found
