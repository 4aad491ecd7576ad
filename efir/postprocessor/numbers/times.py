"""Times of day."""

from efir.postprocessor.numbers import vocabulary as words
from efir.postprocessor.numbers.language import Form
from efir.postprocessor.numbers.reading import Number, Numbers, doubtful, figure, joined
from efir.postprocessor.numbers.tokens import Tokens
from efir.postprocessor.numbers.vocabulary import Kind

LAST_HOUR = 24


def clock(tokens: Tokens, numbers: Numbers, hour: Number) -> list[Number]:
    """Hours with minutes: о п'ятій тридцять, в пять часов тридцать минут."""
    if not could_be_hour(hour):
        return []
    is_ordinal, before = hour.kind is Kind.ORDINAL, tokens.before(hour.start)
    if hour.is_written and before not in words.CLOCK_PREPOSITIONS:  # 21-й may be a masculine
        return []
    has_noun = tokens.after(hour.stop) in (words.HOURS if is_ordinal else words.OCLOCK)
    minutes, stop = _minutes(tokens, numbers, hour.stop + has_noun)
    if not minutes:
        return []
    has_unit = tokens.after(stop) in words.MINUTES and (has_noun or before in words.AT)
    stop += has_unit
    after = tokens.after(stop)
    if not has_unit and (len(minutes) < 2 or (words.is_counted(after) and not tokens.is_name(stop))):
        return []
    if minutes[0] == "0" or after in words.DAYPARTS:
        is_time = is_ordinal or before in words.PREPOSITIONS or minutes == "00" or after in words.DAYPARTS
    elif is_ordinal:
        is_friend = any(tokens.keys[hour.start] in each for each in words.FALSE_FRIENDS.values())
        stands_alone = not after or after in words.PREPOSITIONS
        is_time = has_unit or before in words.AT or (not is_friend and (before in words.PREPOSITIONS or stands_alone))
    else:
        is_estimate = hour.value < int(minutes) <= 2 * hour.value and not has_unit  # в десять пятнадцать заходов
        is_time = before in words.CLOCK_PREPOSITIONS and not (is_estimate and after)
    return [figure(hour.start, stop, f"{hour.value}:{minutes:0>2}")] if is_time else []


def relative_time(tokens: Tokens, numbers: Numbers, number: Number) -> list[Number]:
    """Пів на десяту and без пяти шесть stay in words: the hour that is said is not the hour on the clock."""
    before = tokens.before(number.start)
    lead = tokens.before(number.start, 1) if before in words.PAST else before
    if lead in words.HOUR_PARTS and _is_named_hour(tokens, number, lead):
        return [doubtful(number.start, number.stop)]
    if not number.is_plain or number.value >= 60:
        return []
    index = number.stop + (has_unit := tokens.after(number.stop) in words.MINUTES)
    index += (has_link := tokens.after(index) in words.PAST)
    hour = joined(tokens, numbers, index)
    if hour and (has_unit or has_link or before in words.SHORT_OF) and _is_named_hour(tokens, hour, before):
        return [doubtful(number.start, hour.stop)]
    return []


def could_be_hour(number: Number) -> bool:
    return number.value <= LAST_HOUR and (number.is_plain or (number.kind is Kind.ORDINAL and number.form is Form.HOUR))


def is_hour(tokens: Tokens, number: Number) -> bool:
    """An hour without minutes: о п'ятій, до шостої вечора, в пять часов."""
    before, after = tokens.before(number.start), tokens.after(number.stop)
    if not could_be_hour(number) or before not in words.PREPOSITIONS:
        return False
    if number.kind is Kind.ORDINAL:
        # З першої години війни is no time.
        return before in words.AT or (number.value > 1 and (after in words.HOURS or after in words.DAYPARTS))
    if after in words.OCLOCK:
        return before in words.CLOCK_PREPOSITIONS or tokens.after(number.stop, 1) in words.DAYPARTS
    return after in words.DAYPARTS and number.value >= 5  # на два дня counts days


def _minutes(tokens: Tokens, numbers: Numbers, index: int) -> tuple[str, int]:
    """Their digits as spoken, and the word after them."""
    if not (first := joined(tokens, numbers, index)):
        return "", index
    if len(first.figure) == 2 and first.figure.isascii():  # 05
        return first.figure, first.stop
    if not first.is_plain or first.value >= 60:
        return "", index
    if not first.value and (second := joined(tokens, numbers, first.stop)) and second.is_plain and second.value < 10:
        return f"0{second.value}", second.stop
    return str(first.value), first.stop


def _is_named_hour(tokens: Tokens, number: Number, lead: str) -> bool:
    after = tokens.after(number.stop)
    if number.is_doubtful or after in words.MONTHS or words.is_counted(after):
        return False
    if number.kind is Kind.ORDINAL:
        return number.value <= (LAST_HOUR if number.form is Form.HOUR else 12)
    return (
        number.is_plain
        and number.value <= 12
        and (lead in words.SHORT_OF or tokens.before(number.start, 1) in words.SHORT_OF)
    )
