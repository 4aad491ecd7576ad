"""Media on a shared folder and in a bucket."""

import io
import os
import subprocess
import sys
import zipfile
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime

import pytest
from buckets import KEY, S3, SECRET, needs_s3
from clients import HEARD, refusal, served, upload
from factories import SAMPLE
from media_files import Track, bursts, write

from efir import Archive
from efir.errors import MediaError, OptionError, StorageError
from efir.kb import bucket
from efir.kb.bucket import BucketPath, located
from efir.kb.source import Source, Stamp
from efir.pipeline.clips import clip_recording
from efir.pipeline.ingest.discovery import Inputs
from efir.pipeline.ingest.intake import Intake
from efir.pipeline.ingest.process import process
from efir.pipeline.live.tape import Tape
from efir.pipeline.playback import playback_of
from efir.transcript import Media, Span

SPEECH = SAMPLE.read_bytes()
either = pytest.mark.parametrize("storage", ["folder", pytest.param("bucket", marks=needs_s3)], indirect=True)


@pytest.fixture
def s3(tmp_path, monkeypatch):
    """With one empty bucket, `tv`, whose objects are the files in `s3.tv`."""
    server = S3(tmp_path / "s3")
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name, value in server.variables.items():
        monkeypatch.setenv(name, value)
    server.tv = server.folder / "tv"
    server.tv.mkdir(parents=True)
    server.start()
    monkeypatch.setenv("EFIR_STORAGE_URL", "s3://tv/efir")
    bucket._filesystem.cache_clear()
    yield server
    server.stop()


@pytest.fixture
def storage(request, tmp_path, monkeypatch):
    """The folder in which its files can be seen, and functions that take it away and bring it back."""
    if request.param == "bucket":
        s3 = request.getfixturevalue("s3")
        return s3.tv / "efir", s3.stop, s3.start
    (folder := tmp_path / "mount").mkdir()
    monkeypatch.setenv("EFIR_STORAGE_URL", str(folder))
    away = tmp_path / "away"
    return folder, lambda: folder.rename(away) and folder.mkdir(), lambda: away.replace(folder)


