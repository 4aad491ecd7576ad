"""From the spoken form to the written one: numbers in the house style, and abbreviations as letters."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, pairwise

from efir.errors import OptionError
from efir.postprocessor.abbreviations import written_abbreviations
from efir.postprocessor.numbers import written_numbers
from efir.postprocessor.numbers.tokens import Rewrite, Tokens
from efir.transcript import UNDETERMINED, Word, bare_language, merged

LANGUAGES = ("uk", "ru")
LONG_PAUSE_MS = 700  # chosen, not fitted: longer than a breath inside a number, shorter than a stop between two
CONTEXT_WORDS = 8  # on each side, to tell the language of a text that came without one


def checked_language(language: str | None) -> str | None:
    """The bare code: uk for uk-UA."""
    code = bare_language(language or "")
    if language and code not in LANGUAGES:
        raise OptionError(f"cannot normalize language {language!r}; choose from {', '.join(LANGUAGES)}")
    return code or None


def normalize(text: str, language: str | None = None) -> str:
    """The text in written form. All else stays as it is, spaces and case included."""
    code = checked_language(language)
    tokens: Tokens = Tokens(text, lambda index: code or _language_around(tokens, index))
    rewrites = _rewrites(tokens, numbers=True)
    return _applied(text, _in_characters(rewrites, _offsets(tokens)), 0, len(text)) if rewrites else text


def written_words(words: Sequence[Word], *, numbers: bool = True) -> list[Word]:
    """One speaker's run of punctuated words in written form. With `numbers` off, only abbreviations change."""
    text = " ".join(word.text for word in words)
    tokens = Tokens(text, lambda index: words[owners[index]].language)
    offsets, starts = _offsets(tokens), [0, *accumulate(len(word.text) + 1 for word in words)]
    owners: list[int] = [bisect_right(starts, start) - 1 for start, _ in offsets]  # a word may hold several tokens
    tokens.pauses = {
        index
        for index, (before, owner) in enumerate(pairwise(owners), 1)
        if words[owner].start_ms - words[before].end_ms >= LONG_PAUSE_MS
    }
    for index, owner in enumerate(owners):  # digits take the language of the word before them, which may be a name
        if words[owner].language not in (*LANGUAGES, UNDETERMINED) and not tokens.keys[index][:1].isdigit():
            tokens.keys[index] = ""
    rewrites = _rewrites(tokens, numbers)

    groups: list[tuple[int, int, list[Rewrite]]] = []  # the first word, the last, and the rewrites that touch them
    for rewrite, edit in zip(rewrites, _in_characters(rewrites, offsets), strict=True):
        first, last, edits = owners[rewrite.start], owners[rewrite.stop - 1], list[Rewrite]()
        if groups and groups[-1][1] == first:
            first, _, edits = groups.pop()
        edits.append(edit)
        groups.append((first, last, edits))
    written: list[Word] = []
    done = 0
    for first, last, edits in groups:
        replacement = _applied(text, edits, starts[first], starts[last + 1] - 1)
        written += [*words[done:first], merged(words[first : last + 1], replacement)]
        done = last + 1
    return [*written, *words[done:]]


def _rewrites(tokens: Tokens, numbers: bool) -> list[Rewrite]:
    return sorted([*written_abbreviations(tokens), *(written_numbers(tokens) if numbers else ())])


def _offsets(tokens: Tokens) -> list[tuple[int, int]]:
    """Where each token starts and ends in the text."""
    ends = accumulate(len(gap) + len(word) for gap, word in zip(tokens.gaps, tokens.words, strict=False))
    return [(end - len(word), end) for end, word in zip(ends, tokens.words, strict=True)]


def _in_characters(rewrites: Sequence[Rewrite], offsets: Sequence[tuple[int, int]]) -> list[Rewrite]:
    return [Rewrite(offsets[start][0], offsets[stop - 1][1], text) for start, stop, text in rewrites]


def _applied(text: str, edits: Sequence[Rewrite], start: int, stop: int) -> str:
    pieces = []
    for edit in edits:
        pieces += [text[start : edit.start], edit.text]
        start = edit.stop
    return "".join(pieces) + text[start:stop]


def _language_around(tokens: Tokens, index: int) -> str:
    from efir.postprocessor.language import ukrainian_odds  # few texts need it, and it brings in numpy

    around = tokens.words[max(0, index - CONTEXT_WORDS) : index + CONTEXT_WORDS]
    return "uk" if sum(map(ukrainian_odds, around)) >= 0 else "ru"
