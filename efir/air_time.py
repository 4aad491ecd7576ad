"""Air times as people type them, as tags hold them and as file names carry them.

The result is ISO 8601 text: a date, then any time, then any offset. Nothing is added that the source does not say.
"""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import Literal

from efir.errors import OptionError

DateOrder = Literal["dmy", "mdy"]

EARLIEST_YEAR = 1920  # older dates are epochs: 1904 of QuickTime, 1858 of BWF, 1601 of Windows
LATEST_YEAR = 2099
SPREADSHEET_EPOCH = datetime(1899, 12, 30)
MONTHS = (  # how their names begin in English, Ukrainian and Russian
    "jan|січ|янв",
    "feb|лют|фев",
    "mar|бер|мар",
    "apr|кві|апр",
    "may|тра|ма[йя]",
    "jun|чер|июн",
    "jul|лип|июл",
    "aug|сер|авг",
    "sep|вер|сен",
    "oct|жов|окт",
    "nov|лис|ноя",
    "dec|гру|дек",
)

_APART = r"[-_:./ ]"
_MONTH = rf"(?P<month>(?:{'|'.join(MONTHS)})[^\W\d_]*)\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|-?го)?"
_YEAR = r"(?P<year>\d{4}|\d\d(?!:\d))(?!\d)"
_DATES = (
    rf"(?P<year>\d{{4}})(?P<apart>{_APART})(?P<month>\d\d?)(?P=apart)(?P<day>\d\d?)(?!\d)",
    r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)",
    rf"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?{_YEAR}",
    rf"{_DAY}(?: of)?[-./ ]*{_MONTH}[-,/ ]*{_YEAR}",
    rf"{_MONTH}[-/ ]*{_DAY}[-,/ ]+{_YEAR}",
    rf"(?P<year>\d{{4}})[-./ ]{_MONTH}[-/ ]{_DAY}",
)
_EITHER_ORDER = re.compile(rf"(\d\d?)([-_/ ])(\d\d?)\2{_YEAR}")
_WEEKDAY = re.compile(
    r"^(?:mon|tue|wed|thu|fri|sat|sun|пон|п.?ят|вів|вто|серед|сред|чет|суб|нед|вос|\w\w\b)[^\d, ]*,? "
)
_BEFORE_TIME = re.compile(r"^ ?(?:року|года|[рг]\b)?[-–—.,t_ ]*(?:(?:at|об?|в) )?")
_CLOCK = re.compile(
    rf"(?P<hour>\d\d?)(?:{_APART}?(?P<minute>\d\d)(?:{_APART}?(?P<second>\d\d)(?:[.,]\d+)?)?)?"
    r" ?(?:(?P<half>[ap])\.? ?m\.?)?"
    r" ?(?P<zone>z|eet|eest|(?:utc|gmt)?(?: ?(?P<sign>[-+])(?P<hours>0?\d|1[0-4])(?::?(?P<minutes>[0-5]\d))?)?)"
)
_ZONES = {"": "", "z": "Z", "utc": "Z", "gmt": "Z", "eet": "+02:00", "eest": "+03:00"}
_SLOT_END = re.compile(r"(?<![\dt:])(\d\d?:\d\d) ?[-–—] ?\d\d?:\d\d$")  # 05:30-06:00; after a T that is an offset

_NAMED_DATES = (
    r"(?P<year>\d{4})(?P<apart>[-_.]?)(?P<month>\d\d)(?P=apart)(?P<day>\d\d)",
    r"(?P<day>\d\d)(?P<apart>\.)(?P<month>\d\d)\.(?P<year>\d{4})",
)
# Nothing may touch its end: 1440p is no time.
_NAMED_TIME = (
    r"(?:(?:[T_ -]| at )?(?P<hour>[01]\d|2[0-3])(?P<colon>[-_.:h]?)(?P<minute>[0-5]\d)"
    r"(?:(?P=colon)(?P<second>[0-5]\d))?(?![^\W_]))?"
)
_FIELDS = {
    "Y": r"(?P<year>\d{4})",
    "y": r"(?P<year>\d\d)",
    "m": r"(?P<month>0[1-9]|1[0-2]|(?<!\d)[1-9](?!\d))",
    "b": _MONTH,
    "B": _MONTH,
    "d": r"(?P<day>[0-3]\d|(?<!\d)[1-9](?!\d))",
    "H": r"(?P<hour>[0-2]\d|(?<!\d)\d(?!\d))",
    "M": r"(?P<minute>[0-5]\d)",
    "S": r"(?P<second>[0-5]\d)",
    "%": "%",
}


class AmbiguousDateError(ValueError):
    """Either of a date's first two numbers may be the month."""


def parsed(text: str, order: DateOrder | None = None) -> str:
    """A date with any time after it. `order` is for dates such as 01/02/2024; dotted ones are always day first."""
    text = _tidied(text)
    if re.fullmatch(r"\d{5}([.,]\d+)?", text):
        moment = SPREADSHEET_EPOCH + timedelta(seconds=round(float(text.replace(",", ".")) * 86_400))
        day = _day(str(moment.year), str(moment.month), str(moment.day))
        return day if text.isdecimal() else moment.isoformat()
    day, rest = _split(text, order)
    return f"{day}T{_time(rest)}" if rest else day


