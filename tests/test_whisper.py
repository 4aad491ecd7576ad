"""Whisper's conversion, model folders and guards. What any recognizer must do is in the contract test."""

import json
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pytest
from faster_whisper import WhisperModel
from faster_whisper.tokenizer import Tokenizer

from efir.audio import SAMPLE_RATE, Samples, duration_ms
from efir.errors import ModelError, OptionError
from efir.models.cache import Weights
from efir.progress import ignore_progress
from efir.recognizer.whisper import Whisper, prepare
from efir.recognizer.whisper.inventions import drop_inventions
from efir.recognizer.whisper.language import choose_language
from efir.recognizer.whisper.loops import collapse_loops, token_limit
from efir.recognizer.whisper.weights import REVISIONS, TRANSFORMERS_FILES
from efir.recognizer.whisper.words import Draft, Piece, draft_words
from efir.transcript import Span, Word

CLEAR_UKRAINIAN = {"uk": 0.99, "ru": 0.01}
NO_LANGUAGE = {"en": 0.38, "ru": 0.14, "ja": 0.12}


@pytest.fixture(scope="module")
def source() -> Path:
    return Weights("openai/whisper-tiny", REVISIONS["tiny"], TRANSFORMERS_FILES).fetch(ignore_progress)


@pytest.fixture(scope="module")
def tiny() -> Whisper:
    return load("tiny")


def load(model: str | Path, language: str | None = None) -> Whisper:
    return Whisper(str(model), language=language, streams=1, progress=ignore_progress)


def recognize(whisper: Whisper, samples: Samples) -> list[Word]:
    return whisper.decode([whisper.encode(whisper.preprocess(samples), [Span(0, duration_ms(samples))])])[0]


def linked(source: Path, target: Path, *, without: str = "") -> Path:
    target.mkdir()
    for path in source.iterdir():
        if path.name != without:
            (target / path.name).symlink_to(path)
    return target


def noise(seconds: float) -> Samples:
    return np.random.default_rng(0).normal(0, 0.05, int(seconds * SAMPLE_RATE)).astype(np.float32)


def chord(seconds: float) -> Samples:
    times = np.arange(int(seconds * SAMPLE_RATE)) / SAMPLE_RATE
    return np.asarray(0.1 * np.sin(2 * np.pi * np.outer([262, 330, 392], times)).sum(axis=0), np.float32)


def pieces(texts: Sequence[str], probability: float = 0.95, step_ms: int = 300) -> list[Piece]:
    return [Piece(text, at * step_ms, (at + 1) * step_ms, probability) for at, text in enumerate(texts)]


def said(text: str, probability: float = 0.95, step_ms: int = 300) -> list[Draft]:
    return draft_words(pieces([f" {word}" for word in text.split()], probability, step_ms))


def kept(drafts: Sequence[Draft], no_speech: float = 0, languages: dict[str, float] = CLEAR_UKRAINIAN) -> str:
    return " ".join(draft.text for draft in drop_inventions(drafts, no_speech, languages))


