"""Joins a transcript with what the archive knows of its recording. The audio is read only if a format asks for it."""

from typing import IO

from efir.exports.order import Audio, ExportOptions, Order
from efir.kb import Archive
from efir.kb.originals import Original, original_of
from efir.kb.source import Source, Stamp
from efir.transcript import Transcript


def stored_order(archive: Archive, recording_id: int, options: ExportOptions, *, machine: bool = False) -> Order:
    """With people's edits, unless the `machine`'s own transcript is asked for."""
    transcript = archive.transcript(recording_id, machine=machine)
    original, (listing,) = original_of(archive.database, recording_id), archive.catalogue.listings(recording_id)
    facts = filter(None, (listing.channel, listing.programme, (listing.air_time or "")[:16].replace("T", " ")))
    audio = _audio(archive, original, transcript, recording_id)
    return Order(transcript, options, title=listing.title, audio=audio, facts=tuple(facts))


def unstored_order(archive: Archive, source: Source, transcript: Transcript, options: ExportOptions) -> Order:
    original = Original(source, Stamp.of(source.path), transcript.media, transcript.duration_ms, transcript.missed)
    return Order(transcript, options, audio=_audio(archive, original, transcript, None))


def _audio(archive: Archive, shown: Original, transcript: Transcript, recording_id: int | None) -> Audio:
    original = shown._replace(media=transcript.media, duration_ms=transcript.duration_ms)

    def playback() -> bytes:
        if (kept := archive.media.playback(original.source.sha256, original.media).audio).is_file():
            return kept.read_bytes()
        from efir.pipeline.playback import playback_of, unkept_playback

        if recording_id and original.media == shown.media:
            return playback_of(archive, recording_id).audio.read_bytes()
        return unkept_playback(original)

    def write_wav(file: IO[bytes]) -> None:
        from efir.pipeline.clips import write_whole

        write_whole(original, file)

    return Audio(original.source.sha256, recording_id is not None, playback, write_wav)
