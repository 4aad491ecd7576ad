"""Profiles, frame rates and timecodes."""

from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from ttconv.time_code import SmpteTimeCode

from efir.errors import EfirError, OptionError
from efir.exports import ExportOptions
from efir.exports.profiles import Profile, load_profile
from efir.exports.timecodes import Timebase, checked_frame_rate, checked_timecode, timecode
from efir.transcript import Media


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1251"])
def test_a_profile_file_changes_the_keys_that_it_has(tmp_path, encoding):
    (path := tmp_path / "own.toml").write_text("# Для дітей\r\nlines = 1\r\ncharacters_per_second = 12.5", encoding)
    assert load_profile(str(path)) == Profile(lines=1, characters_per_second=12.5)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("width = 37", "unknown key 'width'"),
        ("longest_ms = 7", "from 1000 to 30000"),
        ("lines = true", "whole number"),
        ("line_length = '37'", "whole number"),
        ("characters_per_second = nan", "from 5 to 60"),
        ("shortest_ms = 3000\nlongest_ms = 2000", "more than longest_ms"),
        ("lines: 2", "not TOML.*line 1"),
        ("", "sets nothing"),
    ],
)
def test_a_bad_profile_is_refused_with_its_cause(tmp_path, text, cause):
    (path := tmp_path / "own.toml").write_text(text)
    with pytest.raises(EfirError, match=f"own.toml: .*{cause}"):
        load_profile(str(path))


def test_profiles_by_name():
    assert load_profile("Broadcast").line_length == 37
    with pytest.raises(OptionError, match="default, broadcast"):
        load_profile("bbc")


@pytest.mark.parametrize(
    ("typed", "rate"),
    [("25", "25"), ("25.0 fps", "25"), ("29,97", "30000/1001"), ("23.976", "24000/1001"), ("30000/1001", "30000/1001")],
)
def test_frame_rates_as_typed(typed, rate):
    assert checked_frame_rate(typed) == rate


@pytest.mark.parametrize(
    ("typed", "start"), [("10:00:00", "10:00:00:00"), ("1:00:00;02", "01:00:00;02"), ("10:00:00,500", "10:00:00.500")]
)
def test_timecodes_as_typed(typed, start):
    assert checked_timecode(typed) == start


@pytest.mark.parametrize("check", [checked_frame_rate, checked_timecode])
@pytest.mark.parametrize("typed", ["", "0", "25/0", "2500", "24:00:00:00", "10:60:00", "10:00"])
def test_nonsense_is_refused(check, typed):
    with pytest.raises(OptionError, match="is not a"):
        check(typed)


@pytest.mark.parametrize(
    ("media", "shown"),
    [
        (Media(frame_rate="25"), "00:01:01"),
        (Media(frame_rate="25", start_timecode="10:00:00:00"), "10:01:01:12"),
        (Media(start_timecode="10:00:00;00"), "10:01:01;15"),
        (Media(start_timecode="23:59:30.600"), "00:00:32"),
    ],
)
def test_timecodes_in_documents(media, shown):
    assert timecode(61_500, media, ExportOptions()) == shown


@pytest.mark.parametrize(("rate", "start"), [("25", "10:00:00:25"), ("25", "10:00:00;00"), ("29.97", "10:01:00;00")])
def test_a_start_that_the_rate_lacks_is_refused(rate, start):
    with pytest.raises(OptionError, match=start):
        timecode(0, Media(), ExportOptions(frame_rate=rate, start_timecode=start))


@given(st.integers(0, 2_589_407), st.sampled_from([Fraction(30_000, 1001), Fraction(60_000, 1001)]))
def test_drop_frame_labels_agree_with_ttconv(frame, rate):
    theirs = SmpteTimeCode.from_frames(frame, rate)
    label = theirs.get_hours(), theirs.get_minutes(), theirs.get_seconds(), theirs.get_frames()
    assert Timebase(rate, is_drop_frame=True).label(frame) == label
