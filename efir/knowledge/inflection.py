"""The forms of a name or a term: from the dictionary, or else from its ending."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from efir.folding import WORD, folded_words, plain
from efir.knowledge.dictionary import LANGUAGES, is_word, kindred_forms, lexeme, may_be_person

# An ending, and what takes its place. The first that fits counts.
_DECLENSIONS = {
    "uk": {
        "(?<=[цсз]ьк)а": "ої ій у ою",
        "ий": "ого ому им ім а ої ій у ою і их ими",
        "(?<=[оеє]в)а|(?<=[іи]н)а": "ої ій и і у ою о",
        "ка": "ки ці ку кою ко",
        "га": "ги зі гу гою го",
        "ха": "хи сі ху хою хо",
        "(?<=[жчшщ])а": "і у ею е",
        "а": "и і у ою о",
        "(?<=[аеиіоу'ь])я": "ї ю єю є",
        "я": "і ю ею е",
        "о": "а у ові ом і",
        "ець": "ця цю цеві цем ці",
        "ь": "я ю еві ем і ів",
        "й": "я ю єві єм ї їв",
        "к": "ка ку кові ком ці ки ків",
        "(?<=[жчшщ])": "а у еві ем і ів",
        "(?<=[оеє]в)|(?<=[іїи]н)": "а у ові ом им і е",
        "(?<=[бвгґдзлмнпрстфхц])": "а у ові ом і е и ів ам ами ах",
    },
    "ru": {
        "[иыо]й": "ого ому им ым ом ия ию ием ии",
        "ая": "ой ую",
        "(?<=[гкхжчшщ])а": "и е у ой ей",
        "а": "ы е у ой",
        "я": "и е ю ей",
        "[ьй]": "я ю ем е и",
        "(?<=[жчшщц])": "а у ем ом е",
        "(?<=[бвгдзклмнпрстфх])": "а у ом ым е ы ов ам ами ах",
    },
}
_OWN_LETTERS = {"uk": "[іїєґ']", "ru": "[ыэъё]"}
SHORTEST_DECLINED = 3
_NOMINATIVES = {"uk": ",а,я,о,ь,й,ий,ець,к,ка,га,ха", "ru": ",а,я,ь,й,ий,ый,ой,ая"}  # the endings that are declined
_CHANGING_STEMS = {"uk": {"ів": "ов", "ок": "к"}, "ru": {"ец": "ц", "ок": "к"}}  # Федорів, Федорова
_LONGEST_ENDING = 5


def languages_of(words: Sequence[str]) -> tuple[str, ...]:
    """Where the words may be heard. Одеса must not be written for the Russian Одесса; Latin letters serve both."""
    by_letters = [language for language in LANGUAGES if re.search(_OWN_LETTERS[language], "".join(words))]
    if len(by_letters) == 1:
        return (by_letters[0],)
    return LANGUAGES


def is_foreign(word: str, language: str) -> bool:
    """Whether only the other language's dictionary has the word."""
    return not is_word(word, language) and any(is_word(word, other) for other in LANGUAGES if other != language)


@lru_cache(maxsize=50_000)
def forms(word: str, language: str) -> tuple[str, ...]:
    """The word itself comes first. All are in lower case."""
    found = lexeme(word, language)
    # The dictionary may know a surname only as a woman's, which does not decline.
    if len(found) <= 1:
        found = _by_ending(word, language) or found
    return (word, *sorted(found - {word}))


@lru_cache(maxsize=10_000)
def other_forms(word: str) -> frozenset[str]:
    """From any form to all, in either language. It would rather give a form that does not exist than miss one."""
    found = {word}
    languages = languages_of([word])
    known = [language for language in languages if is_word(word, language)]
    is_name = any(may_be_person(word, language) for language in known)
    for language in languages:
        listed = kindred_forms(word, language)
        found |= listed
        if len(listed) <= 1 and (is_name or not known):
            found.update(*(each for each in _paradigms_near(word, language) if word in each))
    return frozenset(found)


def _by_ending(word: str, language: str) -> set[str]:
    for ending, others in _DECLENSIONS.get(language, {}).items():
        if len(word) >= SHORTEST_DECLINED and (match := re.search(f"(?:{ending})$", word)):
            return {word[: match.start()] + other for other in others.split()}
    return set()


def _paradigms_near(word: str, language: str) -> Iterator[set[str]]:
    """The forms of each name that differs from the word only in its ending."""
    for size in range(max(SHORTEST_DECLINED - 1, len(word) - _LONGEST_ENDING), len(word) + 1):
        stem = word[:size]
        for name in (stem + ending for ending in _NOMINATIVES[language].split(",")):
            yield {name} | _by_ending(name, language)
        for ending, oblique in _CHANGING_STEMS[language].items():
            yield {stem + ending} | _by_ending(stem + oblique, language)


def respelled(text: str, new_forms: Sequence[str]) -> str:
    """The text with each of its words in another form, and with its own capitals and marks."""
    from rapidfuzz.distance import Prefix  # slow to import, for a command that only searches

    remaining = iter(new_forms)

    def changed(word: re.Match[str]) -> str:
        form = next(remaining)
        kept = Prefix.similarity(form, folded_words(word[0])[0])
        return word[0][:kept] + form[kept:] if kept else form.capitalize() if word[0][0].isupper() else form

    return WORD.sub(changed, plain(text))
