"""Punctuates text with a bundle of taggers."""

import re
from collections.abc import Sequence
from typing import NamedTuple, Self

from efir.audio import Floats
from efir.errors import OptionError
from efir.progress import ProgressHook, ignore_progress
from efir.punctuation import bundle
from efir.punctuation.decisions import START, best_marks, best_quotes, labelled, logarithm
from efir.punctuation.labels import Case, Label, Quote
from efir.punctuation.scripts import base_language, likely_language, script_of
from efir.punctuation.tagger import Posteriors
from efir.punctuation.tokens import Token, tokenize
from efir.streams import Streams, usable_cores

LAG = 6  # words
TELLING_LETTERS = 2_000
CONTEXT = 50  # the released words that a stream still reads; with the lag, about one window


class Prediction(NamedTuple):
    labels: list[Label]
    posteriors: Posteriors


class Punctuator:
    """`model` is efir, dewpoint or a folder, and may end in /MEMBER. Several threads may use it at once."""

    def __init__(self, model: str = "efir", progress: ProgressHook = ignore_progress) -> None:
        self.bundle = bundle.load(str(model), progress)
        self._streams = Streams(usable_cores())

    def restore(self, text: str, language: str | None = None) -> str:
        """Each line, as a document of its own, with marks and capitals added. Nothing else changes."""
        return "\n".join(self.stream(language).finish(line) for line in text.split("\n"))

    def predict(self, words: Sequence[str], language: str | None = None) -> Prediction:
        """The labels of one document's bare words, and the posteriors behind them."""
        tokens = [Token("", word, "", " ") for word in words]
        posteriors, language = self.posteriors(tokens), self.checked(language) or self.language_of(" ".join(words))
        return Prediction(self.decide(tokens, posteriors, language, START, closes=True), posteriors)

    def stream(self, language: str | None = None, lag: int = LAG) -> Stream:
        if lag < 1:
            raise OptionError("the lag must be 1 word or more")
        return Stream(self, self.checked(language), lag)

    def checked(self, language: str | None) -> str | None:
        language = language and language.strip().lower().replace("_", "-")
        if language and not re.fullmatch("[a-z]{2,3}(-[a-z0-9]+)*", language):
            raise OptionError(f"unknown language {language!r}; give a code such as uk")
        if language and not self.bundle.knows(language):
            known = ", ".join(self.bundle.languages or [])
            raise OptionError(f"this tagger knows {known}, but not {language!r}; Dewpoint knows 79 languages")
        return language or None

    def language_of(self, text: str) -> str:
        """A bundle that names no languages may be for any, each with marks of its own."""
        if self.bundle.languages is not None:
            return likely_language(text)
        import py3langid  # its model takes a second to load

        return str(py3langid.classify(text[:TELLING_LETTERS].encode(errors="replace"))[0])

    def posteriors(self, tokens: Sequence[Token]) -> Posteriors:
        """The members' mean. In logarithms, one that is sure and wrong could veto the others."""
        keys = [token.key for token in tokens]
        each = [[weight * head for head in tagger(keys, self._streams)] for tagger, weight in self.bundle.members]
        return Posteriors(*(sum(heads[1:], heads[0]) for heads in zip(*each, strict=True)))

    def decide(
        self,
        tokens: Sequence[Token],
        posteriors: Posteriors,
        language: str,
        before: Label,
        closes: bool,
        mark_scores: Floats | None = None,
    ) -> list[Label]:
        """`mark_scores` replaces the tagger's own calibrated scores."""
        script = script_of(language)
        scores = logarithm(posteriors.marks) + self.bundle.bias(language) if mark_scores is None else mark_scores
        marks = [
            token.given_mark(script) or mark for token, mark in zip(tokens, best_marks(scores, closes), strict=True)
        ]
        quotes = [Quote.OUTSIDE] * len(tokens)
        if self.bundle.quote_bias is not None:
            chances = posteriors.quotes.copy()
            if any(token.is_quoted for token in tokens):  # the text's own quotes must not be crossed
                chances[:, Quote.OUTSIDE], chances[:, Quote.FIRST :] = 1, 0
            quotes = best_quotes(chances, self.bundle.quote_bias, marks, before, closes)
        return labelled(marks, list(map(Case, posteriors.cases.argmax(axis=1).tolist())), quotes, before)

    def written(self, tokens: Sequence[Token], labels: Sequence[Label], language: str) -> list[str]:
        script, forms = script_of(language), self.bundle.forms.get(base_language(language), {})
        return [token.written(label, script, forms) for token, label in zip(tokens, labels, strict=True)]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._streams.close()


class Stream:
    """One document, as it arrives. A word is released once `lag` more have come, and never changes afterwards."""

    def __init__(self, punctuator: Punctuator, language: str | None, lag: int) -> None:
        self._punctuator, self._language, self._lag = punctuator, language, lag
        self._start()

    def _start(self) -> None:
        self._held, self._before = "", START
        self._context: list[Token] = []
        self._quoting: str | None = None  # the language in which the open quote began

    def push(self, text: str) -> str:
        """Takes more text, which may stop inside a word, and gives what is released. Words need their spaces."""
        return self._release(text, closes=False)

    def finish(self, text: str = "") -> str:
        """Gives the rest, with a closing mark. The stream is then ready for another document."""
        released = self._release(text, closes=True)
        self._start()
        return released

    def _release(self, text: str, closes: bool) -> str:
        self._held += text
        known = "".join(part for token in self._context for part in token) + self._held
        language = self._language or self._quoting or self._punctuator.language_of(known)
        tokens = tokenize(self._held, script_of(language))
        if not closes and tokens and not tokens[-1].space:
            tokens.pop()  # it may go on
        count = len(tokens) if closes else len(tokens) - self._lag
        if count <= 0:
            return self._held if closes else ""
        seen = self._context + tokens
        posteriors = self._punctuator.posteriors(seen).of(slice(len(self._context), None))
        labels = self._punctuator.decide(tokens, posteriors, language, self._before, closes)[:count]
        released = tokens[:count]
        self._held = self._held[sum(len(part) for token in released for part in token) :]
        self._context, self._before = (self._context + released)[-CONTEXT:], labels[-1]
        self._quoting = language if self._before.quote in (Quote.FIRST, Quote.INSIDE) else None
        written = self._punctuator.written(released, labels, language)
        return "".join(text + token.space for text, token in zip(written, released, strict=True))
