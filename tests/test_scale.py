"""The paths that only a large archive takes, reached by lowering their thresholds."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from factories import transcript

from benchmarks.scale import coverage
from efir.errors import OptionError
from efir.kb import lexicon, matching
from efir.kb.search import mentions
from efir.kb.source import Source
from efir.likeness import as_prints, likeness
from efir.transcript import Speaker, Voiceprint

on_both = pytest.mark.databases("sqlite", "postgres")


def store(archive, name, text="Добрий вечір.", vector=(1, 0, 0), speech_ms=20_000):
    speaker = Speaker("S1", voiceprint=Voiceprint("a@1", tuple(vector), speech_ms, 0.65, 0.85))
    made = replace(transcript(text), speakers=(speaker,))
    return archive.store(Source(Path(str(name)), str(name)), made)


def test_the_benchmark_times_every_command_route_and_page(monkeypatch):
    monkeypatch.setattr(coverage, "COMMANDS", [row for row in coverage.COMMANDS if row != "users tokens"])
    monkeypatch.setattr(coverage, "ROUTES", [row for row in coverage.ROUTES if row != "GET /api/recordings/1"])
    assert coverage.untimed() == ["users tokens", "GET /api/recordings/{id}"]


@on_both
def test_matching_in_blocks_follows_the_rule_for_each_speaker(archive, monkeypatch):
    monkeypatch.setattr(matching, "BLOCK", 4)
    chance = np.random.default_rng(0)
    vectors = chance.normal(size=(30, 3))
    prints = as_prints(vectors / np.linalg.norm(vectors, axis=1, keepdims=True) * chance.uniform(1, 1.05, (30, 1)))
    lengths = chance.choice([1000, 5000, 20_000], 30, p=[0.1, 0.2, 0.7]).tolist()
    for at, vector in enumerate(prints.tolist()):
        store(archive, at, vector=vector, speech_ms=lengths[at])
    names = "АБВГАБ"
    for at, name in enumerate(names):
        archive.voices.name(f"{at + 1}:S1", name)

    def expected(scores, length):
        known = [one for one in zip(scores, names, lengths, strict=False) if one[2] >= 2000]
        best, name, _ = max(known)
        if best < 0.65 or length < 2000:
            return None, None
        needed = max(0.85, *(score + 0.1 for score, other, _ in known if other != name))
        return name, "automatic" if any(
            s >= needed and min(ms, length) >= 10_000 for s, _, ms in known
        ) else "suggested"

    found = [(one.name, one.naming) for one in archive.voices.appearances()[len(names) :]]
    assert found == list(map(expected, likeness(prints, prints), lengths, strict=True))[len(names) :]
    assert {naming for _, naming in found} == {None, "suggested", "automatic"}


@on_both
def test_matches_go_with_the_recording_or_the_naming_that_they_rest_on(archive):
    first, second, third, other = (store(archive, name) for name in "abcd")
    archive.voices.name(f"{first}:S1", "Ганна")
    archive.voices.name(f"{first}:S1", "Ганна", remember=False)
    assert [one.recording for one in archive.voices.appearances(name="Ганна")] == [first]
    archive.voices.name(f"{first}:S1", "Ганна")
    archive.catalogue.remove([other])
    assert [one.recording for one in archive.voices.appearances(name="Ганна")] == [first, second, third]
    archive.catalogue.remove([first])
    assert archive.voices.known() == []


@on_both
def test_a_voice_is_reviewed_from_its_suggestions_and_then_from_the_newest(archive):
    for at, speech_ms in enumerate([20_000, 5000, 20_000, 20_000]):
        store(archive, at, speech_ms=speech_ms)
    archive.voices.name("1:S1", "Ганна")
    assert [one.recording for one in archive.voices.to_review("Ганна", 3)] == [2, 4, 3]


@on_both
def test_hits_come_in_one_order_from_few_recordings_and_from_many(archive, monkeypatch):
    for at, (text, day) in enumerate([("Київ", 3), ("Львів", 4), ("Київ", 1), ("Київ", 2)]):
        archive.catalogue.describe(store(archive, at, text), {"air_time": f"2022-01-0{day}"})
    for few in (0, 10):
        monkeypatch.setattr(mentions, "FEW_TRANSCRIPTS", few)
        assert [hit.recording for hit in archive.search.find("Київ", order="oldest").hits] == [3, 4, 1]


@on_both
def test_the_lexicon_is_read_by_keys_and_by_pages(archive, monkeypatch):
    monkeypatch.setattr(lexicon, "KEYS_AT_ONCE", 2)
    monkeypatch.setattr(lexicon, "MOST_TERMS", 5)
    archive.lexicon.add("Ялта", "Буча", "Ірпінь", "Балта")
    assert archive.lexicon.add("Балта", "Ізюм", "БУЧА", "Ялта") == (1, 1)
    with pytest.raises(OptionError, match="would make 6"):
        archive.lexicon.add("Ялта", "Суми")
    assert [term.text for term in archive.lexicon.terms(limit=2, offset=1)] == ["БУЧА", "Ялта"]
    assert [archive.lexicon.count(part) for part in ("", "лта", "%", "_")] == [5, 2, 0, 0]
