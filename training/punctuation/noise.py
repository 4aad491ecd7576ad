"""Makes clean text look like a recognizer's output."""

import random
import re
from functools import cache

from num2words import num2words

from efir.punctuation.labels import Case, Mark, Quote
from training.punctuation.text import UNKNOWN

Target = tuple[int, int, int]  # mark, case, quote
Passage = list[tuple[str, Target]]

FILLERS = {"uk": ["е", "ну", "от", "ем"], "ru": ["э", "ну", "вот", "эм"], "en": ["uh", "um", "er"]}
CONFUSED = ["иіеє", "аоу", "вуф", "зсц", "дт", "бп", "гхк", "жшчщ", "мн", "ыэя", "aeiou", "sz", "dt", "mn"]
_GROUP = {letter: group for group in CONFUSED for letter in group}
YEARS = range(1900, 2100)


@cache
def _spelled(number: int, language: str, ordinal: bool, case: str) -> list[str]:
    grammar = {} if language == "en" else {"case": case}
    return (
        str(num2words(number, ordinal=ordinal, lang=language, **({} if ordinal else grammar))).replace(",", "").split()
    )


def _split(parts: list[str], target: Target) -> Passage:
    """One word heard as several: the mark follows the last, and the capital leads the first."""
    mark, case, quote = target
    quote = quote if quote == Quote.OUTSIDE or len(parts) == 1 else UNKNOWN
    last = len(parts) - 1
    return [
        (part, (mark if index == last else Mark.NONE, case if index == 0 or case == Case.LOWER else UNKNOWN, quote))
        for index, part in enumerate(parts)
    ]


def with_spelled_numbers(passage: Passage, language: str, rng: random.Random) -> Passage:
    result: Passage = []
    for word, target in passage:
        if re.fullmatch("[0-9]{1,9}", word):
            case = rng.choice(["nominative", "nominative", "genitive"])
            result += _split(_spelled(int(word), language, int(word) in YEARS and language != "en", case), target)
        else:
            result.append((word, target))
    return result


def with_errors(passage: Passage, language: str, rate: float, rng: random.Random) -> Passage:
    """Fillers, dropped short words, wrong letters, and joined and split words, on about `rate` of the words."""
    result: Passage = []
    for word, target in passage:
        fault = rng.choice(["filler", "drop", "letter", "letter", "join", "split"]) if rng.random() < rate else None
        place = rng.randrange(len(word)) if fault else 0
        if fault == "filler":
            result += [(rng.choice(FILLERS[language]), (UNKNOWN, Case.LOWER, UNKNOWN)), (word, target)]
        elif fault == "drop" and len(word) <= 2 and target[0] == Mark.NONE:
            continue
        elif fault == "letter":
            result.append((word[:place] + rng.choice(_GROUP.get(word[place], word[place])) + word[place + 1 :], target))
        elif fault == "join" and result and result[-1][1][0] == Mark.NONE:
            before, (_, case, _) = result.pop()
            result.append((before + word, (target[0], case, UNKNOWN)))
        elif fault == "split" and 1 < place < len(word) - 1 and word.isalpha():
            result += _split([word[:place], word[place:]], target)
        else:
            result.append((word, target))
    return result
