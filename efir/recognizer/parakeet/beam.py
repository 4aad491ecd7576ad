"""Beam search over short stretches of several turns at once, with the language models and the lexicon fused in."""

import heapq
import math
import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from operator import attrgetter
from typing import NamedTuple

from efir.audio import Floats
from efir.knowledge.guide import Fusion, Prefix
from efir.recognizer.parakeet.decoder import Context, Decoder, Outlook, Step, taken

# On the dev sets, a search twice as wide and as long makes about 3% fewer errors. Logarithms are natural.
WIDTH = 6
MARGIN = 7.5  # a hypothesis this far behind the best is dropped
BRANCHES = 6  # the pieces tried at a step
TERM_DEPTH = 14.0  # a piece that goes on with a term is tried, up to this far below the best
SLACK_FRAMES = 2  # by which a hypothesis may reach its goal earlier or later than the greedy path


class Alphabet:
    """The pieces as a language model reads them: in lower case, without marks, with a space before each word."""

    def __init__(self, pieces: Sequence[str]) -> None:
        self.letters = [
            "'" * (piece == "<unk>") if "<" in piece else re.sub(r"[^\w ']", "", re.sub("[▁-]", " ", piece.lower()))
            for piece in pieces
        ]
        spelling: defaultdict[str, list[int]] = defaultdict(list)
        for piece, letters in enumerate(self.letters):
            spelling[letters].append(piece)
        self._beginning = lru_cache(50_000)(
            lambda text: [piece for end in range(1, len(text) + 1) for piece in spelling.get(text[:end], ())]
        )

    def text(self, steps: Sequence[Step]) -> str:
        return "".join([self.letters[step.piece] for step in steps])

    def beginning(self, texts: Iterable[str]) -> set[int]:
        """The pieces with which any of the texts can begin."""
        return set().union(*map(self._beginning, texts))


class Goal(NamedTuple):
    """A word that the greedy path is sure of, and the frame of its last piece."""

    word: str
    frame: int


class Hypothesis(NamedTuple):
    score: float  # with the text's
    heard: float  # the logarithm of the recognizer's own chance
    text: Prefix
    context: Context
    frame: int
    steps: tuple[Step, ...] = ()


class Search:
    """From a step of the greedy path, after the words `before`, to a goal or else to the turn's end."""

    def __init__(
        self, encoded: Floats, start: Step, before: Sequence[str], goal: Goal | None, fusion: Fusion, alphabet: Alphabet
    ) -> None:
        self.encoded, self.fusion, self._alphabet, self._goal = encoded, fusion, alphabet, goal
        self._stop_frame = min(goal.frame + SLACK_FRAMES + 1, len(encoded)) if goal else len(encoded)
        self.start = Prefix(tuple(before))
        self._term_starts = alphabet.beginning(" " + form for form in fusion.term_endings(""))
        self._term_pieces: dict[str, list[int]] = {}
        self.beam = [Hypothesis(0.0, 0.0, self.start, start.context, start.frame)]
        self.finished: dict[tuple[str, ...], Hypothesis] = {}

    def advance(self, outlooks: Sequence[Outlook], logits: Floats) -> None:
        """Each hypothesis of the beam takes a step."""
        beam: dict[tuple[tuple[str, ...], str, int], Hypothesis] = {}
        goal = self._goal
        for parent, outlook, row in zip(self.beam, outlooks, logits, strict=True):
            is_near = goal is not None and abs(parent.frame - goal.frame) <= SLACK_FRAMES
            for child in self._children(parent, outlook, row):
                words, letters = child.text[:2]
                is_late = child.frame >= self._stop_frame
                if (is_near and letters == goal.word != parent.text.letters) if goal else is_late:
                    _add(self.finished, (*words, *letters.split()), child)
                elif not is_late:
                    _add(beam, (words, letters, child.frame), child)
        best = heapq.nlargest(WIDTH, beam.values(), key=attrgetter("score"))
        floor = max((one.score for one in (*best[:1], *self.finished.values())), default=0) - MARGIN
        self.beam = [hypothesis for hypothesis in best if hypothesis.score > floor]

    def _children(self, parent: Hypothesis, outlook: Outlook, logits: Floats) -> Iterator[Hypothesis]:
        for piece, chance in self._choices(parent.text.letters, outlook, logits).items():
            letters = self._alphabet.letters[piece]
            if parent.text is self.start and self.start.words and letters[:1].strip():
                continue  # it would lengthen the word before the stretch
            text = self.fusion.extended(parent.text, letters) if letters else parent.text
            step = taken(parent.context, parent.frame, outlook, piece, chance, parent.steps)
            heard, context = parent.heard + math.log(chance), parent.context.after(piece)
            yield Hypothesis(heard + text.score, heard, text, context, step.frame + step.frames, (*parent.steps, step))

    def _choices(self, letters: str, outlook: Outlook, logits: Floats) -> dict[int, float]:
        choices = outlook.chances
        if len(choices) > BRANCHES:
            choices = {piece: choices[piece] for piece in heapq.nlargest(BRANCHES, choices, key=choices.__getitem__)}
        if not self._term_starts:
            return choices
        if letters not in self._term_pieces:
            self._term_pieces[letters] = [
                *self._term_starts,
                *self._alphabet.beginning(self.fusion.term_endings(letters)),
            ]
        pieces, best = self._term_pieces[letters], outlook.chances[outlook.best]
        depths = zip(pieces, (logits[pieces] - logits[outlook.best]).tolist(), strict=True)
        return {piece: best * math.exp(depth) for piece, depth in depths if depth > -TERM_DEPTH} | choices


def _add[Key: Hashable](hypotheses: dict[Key, Hypothesis], key: Key, new: Hypothesis) -> None:
    """Two paths to one text count as one, with the steps of the likelier."""
    if old := hypotheses.get(key):
        new, old = (new, old) if new.heard > old.heard else (old, new)
        gain = math.log1p(math.exp(old.heard - new.heard))
        new = Hypothesis(new.score + gain, new.heard + gain, *new[2:])
    hypotheses[key] = new


def run(decoder: Decoder, searches: Sequence[Search]) -> None:
    while searches := [search for search in searches if search.beam]:
        contexts = [one.context for search in searches for one in search.beam]
        frames = [search.encoded[one.frame] for search in searches for one in search.beam]
        outlooks, logits = decoder.look(contexts, frames)
        edges = list(accumulate((len(search.beam) for search in searches), initial=0))
        for search, (first, stop) in zip(searches, pairwise(edges), strict=True):
            search.advance(outlooks[first:stop], logits[first:stop])
