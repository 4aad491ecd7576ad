"""Years said as two pairs of digits."""

from efir.postprocessor.numbers import vocabulary as words
from efir.postprocessor.numbers.language import Form
from efir.postprocessor.numbers.reading import Number, Numbers, doubtful, joined
from efir.postprocessor.numbers.tokens import Tokens
from efir.postprocessor.numbers.vocabulary import Kind

CENTURIES = (19, 20)

_LEADS = words.PREPOSITIONS | words.MONTHS | words.PERIODS | {""}


def paired_year(tokens: Tokens, numbers: Numbers, century: Number) -> list[Number]:
    """У двадцять двадцять четвертому році. Where it may be two numbers it stays in words: 20 24-му reads as neither."""
    if not century.is_plain or century.value not in CENTURIES:
        return []
    year, values = joined(tokens, numbers, century.stop), range(10, 100)
    if year and year.is_plain and not year.value:  # двадцять нуль восьмого
        year, values = joined(tokens, numbers, year.stop), range(1, 10)
    if not year or year.kind is not Kind.ORDINAL or year.value not in values:
        return []
    after = tokens.after(year.stop)
    if year.form not in (Form.MASCULINE, Form.DAY) or after in words.MONTHS:
        return []
    # Було дев'ятнадцять сорок першого року tells an age, and дев'ятнадцять двадцятого may be a range.
    is_range = century.value == 19 and year.value == 20
    if after in words.YEARS and tokens.before(century.start) in _LEADS and not is_range:
        return [Number(century.start, year.stop, 100 * century.value + year.value, Kind.ORDINAL, year.form)]
    return [doubtful(century.start, year.stop)]
