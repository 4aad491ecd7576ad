import pysubs2
import pytest
from factories import words

from efir.exports import ExportOptions
from efir.exports.captions import Captions
from efir.pipeline.live.listener import _ripe
from efir.transcript import Turn


def releases(said, phase_ms):
    """What each hearing makes final, and when."""
    for now_ms in range(phase_ms, said[-1].end_ms + 3000, 1000):
        if count := _ripe([word for word in said if word.start_ms + 200 <= now_ms], now_ms):
            yield said[:count], now_ms
            said = said[count:]


@pytest.mark.parametrize("confidence", [0.5, 0.99])
@pytest.mark.parametrize("each_ms", [300, 400, 500, 600])
@pytest.mark.parametrize("ending", ["метрів під землею.", "метрів."])
def test_a_number_goes_out_with_its_unit_and_in_time(each_ms, ending, confidence):
    said = words(f"Завод лежить десь від 80 на глибині 90 {ending}", each_ms=each_ms, confidence=confidence)
    for phase_ms in range(0, 1000, 50):
        cues = list(releases(said, phase_ms))
        assert tuple(word for cue, _ in cues for word in cue) == said
        assert all(cue[-1].text != "90" and now_ms - cue[0].end_ms < 3000 for cue, now_ms in cues)


@pytest.mark.parametrize(("confidence", "final"), [(0.99, 2), (0.5, 1)])
def test_an_unsure_word_waits_until_it_is_due(confidence, final):
    assert _ripe(words("Добрий вечір. Новини починаються", confidence=confidence), 1700) == final


def test_cues_of_separate_hearings_keep_the_gap():
    captions, said = Captions("srt", ExportOptions()), words("Добрий вечір, в ефірі новини.")
    text = "".join(captions.written([Turn("S1", "uk", part)], part[-1].end_ms) for part in (said[:2], said[2:]))
    assert [(cue.start, cue.end) for cue in pysubs2.SSAFile.from_string(text, "srt")] == [(0, 520), (600, 1420)]
