"""A lexicon's terms, as users type them and as they save them in lists and spreadsheets."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from pathlib import Path

from rapidfuzz import fuzz

from efir.errors import OptionError
from efir.folding import AS_CYRILLIC, AS_LATIN, WORD, folded_words, plain
from efir.knowledge import Term
from efir.knowledge.dictionary import LANGUAGES, PEOPLE, is_name
from efir.knowledge.sounds import loose_key
from efir.tables import Row, find_header, read_rows
from efir.textfile import TextFileError

LONGEST_TERM = 120
LONGEST_TYPED = 1000  # characters, with how it sounds
MOST_WORDS = 10
LEAST_LIKENESS = 55  # percent; without a header, less alike cannot be told from a list of two terms a line
COLUMNS = {
    "term": "terms?|names?|words?|phrase|text|spelling|терм[іи]н[иы]?|назв[аи]|название|ім(я|ена)|им(я|ена)|"
    "слов[оа]|фраза|написан(ня|ие)|прізвище.*|фамилия.*|піб|фио",
    "sounds": ".*(sound|pronun|вимов|звуч|произно[шс]|транскрип|читаєт|читает).*|spoken|reading|читання|чтение",
}
_BULLET = re.compile(r"^(?:[-–—•*·]|\d+[.)])\s+")
_QUOTED = re.compile(r'[«"“„]([^«»"“”„]*)[»"”“]')
_TWO_PARTS = re.compile(r"(.+)(?:: ?|\s[-–—=]\s)(?=\D)(.+)|(.+)\((.+)\)")
_MIXED = re.compile("[a-z][а-яіїєґ]|[а-яіїєґ][a-z]", re.IGNORECASE)


def term_key(text: str) -> str:
    """Terms that differ only in case, in marks or in the apostrophe's shape are one."""
    return " ".join(folded_words(text)) + "".join(re.findall("[+#&]", text))


def typed_term(text: str, *sounds_like: str) -> Term:
    """Also from `Black Sabbath: блек себет`, or with a dash or brackets. A title keeps its own colon or dash."""
    text, sounds = _BULLET.sub("", text.strip()), [sound for sound in sounds_like if sound.strip(" -–—")]
    if not sounds and len(text) <= LONGEST_TYPED and (parts := _TWO_PARTS.fullmatch(text)):
        head, tail = (part.strip() for part in parts.groups() if part)
        if _sounds_like(head, tail):
            text, sounds = head, [tail]
        elif tail[:1].islower():
            raise OptionError(f"{tail!r} does not sound like {head!r}; leave it out, or give it as a sounds-like")
    spellings = [_cleaned(sound).lower() for sound in sounds]
    if odd := [sound for sound in spellings if not re.fullmatch(r"[\w' .-]+", sound)]:
        raise OptionError(f"{odd[0]!r} is not how a term sounds: use only letters and digits")
    return Term(_in_usual_case(_cleaned(text)), dict.fromkeys(spellings))


def read_terms(path: Path | None, note: Callable[[str], None] = lambda _: None) -> list[Term]:
    """From a list with a term a line, or a table with the term and what it sounds like."""
    terms = []
    for line, cells in _term_rows(path, note):
        if "\n" in cells[0]:
            raise TextFileError(path, "a term runs over several lines; is a quotation mark left open?", line)
        try:
            terms.append(typed_term(*cells))
        except OptionError as error:
            raise TextFileError(path, str(error), line) from error
    if not terms:
        raise TextFileError(path, "it holds no terms")
    return terms


def _term_rows(path: Path | None, note: Callable[[str], None]) -> Iterator[Row]:
    rows = read_rows(path, COLUMNS)
    if header := find_header(rows, COLUMNS):
        if header.unread:
            note(f"{path or 'stdin'}: columns not read: {', '.join(header.unread)}")
        for line, cells in rows[header.position + 1 :]:
            term, said = (header.cell(cells, name) for name in COLUMNS)
            if term:
                yield Row(line, [term, *re.split("[,;|/\n]", said)])
            elif said:
                raise TextFileError(path, f"{said!r} has no term beside it", line)
        return
    for line, cells in rows:
        cells = [cell for cell in cells if cell.strip("-–—")] or cells
        term, *sounds = cells[1:] if len(cells) > 1 and cells[0].rstrip(".").isdigit() else cells
        if unlike := [sound for sound in sounds if not _sounds_like(term, sound)]:
            advice = "put one term on a line, or name the columns 'term' and 'sounds like' in a header"
            raise TextFileError(path, f"{unlike[0]!r} does not sound like {term!r}; {advice}", line)
        if not term.endswith(":"):  # a heading
            yield Row(line, [term, *sounds])


def _sounds_like(term: str, sound: str) -> bool:
    if sound[:1].isupper() and _is_latin(term) == _is_latin(sound):
        return False  # another name: Іванов, Іваненко
    # Digits and letters are read by their names, which are nothing like them: F-16, еф шістнадцять.
    if any(map(str.isdigit, term)) or (term.isupper() and all(len(part) <= 3 for part in folded_words(sound))):
        return not _is_latin(sound)
    return fuzz.ratio(*("".join(map(loose_key, folded_words(text))) for text in (term, sound))) >= LEAST_LIKENESS


def _is_latin(text: str) -> bool:
    return bool(re.search("[A-Za-z]", text))


def _in_usual_case(text: str) -> str:
    """Lists for captions have people's names in capitals."""
    words = folded_words(text) if text.isupper() and " " in text else []
    is_person = any(len(word) > 3 and is_name(word, language, PEOPLE) for word in words for language in LANGUAGES)
    return WORD.sub(lambda word: word[0].capitalize(), text) if is_person else text


def _cleaned(text: str) -> str:
    text = "".join(char for char in plain(text) if unicodedata.category(char) != "Cf")
    text = re.sub(r'(?<=\w)[‘´"](?=\w)', "'", " ".join(text.split())).strip(" ,;")
    text = quoted[1] if (quoted := _QUOTED.fullmatch(text)) else text
    if len(text) > LONGEST_TERM or len(folded_words(text)) > MOST_WORDS:
        limits = f"at most {MOST_WORDS} words and {LONGEST_TERM} letters"
        raise OptionError(f"{text[:40]!r}… is too long for a term: {limits}")
    if not folded_words(text) or not text.isprintable():
        raise OptionError(f"{text!r} is not a word or a phrase")
    if re.search(r"[^\W\d][,;][^\W\d]", text):
        raise OptionError(f"{text!r} looks like several terms; give each apart")
    return WORD.sub(_in_one_alphabet, text)


def _in_one_alphabet(word: re.Match[str]) -> str:
    """Kиїв with a Latin K is a slip. єVідновлення is not, since its V looks like no Cyrillic letter."""
    latin = len(re.findall("[A-Za-z]", word[0]))
    mended = word[0].translate(AS_CYRILLIC if 2 * latin <= len(word[0]) else AS_LATIN)
    return mended if _MIXED.search(word[0]) and not _MIXED.search(mended) else word[0]
