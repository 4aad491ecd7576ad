"""Makes timed words, speakers and paragraphs of subtitle cues."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from efir.postprocessor.language import word_languages
from efir.postprocessor.spelling import spoken_form
from efir.postprocessor.turns import PARAGRAPH_PAUSE_MS, paragraphs
from efir.subtitle_files import Line, Subtitle, Token
from efir.transcript import UNDETERMINED, Span, Turn, Word

UNNAMED = ("\n1", "\n2")  # a dash tells only that the speaker changes, so two take turns; no voice has such a name
_DASH = re.compile(r">>+|[-–—‐−]+(?![\d>])")
_OPENING = re.compile(r"[«„“(\[№$#]+")
_SENTENCE_END = re.compile(r"[.?!…][»\"”]*$")


class _Said(NamedTuple):
    speaker: str
    text: str
    span: Span


def turns_of(cues: Sequence[Subtitle], language: str | None) -> tuple[Turn, ...]:
    """A turn's speaker is the cue's voice, or one of UNNAMED."""
    return paragraphs(_turn(run, language) for run in _runs(_said(cues)))


def _said(cues: Sequence[Subtitle]) -> Iterator[_Said]:
    """A cue's words end where the next cue starts, and cues that start together share their time."""
    groups = [list(group) for _, group in groupby(cues, key=lambda cue: cue.start_ms)]
    speaker, last = UNNAMED[0], ""
    for group, following in zip(groups, [*groups[1:], None], strict=True):
        tokens: list[Token] = []
        speakers: list[str] = []
        parts: list[list[str]] = []  # of each token, with the marks that stand apart
        has_letters = False
        for line, has_dash in (speech for cue in group for speech in _speeches(cue.lines)):
            carries_on = not tokens and not _SENTENCE_END.search(last) and not line.text[0].isupper()
            if line.voice:
                speaker = line.voice
            elif has_dash and last and not carries_on:
                speaker = UNNAMED[speaker == UNNAMED[0]]
            for token in line.tokens:
                # A mark that stands alone goes with the word before it, or, if it opens, with the next.
                is_word = any(map(str.isalnum, token.text))
                if speakers[-1:] != [speaker] or (has_letters and (is_word or _OPENING.fullmatch(token.text))):
                    tokens.append(token)
                    speakers.append(speaker)
                    parts.append([])
                    has_letters = False
                parts[-1].append(last := token.text)
                has_letters |= is_word
        tokens = [token._replace(text=" ".join(texts)) for token, texts in zip(tokens, parts, strict=True)]
        end_ms = max(cue.end_ms for cue in group)
        span = Span(group[0].start_ms, min(end_ms, following[0].start_ms) if following else end_ms)
        yield from map(_Said, speakers, (token.text for token in tokens), _spans(tokens, span), strict=True)


def _speeches(lines: Sequence[Line]) -> Iterator[tuple[Line, bool]]:
    """Lines without their dialogue dashes, each with whether it had one. In `Київ / — столиця` the dash is a mark."""
    is_dialogue = sum(bool(_DASH.match(line.text)) for line in lines) > 1
    for line in lines:
        dash = _DASH.match(line.text)
        rest = line.text[dash.end() :].lstrip() if dash else ""
        if not (dash and rest and (is_dialogue or dash[0][0] == ">" or not rest[0].islower())):
            yield line, False
            continue
        first, *others = line.tokens
        speech = [first._replace(text=first.text[dash.end() :])] * (len(first.text) > dash.end())
        for token, following in pairwise([*others, Token("")]):
            is_change = speech and _DASH.fullmatch(token.text) and following.text[:1].isupper()
            if is_change and _SENTENCE_END.search(speech[-1].text):
                yield line._replace(tokens=tuple(speech)), True
                speech = []
            else:
                speech.append(token)
        yield line._replace(tokens=tuple(speech)), True


def _spans(tokens: Sequence[Token], span: Span) -> Iterator[Span]:
    """Between the times that are known, words share the time by their lengths."""
    known = [(0, span.start_ms)]
    for at, token in enumerate(tokens):
        if token.start_ms is not None and known[-1][1] <= token.start_ms <= span.end_ms:
            known.append((at, token.start_ms))
    for (first, start_ms), (stop, end_ms) in pairwise([*known, (len(tokens), span.end_ms)]):
        if ends := list(accumulate(len(token.text) + 1 for token in tokens[first:stop])):
            edges = (start_ms + (end_ms - start_ms) * end // ends[-1] for end in (0, *ends))
            yield from map(Span._make, pairwise(edges))


def _runs(said: Iterator[_Said]) -> Iterator[list[_Said]]:
    run: list[_Said] = []
    for one in said:
        if run and (one.speaker != run[-1].speaker or one.span.start_ms - run[-1].span.end_ms >= PARAGRAPH_PAUSE_MS):
            yield run
            run = []
        run.append(one)
    yield run


def _turn(run: list[_Said], expected: str | None) -> Turn:
    languages = word_languages([one.text for one in run], expected)
    words = (
        Word(one.text, *one.span, 1.0, code, spoken_form(one.text)) for one, code in zip(run, languages, strict=True)
    )
    return Turn(run[0].speaker, UNDETERMINED, tuple(words))
