"""Adds numerals up to integers, and finds where one number ends and the next begins."""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

from efir.postprocessor.numbers import vocabulary as words
from efir.postprocessor.numbers.language import Form
from efir.postprocessor.numbers.tokens import Tokens
from efir.postprocessor.numbers.vocabulary import PLURALS, Kind, Numeral, numeral, room_after

YEARS = range(1000, 2200)
LAST_DAY = 31
FREE_CALL = 800  # after a zero, as in 0 800 50 10 20, it takes no tens


class Number(NamedTuple):
    """The words from `start` up to `stop`. Kind, form and tail are those of the last."""

    start: int
    stop: int
    value: int
    kind: Kind
    form: Form = Form.DIRECT
    tail: str = ""
    is_written: bool = False
    is_doubtful: bool = False  # then it stays in words
    figure: str = ""  # the digits of a FIGURE

    @property
    def is_plain(self) -> bool:
        return self.kind is Kind.CARDINAL and not self.is_doubtful


Numbers = Mapping[int, Number]  # by their first word


def figure(start: int, stop: int, digits: str) -> Number:
    return Number(start, stop, 0, Kind.FIGURE, figure=digits)


def doubtful(start: int, stop: int) -> Number:
    return Number(start, stop, 0, Kind.FIGURE, is_doubtful=True)


def grouped(value: int) -> str:
    return f"{value:,}".replace(",", "\xa0") if value >= 10_000 else str(value)


def joined(tokens: Tokens, numbers: Numbers, index: int) -> Number | None:
    """The number that starts at this word, unless a mark or a long pause comes before it."""
    return numbers.get(index) if tokens.joins(index) else None


def read(tokens: Tokens) -> Numbers:
    """A round number is given as its multipliers alone, since the scale words stay: 2 мільйони 500 тисяч."""
    numbers: dict[int, Number] = {}
    stop = 0
    for start in [index for index, key in enumerate(tokens.keys) if numeral(key)]:
        if start < stop or not (parts := _parts(tokens, start)):
            continue
        stop = start + len(parts)
        if _is_doubtful(tokens, start, parts):
            while tokens.joins(stop) and numeral(tokens.keys[stop]):
                stop += 1
            numbers[start] = doubtful(start, stop)
            continue
        is_exact = tokens.after(stop) in words.WHOLES or (tokens.before(start) in words.NUMBER_SIGNS and len(parts) > 1)
        if (last := parts[-1]).kind is Kind.SCALE and not is_exact:
            multipliers = list(_multipliers(start, parts))
            if multipliers and parts[0].kind is Kind.SCALE:  # мільйон 200 тисяч would read as two numbers
                word = tokens.words[start]
                numbers[start] = figure(start, start + 1, f"1 {word if word.isupper() else word.lower()}")
            numbers |= {each.start: each for each in multipliers}
        else:
            kind, form = (Kind.CARDINAL, parts[0].form) if last.kind is Kind.SCALE else (last.kind, last.form)
            digits = tokens.words[start] if kind is Kind.FIGURE else ""
            is_written = last.is_written and len(parts) == 1
            numbers[start] = Number(start, stop, _value(parts), kind, form, last.tail, is_written, figure=digits)
    return numbers


def _parts(tokens: Tokens, start: int) -> list[Numeral]:
    """The longest run of numerals that can be one number."""
    first = _numeral_at(tokens, start, [])
    if not first or not _can_start(tokens, start, first):
        return []
    parts = [first]
    while parts[-1].kind in (Kind.CARDINAL, Kind.SCALE) and tokens.joins(index := start + len(parts)):
        if not (part := _numeral_at(tokens, index, parts)):
            break
        last, scales = parts[-1], [each.value for each in parts if each.kind is Kind.SCALE]
        if part.kind is Kind.SCALE:
            if scales and part.value >= scales[-1]:
                if last.kind is Kind.SCALE:
                    break
                # After a multiplier of several words, where the second number starts is in doubt.
                return parts[:-1] if parts[-2].kind is Kind.SCALE else [*parts, part]
            fits = last.kind is not Kind.SCALE or part.form is Form.DIRECT
        elif part.kind is Kind.COMPOUND and not part.value:  # двадцяти річний
            is_governed = last.form is Form.OBLIQUE or part.tail in words.SCALE_TAILS
            fits = is_governed and part.form not in PLURALS and last.value > 1 and not scales
        else:
            fits = 0 < part.value < (1000 if last.kind is Kind.SCALE else room_after(last.value))
            fits &= not (last.value == FREE_CALL and len(parts) == 1 and _is_zero(tokens.before(start)))
        if not fits:
            break
        parts.append(part)
    return parts


def _numeral_at(tokens: Tokens, index: int, parts: list[Numeral]) -> Numeral | None:
    """A homonym, such as сорока, is a cardinal only where its neighbours show that."""
    key = tokens.keys[index]
    if not (found := numeral(key)) or key not in words.HOMONYMS:
        return found
    ordinal, following = words.ORDINALS.get(key), numeral(after := tokens.after(index + 1))
    cases = [part.form for part in parts if part.kind is Kind.CARDINAL]
    goes_on = bool(parts) and (not ordinal or cases[-1:] == [Form.OBLIQUE])
    is_governed = tokens.before(index) in words.PREPOSITIONS or (following and following.form is Form.OBLIQUE)
    may_be_surname = tokens.words[index].istitle() and not (ordinal or following or after in words.PERCENTS)
    counts = words.HOMONYMS[key].fullmatch(after) and not may_be_surname
    return found if goes_on or counts or (is_governed and found.value >= 10) else ordinal


