from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from efir.air_time import AmbiguousDateError, checked_pattern, from_file_name, from_tag, parsed, with_time
from efir.errors import OptionError

DAY, MORNING = "2022-02-24", "2022-02-24T05:30:00"
TYPED = {
    DAY: "2022-02-24|2022/2/24|20220224|24.02.2022|24.2.22|24/02/2022|2/24/22|24-02-2022|44616|24 лютого 2022 р.|"
    "24 лютого 2022 року|24 февраля 2022 г.|24-Feb-22|Thursday, February 24th, 2022|чт, 24 лют. 2022|24.02.2022р.",
    MORNING: "2022-02-24T05:30|2022-02-24 05:30:00.000|24.02.2022 5:30|24.02.22, 05.30|2/24/2022 5:30\u202fAM|"
    "44616.2291666667|44616,229167|24 лютого 2022 року о 5:30|Feb 24, 2022 at 5:30 a.m.|24.02.2022 05:30-06:00",
    "2022-02-24T00:05:00": "2/24/2022 12:05 AM",
    "2022-02-24T17:00:00": "24 Feb 2022 5 PM",
    "2022-08-24": "24 серпня 2022|середа, 24 серпня 2022",
    "1991-08-02": "02.08.91",
    f"{MORNING}+00:00": "2022-02-24T05:30:00Z|2022-02-24 05:30 UTC",
    f"{MORNING}+02:00": "Thu, 24 Feb 2022 05:30:00 +0200|24.02.2022 5:30 GMT+2|2022-02-24 05:30 EET",
    f"{MORNING}-06:00": "2022-02-24T05:30-06:00|2022-02-24 05:30:00-06:00",
}


@pytest.mark.parametrize(("text", "expected"), [(text, iso) for iso in TYPED for text in TYPED[iso].split("|")])
def test_as_people_type_it(text, expected):
    assert parsed(text) == expected


@pytest.mark.parametrize(
    "text",
    ["", "2022", "24.02", "30.02.2022", "02.24.2022", "24.02.2022 25:00", "24.02.2022 5", "5:30", "24 Feb 10:30"],
)
def test_what_is_no_date(text):
    with pytest.raises(ValueError, match=r"day|month|hour"):
        parsed(text)


def test_the_order_of_day_and_month_is_never_guessed():
    with pytest.raises(AmbiguousDateError):
        parsed("01/02/2024")
    assert from_tag("01/02/2024") is None
    assert [parsed("01/02/2024", order) for order in ("dmy", "mdy")] == ["2024-02-01", "2024-01-02"]
    assert (parsed("02/02/2024"), parsed("01.02.2024", "mdy")) == ("2024-02-02", "2024-02-01")


@pytest.mark.parametrize(
    "text", ["5:30", "05.30", "0530", "5:30:00 AM", "0,229166667", "1899-12-30 05:30:00", "5:30 – 6:00", MORNING]
)
def test_a_time_given_apart(text):
    assert with_time(DAY, text) == MORNING


@given(
    st.datetimes(datetime(1940, 1, 1), datetime(2025, 1, 1)),
    st.sampled_from(["%d.%m.%Y %H:%M:%S", "%d.%m.%y %H.%M.%S", "%B %d, %Y %I:%M:%S %p", "%Y%m%d_%H%M%S"]),
)
def test_any_moment_comes_back(moment, form):
    assert parsed(moment.strftime(form)) == moment.isoformat(timespec="seconds")


@pytest.mark.parametrize(
    ("name", "pattern", "expected"),
    [
        ("Новини 2022-02-24.mp3", None, DAY),
        ("ut1_20220224_0530.ts", None, MORNING),
        ("20220224053000.ts", None, MORNING),
        ("24.02.2022 05-30 марафон.mp4", None, MORNING),
        ("2022-02-24_1440p.mp4", None, DAY),
        ("01-02-2024.mp3", None, None),
        ("id 9920220224.mp3", None, None),
        ("20221324.mp3", None, None),
        ("2022-02-24 repeated 2022-03-01.mp3", None, None),
        ("ch1_2402220530.ts", "%d%m%y%H%M", MORNING),
        ("99999999_9999 (20220224_0530).ts", "%Y%m%d_%H%M", MORNING),
        ("Ефір (24 Лютого 2022).ts", "(%d %B %Y)", DAY),
        ("2022-02-24.mp3", "%Y%m%d", None),
    ],
)
def test_file_names(name, pattern, expected):
    assert from_file_name(name, pattern) == expected


@pytest.mark.parametrize("pattern", ["YYYYMMDD", "%Y%m", "%Y%M%d", "%Y%m%d%Q", "%Y%m%d%", "%Y%y%m%d", "%Y%m%d_%M", ""])
def test_a_bad_pattern(pattern):
    with pytest.raises(OptionError, match="the pattern"):
        checked_pattern(pattern)
