"""Accuracy on whole sets, and how far confidences can be trusted: python -m benchmarks.accuracy SHARED SET...

SHARED has `data` and the scorer `tools/score.py`.
"""

import sys
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from statistics import mean

from benchmarks.marks import score
from efir import Settings, Transcriber, Transcript, Word
from efir.evaluation.references import scored_words
from efir.folding import aligned
from efir.postprocessor.written import normalize
from training.corpus import clips

BANDS = (0, 0.5, 0.7, 0.85, 0.95, 1)


def beside_reference(transcript: Transcript, reference: str) -> Iterator[tuple[Word, str, str]]:
    """Each heard word that took a reference word's place, with both spellings; added words have an empty one."""
    said = scored_words("\n".join(map(normalize, reference.split("\n"))))
    heard = [(word, part) for word in transcript.words for part in scored_words(word.text)]
    for at_said, at_heard in aligned(said, [part for _, part in heard]):
        if at_heard is not None:
            yield *heard[at_heard], "" if at_said is None else said[at_said]


def print_confidence(words: list[tuple[Word, str, str]]) -> None:
    print("\n| Confidence | Words | Mean | Right |\n|---|---|---|---|")
    for low, high in pairwise(BANDS):
        if band := [(word.confidence, heard == said) for word, heard, said in words if low < word.confidence <= high]:
            confidence, right = map(mean, zip(*band, strict=True))
            print(f"| {low}–{high} | {len(band)} | {confidence:.2f} | {right:.2f} |")
    wrong = [(word, said) for word, heard, said in words if heard != said]
    offered = sum(any([said] == scored_words(other.text) for other in word.alternatives) for word, said in wrong)
    unsure = sum(bool(word.alternatives) for word, *_ in words)
    print(f"\n{unsure} words have alternatives. Of {len(wrong)} wrong words, {offered} have the right one among them.")


def main(shared: Path, sets: list[str]) -> None:
    words = []
    with Transcriber(Settings(diarizer="efir")) as transcriber:
        for name in sets:
            entries = clips(shared / "data", name)
            paths = [clip["audio"] for clip in entries]
            transcripts = list(map(transcriber.transcribe, paths))
            print(name, score(shared, name, paths, transcripts), flush=True)
            for clip, transcript in zip(entries, transcripts, strict=True):
                titles = ["", *[clip.get("title")] * ("title" in clip)]  # some readers speak the title
                readings = (list(beside_reference(transcript, f"{title}\n{clip['text']}")) for title in titles)
                words += min(readings, key=lambda rows: sum(row[1] != row[2] for row in rows)) if "text" in clip else []
    print_confidence(words)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
