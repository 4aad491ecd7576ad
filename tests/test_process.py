"""One recording's work, cut short and repeated."""

import numpy as np
import pytest
from factories import sample
from media_files import Track, silence, write
from sqlalchemy import event

from efir import Archive, Knowledge
from efir.errors import StorageError
from efir.kb.source import Source, Stamp
from efir.pipeline import checkpoints
from efir.pipeline import transcriber as stages
from efir.pipeline.ingest.process import process


@pytest.fixture
def queued(tmp_path, monkeypatch):
    """Three chunks of speech, with a checkpoint after each."""
    monkeypatch.setattr(checkpoints, "EVERY_MS", 1)
    monkeypatch.setattr(stages, "DECODED_TOGETHER", 1)
    path = write(tmp_path / "long.wav", Track(np.tile(np.concatenate([sample(), silence(3)]), 3)))
    with Archive() as archive:
        archive.catalogue.register(Source.from_file(path), Stamp.of(path), {})
        yield archive, path


@pytest.fixture
def encoded(monkeypatch):
    starts, real = [], stages.encode_chunk
    monkeypatch.setattr(stages, "encode_chunk", lambda own, chunk: starts.append(chunk.start_ms) or real(own, chunk))
    return starts


def fill_the_disk(connection):
    """The last write of a store finds no room."""
    grow = "UPDATE speakers SET vector = zeroblob(100000)"
    connection.exec_driver_sql(f"CREATE TEMP TRIGGER IF NOT EXISTS grow AFTER INSERT ON speakers BEGIN {grow}; END")
    connection.exec_driver_sql("PRAGMA max_page_count = 1")


def test_after_a_full_disk_and_a_torn_checkpoint_it_carries_on_to_the_same_result(queued, transcriber, encoded):
    archive, path = queued
    undisturbed, every = transcriber.transcribe(path), sorted(encoded)
    event.listen(archive.database._engine, "begin", fill_the_disk)
    with pytest.raises(StorageError, match="disk is full"):
        process(archive, transcriber, 1)
    kept = archive.catalogue.work.checkpoints(1)
    kept.write_bytes(kept.read_bytes()[:-9])
    encoded.clear()

    with Archive() as again:
        assert again.catalogue.listings()[0].state == "queued"
        process(again, transcriber, 1)
        process(again, transcriber, 1)
        assert again.transcript(1) == undisturbed
    assert (len(every), encoded, kept.exists()) == (3, every[2:], False)


def test_checkpoints_of_another_lexicon_are_not_used(queued, transcriber, encoded):
    archive, _ = queued
    event.listen(archive.database._engine, "begin", fill_the_disk)
    with pytest.raises(StorageError):
        process(archive, transcriber, 1)
    with Archive() as again:
        process(again, transcriber.knowing(Knowledge(["Натанз"])), 1)
    assert len(encoded) == 6


def test_a_file_that_changed_is_not_stored_as_the_old_one(queued, transcriber):
    archive, path = queued
    path.write_bytes(path.read_bytes()[:-1000])
    process(archive, transcriber, 1)
    (listing,) = archive.catalogue.listings()
    assert (listing.state, listing.duration_ms) == ("failed", None)
    assert "has changed" in listing.error


def test_a_folder_that_goes_away_during_the_reading_fails_nothing(queued, transcriber, tmp_path):
    archive, path = queued
    (tapes := tmp_path / "tapes").mkdir()
    path = path.rename(tapes / path.name)
    archive.catalogue.register(Source.from_file(path), Stamp.of(path), {})
    with pytest.raises(StorageError, match="mounted"):
        process(archive, transcriber, 1, lambda _: path.unlink(missing_ok=True))
    assert archive.catalogue.queued_ids() == [1]
