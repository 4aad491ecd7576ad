"""How bad it is to end a line or a cue between two words, in Ukrainian, Russian or English."""

import re
from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import pairwise

# What a break costs, where one more cue costs 1. Chosen by reading the cues of the evaluation sets.
AFTER_SENTENCE, AFTER_CLAUSE, BEFORE_PHRASE, AFTER_WORD, AFTER_MODIFIER, IN_NAME = -1.2, 0.0, 1.0, 1.8, 3.0, 4.0
# These are taken only where the words cannot otherwise fit, and the lesser first.
BOUND, BEFORE_UNIT, AFTER_PREPOSITION = 100.0, 500.0, 2000.0

PREPOSITIONS = frozenset(
    """без біля близько в вздовж від відносно внаслідок впродовж всередині для до довкола з за завдяки задля замість
    заради зі зо з-за з-над з-перед з-під з-поза з-поміж з-понад з-посеред із із-за к коло крізь крім між на навколо
    навпроти над наді назустріч напередодні наприкінці незважаючи о об од окрім перед переді під піді після по поблизу
    повз поза поміж понад попри посеред при про проти протягом ради серед стосовно у уздовж унаслідок упродовж усередині
    через щодо
    безо благодаря вдоль вместо вне внутри во возле вокруг вопреки вследствие из изо из-за из-под ко кроме между мимо
    насчёт насчет обо около от ото передо под подо после посреди против с сквозь со согласно среди
    about above across after against along among around at before behind below beneath beside between beyond by despite
    during except for from in inside into near of on onto outside over per since through throughout to toward towards
    under until upon via with within without""".split()
)
CONJUNCTIONS = frozenset(
    """а аби або адже але ані бо де доки зате і й коли мов наче ніби ніж однак оскільки поки проте та хоч хоча чи що щоб
    щоби як якби якщо будто где если и или ибо как когда либо но однако пока хотя чем что чтоб чтобы
    although and as because but if nor or than though unless when whether while""".split()
)
LEANING_FORWARD = frozenset("не ні ни № § a an the not mr mrs ms dr пан пані".split())
LEANING_BACK = frozenset("б би бы ж же ли".split())
QUALIFIERS = frozenset(  # of a number that follows
    """більше менше більш менш майже приблизно щонайменше щонайбільше принаймні лише тільки аж ще усього всього мінус
    больше меньше более менее почти примерно свыше лишь только ещё еще всего минус
    almost nearly approximately roughly only just least minus""".split()
)
TITLES = frozenset("м. с. смт. вул. просп. пров. ім. св. проф. ст. г. ул. им. mr. mrs. ms. dr. st. prof.".split())

_OPENING, _CLOSING = '«„“"([', '»“”")]'
_NUMERAL = re.compile(
    r"(?:тисяч|мільйон|мільярд|трильйон|тысяч|миллион|миллиард)\w{0,3}|тис\.?|тыс\.?|млн|млрд|трлн"
    r"|од(?:ин|на|ну)|дв[аіе]|дво[хм]|двух|три|трьо[хм]|тр[её]х|чотир(?:и|ьох)|четыре|півтор[аи]|полтор[аы]|сорок|сто"
    r"|(?:п['’ʼ]?ят|дев['’ʼ]?ят|десят|шест|\w+дцят|\w+дцат)[ьи]|шість|сім|семь|вісім|восемь"
    r"|one|two|three|four|five|six|seven|eight|nine|ten|hundred|thousand|[mb]illion"
)
_MODIFIER_ENDINGS = tuple("ий ій ого ої ому ою их іх ими ька ьке ькі ьку ый ая ое ые ых ую".split())
_MODIFIERS = frozenset(
    "ця це ці цю цей цієї наш наша наші моя мої своє свої свою її дуже очень my our their very".split()
)


class _End(IntEnum):
    WORD, SENTENCE, CLAUSE, PREPOSITION, LEANING, TITLE, NUMBER, QUALIFIER, MODIFIER, NAME = range(10)


