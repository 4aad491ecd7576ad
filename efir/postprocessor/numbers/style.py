"""The house style: which numbers become digits, and what goes with them."""

import re
from collections.abc import Iterator
from enum import Enum, auto

from efir.postprocessor.numbers import vocabulary as words
from efir.postprocessor.numbers.decimals import decimal, is_spare_denominator
from efir.postprocessor.numbers.dotted import dotted
from efir.postprocessor.numbers.language import Form
from efir.postprocessor.numbers.reading import LAST_DAY, Number, doubtful, figure, grouped, read
from efir.postprocessor.numbers.telephones import code, telephone
from efir.postprocessor.numbers.times import clock, could_be_hour, is_hour, relative_time
from efir.postprocessor.numbers.tokens import Rewrite, Tokens, folded
from efir.postprocessor.numbers.vocabulary import PLURALS, Kind
from efir.postprocessor.numbers.years import paired_year
from efir.postprocessor.spelling import CYRILLIC

SMALLEST_IN_DIGITS = 10
WIDEST_RANGE = 10  # times; дві-три тисячі п'ятсот is not 2–3500

_PHRASES = (dotted, telephone, decimal, paired_year, clock, relative_time, code)
_LAST_GROUP, _FIRST_GROUP = re.compile(r"(?<!\d)\d{1,3}\Z"), re.compile(r"\d{3}(?!\d)")


class Sense(Enum):
    """Why a number is written as it is. The start of a range takes the sense of its end."""

    PLAIN = auto()
    AMOUNT = auto()  # in digits, however small
    HOUR = auto()  # the same
    DAY = auto()  # and without an ending
    YEAR = auto()  # the same


def written_numbers(tokens: Tokens) -> list[Rewrite]:
    rewrites = []
    if numbers := list(_phrases(tokens)):
        ranges = _ranges(tokens, numbers, _senses(tokens, numbers))
        rewrites = _kept_apart(tokens, [_with_signs(tokens, number, text) for number, text in ranges if text])
    return [*rewrites, *_number_signs(tokens)]


def _number_signs(tokens: Tokens) -> Iterator[Rewrite]:
    """The recognizer has no №, and writes No1. With a space that may be English, so Cyrillic must come before it."""
    for index in [index for index, word in enumerate(tokens.words) if word.startswith("No")]:
        digits = tokens.words[index][2:]
        if digits.isdecimal():
            yield Rewrite(index, index + 1, f"№ {digits}")
        elif not digits and tokens.after(index + 1).isdecimal() and CYRILLIC.match(tokens.before(index)):
            yield Rewrite(index, index + 1, "№")


def _phrases(tokens: Tokens) -> Iterator[Number]:
    numbers, last = read(tokens), doubtful(0, 0)
    for number in numbers.values():
        if number.start < last.stop:
            continue
        if is_spare_denominator(tokens, last, number):
            found = [doubtful(number.start, number.stop)]
        else:
            found = next(filter(None, (phrase(tokens, numbers, number) for phrase in _PHRASES)), [])
            found = found or [_as_year(tokens, number)]
        yield from found
        last = found[-1]


def _as_year(tokens: Tokens, number: Number) -> Number:
    """Двохтисячний is mostly the year, but may tell the size of a crowd."""
    if number.value * words.SCALE_TAILS.get(number.tail, 0) != 2000:
        return number
    before, after = tokens.before(number.start), tokens.after(number.stop)
    if not after or after in words.YEARS or before in words.PREPOSITIONS | words.PERIODS | words.MONTHS:
        return number._replace(value=2000, kind=Kind.ORDINAL, tail="")
    return doubtful(number.start, number.stop)


def _senses(tokens: Tokens, numbers: list[Number]) -> list[Sense]:
    senses = [_sense(tokens, number) for number in numbers]
    for index in reversed(range(len(numbers) - 1)):
        first, second, sense = numbers[index], numbers[index + 1], senses[index + 1]
        if senses[index] is Sense.PLAIN and _can_have(first, sense) and _are_linked(tokens, first, second, sense):
            senses[index] = sense
    return senses


def _sense(tokens: Tokens, number: Number) -> Sense:
    after = tokens.after(number.stop)
    if after in words.MONTHS and _can_have(number, Sense.DAY):
        return Sense.DAY
    if after in words.YEARS and _can_have(number, Sense.YEAR):
        return Sense.YEAR
    is_in_points = after in words.PERCENT_TAILS and tokens.after(number.stop, 1) in words.POINTS_OF_PERCENT
    takes_digits = after in words.SCALES or after in words.PERCENTS or is_in_points
    if (takes_digits and _can_have(number, Sense.AMOUNT)) or _is_label(tokens, number):
        return Sense.AMOUNT
    if number.tail in words.PERCENT_TAILS or number.tail in words.SCALE_TAILS:
        return Sense.AMOUNT
    return Sense.HOUR if ":" in number.figure or is_hour(tokens, number) else Sense.PLAIN


def _can_have(number: Number, sense: Sense) -> bool:
    is_ordinal = number.kind is Kind.ORDINAL
    match sense:
        case Sense.DAY:
            return is_ordinal and number.form is Form.DAY and 1 <= number.value <= LAST_DAY
        case Sense.YEAR:  # двадцятий рік поспіль counts years
            return is_ordinal and number.form not in PLURALS and 100 < number.value < 10_000
        case Sense.HOUR:
            return could_be_hour(number)
    return number.kind in (Kind.CARDINAL, Kind.FIGURE) and not number.is_doubtful


