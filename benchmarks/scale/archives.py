"""The three archives and the files that go with them, built once."""

import random
import shutil
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from sqlalchemy import Connection, bindparam, insert, select, update

from benchmarks.editor import timed_turns
from benchmarks.scale.rows import PASSWORD
from benchmarks.search import WORD_MS, WORDS_AN_HOUR, generated_turns
from efir import Archive, export
from efir.audio import SAMPLE_RATE, Samples
from efir.kb.revisions import Edit, TypedTurn
from efir.kb.schema import recordings, speakers, transcripts, turns, voices
from efir.kb.search.schema import IDS_PER_TRANSCRIPT, passages
from efir.kb.source import Source, Stamp
from efir.kb.voices import name_key, tidy
from efir.likeness import as_prints
from efir.pipeline.playback import PlaybackWriter
from efir.transcript import Media
from training.corpus import read_audio

Turns = Iterator[tuple[str, list[str]]]

SHORT_WORDS = WORDS_AN_HOUR // 10
DISTINCT = 500  # short transcripts; the rest are copies, which are ten times as quick to store
BIT_RATE = 32_000
DIMENSIONS = 192  # as CAM++ has
# Recording 1 is the long one, 2 is its copy with edits, and the short ones follow.
LONG, EDITED, SHORT = 1, 2, 3


class Size(NamedTuple):
    name: str
    minutes: int  # of the long recording
    recordings: int  # of six minutes each
    terms: int
    voices: int
    revisions: int
    users: int
    words: int  # in a text to punctuate


SIZES = (
    Size("Small", 1, 10, 10, 8, 2, 8, 100),
    Size("Usual", 60, 1_000, 1_000, 100, 100, 10, 1_000),
    Size("Ten times", 600, 10_000, 10_000, 1_000, 1_000, 100, 10_000),
)


def built(data: Path, parent: Path, size: Size) -> Path:
    """A folder with the archive in `home`. It cannot be moved, since the archive knows its media by path."""
    folder = parent.resolve() / size.name.lower().replace(" ", "-")
    if not (mark := folder / "built").exists():
        if (folder / "tapes").exists():  # a build that was cut short
            shutil.rmtree(folder)
        (folder / "tapes").mkdir(parents=True)
        source = generated_turns(data, random.Random(0))
        with Archive(folder / "home") as archive:
            _add_long(archive, data, folder, size, source)
            _add_short(archive, folder, size, source)
            _add_knowledge(archive, folder, size, source)
        mark.touch()
    return folder


