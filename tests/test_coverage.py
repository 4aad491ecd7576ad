import numpy as np
import pytest
from factories import SAMPLE_WORDS, sample, words

from efir.folding import folded_words
from efir.pipeline import coverage
from efir.pipeline.chunks import Chunk, cut_chunks
from efir.pipeline.speech import Silero
from efir.transcript import Span


def chunk(probability, seconds=4):
    return Chunk(0, np.zeros(16_000 * seconds, np.float32), np.full(seconds * 1000 // 32, probability, np.float32))


def test_a_stray_word_over_doubtful_speech_goes_but_a_phrase_stays():
    doubtful, clear = chunk(0.35), chunk(0.95)
    assert coverage.credible(words("Yeah."), doubtful, doubtful.span) == []
    assert len(coverage.credible(words("Так."), clear, clear.span)) == 1
    assert len(coverage.credible(words("Новини під гучну музику"), doubtful, doubtful.span)) == 4


def test_only_clear_speech_without_words_is_a_hole():
    heard = words("один два") + words("три", start_ms=3200)
    assert coverage.holes(heard, chunk(0.95), Span(0, 4000)) == [Span(600, 3200)]
    assert coverage.holes(heard, chunk(0.35), Span(0, 4000)) == []


def test_words_that_the_recognizer_dropped_are_recovered_once(parakeet):
    (whole,) = cut_chunks([sample()], Silero())
    (heard,) = parakeet.decode([parakeet.encode(parakeet.preprocess(whole.samples), [whole.span])])
    mended = coverage.recovered(heard[:5] + heard[9:], whole, whole.span, parakeet)
    assert folded_words(" ".join(word.text for word in mended)) == SAMPLE_WORDS
    before, after = ([coverage.tightened(word, whole).start_ms for word in found] for found in (heard, mended))
    assert after == pytest.approx(before, abs=200)


def test_a_word_does_not_start_in_silence():
    paused = chunk(0.95)
    paused.speech[:10] = 0
    (word,) = words("Так", each_ms=800)
    assert coverage.tightened(word, paused).start_ms == 288
    assert coverage.tightened(word, chunk(0)) == word


def test_a_long_empty_turn_is_recovered_in_pieces(parakeet):
    (whole,) = cut_chunks([np.tile(sample(), 2)], Silero())
    mended = coverage.recovered([], whole, whole.span, parakeet)
    assert folded_words(" ".join(word.text for word in mended)) == SAMPLE_WORDS * 2