def _are_linked(tokens: Tokens, first: Number, second: Number, sense: Sense) -> bool:
    """Whether two numbers are the ends of a range, or items of one list."""
    if second.start == first.stop:
        gap = tokens.gaps[second.start].strip()
        is_list = gap == "," and sense in (Sense.DAY, Sense.YEAR) and first.form is second.form
        return first.value < second.value and (is_list or gap in ("", "–") or tokens.is_hyphenated(second.start))
    link = tokens.after(first.stop) if second.start == first.stop + 1 and tokens.follows(second.start) else ""
    if link in words.CONJUNCTIONS:
        return first.value < second.value
    return link in words.LINKS or (link in words.DATE_LINKS and sense in (Sense.DAY, Sense.YEAR))


def _is_label(tokens: Tokens, number: Number) -> bool:
    """Номер два, but not набрав номер два рази."""
    if tokens.before(number.start) not in words.NUMBER_SIGNS or not number.is_plain:
        return False
    after = tokens.after(number.stop)
    is_count = any(after in each for each in (words.COUNTED, words.SCALES, words.PERCENTS, words.MONTHS))
    return not is_count and (number.form is Form.DIRECT or number.value >= SMALLEST_IN_DIGITS)


def _ranges(tokens: Tokens, numbers: list[Number], senses: list[Sense]) -> Iterator[tuple[Number, str]]:
    """Each number with its text, which is empty if it stays in words. Numbers tied by dashes come as one."""
    first = 0
    for index, last in enumerate(numbers):
        is_tied = tokens.is_hyphenated(last.stop) or tokens.gaps[last.stop] in ("–", "—")
        if is_tied and index + 1 < len(numbers) and numbers[index + 1].start == last.stop:
            continue
        low, count, first = numbers[first], index + 1 - first, index + 1
        text = "" if tokens.is_hyphenated(last.stop) else _text(tokens, last, senses[index])
        if tokens.is_hyphenated(low.start) and not _can_end_a_word(tokens, low):
            continue
        if count == 1:
            yield last, text
        elif count == 2 and text and _is_range(low, last):
            span = figure(low.start, last.stop, "") if last.kind is Kind.CARDINAL else last._replace(start=low.start)
            yield span._replace(is_written=False), f"{low.figure or grouped(low.value)}–{text}"


def _can_end_a_word(tokens: Tokens, number: Number) -> bool:
    """Топ-10, but по-десяте and півтора-два."""
    return number.is_plain and number.form is Form.DIRECT and tokens.keys[number.start - 1] not in words.VAGUE


def _is_range(low: Number, high: Number) -> bool:
    is_alike = low.kind is high.kind or (low.is_plain and high.kind is Kind.COMPOUND)
    is_spoken = not (low.is_written and high.is_written)
    return is_alike and is_spoken and low.value < high.value <= WIDEST_RANGE * max(low.value, 1)


def _text(tokens: Tokens, number: Number, sense: Sense) -> str:
    word = tokens.words[number.stop - 1]
    if number.is_doubtful or number.kind is Kind.COLLECTIVE:
        return ""
    if number.is_written:
        return word
    if number.kind is Kind.FIGURE:
        return number.figure
    if sense is Sense.PLAIN and number.value < SMALLEST_IN_DIGITS:
        return ""
    digits = grouped(number.value)
    if number.kind is Kind.COMPOUND:
        tail = next(
            (word[cut:] for cut in reversed(range(len(word))) if folded(word[cut:]) == number.tail), number.tail
        )
        return f"{digits}-{tail}"
    if number.kind is Kind.ORDINAL and sense not in (Sense.DAY, Sense.YEAR):
        ending = words.ending(tokens.keys[number.stop - 1])
        return f"{digits}-{ending.upper() if word.isupper() else ending}"
    return digits


def _with_signs(tokens: Tokens, number: Number, text: str) -> Rewrite:
    start, stop = number.start, number.stop
    if tokens.after(stop) in words.PERCENTS and _can_have(number, Sense.AMOUNT) and not tokens.is_hyphenated(stop + 1):
        stop, text, sign = stop + 1, f"{text}%", tokens.keys[stop]
    elif _is_label(tokens, number):
        start, text, sign = start - 1, f"№ {text}", tokens.keys[start - 1]
    else:
        return Rewrite(start, stop, text)
    is_done = number.is_written and sign in ("%", "№")  # however it is spaced
    return Rewrite(number.start, number.stop, tokens.words[number.start]) if is_done else Rewrite(start, stop, text)


def _kept_apart(tokens: Tokens, rewrites: list[Rewrite]) -> list[Rewrite]:
    """Without those that change nothing, or whose digits would run into a neighbour's: сто двісті is not 100 200."""
    changes = [each for each in rewrites if each.stop - each.start > 1 or each.text != tokens.words[each.start]]
    ending_at, starting_at = {each.stop: each for each in changes}, {each.start: each for each in changes}
    dropped: set[Rewrite | None] = set()
    for index in {*ending_at, *starting_at} - {0, len(tokens.words)}:
        left, right = ending_at.get(index), starting_at.get(index)
        before, after = left.text if left else tokens.words[index - 1], right.text if right else tokens.words[index]
        is_glued = len(tokens.gaps[index]) == 1 and tokens.gaps[index] in ".,:/" and before[-1].isdigit()
        is_grouped = tokens.follows(index) and _LAST_GROUP.search(before[-4:]) and _FIRST_GROUP.match(after)
        if (is_glued and after[0].isdigit()) or is_grouped:
            dropped |= {right, left} if not right or before.isdigit() else {right}
    return [each for each in changes if each not in dropped]
