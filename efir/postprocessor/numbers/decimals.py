"""Decimal fractions. Other fractions stay in words."""

import re

from efir.postprocessor.numbers import vocabulary as words
from efir.postprocessor.numbers.language import Form
from efir.postprocessor.numbers.reading import Number, Numbers, doubtful, figure, grouped, joined
from efir.postprocessor.numbers.tokens import Tokens
from efir.postprocessor.numbers.vocabulary import PLURALS, Kind, numeral

MOST_ZEROS = 8  # after the comma; a limit keeps the work linear
BODY_TEMPERATURES = range(34, 43)

_FRACTION_DIGITS = re.compile(r"(?:\d[.,]|^0)\d+\Z")  # 0,5 or 05


def decimal(tokens: Tokens, numbers: Numbers, whole: Number) -> list[Number]:
    if tokens.after(whole.stop) in words.FRACTION_NOUNS and _places(tokens.keys[whole.start]):
        return [doubtful(whole.start, whole.stop)]
    if whole.kind is not Kind.CARDINAL and not whole.is_doubtful:
        return []
    link, first = tokens.after(whole.stop), whole.stop + 1
    if link in words.WHOLES and tokens.after(first) in words.CONJUNCTIONS:
        first += 1
    digits, stop = _digits(tokens, numbers, first) if link and tokens.follows(first) else ("", first)
    places = _places(unit := tokens.after(stop))
    if link in words.WHOLES and first in numbers and tokens.follows(first):
        if digits and len(digits) <= places:
            return [_fraction(whole, stop + 1, digits.zfill(places))]
        if digits and _takes_digits(unit):
            return [_fraction(whole, stop, digits)]
        return [doubtful(whole.start, max(stop + bool(places), numbers[first].stop))]
    if digits and link in words.COMMAS:
        return [_fraction(whole, stop, digits)]
    if digits and link in words.POINTS:  # a version or an address
        while tokens.after(stop) in words.POINTS and (part := joined(tokens, numbers, stop + 1)):
            stop = part.stop
        return [doubtful(whole.start, stop)]
    if digits and link in words.CONJUNCTIONS:
        if len(digits) <= places and _agrees(int(digits), unit):
            return [_fraction(whole, stop + 1, digits.zfill(places))]
        # Два і п'ять відсотка. Five whole ones would take the plural.
        if len(digits) == 1 and digits >= "5" and unit in words.SHARES:
            return [_fraction(whole, stop, digits)]
        # Тридцять шість і шість градусів. Other pairs may be two readings, as by day and by night.
        is_fever = whole.value in BODY_TEMPERATURES and tokens.before(whole.start) not in words.BETWEEN
        if len(digits) == 1 and unit in words.DEGREES and is_fever:
            return [_fraction(whole, stop, digits)]
    if tokens.after(whole.stop, 1) in words.HALVES and _takes_digits(tokens.after(whole.stop, 2)):
        return [_fraction(whole, whole.stop + 2, "5")]
    return _without_whole(tokens, numbers, whole)


def is_spare_denominator(tokens: Tokens, last: Number, number: Number) -> bool:
    """In 0,5 десятих the word repeats what the digits say, and is no ordinal. In 0,5 десятого травня it is one."""
    if not number.start or last.stop != number.start or not _places(tokens.keys[number.start]):
        return False
    if not _FRACTION_DIGITS.search(last.figure or tokens.words[last.stop - 1]):
        return False
    is_next = tokens.follows(number.start) or (tokens.gaps[number.start] == ", " and number.form is Form.COUNTED)
    return is_next and not (number.form is Form.DAY and tokens.after(number.stop) in words.MONTHS)


def _without_whole(tokens: Tokens, numbers: Numbers, top: Number) -> list[Number]:
    """Сім десятих is a decimal only before a unit: два десятих класи and двох тисячних are not."""
    if top.is_doubtful or not tokens.joins(top.stop):
        return []
    places, bottom = _places(tokens.keys[top.stop]), numbers.get(top.stop)
    is_ordinal = bottom and bottom.kind is Kind.ORDINAL and bottom.value > 2  # десять перших місць is no fraction
    stop = bottom.stop if bottom else top.stop + 1
    if not (places or is_ordinal) or not _agrees(top.value, tokens.keys[stop - 1]):
        return []
    is_cut_off = any(key in words.WHOLES for key in tokens.keys[max(0, top.start - 2) : top.start])
    if len(str(top.value)) <= places and tokens.after(stop) in words.SHARES and not is_cut_off:
        return [figure(top.start, stop, "0," + str(top.value).zfill(places))]
    return [doubtful(top.start, stop)]


def _agrees(top: int, denominator: str) -> bool:
    if not (found := numeral(denominator)):
        return False
    if found.form in (Form.FEMININE, Form.HOUR):
        return top % 10 == 1
    return found.form in PLURALS or (found.form is Form.DAY and denominator.endswith("м"))  # the dative plural


def _fraction(whole: Number, stop: int, digits: str) -> Number:
    if whole.is_doubtful:
        return doubtful(whole.start, stop)
    return figure(whole.start, stop, f"{grouped(whole.value)},{digits}")


def _digits(tokens: Tokens, numbers: Numbers, index: int) -> tuple[str, int]:
    """The cardinal that starts here, with any zeros before it, and the word after it."""
    digits, part = "", numbers.get(index)
    while part and part.is_plain and len(digits) < MOST_ZEROS:
        digits, index = digits + str(part.value), part.stop
        part = None if part.value else joined(tokens, numbers, index)
    return digits, index


def _places(key: str) -> int:
    """How many decimal places a denominator stands for; 0 for any other word."""
    if not (found := numeral(key)) or found.is_written:
        return 0
    value = found.value if found.kind is Kind.ORDINAL else (found.value or 1) * words.SCALE_TAILS.get(found.tail, 0)
    return len(str(value)) - 1 if str(value).rstrip("0") == "1" else 0


def _takes_digits(unit: str) -> bool:
    return unit in words.PERCENTS or unit in words.SCALES
