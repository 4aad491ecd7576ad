"""Digits that the recognizer wrote with a dot. Times and decimals get their own mark; dates and labels keep the dot."""

import re

from efir.postprocessor.numbers import vocabulary as words
from efir.postprocessor.numbers.reading import LAST_DAY, Number, Numbers, figure
from efir.postprocessor.numbers.times import LAST_HOUR
from efir.postprocessor.numbers.tokens import Tokens
from efir.postprocessor.spelling import CYRILLIC

LONGEST_LIST = 8  # a limit keeps the work linear

_DOTTED = re.compile(r"[0-9]{1,9}\.[0-9]{1,9}(?:[–-][0-9]{1,9}(?:\.[0-9]{1,9})?)?|[0-9]{1,9}[–-][0-9]{1,9}\.[0-9]")
_PAIR = re.compile(r"([0-9]+)\.([0-9]+)")
_LIST_LINKS = words.CONJUNCTIONS | words.LINKS | words.DATE_LINKS


def dotted(tokens: Tokens, numbers: Numbers, number: Number) -> list[Number]:
    """О 9.30 and 36.6 градуса, but not 24.02, версія 2.5 or пункт 3.1."""
    index = number.start
    if not _DOTTED.fullmatch(number.figure) or _is_in_a_word(tokens, index):
        return []
    pairs: list[tuple[str, str]] = _PAIR.findall(number.figure)
    first, last = _end_of_list(tokens, index, -1), _end_of_list(tokens, index, 1)
    is_label = tokens.before(first) not in words.AT and _is_label(tokens, first, last)  # о 9.30 Reuters повідомило
    if all(_measures(*pair, tokens.after(index + 1), is_label) for pair in pairs):
        mark = ","
    elif all(_is_time(tokens, index, first, *pair) for pair in pairs) and not is_label:
        mark = ":"
    elif all(_is_decimal(*pair, tokens.after(last + 1), is_label) for pair in pairs):
        mark = ","
    else:
        return []
    return [figure(index, number.stop, number.figure.replace(".", mark).replace("-", "–"))]


def _is_in_a_word(tokens: Tokens, index: int) -> bool:
    """As in GPT-3.5, 2.5.x or an address."""
    before, after = tokens.gaps[index], tokens.gaps[index + 1]
    is_tied = index > 0 and not any(map(str.isspace, before))
    return is_tied or (index + 1 < len(tokens.words) and after in (".", "/", "_", "-"))


def _end_of_list(tokens: Tokens, index: int, step: int) -> int:
    """The first or the last of 2.1, 2.3 і 2.4: the word beside it speaks for them all."""
    for _ in range(LONGEST_LIST):
        beside = tokens.after(index + 1) if step > 0 else tokens.before(index)
        other = index + step * (2 if beside in _LIST_LINKS else 1)
        if not 0 <= other < len(tokens.words) or not _DOTTED.fullmatch(tokens.words[other]):
            break
        if beside not in _LIST_LINKS and tokens.gaps[max(index, other)].strip() not in (",", "-", "–", "—"):
            break
        index = other
    return index


def _is_label(tokens: Tokens, first: int, last: int) -> bool:
    """Whether the neighbours show a version or a part of a document, or are in another alphabet."""
    gap, before, after = tokens.gaps[first], tokens.before(first), tokens.after(last + 1)
    closing = tokens.gaps[last + 1][:1]
    if gap.endswith("(") and closing == ")":  # a formula
        return True
    if "§" in gap or before in words.LABELS or (after in words.LABELS and after not in words.UNITS):
        return True
    if first and gap.strip() in (".", ":") and tokens.keys[first - 1] in words.LABELS:  # п. 3.1
        return True
    if any(key[:1].isalpha() and not CYRILLIC.match(key) for key in (before, after)):
        return True
    if before:
        return tokens.is_name(first - 1) or (len(before) > 1 and tokens.words[first - 1].isupper())
    starts_sentence = not first or any(mark in gap for mark in ".?!:;\n\t")
    has_title = last + 1 < len(tokens.words) and (not after or tokens.words[last + 1][0].isupper())
    return starts_sentence and (has_title or closing in (".", ")"))  # 2.1. Загальні положення


def _could_be_date(whole: str, fraction: str) -> bool:
    return len(fraction) == 2 and 1 <= int(whole) <= LAST_DAY and 1 <= int(fraction) <= 12


def _measures(whole: str, fraction: str, unit: str, is_label: bool) -> bool:
    """Whether the word after it shows a decimal."""
    if whole != str(int(whole)):
        return False
    if unit in words.SHARES or unit in words.PERCENTS:
        return True
    if len(fraction) == 3 and whole != "0":  # 1.500 гривень may be grouped thousands
        return False
    if unit in words.SCALES:  # 24.02 тисячі людей виїхали
        return not _could_be_date(whole, fraction) and not (is_label and words.SCALES[unit].value > 1000)
    return unit in words.UNITS or unit in words.SHORT_SCALES


def _is_decimal(whole: str, fraction: str, unit: str, is_label: bool) -> bool:
    if not _could_be_date(whole, fraction) and _measures(whole, fraction, unit, is_label):
        return True
    is_short = len(fraction) == 1 and fraction != "0"  # 2.0 is mostly a version
    return is_short and whole == str(int(whole)) and not is_label


def _is_time(tokens: Tokens, index: int, first: int, hour: str, minutes: str) -> bool:
    if len(hour) > 2 or len(minutes) != 2 or int(minutes) >= 60 or (int(hour), int(minutes)) > (LAST_HOUR, 0):
        return False
    before, after = tokens.before(first), tokens.after(index + 1)
    if after in words.YEARS or after in words.SHORT_YEARS or (len(after) == 4 and after.isdecimal()):
        return False
    if before in words.PREPOSITIONS and after in words.DAYPARTS:
        return True
    if _could_be_date(hour, minutes):  # к 12.05 is "by", and the Russian о after a word is "about"
        is_about = before in words.AT and tokens.before(first, 1) and tokens.language_at(index) == "ru"
        if index > first or is_about or before not in words.AT | words.WITHIN:
            return False
    if before in words.AT:
        return True
    is_count = words.is_counted(after) and after not in words.OCLOCK and not tokens.is_name(index + 1)
    return before in words.CLOCK_PREPOSITIONS and not is_count