@contextmanager
def elsewhere(home):
    """The same database, seen from another machine's home."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EFIR_HOME", str(home.with_name("worker")))
        patch.setenv("EFIR_DATABASE_URL", f"sqlite:///{home / 'archive.sqlite'}")
        with Archive() as archive:
            yield archive


def held(folder):
    return sorted(path.suffix for path in folder.rglob("*") if path.is_file())


def taken(archive, *names):
    entries = Inputs([located(name) for name in names]).entries(print)
    return [one.listing for one in Intake(archive.catalogue, entries, {}, redo=False)]


def stored(archive, s3, name, **options):
    """A transcript of an object, with no playback copy."""
    write(s3.tv / name, Track(bursts(20, 1, 8, 18)), **options)
    archive.store(Source.from_file(located(f"s3://tv/{name}")), replace(HEARD, media=Media(name, frame_rate="25")))


@either
def test_uploaded_on_one_machine_transcribed_on_another_played_and_removed(storage, home, transcriber):
    with served(home, model="nowhere") as api:
        assert upload(api, SPEECH, "../а?versionId=1 [*]%20+#.flac").json()["uploaded"]
        with elsewhere(home) as worker:
            process(worker, transcriber, 1)
        assert held(storage[0]) == [".flac", ".peaks", ".webm"]
        assert api.get("/recordings/1").json()["state"] == "done"
        assert api.get("/recordings/1/audio").content == next(storage[0].rglob("*.webm")).read_bytes()
        assert upload(api, SPEECH).status_code == 200
        assert api.delete("/recordings/1").status_code == 204
    assert held(storage[0]) == held(home / "uploads") == held(home / "playback") == []


@either
def test_an_outage_leaves_a_recording_queued(storage, home, transcriber):
    _, stop, start = storage
    with Archive() as archive:
        with archive.media.upload("a.flac") as draft:
            draft.write(SPEECH)
            source = draft.keep()
        archive.catalogue.register(source, Stamp.of(source.path), {})
        stop()
        for work in (lambda: process(archive, transcriber, 1), lambda: taken(archive, str(source.path))):
            with pytest.raises(StorageError):
                work()
        assert [one.state for one in archive.catalogue.listings()] == ["queued"]
        start()
        process(archive, transcriber, 1)
        assert archive.catalogue.listings()[0].state == "done"


def test_a_folder_that_is_not_there_is_not_made(home, tmp_path, monkeypatch):
    monkeypatch.setenv("EFIR_STORAGE_URL", str(tmp_path / "mount" / "efir"))
    with served(home) as api:
        assert "is EFIR_STORAGE_URL mounted?" in refusal(upload(api, SPEECH), 503)
    assert not (tmp_path / "mount").exists()


def test_an_archive_in_another_home_keeps_its_own_media(tmp_path, monkeypatch):
    monkeypatch.setenv("EFIR_STORAGE_URL", str(tmp_path))
    with Archive(tmp_path / "other") as archive:
        assert archive.media.root == tmp_path / "other"


@needs_s3
def test_an_outage_halfway_leaves_no_half_of_a_copy(s3, monkeypatch):
    monkeypatch.delenv("EFIR_STORAGE_URL")
    monkeypatch.setattr(bucket, "READ_BYTES", 2**15)
    real = bucket._Ranges.readinto

    def failing(file, buffer):
        if 400_000 < file.tell() < 600_000:
            s3.stop()
        return real(file, buffer)

    with Archive() as archive:
        stored(archive, s3, "tape.wav")
        path = located("s3://tv/tape.wav")
        archive.catalogue.register(Source.from_file(path), Stamp.of(path), {})
        monkeypatch.setattr(bucket._Ranges, "readinto", failing)
        with pytest.raises(StorageError, match="no answer"):
            playback_of(archive, 1)
        assert held(archive.media.root / "playback") == []


@needs_s3
def test_a_bucket_is_read_once_and_again_only_where_it_changed(s3, efir, home, transcriber, monkeypatch):
    (s3.tv / "a.flac").write_bytes(SPEECH)
    with Archive() as archive:
        assert len(taken(archive, "s3://tv")) == 1
        with elsewhere(home) as worker:
            process(worker, transcriber, 1)
        assert "0 recordings transcribed, 1 already" in efir("ingest", "s3://tv/", "s3://tv/a.flac").stderr
        assert "s3://tv/a.flac" in efir("status", "--json").stdout
        with monkeypatch.context() as patch:
            patch.delattr(bucket, "_Ranges")
            assert [one.state for one in taken(archive, "s3://tv")] == ["done"]
        before = (s3.tv / "a.flac").stat()
        (s3.tv / "a.flac").write_bytes(SPEECH[:-1] + b"!")
        os.utime(s3.tv / "a.flac", ns=(before.st_atime_ns, before.st_mtime_ns))
        s3.start()
        assert [one.state for one in taken(archive, "s3://tv")] == ["queued"]
        archive.catalogue.remove([1, 2])
        assert held(s3.tv) == [".flac"]
        assert "No such file" in taken(archive, "s3://tv/gone.mp3")[0].error


@needs_s3
def test_ranges_clips_and_exports_come_from_the_bucket(s3, api):
    stored(api.archive, s3, "tape.mkv", video=20)
    assert api.get("/recordings/1/peaks").status_code == 200
    for kind, file in (("video", s3.tv / "tape.mkv"), ("audio", next(s3.tv.rglob("*.webm")))):
        url, content = f"/recordings/1/{kind}", file.read_bytes()
        whole, size = api.get(url), len(content)
        assert whole.content == content
        for asked, start, stop in (
            ("0-", 0, size),
            ("10-99", 10, 100),
            ("-50", size - 50, size),
            ("9-9999999", 9, size),
        ):
            part = api.get(url, headers={"Range": f"bytes={asked}", "If-Range": whole.headers["etag"]})
            assert (part.status_code, part.content) == (206, content[start:stop])
            assert part.headers["content-range"] == f"bytes {start}-{stop - 1}/{size}"
        assert api.get(url, headers={"Range": "bytes=1-2", "If-Range": '"older"'}).content == content
        refusal(api.get(url, headers={"Range": f"bytes={size}-"}), 416)
        refusal(api.get(url, headers={"Range": "bytes=9-1"}), 400)
    assert len(clip_recording(api.archive.database, 1, Span(1000, 2000))) == 44 + 32_000
    assert "audio/webm" in api.get("/recordings/1/export?format=html").text
    kaldi = zipfile.ZipFile(io.BytesIO(api.get("/recordings/1/export?format=kaldi").content))
    assert any(name.endswith("wav.scp") for name in kaldi.namelist())
    s3.stop()
    assert refusal(api.get("/recordings/1/audio"), 503).startswith("cannot use (storage): no answer")
    refusal(api.delete("/recordings/1"), 503)
    assert api.get("/recordings/1").status_code == 200


@needs_s3
def test_a_live_recording_and_a_file_of_several_parts_arrive_whole(s3, home):
    with Archive() as archive:
        tape = Tape(archive, 0, datetime(2024, 1, 1))
        tape.add(bursts(2, 1))
        assert tape.file(None, None, (), HEARD.provenance, {}) == 1
        assert playback_of(archive, 1).audio.is_file()
        with archive.media.upload("big.ts") as draft:
            draft.write(content := os.urandom(2 * bucket.PART_BYTES + 1))
            assert draft.keep().path.read_bytes() == content
    assert held(home / "live") == held(home / "uploads") == []


@needs_s3
def test_awkward_names_are_read_and_ambiguous_ones_skipped(s3, monkeypatch):
    names = ["[a]*?.mp3", "a b+c%2F#&.mp3", "s3:/й<'\">.mp3"]
    for name in [*names, ".hidden.mp3"]:
        (file := s3.tv / "in" / name).parent.mkdir(exist_ok=True)
        file.write_text(name)
    (s3.tv / "inner.mp3").touch()
    real, notes = BucketPath.names, []
    ambiguous = ["../up.mp3", "/root.mp3", "a//b.mp3", "a\x1b[2J.mp3", "a?versionId=.mp3"]  # no file can stand for some
    monkeypatch.setattr(BucketPath, "names", lambda path, page=2: iter([*real(path, page=page), *ambiguous, "d/"]))
    entries = Inputs([located("s3://tv/in")]).entries(notes.append)
    assert sorted(located(os.fsencode(entry.path)).read_bytes().decode() for entry in entries) == names
    assert len(notes) == len(ambiguous) and all(note.isprintable() for note in notes)


@needs_s3
def test_a_manifest_cannot_name_an_object(s3, tmp_path):
    (s3.tv / "a.flac").write_bytes(SPEECH)
    (manifest := tmp_path / "list.txt").write_text("s3://tv/a.flac\n")
    (entry,) = Inputs([manifest]).entries(print)
    with pytest.raises(MediaError):
        Stamp.of(entry.path)


@needs_s3
@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({"EFIR_STORAGE_URL": "s3://radio"}, "no such bucket"),
        ({"AWS_SECRET_ACCESS_KEY": f"{SECRET}2"}, "access is refused"),
        ({"AWS_ACCESS_KEY_ID": "", "AWS_SECRET_ACCESS_KEY": ""}, "found no keys"),
        ({"EFIR_STORAGE_URL": f"s3://{KEY}:{SECRET}@tv"}, "s3://BUCKET/PREFIX"),
        ({"EFIR_STORAGE_URL": f"ftp://{KEY}:{SECRET}@127.0.0.1"}, "must be a folder or"),
        ({}, r"install '\.\[s3\]"),
    ],
)
def test_a_wrong_setting_is_named_in_a_line_with_no_secret(s3, monkeypatch, variables, cause):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    if not variables:
        monkeypatch.setitem(sys.modules, "s3fs", None)
    with pytest.raises((StorageError, OptionError), match=cause) as raised, Archive() as archive:
        archive.media.check()
    assert not any(part in str(raised.value) for part in (KEY, SECRET, "\n"))


@needs_s3
def test_no_metadata_address_is_asked_by_default(s3, monkeypatch):
    """Only the settings are looked at: nothing here looks for keys."""
    monkeypatch.delenv("AWS_EC2_METADATA_DISABLED")
    providers = bucket._filesystem().session.get_component("credential_provider").providers
    (machine,) = (one for one in providers if one.METHOD == "iam-role")
    assert machine._role_fetcher._disabled and "container-role" not in [one.METHOD for one in providers]


def test_a_local_archive_imports_none_of_it():
    code = "import sys; from efir.kb import Archive; Archive().catalogue.remove([]); print(*sys.modules)"
    assert not {"fsspec", "botocore"} & set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
