"""The rules that every list of cues keeps."""

import re
from itertools import pairwise

from efir.exports import ExportOptions, Order
from efir.exports.cues import ordered_cues
from efir.exports.profiles import PROFILES

# Written apart from the builder's own lists.
CLINGING = frozenset(
    "в у на з із до для про від за по під при без с к из от of to in for не ні і та а але що №".split()
)


def check_limits(cues, transcript, profile, gap_ms=80):
    """These hold whatever the transcript."""
    shown = "".join("".join(line.split()) for cue in cues for line in cue.lines)
    assert sorted(re.sub(r"S\d:", "", shown)) == sorted("".join(transcript.text.split()))
    for cue in cues:
        assert 0 < cue.end_ms - cue.start_ms <= profile.longest_ms
        assert cue.start_ms >= 0
        assert 1 <= len(cue.lines) <= profile.lines
        assert all(0 < len(line) <= profile.line_length and line == line.strip() for line in cue.lines)
    assert all(following.start_ms - cue.end_ms >= gap_ms for cue, following in pairwise(cues))


def check_speech(cues, transcript, profile, gap_ms=80):
    """These hold where people speak in turn, and bound words fit in a line."""
    check_limits(cues, transcript, profile, gap_ms)
    assert " ".join(line for cue in cues for line in cue.lines).split() == transcript.text.split()
    assert all(cue.end_ms <= transcript.duration_ms for cue in cues)
    for cue, following in pairwise(cues):
        duration_ms, free_ms = cue.end_ms - cue.start_ms, following.start_ms - cue.end_ms
        needed_ms = max(profile.shortest_ms, sum(map(len, cue.lines)) * 1000 / profile.characters_per_second)
        if free_ms > gap_ms:
            assert duration_ms >= min(needed_ms, profile.longest_ms)
            assert free_ms >= profile.close_gaps_under_ms or duration_ms + free_ms - gap_ms > profile.longest_ms


def dangling(cues):
    """Lines that end in a word which belongs with the same speaker's next."""
    lines = [(cue.speaker, line) for cue in cues for line in cue.lines]
    return [
        line
        for (speaker, line), (following, _) in pairwise(lines)
        if speaker == following and line.split()[-1] in CLINGING
    ]


def check_subtitles(transcript):
    """Every rule, on a real recording."""
    for profile in PROFILES.values():
        cues = ordered_cues(Order(transcript, ExportOptions(profile, frame_rate="25")))
        check_speech(cues, transcript, profile)
        assert not dangling(cues)