class _Start(IntEnum):
    WORD, CAPITAL, PHRASE, LEANING, NUMBER = range(5)


def break_costs(texts: Sequence[str]) -> list[float]:
    """One for each pair of neighbours."""
    return [_COSTS[end][start] for (_, end), (start, _) in pairwise(map(_kinds, texts))]


def leans_forward(text: str) -> bool:
    """Whether the word needs a next one, so that no paragraph can end with it."""
    return _kinds(text)[1] in (_End.PREPOSITION, _End.LEANING, _End.TITLE)


def _cost(end: _End, start: _Start) -> float:
    if end is _End.PREPOSITION:
        return AFTER_PREPOSITION
    if end is _End.NUMBER and start is not _Start.PHRASE:
        return IN_NAME if start is _Start.NUMBER else BEFORE_UNIT
    if end is _End.LEANING or start is _Start.LEANING:
        return BOUND
    if end is _End.TITLE:
        return BOUND if start in (_Start.CAPITAL, _Start.NUMBER) else AFTER_CLAUSE
    if end is _End.SENTENCE:
        return AFTER_WORD if start is _Start.WORD else AFTER_SENTENCE  # a small letter follows an abbreviation
    if end is _End.CLAUSE:
        return AFTER_CLAUSE
    if start is _Start.PHRASE:
        return BEFORE_PHRASE
    if (end, start) in ((_End.NAME, _Start.CAPITAL), (_End.QUALIFIER, _Start.NUMBER)):
        return IN_NAME
    return AFTER_MODIFIER if end is _End.MODIFIER else AFTER_WORD


_COSTS = [[_cost(end, start) for start in _Start] for end in _End]
_LISTED = PREPOSITIONS | CONJUNCTIONS | LEANING_FORWARD | LEANING_BACK | QUALIFIERS | _MODIFIERS
_PLAIN, _PLAIN_MODIFIER = (_Start.WORD, _End.WORD), (_Start.WORD, _End.MODIFIER)


@lru_cache(maxsize=1 << 15)
def _kinds(text: str) -> tuple[_Start, _End]:
    """A word may have spaces in it, and then its two ends differ."""
    if text.isalpha() and text.islower() and text not in _LISTED and not _NUMERAL.fullmatch(text):
        return _PLAIN_MODIFIER if text.endswith(_MODIFIER_ENDINGS) else _PLAIN  # most words, and much sooner
    parts = text.split() or [text]
    return _start(parts[0].lstrip(_OPENING)), _end(parts[-1].lstrip(_OPENING))


def _start(text: str) -> _Start:
    lower = text.lower()
    if lower in PREPOSITIONS or lower in CONJUNCTIONS or lower in LEANING_FORWARD:
        return _Start.PHRASE
    if text.rstrip(",.?!") in LEANING_BACK or not text.strip("—–-%,.?!…»"):
        return _Start.LEANING
    return _Start.CAPITAL if text[0].isupper() else _Start.NUMBER if text[0].isdigit() else _Start.WORD


def _end(text: str) -> _End:
    lower = text.lower()
    if lower in PREPOSITIONS:
        return _End.PREPOSITION
    if not text or lower in CONJUNCTIONS or lower in LEANING_FORWARD:
        return _End.LEANING
    if text[-1].isdigit() or _NUMERAL.fullmatch(lower):
        return _End.NUMBER
    if lower in QUALIFIERS:
        return _End.QUALIFIER
    if text[-1].isalpha():
        if lower.endswith(_MODIFIER_ENDINGS) or lower in _MODIFIERS:
            return _End.MODIFIER
        return _End.NAME if text[0].isupper() else _End.WORD
    if lower in TITLES or (text.isupper() and set(text[1::2]) == {"."}):
        return _End.TITLE
    mark = text.rstrip(_CLOSING)[-1:]
    return _End.SENTENCE if mark in ".?!…" else _End.CLAUSE if mark in ",:;—–-" else _End.WORD