def test_a_folder_converts_without_torch_and_loads_in_faster_whisper(
    source: Path, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("EFIR_CACHE", str(tmp_path / "Кеш"))
    mine = linked(source, tmp_path / "Моя модель")
    script = (
        "import sys; sys.modules.update(torch=None, transformers=None);"
        "from efir.recognizer.whisper import prepare; prepare(sys.argv[1], print)"
    )
    subprocess.run([sys.executable, "-c", script, mine], check=True, capture_output=True)

    folder, model = prepare(str(mine), lambda _: pytest.fail("converted twice"))
    config, generation = (
        json.loads(path.read_bytes()) for path in (folder / "config.json", source / "generation_config.json")
    )
    assert model.name == "Моя модель"
    assert config["alignment_heads"] == generation["alignment_heads"]
    assert config["suppress_ids"] == generation["suppress_tokens"]
    assert WhisperModel(str(folder), device="cpu").model.compute_type == "int8_float32"


def test_a_ctranslate2_folder_is_used_where_it_lies() -> None:
    folder, model = prepare("tiny", ignore_progress)
    assert (model.name, model.revision) == ("openai/whisper-tiny", REVISIONS["tiny"])
    assert prepare(str(folder), ignore_progress)[0] == folder


def test_unknown_names_are_refused() -> None:
    with pytest.raises(OptionError, match=r"huge .* large-v3-turbo"):
        load("huge")
    with pytest.raises(OptionError, match="language ua"):
        load("tiny", "ua")


def test_a_folder_without_a_tokenizer_is_refused_rather_than_completed_from_the_hub(tmp_path: Path) -> None:
    with pytest.raises(ModelError, match=r"lacks tokenizer\.json"):
        load(linked(prepare("tiny", ignore_progress)[0], tmp_path / "model", without="tokenizer.json"))


@pytest.mark.parametrize("name", ["model.safetensors", "generation_config.json", "model.bin"])
def test_a_damaged_file_gives_one_line(
    name: str, source: Path, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    whole = prepare("tiny", ignore_progress)[0] if name == "model.bin" else source
    folder = linked(whole, tmp_path / "model", without=name)
    with (folder / name).open("wb") as cut, (whole / name).open("rb") as file:
        cut.write(file.read(1000))
    monkeypatch.setenv("EFIR_CACHE", str(tmp_path / "cache"))
    with pytest.raises(ModelError) as caught:
        load(folder)
    assert str(folder) in str(caught.value)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    "samples",
    [np.zeros(3 * SAMPLE_RATE, np.float32), noise(0), noise(0.01), noise(0.1), noise(5), chord(2), chord(30)],
    ids=["silence", "empty", "click", "burst", "noise", "short chord", "long chord"],
)
def test_no_words_without_speech(tiny: Whisper, samples: Samples) -> None:
    assert recognize(tiny, samples) == []


@pytest.mark.parametrize(
    ("second_try", "expected"), [(" Добрий вечір усім.", "Добрий вечір усім."), (" Ні ні." * 20, "Добрий вечір.")]
)
def test_a_loop_is_decoded_again_or_else_collapsed(
    tiny: Whisper, monkeypatch: pytest.MonkeyPatch, second_try: str, expected: str
) -> None:
    def generate(_turn: object, tokenizer: Tokenizer, penalty: float) -> tuple[list[int], float]:
        return tokenizer.encode(second_try if penalty > 1 else " Добрий вечір." * 20), 0

    monkeypatch.setattr(tiny, "_generate", generate)
    monkeypatch.setattr("efir.recognizer.whisper.recognizer.drop_inventions", lambda drafts, *_: drafts)
    assert " ".join(word.text for word in recognize(tiny, noise(3))) == expected


@pytest.mark.parametrize(
    ("tokens", "expected"),
    [
        ([9, *[1, 2] * 4, 8], [9, *[1, 2] * 4, 8]),
        ([*range(20), *range(20)], [*range(20), *range(20)]),
        ([9, *[1, 2, 3] * 10, 1, 8], [9, 1, 2, 3, 1, 8]),
        ([9, *[1, 2, 3] * 10, 1], [9, 1, 2, 3]),
        ([*[1] * 30, 9, *[2, 3] * 30], [1, 9, 2, 3]),
    ],
    ids=["short repeat", "said twice", "loop", "loop cut off", "two loops"],
)
def test_only_long_runs_collapse(tokens: list[int], expected: list[int]) -> None:
    assert collapse_loops(tokens) == expected


def test_the_token_limit_follows_the_turn_and_fits_the_decoder() -> None:
    assert token_limit(500) < 50 < 300 < token_limit(30_000) <= 448 - 5


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (" п|'|ять| будь|-|що| 2|,|5", ["п'ять", "будь-що", "2,5"]),
        (" Київ| –| столиця| -| -|", ["Київ —", "столиця —"]),
        (" —| Так| ,| «| Ера| »| .", ["Так,", "«Ера»."]),
        (" один\nдва| |три\u00a0| ♪| \ufffd", ["один", "два", "три"]),
        (" ...", []),
    ],
)
def test_words_split_at_spaces_and_keep_their_marks(texts: str, expected: list[str]) -> None:
    assert [draft.text for draft in draft_words(pieces(texts.split("|")))] == expected