def _can_start(tokens: Tokens, start: int, first: Numeral) -> bool:
    if first.kind is not Kind.SCALE:
        return first.kind is not Kind.COMPOUND or first.value > 0
    # A scale word counts as one of itself, unless something else counts it.
    counter = numeral(before := tokens.before(start))
    if counter and counter.kind is Kind.ORDINAL and (counter.value not in (10, 100) or counter.form not in PLURALS):
        counter = None  # only tenths and hundredths count anything
    return first.form is not Form.PLURAL and not counter and before not in words.VAGUE


def _is_zero(key: str) -> bool:
    return (found := numeral(key)) is not None and found.kind is Kind.CARDINAL and not found.value


def _value(parts: list[Numeral]) -> int:
    total = group = 0
    for part in parts:
        if part.kind is Kind.SCALE:
            total, group = total + (group or 1) * part.value, 0
        else:
            group += part.value
    return total + group


def _multipliers(start: int, parts: list[Numeral]) -> Iterator[Number]:
    first = 0
    for index, part in enumerate(parts):
        if part.kind is Kind.SCALE:
            if group := parts[first:index]:
                last = group[-1]
                yield Number(start + first, start + index, _value(group), last.kind, last.form, "", last.is_written)
            first = index + 1


def _is_doubtful(tokens: Tokens, start: int, parts: list[Numeral]) -> bool:
    stop = start + len(parts)
    is_simple = all(part.kind is Kind.SCALE for part in parts[1:])
    if is_simple and (tokens.before(start), tokens.keys[start]) in words.IDIOMS:
        return True
    if (tokens.keys[stop - 1], tokens.after(stop)) in words.IDIOMS:
        return True
    if any(map(tokens.is_name, range(start, stop))):
        return True
    return len(parts) > 1 and (_has_seam(tokens, start, parts) or _has_stray_end(tokens, start, parts))


def _has_seam(tokens: Tokens, start: int, parts: list[Numeral]) -> bool:
    """Whether the forms of the words suggest two numbers."""
    scales = [part.value for part in parts if part.kind is Kind.SCALE]
    if any(later >= earlier for earlier, later in pairwise(scales)):
        return True
    is_round = len(parts) == 2 and parts[1].kind is Kind.SCALE  # 5 тисяч: nothing is added
    if any(part.is_written for part in parts) and not is_round and not _digits_belong(tokens, start, parts):
        return True
    if _value(parts) in YEARS and parts[-1].kind is Kind.ORDINAL:  # двох тисяч десятого is wrong, but common
        return False
    # Зі ста двадцять вижили: of a hundred, twenty. A scale word after a multiplier has a case of its own.
    cased = [part for index, part in enumerate(parts) if not index or part.kind in (Kind.CARDINAL, Kind.ORDINAL)]
    return any(left.form is Form.OBLIQUE and right.form is not Form.OBLIQUE for left, right in pairwise(cased))


def _digits_belong(tokens: Tokens, start: int, parts: list[Numeral]) -> bool:
    """Digits have no case to go by, so they join only a scale word, or the words of a year."""
    before, is_year = tokens.before(start), _value(parts) in YEARS
    if before[-1:].isdigit() or (not is_year and (before in words.OUT_OF or parts[-1].kind is Kind.ORDINAL)):
        return False
    pairs = [(left, right) for left, right in pairwise(parts) if Kind.SCALE not in (left.kind, right.kind)]
    written = {left.is_written + right.is_written for left, right in pairs}
    return written <= ({0, 1} if is_year and tokens.after(start + len(parts)) in words.YEARS else {0})


def _has_stray_end(tokens: Tokens, start: int, parts: list[Numeral]) -> bool:
    """Whether the last word may belong to what follows."""
    stop, last, value = start + len(parts), parts[-1], _value(parts)
    key, after = tokens.keys[stop - 1], tokens.after(stop)
    has_scale = any(part.kind is Kind.SCALE for part in parts)
    if last.kind is Kind.COLLECTIVE or (after in words.MONTHS and value > LAST_DAY and last.kind is not Kind.SCALE):
        return True
    if last.kind is Kind.COMPOUND:  # двадцять п'ятирічних дітей
        return has_scale or last.form in PLURALS
    if last.kind is Kind.CARDINAL:
        rest = value % 10**6
        is_clipped = value > rest and 100 <= rest < 1000 and not rest % 50  # мільйон двісті means 1 200 000
        return is_clipped or (key in words.HOMONYMS and last.value < 10 and last.form is not parts[0].form)
    if last.kind is not Kind.ORDINAL:
        return False
    if last.form is Form.COUNTED:  # сто перших покупців
        return last.value < 10 or (has_scale and value not in YEARS)
    if parts[-2].kind is Kind.SCALE and last.value < 10 and value not in YEARS:  # п'ять тисяч першого дня
        return True
    is_date = after in words.MONTHS or after in words.YEARS or value in YEARS
    friends = words.FALSE_FRIENDS
    is_foreign = any(key in each for each in friends.values()) and key in friends.get(tokens.language_at(start), ())
    return is_foreign and not is_date
