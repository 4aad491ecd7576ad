"""Tokens to words, with times and calibrated confidences."""

import json
import math
import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from efir import data
from efir.recognizer.parakeet.decoder import Step
from efir.recognizer.parakeet.layout import FRAME_MS
from efir.recognizer.parakeet.tokens import Token, to_tokens
from efir.settings import SearchName
from efir.transcript import Alternative, Cues, Span, Word

WORD_START = "▁"
CALIBRATION = json.loads((data.FOLDER / "confidence.json").read_bytes())  # from training/confidence.py


class Spelling(NamedTuple):
    """A word's text with its marks, and the tokens of the word itself."""

    text: str
    tokens: list[Token]
    cues: Cues
    posterior: float = 1.0  # among the hypotheses of a beam search
    alternatives: tuple[Alternative, ...] = ()
    is_listed: bool = True  # in the dictionary


def spelled(path: Sequence[Step], pieces: Sequence[str]) -> list[Spelling]:
    return spell(to_tokens(path, pieces), pieces)


def spell(tokens: Sequence[Token], pieces: Sequence[str]) -> list[Spelling]:
    groups: list[list[Token]] = []
    for token in tokens:
        piece = pieces[token.piece]
        if piece.startswith("<") and piece != "<unk>":
            continue  # control tokens of the models that share this vocabulary
        if piece.startswith(WORD_START) or not groups:
            groups.append([])
        groups[-1].append(token)
    spellings: list[Spelling] = []
    following = {id(token): after for token, after in pairwise(tokens)}
    for group in groups:
        text = "".join(pieces[token.piece] for token in group).lstrip(WORD_START)
        if any(map(str.isalnum, text)):
            own = [token for token in group if pieces[token.piece] not in ",.?!:"]
            initial = next((token for token in own if any(map(str.isalpha, pieces[token.piece]))), own[0])
            spellings.append(Spelling(text, own, _cues(initial, following.get(id(own[-1])))))
        elif spellings and text:
            mark = " —" if set(text) == {"-"} else text
            spellings[-1] = spellings[-1]._replace(text=spellings[-1].text + mark)
    return spellings


def bare_words(joined_pieces: str) -> list[str]:
    """The words that `spell` would give, without their marks."""
    words = re.sub(r"<(?!unk>)[^>]*>", "", joined_pieces).split(WORD_START)
    return [word.strip(",.?!:") for word in words if any(map(str.isalnum, word))]


def _cues(initial: Token, after: Token | None) -> Cues:
    return Cues((max(1 - sum(after.marks), 0), *after.marks), initial.capital) if after and after.marks else Cues()


def evidence(spellings: Sequence[Spelling]) -> list[list[float]]:
    """What each word's confidence is computed from: doubt about it, about its neighbours, and about the turn."""
    doubts = [math.log(1e-4 - sum(math.log(token.probability) for token in word.tokens)) for word in spellings]
    overall = sum(doubts) / max(len(doubts), 1)
    around = [overall, *doubts, overall]
    return [
        [
            1.0,
            doubts[index],
            math.log(1e-3 + max(token.entropy for token in word.tokens)),
            min(token.probability for token in word.tokens),
            math.log(len(word.tokens)),
            around[index],
            around[index + 2],
            overall,
            math.log(1.01 - word.posterior),
            word.posterior,
            float(not word.is_listed),
        ]
        for index, word in enumerate(spellings)
    ]


def to_words(spellings: Sequence[Spelling], turn: Span, search: SearchName = "greedy") -> list[Word]:
    """A word lasts until its last token ends or the next word starts."""
    starts = [min(turn.start_ms + word.tokens[0].frame * FRAME_MS, turn.end_ms) for word in spellings]
    words = []
    for word, signs, start_ms, next_ms in zip(
        spellings, evidence(spellings), starts, [*starts[1:], turn.end_ms], strict=False
    ):
        last = word.tokens[-1]
        end_ms = min(turn.start_ms + (last.frame + max(last.frames, 1)) * FRAME_MS, next_ms)
        odds = math.exp(sum(weight * sign for weight, sign in zip(CALIBRATION[search], signs, strict=True)))
        confidence = round(odds / (1 + odds), 3)
        words.append(Word(word.text, start_ms, end_ms, confidence, alternatives=word.alternatives, cues=word.cues))
    return words


def no_surer_than(greedy: Sequence[Word], searched: Sequence[Word]) -> list[Word]:
    """A language model makes good words even of another language, and would hide the doubt that gives that away."""
    if not greedy:
        return list(searched)
    borders = [(word.end_ms + following.start_ms) // 2 for word, following in pairwise(greedy)]
    limits = (greedy[bisect_right(borders, word.middle_ms)].confidence for word in searched)
    return [replace(word, confidence=min(word.confidence, limit)) for word, limit in zip(searched, limits, strict=True)]
