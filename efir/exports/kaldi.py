"""A Kaldi data directory. Every id is a hash of one length, so no name reaches a shell or upsets Kaldi's order."""

import io
import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing
from hashlib import sha256
from itertools import groupby
from pathlib import PurePath
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from efir.errors import OptionError
from efir.exports.order import Order
from efir.exports.paragraphs import printable_line
from efir.exports.research import recording_id
from efir.exports.utterances import utterances

LONGEST_ZIPPED_HOURS = 5  # 580 MB of WAV, which is held in memory
ID_LENGTH = 16
TABLES = ("wav.scp", "reco2file_and_channel", "segments", "text", "utt2spk", "spk2name")

Create = Callable[[str], AbstractContextManager[IO[bytes]]]


def to_kaldi(order: Order) -> bytes:
    """A zip of one recording's directory."""
    if _has_wav(order) and order.transcript.duration_ms > LONGEST_ZIPPED_HOURS * 3_600_000:
        raise OptionError(
            f"a zip holds at most {LONGEST_ZIPPED_HOURS} hours of audio; export it without audio (--no-audio)"
        )
    content = io.BytesIO()
    with ZipFile(content, "w") as package:

        def create(name: str) -> IO[bytes]:
            entry = ZipInfo(name)
            entry.compress_type, entry.external_attr = (
                ZIP_STORED if name.endswith(".wav") else ZIP_DEFLATED,
                0o644 << 16,
            )
            return package.open(entry, "w")

        with closing(DataDirectory(create)) as directory:
            directory.add(order)
            directory.write_tables()
    return content.getvalue()


class DataDirectory:
    """`create` opens one of its files by name. `location` is where they will lie, if that is known."""

    def __init__(self, create: Create, location: PurePath | None = None) -> None:
        # Kaldi's scripts paste a WAV's path into shell commands.
        self._prefix = f"{location}/" if location and re.fullmatch(r"[\w./-]+", str(location)) else ""
        self._create, self.recordings, self.utterances = create, 0, 0
        self._lines = sqlite3.connect("")  # sorts by bytes, as the C locale does, and spills to the disk
        self._lines.execute("CREATE TABLE lines (file, key, value, PRIMARY KEY (file, key)) WITHOUT ROWID")

    def add(self, order: Order) -> None:
        """Whole or not at all."""
        transcript = order.transcript
        if not (found := list(utterances(order))):
            order.note("there is no utterance to train on")
            return
        recording = "r" + (order.audio.sha256[:ID_LENGTH] if order.audio else _hash(transcript.media.name))
        names = {speaker.shown for speaker in transcript.speakers if speaker.shown != speaker.label}
        file = re.sub(r"[^\w.-]", "_", recording_id(transcript.media.name))
        lines = [("wav.scp", recording, self._wav(order, recording)), ("reco2file_and_channel", recording, f"{file} A")]
        for number, (shown, span, text) in enumerate(found, 1):
            speaker = f"v{_hash(shown)}" if shown in names else f"s{_hash(f'{recording} {shown}')}"
            key = f"{speaker}-{recording}-{number:06}"
            lines += [
                ("segments", key, f"{recording} {span.start_ms / 1000:.3f} {span.end_ms / 1000:.3f}"),
                ("text", key, text),
                ("utt2spk", key, speaker),
                ("spk2name", speaker, printable_line(shown)),
            ]
        self._lines.executemany("INSERT OR IGNORE INTO lines VALUES (?, ?, ?)", lines)
        self.recordings, self.utterances = self.recordings + 1, self.utterances + len(found)

    def write_tables(self) -> None:
        for name in TABLES:
            self._write(name, self._rows(name))
        by_speaker = groupby(self._rows("utt2spk"), lambda row: row[1])
        self._write("spk2utt", ((speaker, " ".join(key for key, _ in rows)) for speaker, rows in by_speaker))

    def close(self) -> None:
        self._lines.close()

    def _wav(self, order: Order, recording: str) -> str:
        """What wav.scp says: the path of a file that is written now, or a command."""
        name, media = f"wav/{recording}.wav", order.transcript.media
        if order.audio and _has_wav(order):
            with self._create(name) as file:
                order.audio.write_wav(file)
        elif order.audio and order.audio.is_archived:
            channel = f" --channel {media.channel:d}" if media.channel else ""
            return f"efir audio {order.audio.sha256} --track {media.track:d}{channel} |"
        else:
            order.note(f"there is no audio; put it in {name}")
        return self._prefix + name

    def _rows(self, name: str) -> Iterator[tuple[str, str]]:
        return self._lines.execute("SELECT key, value FROM lines WHERE file = ? ORDER BY key", (name,))

    def _write(self, name: str, rows: Iterator[tuple[str, str]]) -> None:
        with self._create(name) as file:
            for key, value in rows:
                file.write(f"{key} {value}\n".encode())


def _has_wav(order: Order) -> bool:
    """By default, only where no archive can give the audio later."""
    if order.audio is None:
        return False
    return not order.audio.is_archived if order.options.audio is None else order.options.audio


def _hash(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:ID_LENGTH]
