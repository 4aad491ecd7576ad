"""A lexicon's terms, as users type them and as they save them in lists and spreadsheets."""

import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from rapidfuzz import fuzz

from efir.errors import OptionError
from efir.folding import folded_words
from efir.knowledge import Term
from efir.knowledge.sounds import loose_key
from efir.tables import Row, find_header, read_rows
from efir.textfile import TextFileError

LONGEST_TERM = 120
MOST_WORDS = 10
LEAST_LIKENESS = 55  # percent; without a header, less alike cannot be told from a list of two terms a line
COLUMNS = {
    "term": "term terms name names word words phrase text spelling термін терміни назва назви ім'я імена слово слова "
    "фраза написання прізвище піб термин термины название имя имена фамилия написание фио",
    "sounds": "soundslike sounds sound pronunciation spoken reading вимова звучання звучить звучитьяк якзвучить "
    "читання транскрипція произношение звучание звучит звучиткак какзвучит чтение транскрипция",
}
_BULLET = re.compile(r"^(?:[-–—•*·]|\d+[.)])\s+")
_QUOTED = re.compile(r'[«"“„]([^«»"“”„]*)[»"”“]')


def term_key(text: str) -> str:
    """Terms that differ only in case, in marks or in the apostrophe's shape are one."""
    return " ".join(folded_words(text)) + "".join(re.findall("[+#&]", text))


def typed_term(text: str, *sounds_like: str) -> Term:
    """Also from `Black Sabbath: блек себет`. A colon that belongs to a title stays in it."""
    head, colon, tail = text.rpartition(":")
    if colon and not any(sounds_like) and (_are_alike(head, tail) or _is_reading(head, tail)):
        text, sounds_like = head, (tail,)
    spellings = (_cleaned(sound).lower() for sound in sounds_like if sound.strip())
    return Term(_cleaned(_BULLET.sub("", text.strip())), tuple(dict.fromkeys(spellings)))


def read_terms(path: Path | None) -> list[Term]:
    """From a list with a term a line, or a table with the term and what it sounds like."""
    terms = []
    for line, cells in _term_rows(path):
        if "\n" in cells[0]:
            raise TextFileError(path, "a term runs over several lines; is a quotation mark left open?", line)
        try:
            terms.append(typed_term(*cells))
        except OptionError as error:
            raise TextFileError(path, str(error), line) from error
    if not terms:
        raise TextFileError(path, "it holds no terms")
    return terms


def _term_rows(path: Path | None) -> Iterator[Row]:
    rows = read_rows(path, COLUMNS)
    if header := find_header(rows, COLUMNS):
        for line, cells in rows[header.position + 1 :]:
            term, said = (header.cell(cells, name) for name in COLUMNS)
            if term:
                yield Row(line, [term, *re.split("[,;|/\n]", said)])
            elif said:
                raise TextFileError(path, f"{said!r} has no term beside it", line)
        return
    for line, cells in rows:
        cells = [cell for cell in cells if cell]
        term, *sounds = cells[1:] if len(cells) > 1 and cells[0].rstrip(".").isdigit() else cells
        if unlike := [sound for sound in sounds if not _are_alike(term, sound) and not _is_reading(term, sound)]:
            advice = "If so, put the header 'term, sounds like' above; if not, put one term on a line"
            raise TextFileError(path, f"is {unlike[0]!r} how {term!r} sounds? {advice}", line)
        if not term.endswith(":"):  # a heading
            yield Row(line, [term, *sounds])


def _are_alike(term: str, sound: str) -> bool:
    """A capital marks another name: Іванов, Іваненко."""
    keys = ["".join(map(loose_key, folded_words(text))) for text in (term, sound)]
    is_other_name = sound.strip()[:1].isupper() and _is_latin(term) == _is_latin(sound)
    return fuzz.ratio(*keys) >= LEAST_LIKENESS and not is_other_name


def _is_reading(term: str, sound: str) -> bool:
    """Digits and letters are read by their names, which are nothing like them: F-16, еф шістнадцять."""
    is_spelled = term.isupper() or any(map(str.isdigit, term))
    return is_spelled and sound.islower() and not _is_latin(sound) and len(sound.split()) <= len(term)


def _is_latin(text: str) -> bool:
    return bool(re.search("[A-Za-z]", text))


def _cleaned(text: str) -> str:
    text = "".join(char for char in unicodedata.normalize("NFC", text) if unicodedata.category(char) != "Cf")
    text = re.sub(r"(?<=\w)[’ʼ`‘´](?=\w)", "'", " ".join(text.replace("\u0301", "").split())).strip(" ,;")
    text = quoted[1] if (quoted := _QUOTED.fullmatch(text)) else text
    if len(text) > LONGEST_TERM or len(folded_words(text)) > MOST_WORDS:
        raise OptionError(
            f"{text[:40]!r}… is too long for a term: at most {MOST_WORDS} words and {LONGEST_TERM} letters"
        )
    if not folded_words(text) or not text.isprintable():
        raise OptionError(f"{text!r} is not a word or a phrase")
    return text
