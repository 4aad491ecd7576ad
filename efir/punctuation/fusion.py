"""Punctuates one speaker's words from three signs: what the recognizer heard, what the tagger reads, and pauses."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from efir import data
from efir.audio import Floats
from efir.punctuation.decisions import NEVER, START, logarithm
from efir.punctuation.labels import SENTENCE_ENDS, Case, Label, Mark, Quote
from efir.punctuation.punctuator import Punctuator
from efir.punctuation.reading import case_of, mark_in
from efir.punctuation.scripts import Script
from efir.punctuation.tagger import Posteriors
from efir.punctuation.tokens import Token, tokenize
from efir.transcript import Cues, Turn, Word

FLOOR = 2e-3  # no posterior counts as surer than this: both sources are wrong more often than they think
PAUSES_MS = (120, 1_500)  # shorter and longer ones tell no more
_STOP = np.isin(list(Mark), SENTENCE_ENDS).astype(np.float32)
_BREAK = (np.array(list(Mark)) != Mark.NONE) - _STOP
_HEARD = (np.array(list(Mark)) < Mark.COLON).astype(np.float32)
_MARK_SIGNS = ",.?!:;…—– "


class Weights(NamedTuple):
    marks: Floats
    capitals: Floats


@cache
def fitted() -> Weights:
    weights = json.loads((data.FOLDER / "fusion.json").read_bytes())  # from training/punctuation/fuse.py
    return Weights(*(np.array(weights[name], np.float32) for name in Weights._fields))


def fused(punctuator: Punctuator, run: Turn, before: Sequence[Word] = ()) -> Turn:
    """The run with new marks and capitals, as whole sentences. In a language unknown to the tagger, as it is.

    In a stream, it goes on from the words `before` it, which are out already.
    """
    words, language = run.words, run.language
    if not punctuator.bundle.knows(language):
        return run
    weights, tokens = fitted(), bare_tokens(words)
    read = punctuator.posteriors(bare_tokens(before) + tokens).of(slice(len(before), None))
    is_capital = capital_evidence(words, read) @ weights.capitals > 0
    is_upper = read.cases[:, Case.UPPER] > np.maximum(read.cases[:, Case.CAPITAL], 0.5)
    cases = np.eye(len(Case), dtype=np.float32)[is_capital * (1 + is_upper)]
    scores = mark_evidence(words, read) @ weights.marks
    # How often one exclaims depends on the genre, so it is not fitted: both sources must prefer it to a period.
    sources = np.stack([read.marks, [_cues(word).marks for word in words]])
    exclaims = (sources[..., Mark.EXCLAMATION] > sources[..., Mark.PERIOD]).all(axis=0)
    scores[:, Mark.EXCLAMATION] = scores[:, Mark.PERIOD] + np.where(exclaims, 1e-3, NEVER)
    labels = punctuator.decide(tokens, read._replace(cases=cases), language, _last_label(before), True, scores)
    texts = zip(words, punctuator.written(tokens, labels, language), strict=True)
    return replace(run, words=tuple(replace(word, text=text, cues=Cues()) for word, text in texts))


def _last_label(words: Sequence[Word]) -> Label:
    if not words or words[-1].ends_sentence:
        return START
    text = "".join(word.text for word in words)
    return Label(quote=Quote.INSIDE if text.rfind("«") > text.rfind("»") else Quote.OUTSIDE)


def bare_tokens(words: Sequence[Word]) -> list[Token]:
    """Without marks or a first capital. Forms such as СБУ and iPhone stay as the recognizer wrote them."""
    tokens = []
    for word in words:
        parts = _parts(word)
        lead, trail = parts[0].lead, parts[-1].trail + parts[-1].space
        core = word.text[len(lead) : len(word.text) - len(trail)]
        core = core.lower() if core[1:] == core[1:].lower() and core[:1].lower().upper() == core[:1] else core
        tokens.append(Token(lead, core, "".join(char for char in trail if char not in _MARK_SIGNS), " "))
    return tokens


def _parts(word: Word) -> list[Token]:
    """At least one, also where the word is only signs."""
    return tokenize(word.text, Script()) or [Token("", word.text, "", "")]


def mark_evidence(words: Sequence[Word], read: Posteriors) -> Floats:
    """[word, Mark, feature]; a mark's score is the weighted sum."""
    cues = [_cues(word) for word in words]
    heard = _logarithms(np.array([cue.marks for cue in cues], np.float32))
    # Where its audio stops, the recognizer closes a sentence whatever was said; it can still hear which kind.
    is_edge = np.array([cue.is_last or after.is_first for cue, after in pairwise(cues)] + [True])[:, None]
    kind = _STOP * (heard - np.log(np.exp(heard) @ _STOP)[:, None])
    gaps_ms = [after.start_ms - word.end_ms for word, after in pairwise(words)] + [PAUSES_MS[1]]
    pause = np.log(np.clip(gaps_ms, *PAUSES_MS) / PAUSES_MS[0])[:, None]
    is_inner, is_question = ~is_edge, np.arange(len(Mark)) == Mark.QUESTION
    tagged = _logarithms(read.marks)
    features = [
        *(tagged * is_inner, tagged * is_edge),
        *(heard * is_inner * _HEARD, kind * is_edge),
        # The recognizer has no dash and hardly a colon, and writes other marks for them.
        (1 - _HEARD) * is_inner * np.log(1 - np.exp(heard[:, :1]) + 2 * FLOOR),
        *(pause * _BREAK, pause * _STOP),
        *(is_edge * _BREAK, is_edge * _STOP),
        heard * is_question,  # many questions differ from statements only by intonation
        *np.eye(len(Mark))[1:],
    ]
    return np.stack(np.broadcast_arrays(*features), axis=-1).astype(np.float32)


def _logarithms(marks: Floats) -> Floats:
    """An exclamation mark counts as a period."""
    merged = marks.copy()
    merged[:, Mark.PERIOD] += marks[:, Mark.EXCLAMATION]
    merged[:, Mark.EXCLAMATION] = 0
    return logarithm(merged + FLOOR)


def capital_evidence(words: Sequence[Word], read: Posteriors) -> Floats:
    """[word, feature], for the odds that a word has a capital of its own."""
    cues = [_cues(word) for word in words]
    # At what the recognizer took for a sentence's start, its capital tells nothing.
    follows_stop = [True] + [word.ends_sentence for word in words[:-1]]
    is_telling = np.array([not (cue.is_first or stop) for cue, stop in zip(cues, follows_stop, strict=True)])
    heard, tagged = _odds(np.array([cue.capital for cue in cues], np.float32)), _odds(1 - read.cases[:, Case.LOWER])
    features = [tagged * is_telling, tagged * ~is_telling, heard * is_telling, is_telling, ~is_telling]
    return np.stack(features, axis=-1).astype(np.float32)


def _odds(chances: Floats) -> Floats:
    return logarithm(chances + FLOOR) - logarithm(1 - chances + FLOOR)


def _cues(word: Word) -> Cues:
    """A recognizer that gives no posteriors is taken at its word."""
    cues = word.cues
    if cues.marks:
        return cues
    token = _parts(word)[-1]
    marks = tuple(0.94 if mark == mark_in(token.trail + " ") else 0.01 for mark in Mark)
    return cues._replace(marks=marks, capital=0.02 if case_of(token.word) == Case.LOWER else 0.98)
