"""Small transcripts, the sample and a patient wait, for tests."""

import re
import time
from functools import cache

from hypothesis import strategies as st
from media_files import read

from efir.data import SAMPLE
from efir.folding import folded_words
from efir.transcript import Speaker, Transcript, Turn, Word

SAMPLE_WORDS = folded_words(
    "Добрий вечір, в ефірі новини. Якою буде погода завтра? У Києві буде тепло, а на заході країни пройдуть дощі."
)
PATIENCE_S = 120


@cache
def sample():
    return read(SAMPLE).samples


def spoken_words(path):
    """The words of a text file, without the speakers' labels."""
    return folded_words(re.sub(r"(?m)^S\d+: ", "", path.read_text("utf-8")))


def words(text, start_ms=0, each_ms=300, confidence=0.9):
    return tuple(
        Word(word, start_ms + index * each_ms, start_ms + (index + 1) * each_ms, confidence, "uk", word.lower())
        for index, word in enumerate(text.split())
    )


def transcript(*texts):
    turns, start_ms = [], 0
    for text in texts:
        turns.append(Turn("S1", "uk", words(text, start_ms)))
        start_ms = turns[-1].end_ms + 500
    return Transcript(start_ms, tuple(turns), speakers=(Speaker("S1"),) if turns else ())


@st.composite
def transcripts(draw):
    texts = st.builds(str.__add__, st.text("абвгґїєя'5", min_size=1, max_size=18), st.sampled_from(["", "", ",", "."]))
    timed = st.tuples(texts, st.sampled_from([0, 0, 80, 400, 3000]), st.integers(80, 1500), st.floats(0, 1))
    turns, now = [], 0
    for turn in draw(st.lists(st.lists(timed, min_size=1, max_size=40), max_size=4)):
        found = []
        for text, pause, length, confidence in turn:
            found.append(Word(text, now + pause, now := now + pause + length, confidence, "uk", text))
        turns.append(Turn(f"S{len(turns) + 1}", "uk", tuple(found)))
    return Transcript(now, tuple(turns))


def eventually(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found
