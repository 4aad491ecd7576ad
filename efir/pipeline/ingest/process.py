"""The work on one recording. It may be repeated, or cut short at any moment."""

import time
from pathlib import Path

from sqlalchemy import select

from efir import __version__
from efir.errors import MediaError, ModelError, OptionError, StorageError, cause_of
from efir.kb import Archive
from efir.kb.catalogue import UNREADABLE
from efir.kb.schema import recordings
from efir.kb.source import Stamp
from efir.kb.storing import store_transcript
from efir.pipeline.checkpoints import Checkpoints
from efir.pipeline.ingest.reach import UnmountedError, is_unmounted
from efir.pipeline.playback import PlaybackWriter
from efir.pipeline.transcriber import Transcriber
from efir.progress import Progress, ProgressHook, ignore_progress

PROGRESS_S = 1.5


def process(
    archive: Archive, transcriber: Transcriber, recording_id: int, progress: ProgressHook = ignore_progress
) -> None:
    """Leaves a queued recording done, or failed with its reason.

    A fault that is not the file's, such as an outage or a missing model, is raised, and the recording stays queued.
    """
    catalogue = archive.catalogue
    queued = select(recordings.c.sha256).filter_by(id=recording_id, state="queued")
    with archive.database.transaction() as connection:
        sha256 = connection.scalar(queued)
    if sha256 is None:
        return
    archive.media.check()
    if (file := _unchanged_file(archive, recording_id)) is None:
        _check_reach(archive, *(path for path, (at, _) in catalogue.files(recording_id).items() if at != UNREADABLE))
        catalogue.fail(recording_id, "the file is gone or has changed since it was queued", is_unread=True)
        return
    path, stamp = file
    try:
        job = repr((sha256, __version__, transcriber.settings, transcriber.knowledge.digest))
        checkpoints = Checkpoints(catalogue.work.checkpoints(recording_id), job)
        with PlaybackWriter() as copy:
            transcript = transcriber.transcribe(path, _shared(archive, recording_id, progress), checkpoints, copy.add)
            if Stamp.of(path) != stamp:
                raise MediaError("the file changed while it was read")
            copy.keep(archive.media, sha256, transcript.media)
    except ModelError, OptionError, StorageError:
        raise
    except Exception as error:  # a fault of ours must not cost the other files either
        _check_reach(archive, path)
        catalogue.fail(recording_id, cause_of(error))
    else:
        with archive.database.transaction(writes=True, only=recording_id) as connection:
            if connection.scalar(queued):  # it may have been finished elsewhere, or removed
                store_transcript(connection, recording_id, path, transcript)
    catalogue.work.clear(recording_id)
    if not catalogue.holder(sha256):  # removed meanwhile
        archive.media.erase(sha256)


def _check_reach(archive: Archive, *paths: Path) -> None:
    """An upload has a folder to itself, so only the storage's own check can tell of it."""
    archive.media.check(*paths)
    for path in paths:
        if not archive.media.is_upload(path) and is_unmounted(path):
            raise UnmountedError(path)


def _shared(archive: Archive, recording_id: int, progress: ProgressHook) -> ProgressHook:
    """Also leaves the progress in the archive, for whoever watches from another process."""
    told_at = time.monotonic()

    def report(step: Progress) -> None:
        nonlocal told_at
        progress(step)
        if step.unit == "ms" and step.total and time.monotonic() - told_at > PROGRESS_S:
            told_at = time.monotonic()
            archive.catalogue.describe(recording_id, {"progress": step.done / step.total})

    return report


def _unchanged_file(archive: Archive, recording_id: int) -> tuple[Path, Stamp] | None:
    """The recording's own file, or else a copy."""
    own = [listing.path for listing in archive.catalogue.listings(recording_id)]
    for path, (stamp, _) in sorted(archive.catalogue.files(recording_id).items(), key=lambda file: file[0] not in own):
        try:
            if Stamp.of(path) == stamp:
                return path, stamp
        except MediaError:
            continue
    return None
