"""The GPU's code on the real weights. Where there is no GPU, it runs on the CPU, still in half precision."""

from concurrent.futures import ThreadPoolExecutor
from threading import Event

import numpy as np
import pytest
from factories import SAMPLE_WORDS, sample

from efir import Settings, Transcriber
from efir.data import SAMPLE
from efir.errors import ModelError, OptionError
from efir.folding import folded_words
from efir.models.batching import Batcher
from efir.recognizer.parakeet.layout import JOINT_WIDTH, WIDTH
from efir.transcript import Span

torch = pytest.importorskip("torch", reason="needs the extra `gpu`")
pytest.importorskip("transformers", reason="needs the extra `gpu`")


@pytest.fixture(scope="module")
def on_device():
    with Transcriber(
        Settings(diarizer="efir", device="cuda" if torch.cuda.is_available() else "torch-cpu")
    ) as transcriber:
        yield transcriber


@pytest.fixture
def encoder(on_device):
    return on_device.load().recognizer._encoder


def in_one_batch(batcher, call, items):
    """The calls' futures. The device's thread is held until all of them wait for it."""
    may_run = Event()
    batcher._thread.submit(may_run.wait)
    with ThreadPoolExecutor(len(items)) as pool:
        futures = [pool.submit(call, item) for item in items]
        while batcher._waiting.qsize() < len(items) and not any(future.done() for future in futures):
            may_run.wait(0.01)
        may_run.set()
    return futures


def error(found, expected):
    return np.linalg.norm(np.subtract(found, expected)) / np.linalg.norm(expected)


def test_it_gives_the_cpus_transcript(on_device, transcriber):
    found, expected = on_device.transcribe(SAMPLE), transcriber.transcribe(SAMPLE)
    assert folded_words(found.text) == SAMPLE_WORDS
    assert (found.text, found.speakers) == (expected.text, expected.speakers)
    assert (
        max(abs(one.start_ms - other.start_ms) for one, other in zip(found.words, expected.words, strict=True)) <= 160
    )


def test_a_result_does_not_depend_on_its_batch(encoder, parakeet):
    clips = [sample()[:20_011], sample()[:40_000], sample()[:200]]
    lowers = [future.result() for future in in_one_batch(encoder._lower, encoder.lower, clips)]
    hiddens = [lower.layers[-1] for lower in lowers]
    uppers = [future.result() for future in in_one_batch(encoder._upper, encoder.upper, hiddens)]
    alone = encoder.lower(clips[0])
    assert error(lowers[0].layers, alone.layers) < 0.01
    assert error(uppers[0], encoder.upper(alone.layers[-1])) < 0.02
    int8 = parakeet.preprocess(clips[1])
    assert error(lowers[1].log_mel, int8.log_mel) < 0.001
    assert error(lowers[1].layers, int8.layers) < 0.05
    assert error(uppers[1], parakeet.encode(int8, [Span(0, 2500)]).encoded) < 0.15


def test_an_overflow_fails_only_its_own_call(encoder):
    hidden = encoder.lower(sample()[:4000]).layers[-1]
    sound, overflowed = in_one_batch(encoder._upper, encoder.upper, [hidden, np.full_like(hidden, 70_000)])
    assert error(sound.result(), encoder.upper(hidden)) < 0.02
    with pytest.raises(ArithmeticError, match="overflowed in half precision"):
        overflowed.result()


def test_a_full_device_is_no_fault_of_the_files(encoder):
    frame = np.ones((1, WIDTH), np.float32)
    petabytes = np.lib.stride_tricks.as_strided(frame, (2**40, WIDTH), (0, frame.itemsize))
    with pytest.raises(ModelError, match=r"the encoder's device failed: .*memory"):
        encoder.upper(petabytes)
    assert encoder.upper(frame).shape == (1, JOINT_WIDTH)


def test_calls_that_wait_are_run_together_and_share_a_fault():
    batches, is_running, may_end = [], Event(), Event()

    def run(items):
        batches.append(len(items))
        is_running.set()
        may_end.wait()
        return [1 / item for item in items]

    batcher = Batcher(run, 3, ThreadPoolExecutor(1))
    with ThreadPoolExecutor(5) as pool:
        first = pool.submit(batcher, 1)
        is_running.wait()
        others = [pool.submit(batcher, item) for item in (2, 4, 5, 8)]
        while batcher._waiting.qsize() < 4:
            may_end.wait(0.01)
        may_end.set()
    assert [future.result() for future in (first, *others)] == [1, 0.5, 0.25, 0.2, 0.125]
    assert batches == [1, 3, 1]
    with pytest.raises(ZeroDivisionError):
        batcher(0)


def test_a_device_that_is_not_there_is_refused():
    with (
        pytest.raises(ModelError, match="cannot use cuda:99: "),
        Transcriber(Settings(device="cuda:99")) as transcriber,
    ):
        transcriber.load()
    with pytest.raises(OptionError, match="unknown device 'gpu'"):
        Settings(device="gpu")
