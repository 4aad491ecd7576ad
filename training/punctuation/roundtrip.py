"""Passes text through speech synthesis and the recognizer: python -m training.punctuation.roundtrip DATA WORK WORDS

It writes WORK/roundtrip.txt, the heard words with the text's own marks, for finetune to read. Needs RHVoice.
"""

import random
import subprocess
import sys
from itertools import accumulate
from pathlib import Path

from efir.punctuation.scripts import Script
from training.corpus import documents
from training.punctuation.heard import heard, wanted
from training.punctuation.text import MODERN_UKRAINIAN

VOICES = ["natalia", "anatol"]


def main(data: Path, work: Path, words: int) -> None:
    paragraphs = [
        line for name in MODERN_UKRAINIAN for text in documents(data, name, "train") for line in text.split("\n")
    ]
    paragraphs = [paragraph for paragraph in paragraphs if 30 <= len(paragraph.split()) <= 120]
    random.Random(0).shuffle(paragraphs)
    totals = accumulate(len(paragraph.split()) for paragraph in paragraphs)
    paragraphs = [paragraph for paragraph, total in zip(paragraphs, totals, strict=True) if total <= words]
    work.mkdir(parents=True, exist_ok=True)
    paths = [work / f"{index}.wav" for index in range(len(paragraphs))]
    for index, (paragraph, path) in enumerate(zip(paragraphs, paths, strict=True)):
        command = ["RHVoice-test", "-p", VOICES[index % len(VOICES)], "-r", "130", "-o", path]
        subprocess.run(command, input=paragraph.encode(), check=True)
    lines = []
    for paragraph, transcript in zip(paragraphs, heard(paths, work / f"heard-{words}.pickle"), strict=True):
        pairs = zip(transcript.words, wanted(transcript, paragraph), strict=True)
        lines.append(
            " ".join(
                (word.spoken.capitalize() if said.is_capital else word.spoken) + Script().signs[said.mark]
                if said
                else word.spoken
                for word, said in pairs
            )
        )
    (work / "roundtrip.txt").write_text("\n".join(lines) + "\n", "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
