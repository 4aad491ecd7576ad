"""Telephone numbers and other codes."""

from efir.postprocessor.numbers import vocabulary as words
from efir.postprocessor.numbers.language import Form
from efir.postprocessor.numbers.reading import Number, Numbers, doubtful, figure, joined
from efir.postprocessor.numbers.tokens import Tokens

_MOST_DIGITS = max(map(len, words.TELEPHONES))


def telephone(tokens: Tokens, numbers: Numbers, first: Number) -> list[Number]:
    """Only a number of exactly the right length is taken.

    Сорок п'ять may be 45 or 40 5. Any split has more digits than the longest reading, so the length settles it.
    """
    if not _is_group(first) or first.is_written or words.numeral(tokens.before(first.start)):
        return []
    groups = [first]
    while len(groups) <= _MOST_DIGITS and (group := numbers.get(groups[-1].stop)) and _is_group(group):
        if tokens.gaps[group.start].strip() not in ("", ",", "-"):
            break
        groups.append(group)
    has_plus = tokens.before(first.start) in words.PLUS
    digits = "+" * has_plus + "".join(str(group.value) for group in groups)
    if words.is_counted(tokens.after(groups[-1].stop)) or not (laid_out := _laid_out(digits)):
        return []
    stretches = [figure(first.start - has_plus, first.start, "+" * has_plus)]
    for group in groups:  # a comma or a pause still keeps groups apart
        if group is not first and not (tokens.joins(group.start) or tokens.is_hyphenated(group.start)):
            stretches.append(figure(group.start, group.start, ""))
        stretches[-1] = figure(stretches[-1].start, group.stop, stretches[-1].figure + str(group.value))
    return stretches if len(stretches) > 1 else [stretches[0]._replace(figure=laid_out)]


def code(tokens: Tokens, numbers: Numbers, first: Number) -> list[Number]:
    """A run of numbers with a leading zero in it stays in words, for its length is unknown."""
    if not _is_zero(first) and words.numeral(tokens.before(first.start)):
        return []
    last, has_zero = first, False
    while following := joined(tokens, numbers, last.stop):
        last, has_zero = following, has_zero or _is_zero(last)
    return [doubtful(first.start, last.stop)] if has_zero else []


def _is_group(number: Number) -> bool:
    return number.is_plain and number.form is Form.DIRECT and number.value < 1000


def _is_zero(number: Number) -> bool:
    return _is_group(number) and not number.value


def _laid_out(digits: str) -> str | None:
    for layout in words.TELEPHONES:
        places = layout.replace("-", "")
        if len(places) == len(digits) and all(
            place in ("#", digit) for place, digit in zip(places, digits, strict=True)
        ):
            rest = iter(digits)
            return "".join(place if place == "-" else next(rest) for place in layout)
    return None
