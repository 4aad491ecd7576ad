from dataclasses import replace

import numpy as np
import pytest
from factories import SAMPLE_WORDS, sample

from efir.audio import duration_ms
from efir.errors import ModelError
from efir.folding import folded_words
from efir.models.session import LargeSession
from efir.progress import ignore_progress
from efir.recognizer.parakeet import Parakeet
from efir.recognizer.parakeet.conversion import Tensors
from efir.recognizer.parakeet.features import power_spectrum
from efir.recognizer.parakeet.pruning import pruned
from efir.recognizer.parakeet.recognizer import WEIGHTS, prepare
from efir.recognizer.parakeet.tokens import Token
from efir.recognizer.parakeet.words import spell, to_words
from efir.recognizer.protocol import MAX_CHUNK_MS
from efir.transcript import Span


def hear(recognizer, samples):
    lower = recognizer.preprocess(samples)
    upper = recognizer.encode(lower, [Span(0, duration_ms(samples))])
    return lower, upper, " ".join(word.text for word in recognizer.decode([upper])[0])


@pytest.fixture(scope="module")
def reference():
    """Layer 6, the encoder's output and the text, from transformers' fp32 model."""
    torch = pytest.importorskip("torch", reason="needs the extra `reference`")
    transformers = pytest.importorskip("transformers", reason="needs the extra `reference`")
    names = ("config.json", "generation_config.json", "processor_config.json", "tokenizer_config.json")
    folder = replace(WEIGHTS, files=WEIGHTS.files + names).fetch(ignore_progress)
    processor = transformers.AutoProcessor.from_pretrained(folder)
    model = transformers.ParakeetForTDT.from_pretrained(folder).eval()
    inputs = processor(sample(), sampling_rate=16_000, return_tensors="pt")
    with torch.no_grad():
        encoded = model.get_audio_features(**inputs, output_hidden_states=True)
        text = processor.batch_decode(model.generate(**inputs).sequences, skip_special_tokens=True)[0]
    return encoded.hidden_states[6][0].numpy(), encoded.pooler_output[0].numpy(), text


def error(found, expected):
    return np.linalg.norm(found - expected) / np.linalg.norm(expected)


@pytest.mark.parametrize("weight_limit", [None, 63], ids=["this processor", "x86 without VNNI"])
def test_parity_with_fp32(reference, weight_limit):
    lower, upper, text = hear(Parakeet(weight_limit=weight_limit), sample())
    assert error(lower.layers[-1], reference[0]) < 0.05
    assert error(upper.encoded, reference[1]) < 0.12
    assert folded_words(text) == folded_words(reference[2]) == SAMPLE_WORDS


@pytest.fixture(scope="module")
def layer():
    """The first of the upper half, whose input `preprocess` gives."""
    return Tensors(WEIGHTS.fetch(ignore_progress) / "model.safetensors").under("encoder.layers.6")


def test_a_pruned_block_gives_nearly_the_same_on_speech(parakeet, layer):
    hidden = parakeet.preprocess(sample()).layers[-1]
    normed = (hidden - hidden.mean(1, keepdims=True)) / hidden.std(1, keepdims=True)
    normed = normed * layer["norm_feed_forward1.weight"] + layer["norm_feed_forward1.bias"]

    def output(inward, outward):
        units = normed @ inward.T
        return (units * (1 + np.tanh(units / 2)) / 2) @ outward.T  # swish, in a form that cannot overflow

    whole = layer["feed_forward1.linear1.weight"], layer["feed_forward1.linear2.weight"]
    inward, outward, bias = pruned(*whole)
    assert len(inward) == outward.shape[1] < len(whole[0])
    expected, kept = output(*whole), output(inward, outward)
    assert error(kept + bias, expected) < min(0.03, error(kept, expected))


def test_a_block_with_one_other_weight_keeps_every_unit(layer):
    inward, outward = layer["feed_forward1.linear1.weight"], layer["feed_forward1.linear2.weight"]
    outward[-1, -1] += 0.001
    block = pruned(inward, outward)
    assert np.array_equal(block.inward, inward) and np.array_equal(block.outward, outward)
    assert not block.bias.any()


def test_packing_the_weights_changes_no_result():
    session = LargeSession(prepare(None, ignore_progress)[0] / "lower.onnx")
    power, unpacked = power_spectrum(sample()[:16_000])[None], session._session
    first, *_, last = [session(power=power) for _ in range(session.UNPACKED_CALLS + 1)]
    assert session._session is not unpacked
    assert all(map(np.array_equal, first, last, strict=True))


def test_the_longest_chunk(parakeet):
    *_, text = hear(parakeet, np.resize(sample(), 16 * MAX_CHUNK_MS))
    assert text.count("погода") >= 3


def test_a_local_folder_is_converted_with_progress(tmp_path, monkeypatch):
    folder = tmp_path / "Моделі (м'який)"
    folder.mkdir()
    for name in WEIGHTS.files:
        (folder / name).symlink_to(WEIGHTS.fetch(ignore_progress) / name)
    monkeypatch.setenv("EFIR_CACHE", str(tmp_path / "Кеш"))
    reports = []
    recognizer = Parakeet(folder, reports.append)
    assert folded_words(hear(recognizer, sample())[2]) == SAMPLE_WORDS
    assert [report.done for report in reports] == list(range(1, 25))
    assert recognizer.model.name == folder.name


def test_a_folder_with_other_files_is_refused(tmp_path, monkeypatch):
    with pytest.raises(ModelError, match=r"lacks tokenizer\.json, model\.safetensors"):
        Parakeet(tmp_path)
    (tmp_path / "tokenizer.json").symlink_to(WEIGHTS.fetch(ignore_progress) / "tokenizer.json")
    (tmp_path / "model.safetensors").write_text("version https://git-lfs.github.com/spec/v1")
    monkeypatch.setenv("EFIR_CACHE", str(tmp_path / "cache"))
    with pytest.raises(ModelError, match="is not Parakeet"):
        Parakeet(tmp_path)
    assert not any(path.is_dir() for path in (tmp_path / "cache").iterdir())


def test_tokens_become_timed_words_with_their_marks():
    pieces = ["▁-", "▁Ки", "їв", "▁-", "<|nospeech|>", "▁", "2", ",", "5", "."]
    tokens = [Token(index, 2 * index, 1, 0.99, 0.1) for index in range(len(pieces))]
    words = to_words(spell(tokens, pieces), Span(1000, 3000))
    assert [(word.text, word.start_ms, word.end_ms) for word in words] == [("Київ —", 1160, 1400), ("2,5.", 1800, 2360)]


def test_doubt_lowers_confidence():
    tokens = [Token(0, 0, 1, 0.999, 0.01), Token(0, 1, 1, 0.3, 2.5)]
    sure, unsure = to_words(spell(tokens, ["▁так"]), Span(0, 1000))
    assert sure.confidence > 0.95 > 0.6 > unsure.confidence
