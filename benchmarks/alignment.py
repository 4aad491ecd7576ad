"""Aligns a set's references, as they are and with changes: python -m benchmarks.alignment DATA SET..."""

import random
import re
import sys
from collections import Counter
from pathlib import Path

from efir import Settings, Transcriber, align
from training.corpus import clips, documents

CHANGED_SHARE = 0.2  # of sentences are cut, and as many foreign ones are put in


def main(data: Path, sets: list[str]) -> None:
    chance, sentences = random.Random(0), re.compile(r"(?<=[.?!]) |\n").split
    foreign = [one for text in documents(data, "uk-gec", "dev") for one in sentences(text) if len(one.split()) > 4]
    with Transcriber(Settings(diarizer="efir")) as transcriber:
        for name in sets:
            tally = Counter[str]()
            for clip in clips(data, name):
                said, script, added = Counter[str](), [], Counter[str]()
                for sentence in sentences(clip["text"]):
                    if chance.random() < CHANGED_SHARE:
                        script.append(chance.choice(foreign))
                        added.update(script[-1].split())
                    if chance.random() > CHANGED_SHARE:
                        script.append(sentence)
                        said.update(sentence.split())
                timed = Counter(align(transcriber, clip["audio"], "\n".join(script)).text.split())
                tally.update(spoken=said.total(), untimed=(said - timed).total())
                tally.update(unspoken=added.total(), wrongly_timed=(timed - said).total())
            print(name, dict(tally))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
