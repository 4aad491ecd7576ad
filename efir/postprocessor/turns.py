"""Mends each stretch of words, punctuates and writes each speaker's run of them, and cuts the runs into turns."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from efir.knowledge.lexicon import Lexicon
from efir.postprocessor.alternatives import with_shown_alternatives
from efir.postprocessor.joins import rejoined
from efir.postprocessor.language import word_languages
from efir.postprocessor.names import with_name_capital
from efir.postprocessor.spelling import repaired, spoken_form
from efir.postprocessor.terms import term_at, with_terms
from efir.postprocessor.written import written_words
from efir.transcript import Turn, Word, main_language

PARAGRAPH_PAUSE_MS = 2_000
PARAGRAPH_MS = 45_000  # a longer turn ends with its sentence, so that a lecture is not one paragraph
RUN_PAUSE_MS = 4_000  # no sentence goes on after this
SENTENCE_WORDS = 4

NO_TERMS = Lexicon(())

Punctuate = Callable[[list[Turn]], Iterable[Turn]]


def postprocess(
    stretches: Iterable[Turn], punctuate: Punctuate = list, lexicon: Lexicon = NO_TERMS, numbers: bool = True
) -> tuple[Turn, ...]:
    """A stretch comes with the language to expect of it. `punctuate` gives each run new marks and capitals."""
    mended = (part for stretch in stretches for part in _sentences(stretch.speaker, _mended(stretch, lexicon)))
    runs = [_written(_closed(run), lexicon, numbers) for run in punctuate(_joined(mended, _continues_run))]
    return paragraphs(runs)


def paragraphs(runs: Iterable[Turn]) -> tuple[Turn, ...]:
    return tuple(_joined((part for run in runs for part in _sentences(run.speaker, run.words)), _continues_turn))


def _mended(stretch: Turn, lexicon: Lexicon) -> list[Word]:
    mended, languages = [], word_languages([word.text for word in stretch.words], stretch.language)
    for word, language in zip(stretch.words, languages, strict=True):
        text = repaired(word.text, language)
        if spoken := spoken_form(text):
            mended.append(replace(word, text=text, spoken=spoken, language=language))
    return list(rejoined(mended, lambda word: term_at([word], lexicon, word.language) is not None))


def _written(run: Turn, lexicon: Lexicon, numbers: bool) -> Turn:
    """A term stays as the user wrote it, whatever numerals it holds."""
    run = replace(run, words=tuple(map(with_name_capital, run.words)))
    pieces = (
        words if is_term else written_words(words, numbers=numbers) for words, is_term in with_terms(run, lexicon)
    )
    return replace(run, words=tuple(with_shown_alternatives(word, lexicon) for words in pieces for word in words))


def _sentences(speaker: str, words: Sequence[Word]) -> Iterator[Turn]:
    """A word or a name in another language stays inside its sentence. One that never ends is cut."""
    first = 0
    for stop, word in enumerate(words, 1):
        if word.ends_sentence or stop == len(words) or word.end_ms - words[first].start_ms > 2 * PARAGRAPH_MS:
            yield Turn(speaker, main_language(word.language for word in words[first:stop]), tuple(words[first:stop]))
            first = stop


def _joined(parts: Iterable[Turn], continues: Callable[[list[Turn], Turn], bool]) -> list[Turn]:
    groups: list[list[Turn]] = []
    for part in parts:
        if not (groups and groups[-1][-1].speaker == part.speaker and continues(groups[-1], part)):
            groups.append([])
        groups[-1].append(part)
    return [replace(group[0], words=tuple(word for part in group for word in part.words)) for group in groups]


def _continues_run(run: list[Turn], following: Turn) -> bool:
    """A few words of Russian may be part of a Ukrainian sentence, or the reverse. More are a sentence of their own."""
    languages, words = {run[-1].language, following.language}, min(len(run[-1].words), len(following.words))
    is_mixed = languages == {"uk", "ru"} and words < SENTENCE_WORDS
    return (len(languages) == 1 or is_mixed) and following.start_ms - run[-1].end_ms < RUN_PAUSE_MS


def _continues_turn(turn: list[Turn], following: Turn) -> bool:
    return (
        turn[-1].language == following.language
        and following.start_ms - turn[-1].end_ms < PARAGRAPH_PAUSE_MS
        and turn[-1].end_ms - turn[0].start_ms < PARAGRAPH_MS
    )


def _closed(run: Turn) -> Turn:
    """From a capital to a closing mark: the recognizer may have heard the run among other words."""
    words = list(run.words)
    if (first := words[0].text)[1:] == first[1:].lower():  # not iPhone
        words[0] = replace(words[0], text=first[0].upper() + first[1:])
    if not words[-1].ends_sentence:
        words[-1] = replace(words[-1], text=words[-1].text.rstrip(",:; —") + ".")
    return replace(run, words=tuple(words))