def _add_long(archive: Archive, data: Path, folder: Path, size: Size, source: Turns) -> None:
    minute = read_audio(data / "audio/programme.flac")[: 60 * SAMPLE_RATE]
    (media := folder / "long.mp3").write_bytes(_as_mp3(minute) * size.minutes)
    transcript = timed_turns(source, size.minutes * WORDS_AN_HOUR // 60, WORD_MS, random.Random(0))
    transcript = replace(transcript, media=Media(media.name), duration_ms=media.stat().st_size * 8000 // BIT_RATE)
    archive.catalogue.register(original := Source.from_file(media), Stamp.of(media), {})
    archive.store(original, transcript)
    with PlaybackWriter() as writer:
        writer.add(minute)
        writer.keep(archive.media, original.sha256, transcript.media)
    for path in archive.media.playback(original.sha256, transcript.media):  # of the right size, and nobody listens
        path.write_bytes(path.read_bytes() * size.minutes)
    archive.store(Source(folder / "edited.mp3", "e" * 64), transcript)
    version, draft = archive.revisions.draft(EDITED)
    for number, position in enumerate(random.Random(0).choices(list(draft), k=size.revisions)):
        turn = draft[position]
        typed = TypedTurn(turn.speaker, turn.language, [f"правка{number}", *turn.words[1:]])
        version = archive.revisions.edit(EDITED, version, [Edit(range(position, position + 1), [typed])], "ed").version
    corrected = archive.transcript(EDITED)
    for name, content in (("long", transcript), ("corrected", corrected)):
        for format in ("json", "srt", "rttm"):
            (folder / f"{name}.{format}").write_bytes(export(content, format))
    (folder / "corrected.txt").write_text(corrected.text, "utf-8")
    (folder / "spoken.txt").write_text("\n".join(turn.text.lower() for turn in transcript.turns), "utf-8")


def _as_mp3(samples: Samples) -> bytes:
    """Bare frames, so that copies of it join into one file."""
    with av.open(content := BytesIO(), "w", "mp3", {"write_xing": "0", "id3v2_version": "0"}) as container:
        stream = container.add_stream("libmp3lame", SAMPLE_RATE, layout="mono")
        stream.cctx.bit_rate = BIT_RATE
        frame = av.AudioFrame.from_ndarray(samples[None], "flt", "mono")
        frame.sample_rate = SAMPLE_RATE
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return content.getvalue()


def _add_short(archive: Archive, folder: Path, size: Size, source: Turns) -> None:
    """The files are stand-ins."""
    chance, last = random.Random(0), SHORT + size.recordings - 1
    for number in range(size.recordings):
        (path := folder / f"tapes/Ефір {chance.randrange(10**6)}-{number}.mp4").write_text(str(number))
        aired = datetime(2022, 1, 1) + timedelta(hours=chance.randrange(3 * 365 * 24))
        facts = {"channel": f"Канал {number % 5}", "programme": f"Програма {number % 40}"}
        archive.catalogue.register(Source.from_file(path), Stamp.of(path), facts | {"air_time": aired.isoformat()})
        if number < DISTINCT:
            text = timed_turns(source, SHORT_WORDS, WORD_MS, chance)
            said = tuple(replace(turn, speaker=f"S{at % 4 + 1}") for at, turn in enumerate(text.turns))
            archive.store(path, replace(text, turns=said, media=Media(path.name, frame_rate="25")))
    with archive.database.transaction(writes=True) as connection:
        first_id = connection.scalar(select(recordings.c.transcript_id).filter_by(id=SHORT))
        for shift in range(DISTINCT, size.recordings, DISTINCT):
            _repeat(connection, first_id, shift)
        unfilled = update(recordings).where(recordings.c.id.between(SHORT, last))
        connection.execute(unfilled.values(state="done", transcript_id=recordings.c.id + first_id - SHORT))
        _add_voices(connection, first_id, size)
    for number in range(1 + size.recordings // 100):
        archive.catalogue.register_unreadable(folder / f"lost-{number}.mp3", "cannot be read", {})


def _repeat(connection: Connection, first_id: int, shift: int) -> None:
    """Copies the distinct transcripts, and their index, to the recordings that lie `shift` further on."""
    for table in (transcripts, turns, speakers, passages):
        key = table.c.get("transcript_id", table.c.get("id"))
        steps = {"id": 1 if table is transcripts else IDS_PER_TRANSCRIPT, "recording_id": 1, "transcript_id": 1}
        copied = select(*(one + shift * steps[one.name] if one.name in steps else one for one in table.c))
        copied = copied.where(key.between(first_id, first_id + DISTINCT - 1)).order_by(*table.primary_key)
        connection.execute(insert(table).from_select(table.c.keys(), copied))


def _add_voices(connection: Connection, first_id: int, size: Size) -> None:
    """In each recording S1 is one of the named people, S2 is the presenter, Голос 0, and the rest are strangers."""
    chance = np.random.default_rng(0)
    people, rows = chance.normal(size=(size.voices, DIMENSIONS)), []
    names = (f"Голос {number}" for number in range(size.voices))
    connection.execute(insert(voices), [{"name": name, "key": name_key(name)} for name in names])
    for number in range(size.recordings):
        heard = np.vstack([people[[number % size.voices, 0]], chance.normal(size=(2, DIMENSIONS))])
        heard += 0.5 * chance.normal(size=heard.shape)
        for at, vector in enumerate(as_prints(heard / np.linalg.norm(heard, axis=1, keepdims=True)), 1):
            is_named = at == 1 and number < size.voices
            naming = {"voice_id": number + 1 if is_named else None, "naming": "user" if is_named else None}
            rows.append({"of": first_id + number, "whom": f"S{at}", "vector": vector.tobytes(), **naming})
    which = speakers.c.transcript_id == bindparam("of"), speakers.c.label == bindparam("whom")
    alike = {"embedder": "generated", "speech_ms": 60_000, "suggests_from": 0.5, "proves_from": 0.7}
    connection.execute(update(speakers).where(*which).values(alike), rows)
    tidy(connection)


def _add_knowledge(archive: Archive, folder: Path, size: Size, source: Turns) -> None:
    names: dict[str, str] = {}
    words: list[str] = []
    while len(names) < 2 * size.terms or len(words) < 100 * size.words:
        language, texts = next(source)
        if language == "uk":
            words += texts
            names |= {text.lower(): text for text in texts if text.istitle() and text.isalpha() and len(text) > 4}
    terms = list(names.values())
    archive.lexicon.add("Перший термін", "Другий термін", *terms[: size.terms - 2])
    (folder / "terms.txt").write_text("\n".join(terms[-size.terms :]), "utf-8")
    (folder / "bare.txt").write_text(" ".join(word.lower().strip(".,!?:;«»") for word in words[: size.words]), "utf-8")
    lines = (" ".join(words[start : start + 100]) for start in range(0, 100 * size.words, 100))
    (folder / "scripts.txt").write_text("\n".join(lines), "utf-8")
    for number in range(size.users):
        archive.accounts.add(f"user{number}", "admin", PASSWORD)
        archive.accounts.new_token(f"user{number}", "script")
