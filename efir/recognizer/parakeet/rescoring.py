"""Ranks each stretch's best hypotheses in their whole context, and puts the winner in the greedy words' place."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from efir.folding import folded_words
from efir.knowledge.guide import Guide, Prefix
from efir.recognizer.parakeet import beam
from efir.recognizer.parakeet.decoder import Decoder, Step
from efir.recognizer.parakeet.doubts import Draft, Stretch, unsure_stretches
from efir.recognizer.parakeet.words import Spelling, bare_words, spelled
from efir.transcript import Alternative

SHARPNESS = 0.56  # turns scores into chances; from training/decoding/tune.py
BEST_KEPT = 12
MOST_ALTERNATIVES = 4
LEAST_ALTERNATIVE = 0.03


class Candidate(NamedTuple):
    score: float
    heard: float
    words: tuple[str, ...]  # as the language model reads them, with those around the stretch
    steps: Sequence[Step]


class Rescorer:
    def __init__(self, decoder: Decoder, alphabet: beam.Alphabet, guide: Guide) -> None:
        self._decoder, self._alphabet, self._guide = decoder, alphabet, guide

    def __call__(self, drafts: Sequence[Draft]) -> list[list[Spelling]]:
        pairs = zip(drafts, self.searched(drafts), strict=True)
        return [self._revised(draft.path, stretches) if stretches else draft.words for draft, stretches in pairs]

    def searched(self, drafts: Sequence[Draft]) -> list[list[Stretch]]:
        stretches = [list(unsure_stretches(draft, self._guide, self._alphabet)) for draft in drafts]
        beam.run(self._decoder, [stretch.search for own in stretches for stretch in own])
        return stretches

    def ranked(self, stretch: Stretch, greedy: Sequence[Step]) -> list[Candidate]:
        """The greedy words are always among them, with their own steps, and so with their own times and marks."""
        search, ending = stretch.search, " ".join(["", *stretch.after, ""])

        def candidate(heard: float, text: Prefix, steps: Sequence[Step]) -> Candidate:
            whole = search.fusion.extended(text, ending)
            return Candidate(heard + whole.settled, heard, whole.words, steps)

        text = search.fusion.extended(search.start, self._alphabet.text(greedy))
        found = dict(search.finished)
        same = found.pop((*text.words, *text.letters.split()), None)
        heard = max(sum(math.log(step.probability) for step in greedy), same.heard if same else -math.inf)
        own, others = candidate(heard, text, greedy), []
        for one in found.values():
            other = candidate(one.heard, one.text, one.steps)
            if _digits(other) != _digits(own):  # a language model knows nothing of values, so the sound must agree
                other = other._replace(score=min(other.score, own.score + other.heard - own.heard))
            others.append(other)
        return sorted([own, *sorted(others, key=_worse)[:BEST_KEPT]], key=_worse)

    def _revised(self, path: list[Step], stretches: Sequence[Stretch]) -> list[Spelling]:
        revised: list[Step] = []
        verdicts, done = [], 0
        for stretch in stretches:
            revised += path[done : stretch.first]
            greedy, done = path[stretch.first : stretch.stop], stretch.stop
            ranked = self.ranked(stretch, greedy)
            latest = greedy[-1].frame if done < len(path) else math.inf  # the words after it keep their times
            verdicts.append((len(revised), stretch.search.fusion, list(self._verdicts(ranked, greedy))))
            revised += [
                step if step.frame <= latest else step._replace(frame=greedy[-1].frame) for step in ranked[0].steps
            ]
        words = spelled(revised + path[done:], self._decoder.pieces)
        place = 0
        for first, fusion, own in verdicts:
            while place < len(words) and words[place].tokens[-1].step < first:
                place += 1
            for index, (posterior, alternatives) in zip(range(place, len(words)), own, strict=False):
                is_listed = all(map(fusion.is_listed, folded_words(words[index].text)))
                words[index] = words[index]._replace(
                    posterior=posterior, alternatives=alternatives, is_listed=is_listed
                )
        return words

    def _verdicts(
        self, ranked: Sequence[Candidate], greedy: Sequence[Step]
    ) -> Iterator[tuple[float, tuple[Alternative, ...]]]:
        """For each of the winner's words, its chance, and what the others have in its place."""
        weights = [math.exp(SHARPNESS * (one.score - ranked[0].score)) for one in ranked]
        texts = [bare_words("".join(self._decoder.pieces[step.piece] for step in one.steps)) for one in ranked]
        best = [word.lower() for word in texts[0]]
        posteriors, heard_first = [0.0] * len(best), set()
        rivals: list[defaultdict[str, float]] = [defaultdict(float) for _ in best]
        shown: dict[str, str] = {}
        for candidate, text, weight in zip(ranked, texts, weights, strict=True):
            for index, rival in _opposite(best, text):
                if (key := rival.lower()) == best[index]:
                    posteriors[index] += weight / sum(weights)
                else:
                    rivals[index][shown.setdefault(key, rival)] += weight / sum(weights)
                    if candidate.steps is greedy:
                        heard_first.add(shown[key])
        for posterior, own in zip(posteriors, rivals, strict=True):
            likely = [text for text, chance in own.items() if chance >= LEAST_ALTERNATIVE or text in heard_first]
            likely = sorted(likely, key=own.__getitem__, reverse=True)[:MOST_ALTERNATIVES]
            yield posterior, tuple(Alternative(text, max(round(own[text], 3), 0.001)) for text in likely)


def _worse(candidate: Candidate) -> float:
    return -candidate.score


def _digits(candidate: Candidate) -> list[str]:
    return re.findall(r"\d+", " ".join(candidate.words))


def _opposite(best: Sequence[str], other: Sequence[str]) -> Iterator[tuple[int, str]]:
    """What stands in each word's place. Where several words give way to another number of them, nothing does."""
    steps = Levenshtein.opcodes(best, [word.lower() for word in other]).as_matching_blocks()
    first = other_first = 0
    for at, other_at, size in steps:
        if at - first == 1 and other_at > other_first:
            yield first, " ".join(other[other_first:other_at])
        elif at - first == other_at - other_first:
            yield from zip(range(first, at), other[other_first:other_at], strict=True)
        first, other_first = at + size, other_at + size
        yield from zip(range(at, first), other[other_at:other_first], strict=True)