def with_time(air_time: str, text: str) -> str:
    """The date of `air_time`, at a time of day that was given apart."""
    text = re.sub(r"^(1899-12-3[01]|1900-01-0[01]|30\.12\.1899)[t ]", "", _tidied(text))  # a spreadsheet's day zero
    if (from_tag(text) or "").startswith(f"{air_time[:10]}T"):
        return parsed(text)
    if re.fullmatch(r"0[.,][0-5][1-9]", text):
        raise ValueError("it may be minutes or a share of the day")
    if re.fullmatch(r"0([.,](\d|[6-9]\d|\d{3,}))?", text):
        seconds = min(round(float(text.replace(",", ".")) * 86_400), 86_399)
        text = str(timedelta(seconds=seconds))
    return f"{air_time[:10]}T{_time(text)}"


def order_shown(text: str) -> DateOrder | None:
    """The order that a date such as 24/02/2022 proves."""
    if (match := _EITHER_ORDER.match(_tidied(text))) and (int(match[1]) > 12) != (int(match[3]) > 12):
        return "dmy" if int(match[1]) > 12 else "mdy"
    return None


def from_tag(text: str) -> str | None:
    """Nobody can be asked about a tag, so a doubtful one counts as none, and a good date outlives a bad time."""
    found = None
    with suppress(ValueError):
        found, rest = _split(_tidied(text), None)
        found = f"{found}T{_time(rest)}"
    return found


def from_file_name(name: str, pattern: str | None = None) -> str | None:
    """By a pattern such as %Y%m%d_%H%M, anywhere in the name; without one, only a date that cannot be mistaken."""
    expressions = [_expression(pattern)] if pattern else [day + _NAMED_TIME for day in _NAMED_DATES]
    found = []
    for expression in expressions:
        for match in re.finditer(rf"(?<!\d){expression}(?!\d)", name, re.IGNORECASE):
            parts = match.groupdict()
            with suppress(ValueError):
                day = _day(parts["year"], parts["month"].lower(), parts["day"])
                clock = ":".join(parts.get(unit) or "00" for unit in ("hour", "minute", "second"))
                found.append(f"{day}T{_time(clock)}" if parts.get("hour") else day)
    return found[0] if found and (pattern or len({one[:10] for one in found}) == 1) else None


def checked_pattern(pattern: str) -> str:
    """The pattern itself, or an OptionError."""
    _expression(pattern)
    return pattern


def _expression(pattern: str) -> str:
    parts = re.split("%(.?)", pattern)
    if unknown := [code for code in parts[1::2] if code not in _FIELDS]:
        raise OptionError(f"the pattern {pattern} has %{unknown[0]}; use only %{' %'.join(_FIELDS)}")
    expression = "".join(_FIELDS[part] if at % 2 else re.escape(part) for at, part in enumerate(parts))
    units = re.findall(r"\(\?P<(\w+)>", expression)
    wanted = ["year", "month", "day", "hour", "minute", "second"][: max(len(units), 3)]
    if sorted(units) != sorted(wanted):
        needs = "one year, month and day, and then any hour, minute and second"
        raise OptionError(f"the pattern {pattern} needs {needs}, as in %Y%m%d_%H%M")
    return expression


def _tidied(text: str) -> str:
    text = " ".join(text.lower().replace("−", "-").split()).removeprefix("'")
    return _SLOT_END.sub(r"\1", text if text[:1].isdigit() else _WEEKDAY.sub("", text))


def _split(text: str, order: DateOrder | None) -> tuple[str, str]:
    """The date that the text starts with, and what follows."""
    if match := _EITHER_ORDER.match(text):
        order = order or order_shown(text)
        day, month = (match[3], match[1]) if order == "mdy" else (match[1], match[3])
        found = _day(match["year"], month, day)
        if order is None and int(day) != int(month):
            raise AmbiguousDateError("the day or the month may be first")
    elif match := next(filter(None, (re.match(form, text) for form in _DATES)), None):
        found = _day(match["year"], match["month"], match["day"])
    else:
        raise ValueError("it does not start with a day, a month and a year")
    return found, _BEFORE_TIME.sub("", text[match.end() :])


def _day(year: str, month: str, day: str) -> str:
    this_year = date.today().year
    # An archive holds the past, so a year of two digits is the latest such that has come.
    full_year = this_year - (this_year - int(year)) % 100 if len(year) == 2 else int(year)
    if not EARLIEST_YEAR <= full_year <= LATEST_YEAR:
        raise ValueError(f"the year {full_year} is out of range")
    named = (number for number, start in enumerate(MONTHS, 1) if re.match(start, month))
    return date(full_year, next(named, 0) or int(month), int(day)).isoformat()


def _time(text: str) -> str:
    match = _CLOCK.fullmatch(text)
    if not match or not (match["minute"] or match["half"]) or (match["half"] and int(match["hour"]) > 12):
        raise ValueError(f"{text!r} is not a time of day")
    hour = int(match["hour"]) % 12 + 12 * (match["half"] == "p") if match["half"] else int(match["hour"])
    zone = f"{match['sign']}{match['hours']:0>2}:{match['minutes'] or '00'}" if match["sign"] else _ZONES[match["zone"]]
    clock = f"{hour:02}:{match['minute'] or '00'}:{match['second'] or '00'}{zone}"
    return datetime.fromisoformat(f"2000-01-01T{clock}").timetz().isoformat()
