"""Accuracy on real recordings, by the scorer in ../shared. Their subtitles are checked on the way."""

import json
import subprocess
import sys

import pytest
from cue_rules import check_subtitles

from efir import Knowledge, export


@pytest.fixture
def score(transcriber, shared, tmp_path):
    pytest.importorskip("scipy", reason="the scorer needs the extra `dev`")

    def score(name, transcriber=transcriber):
        listing = shared / f"data/audio/{name}.jsonl"
        for line in listing.read_text("utf-8").splitlines():
            path = listing.parent / json.loads(line)["audio"]
            transcript = transcriber.transcribe(path)
            check_subtitles(transcript)
            (tmp_path / f"{path.stem}.json").write_bytes(export(transcript, "json"))
        return json.loads(
            subprocess.check_output([sys.executable, shared / "tools/score.py", "audio", listing, tmp_path])
        )

    return score


def check_ukrainian(scores, highest_wer, least_f1):
    assert scores["f1_overall"] >= least_f1
    assert scores["wer"] <= highest_wer
    assert scores["confidence_auc"] >= 80
    assert scores["mixed_script_words"] == 0


def test_ukrainian_dialogues(score):
    check_ukrainian(score("uk-dialogues"), highest_wer=2.1, least_f1=84)


def test_ukrainian_news_where_a_lexicon_mends_names_and_unrelated_ones_do_no_harm(score, transcriber, shared):
    from training.corpus import clips
    from training.decoding.names import as_terms, names_in, unrelated_terms

    texts = [clip["text"] for clip in clips(shared / "data", "uk-news")]
    lexicons = [], as_terms(names_in(texts)), unrelated_terms(shared / "data", texts)
    plain, named, crowded = (score("uk-news", transcriber.knowing(Knowledge(terms))) for terms in lexicons)
    check_ukrainian(plain, highest_wer=5.6, least_f1=88)
    assert named["wer"] <= plain["wer"] - 0.5
    assert crowded["wer"] <= plain["wer"] + 0.2  # one word


def test_a_programme_in_two_languages(score):
    scores = score("programme")
    assert scores["wer"] <= 5.5
    assert scores["f1_overall"] >= 89
    assert scores["wrong_speaker"] <= 9  # what the built-in head reaches; the aim is 3, which takes CAM++
    assert scores["wrong_language"] <= 2
    assert scores["stray_words"] <= 0.3
    assert abs(scores["found_speakers"] - scores["true_speakers"]) <= 1


def test_meetings(score):
    assert score("en-conversations")["wrong_speaker"] <= 12
