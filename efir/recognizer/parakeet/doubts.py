"""Finds the stretches of a greedy path that are worth a beam search."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, pairwise
from typing import NamedTuple

from efir.audio import Floats
from efir.knowledge.guide import Guide
from efir.knowledge.lexicon import Reading, is_ordinary
from efir.knowledge.ngrams import ORDER
from efir.recognizer.parakeet.beam import Alphabet, Goal, Search
from efir.recognizer.parakeet.decoder import Step
from efir.recognizer.parakeet.words import Spelling

DOUBT = 0.02  # the chance of other letters, from which a word is searched again
SILENCE_SHARE = 0.1  # a blank or a mark in a letter's place mostly just puts it off
GOAL_LETTERS = 3  # a shorter word is too easily taken for the start of another
LONGEST_STRETCH = 6  # words; in a longer one, the beam fills with variants of its end


class Draft(NamedTuple):
    """A turn as greedy decoding leaves it."""

    encoded: Floats
    path: list[Step]
    words: list[Spelling]


class Stretch(NamedTuple):
    first: int  # among the greedy path's steps
    stop: int
    search: Search
    after: list[str]  # the words that follow it


def unsure_stretches(draft: Draft, guide: Guide, alphabet: Alphabet) -> Iterator[Stretch]:
    encoded, path, words = draft
    if not words:
        return
    edges = [0, *(word.tokens[-1].step + 1 for word in words)]
    parts = [alphabet.text(path[first:stop]).split() or ["'"] for first, stop in pairwise(edges)]
    languages = guide.languages([word.text for word in words])
    doubts = _doubts(path, edges, alphabet)
    for index, language in enumerate(languages):
        if (scorer := guide.scorer(language)) and not all(map(scorer.is_listed, parts[index])):
            doubts[index] += 1
    readings = _near_terms(parts, languages, doubts, guide)
    costs = [
        doubt + bool(near) + (len(own[-1]) < GOAL_LETTERS)
        for doubt, near, own in zip(doubts, readings, parts, strict=True)
    ]
    last = -1
    for first in range(len(words)):
        if first > last and (doubts[first] > DOUBT or readings[first]):
            end = _goal_word(costs, first)
            last, stop = (len(words) - 1, len(path)) if end is None else (end, edges[end + 1])
            goal = None if end is None else Goal(parts[end][-1], path[stop - 1].frame)
            inside = range(first, last + 1)
            # A name in Latin letters is scored with the Ukrainian or the Russian around it.
            language = next((languages[index] for index in inside if guide.scorer(languages[index])), languages[first])
            foreign = (part for index in inside if languages[index] != language for part in parts[index])
            own = chain(*parts[first : last + 1])
            fusion = guide.fusion(language, (one for index in inside for one in readings[index]), own, foreign)
            before = list(chain(*parts[max(first + 1 - ORDER, 0) : first]))
            search = Search(encoded, path[edges[first]], before, goal, fusion, alphabet)
            yield Stretch(edges[first], stop, search, list(chain(*parts[last + 1 : last + ORDER])))


def _doubts(path: Sequence[Step], edges: Sequence[int], alphabet: Alphabet) -> list[float]:
    """For each word, the chance of letters other than those written. Other cuts, times, case and marks are no doubt."""
    letters, text = alphabet.letters, alphabet.text(path)
    offsets = list(accumulate((len(letters[step.piece]) for step in path), initial=0))
    doubts = [0.0] * len(edges)
    for index, (first, stop) in enumerate(pairwise([*edges, len(path)])):
        for step, offset in zip(path[first:stop], offsets[first:stop], strict=True):
            for piece, chance in step.outlook.chances.items():
                if not letters[piece]:
                    doubts[index] += SILENCE_SHARE * chance * bool(letters[step.piece])
                elif not text.startswith(letters[piece], offset):
                    lengthens = index > 0 and offset == offsets[first] and letters[piece][0] != " "
                    doubts[index - lengthens] += chance
    return [*doubts[:-2], doubts[-2] + doubts[-1]]


def _near_terms(
    parts: Sequence[list[str]], languages: Sequence[str], doubts: Sequence[float], guide: Guide
) -> list[list[Reading]]:
    """The terms that each word may be, alone or with a neighbour. A sure and ordinary word is none."""
    readings: list[list[Reading]] = [[] for _ in parts]
    if not guide.lexicon:
        return readings
    is_open = [
        doubt > DOUBT or not all(is_ordinary(part, language) for part in own)
        for own, language, doubt in zip(parts, languages, doubts, strict=True)
    ]
    spans = [range(first, stop) for first in range(len(parts)) for stop in (first + 1, first + 2) if stop <= len(parts)]
    spans = [span for span in spans if any(is_open[index] for index in span)]
    heard = ["".join(part for index in span for part in parts[index]) for span in spans]
    for span, found in zip(spans, guide.lexicon.candidates(heard), strict=True):
        for index in span:
            readings[index] += found
    return readings


def _goal_word(costs: Sequence[float], first: int) -> int | None:
    """The next sure word, or else the surest within reach; none near the turn's end."""
    window = range(first + 1, min(first + LONGEST_STRETCH, len(costs)))
    sure = next((index for index in window if costs[index] <= DOUBT), None)
    return min(window[1:], key=costs.__getitem__) if sure is None and window.stop < len(costs) else sure
