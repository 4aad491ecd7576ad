import json
import shutil
from dataclasses import replace

import pytest
from clients import draft, retype, texts
from factories import transcript

from efir import Archive
from efir.data import SAMPLE
from efir.errors import EfirError
from efir.exports import export
from efir.kb.source import Stamp
from efir.kb.voices import tidy
from efir.pipeline.importing import reading
from efir.pipeline.importing.run import Importer, ImportOptions
from efir.transcript import Alternative, Media, Model, Omission, Provenance, Speaker

pytestmark = pytest.mark.databases("sqlite", "postgres")

SRT = "1\n00:00:01,000 --> 00:00:03,000\nДобрий вечір,\n\n2\n00:00:03,100 --> 00:00:05,000\nу Києві тепло.\n"
LATE = SRT.replace("00:00:0", "10:00:0")


def whole():
    one, two, three = transcript("Добрий вечір.", "У Києві тепло.", "На все добре.").turns
    unsure = replace(one.words[0], alternatives=(Alternative("Бодрий", 0.21),))
    return replace(
        transcript(),
        duration_ms=9001,
        turns=(
            replace(one, speaker="Оля", words=(unsure, one.words[1])),
            replace(two, speaker="S2"),
            replace(three, speaker="Іван"),
        ),
        missed=(Omission("gap", 10, 20, "тиша"),),
        media=Media("плівка 7.flac", 1, None, "10:00:00:00", "25", "2024-02-24"),
        provenance=Provenance("0.0.1", (Model("recognizer", "a", "b"),), {"language": None, "speakers": 3}),
        speakers=(
            Speaker("S1", "Оля", "user"),
            Speaker("S2", "Петро", "suggested"),
            Speaker("S3", "Іван", "automatic"),
            Speaker("S10"),
        ),
    )


@pytest.fixture
def take(home, tmp_path):
    def take(name, content, **options):
        (path := tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return Importer(take.archive, ImportOptions(**options), take.notes.append).take(path)

    with Archive() as take.archive:
        take.notes = []
        yield take


def test_json_comes_back_byte_for_byte_even_after_voices_are_matched_again(take, tmp_path):
    media = shutil.copy(SAMPLE, tmp_path / "плівка 7.flac")
    assert take("other.json", content := export(whole(), "json")) == (1, "added", media)
    with take.archive.database.transaction(writes=True) as connection:
        tidy(connection)
    assert export(take.archive.transcript(1), "json") == content
    assert take.archive.catalogue.files() == {media: (Stamp.of(media), 1)}
    media.unlink()
    assert take("moved.json", content) == (1, "known", None)


@pytest.mark.parametrize(
    "change",
    [{"media": {"track": "../a"}}, {"media": {"air_time": "вчора"}}, {"duration": 1e30}, {"duration": 0},
     {"speakers": [{"label": "S1", "name": 7, "naming": "user"}]}, {"missed": [{"kind": "?", "start": 0, "end": 1}]}],
)  # fmt: skip
def test_json_that_would_break_the_editor_is_refused(take, change):
    with pytest.raises(EfirError, match=r"a\.json"):
        take("a.json", json.dumps(json.loads(export(whole(), "json")) | change))
    assert take.archive.catalogue.listings() == []


def test_a_folder_is_imported_once_and_ingest_skips_it(efir, cli, tmp_path, home):
    (folder := tmp_path / "архів").mkdir()
    shutil.copy(SAMPLE, folder / "Новини_2024-02-24.FLAC")
    (folder / "новини_2024-02-24.uk.SRT").write_bytes(("Підсумки\n\n" + SRT).replace("\n", "\r\n").encode("cp1251"))
    (folder / "новини_2024-02-24.en.srt").write_text("1\n00:00:01,000 --> 00:00:03,000\nGood evening.\n")
    (folder / "alone.vtt").write_text(SRT.replace("Києві", "Львові"), "utf-16")
    (folder / "bad.srt").write_text(SRT.replace("03,100", "0З,100"), "utf-8")
    (folder / "info.json").write_text("{}")
    first = efir("import", "архів", "--channel-name=Перший")
    assert first.returncode == 1 and "bad.srt, line 6" in first.stderr and "without media" in first.stderr
    assert "2 transcripts imported, 0 already in the archive, 1 failed" in first.stderr
    assert "0 transcripts imported, 2 already" in cli("import", "архів").stderr
    assert "0 recordings transcribed, 1 already" in efir("ingest", "архів").stderr
    assert "Львові" in cli("search", "Львів").stdout
    with Archive() as archive:
        assert archive.catalogue.listings(2)[0][4:8] == ("Підсумки", "Перший", None, "2024-02-24")


def test_edits_are_hidden_only_by_force_and_can_be_brought_back(take, api):
    take("a.srt", SRT)
    assert retype(api, 0, "Добрий ранок.").status_code == 200
    version = draft(api)["version"]
    assert take("a.srt", SRT).outcome == "known"
    with pytest.raises(EfirError, match=r"people have edited.*--force"):
        take("a.srt", corrected := SRT.replace("тепло", "зимно"))
    assert take("a.srt", corrected, force=True)[:2] == (1, "added")
    assert texts(api) == ["Добрий вечір, у Києві зимно."]
    assert texts(api, **version) == ["Добрий ранок."]
    assert api.get("/recordings/1/audio").status_code == 404


def test_media_that_turns_up_later_joins_its_edited_recording(take, api):
    take("a.srt", SRT)
    retype(api, 0, "Добрий ранок.")
    assert take("a.srt", SRT, media=SAMPLE)[:2] == (1, "joined")
    assert texts(api) == ["Добрий ранок."] and api.get("/recordings/1/audio").status_code == 200


def test_timecodes_are_subtracted_or_named(take, monkeypatch):
    with pytest.raises(EfirError, match="--start-timecode"):
        take("a.srt", LATE, media=SAMPLE)
    take("b.srt", LATE)
    assert "--start-timecode" in take.notes[0]
    take("b.srt", LATE, start_timecode="10:00:00:00", force=True)
    monkeypatch.setattr(
        reading, "_facts", lambda _: (Media("a.mxf", start_timecode="09:59:59:05", frame_rate="25"), 9000)
    )
    take("c.srt", LATE + "\n", media=SAMPLE)
    assert [take.archive.transcript(one).turns[0].start_ms for one in (1, 2)] == [1000, 1800]