def test_words_leave_out_pauses_and_stay_in_the_turn() -> None:
    aligned = [
        Piece(" Так", 0, 300, 0.9),
        Piece(".", 300, 3700, 0.1),
        Piece(" С", 3700, 16_100, 0.5),
        Piece("ело", 16_100, 16_400, 0.8),
        Piece(" ст", 16_400, 16_600, 1),
        Piece("оїть", 16_600, 25_000, 1),
        Piece(" 2022", 25_000, 27_020, 1),
    ]
    assert [draft.to_word(Span(1000, 28_000), "uk") for draft in draft_words(aligned)] == [
        Word("Так.", 1000, 1300, 0.9, "uk"),
        Word("Село", 16_700, 17_400, 0.4, "uk"),
        Word("стоїть", 17_400, 18_300, 1, "uk"),
        Word("2022", 26_000, 28_000, 1, "uk"),
    ]


@pytest.mark.parametrize("phrase", ["Дякую за перегляд!", "Продолжение следует...", "Thank you.", "ДИНАМИЧНАЯ МУЗЫКА"])
def test_a_stock_phrase_goes_only_on_weak_evidence(phrase: str) -> None:
    assert kept(said(phrase)) == phrase
    assert kept(said(phrase), no_speech=0.8) == ""
    assert kept(said(phrase, step_ms=0)) == ""
    assert kept(said("Це все.") + said(phrase, probability=0.38)) == "Це все."


@pytest.mark.parametrize(
    "credit",
    ["Субтитрувальниця Оля Шор", "Субтитры сделал DimaTorzok", "Редактор субтитров А. Семкин Корректор А.Егорова"],
)
def test_credits_always_go(credit: str) -> None:
    assert kept(said(f"Фільм має субтитри. {credit}")) == "Фільм має субтитри."
    assert kept(said(f"і на цьому все {credit}")) == "і на цьому все"


def test_other_text_goes_on_two_signs_but_not_on_one() -> None:
    text = "Погода буде тепла."
    assert kept(said(text, probability=0.2)) == kept(said(text), 0.9) == kept(said(text, step_ms=0)) == text
    assert kept(said(text), languages=NO_LANGUAGE) == text
    assert kept(said(text, probability=0.2), 0.9) == kept(said(text, probability=0.2, step_ms=0)) == ""
    assert kept(said(text, probability=0.2), languages=NO_LANGUAGE) == ""


def test_hard_speech_is_kept() -> None:
    text = "Погода завтра буде тепла й суха."
    assert kept(said(text, probability=0.2), 0.7, NO_LANGUAGE) == text


@pytest.mark.parametrize(
    ("heard", "expected", "turn_ms", "chosen"),
    [
        ({"ru": 0.97, "uk": 0.02}, "uk", 8000, "ru"),
        ({"ru": 0.995, "uk": 0.002}, "uk", 900, "ru"),
        ({"ru": 0.9, "uk": 0.05}, "uk", 900, "uk"),
        ({"ru": 0.65, "uk": 0.3}, "uk", 8000, "uk"),
        ({"ru": 0.65, "uk": 0.3}, None, 8000, "ru"),
        ({"en": 0.4, "uk": 0.02}, "uk", 8000, "uk"),
        ({"pl": 0.8, "uk": 0.1}, None, 8000, "uk"),
        ({"pl": 0.99, "uk": 0.001}, "uk", 8000, "pl"),
        ({"pl": 0.5, "uk": 0.4}, "pl", 8000, "pl"),
    ],
)
def test_the_expected_language_settles_only_doubt(
    heard: dict[str, float], expected: str | None, turn_ms: int, chosen: str
) -> None:
    assert choose_language(heard, expected, turn_ms) == chosen
