"""The tables as they are today. Every change needs a migration, and a test compares the two."""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Float,
    ForeignKey,
    Integer,
    LargeBinary,
    MetaData,
    Select,
    String,
    Table,
    func,
    select,
)

REVISION = "0007"  # the newest migration
LARGEST_ID = 2**31 - 1

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_name)s",
        "ix": "ix_%(table_name)s_%(column_0_name)s",
    }
)

# Paths are the file system's bytes: old archives hold names that are not valid UTF-8.
recordings = Table(
    "recordings",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("sha256", String(64), nullable=False, unique=True),
    Column("path", LargeBinary, nullable=False),  # where it was last seen
    Column("state", String, nullable=False, server_default="done", index=True),  # or queued, or failed
    Column("transcript_id", Integer, index=True, unique=True),  # the one that is shown, exported and searched
    Column("error", String),
    Column("title", String),
    Column("channel", String),
    Column("programme", String),
    Column("air_time", String, index=True),  # ISO 8601: a date, then any time, then any offset; it sorts as text
    Column("review", String),  # as a user set it; until then it follows from whether there are edits
    Column("progress", Float),  # the share that is transcribed, while it runs
    sqlite_autoincrement=True,  # an id is never given to another recording
)

# Every file that a batch run has seen, so that it is read again only if it changes.
files = Table(
    "files",
    metadata,
    Column("path", LargeBinary, primary_key=True),
    Column("size", BigInteger, nullable=False),
    Column("modified_ns", BigInteger, nullable=False),
    Column("recording_id", ForeignKey("recordings.id", ondelete="CASCADE"), nullable=False, index=True),
)

# A recording keeps every transcript that the machine made of it. People edit a copy, which is then the one shown.
transcripts = Table(
    "transcripts",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("recording_id", ForeignKey("recordings.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("created_at", DateTime(timezone=True), nullable=False),
    Column("duration_ms", BigInteger, nullable=False),
    Column("media", JSON, nullable=False),
    Column("missed", JSON, nullable=False),
    Column("provenance", JSON, nullable=False),
    Column("edited_from", Integer),  # for such a copy, the machine's transcript
    sqlite_autoincrement=True,
)

turns = Table(
    "turns",
    metadata,
    Column("transcript_id", ForeignKey("transcripts.id", ondelete="CASCADE"), primary_key=True),
    Column("position", Integer, primary_key=True),  # in order; an edited transcript leaves gaps
    Column("speaker", String, nullable=False),
    Column("language", String, nullable=False),
    Column("start_ms", BigInteger, nullable=False),
    Column("end_ms", BigInteger, nullable=False),
    # Each is [text, start_ms, end_ms, confidence, language, spoken], and then any alternatives as [text, score].
    Column("words", JSON, nullable=False),
)

# Each change to an edited transcript.
revisions = Table(
    "revisions",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("transcript_id", ForeignKey("transcripts.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("created_at", DateTime(timezone=True), nullable=False),
    Column("author", String, nullable=False),
    Column("before", JSON, nullable=False),  # the rows of `turns` that it took out
    Column("after", JSON, nullable=False),  # and those that it put in
    Column("gone", JSON),  # the positions alone of each, which every other editor's save must read
    Column("come", JSON),
    Column("token", String),  # the editor's own mark on a save, so that one sent twice is stored once
    sqlite_autoincrement=True,
)

# A person whom a user has named.
voices = Table(
    "voices",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", String, nullable=False),
    Column("key", String, nullable=False, unique=True),  # the name, folded
)

# Turns hold labels, and names are put in when they are read, so a change of name reaches every export.
speakers = Table(
    "speakers",
    metadata,
    Column("transcript_id", ForeignKey("transcripts.id", ondelete="CASCADE"), primary_key=True),
    Column("label", String, primary_key=True),
    Column("voice_id", ForeignKey("voices.id"), index=True),
    Column("naming", String),  # "user" without a voice: a user said that no match is right
    Column("is_merged", Boolean),  # by a user, from two
    Column("is_local", Boolean),  # named for this recording alone: no other speaker is matched with this one
    # The voiceprint:
    Column("embedder", String),
    Column("vector", LargeBinary),  # little-endian float32
    Column("speech_ms", BigInteger),
    Column("suggests_from", Float),
    Column("proves_from", Float),
)

# Which input each output file was written for, so that no other input replaces it.
outputs = Table(
    "outputs",
    metadata,
    Column("path", LargeBinary, primary_key=True),
    Column("source_path", LargeBinary, nullable=False),
    Column("source_sha256", String(64), nullable=False),
)

terms = Table(
    "terms",
    metadata,
    Column("key", String, primary_key=True),
    Column("text", String, nullable=False),
    Column("sounds_like", JSON, nullable=False),
)

# Made from a user's own text.
language_models = Table(
    "language_models",
    metadata,
    Column("language", String, primary_key=True),
    Column("created_at", DateTime(timezone=True), nullable=False),
    Column("words", BigInteger, nullable=False),  # in the text
    Column("packed", LargeBinary, nullable=False),
)

users = Table(
    "users",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", String, nullable=False),
    Column("key", String, nullable=False, unique=True),  # the name, folded
    Column("role", String, nullable=False),
    Column("password_hash", String, nullable=False),
    sqlite_autoincrement=True,
)

# Browsers' sessions and API tokens. Only a secret's SHA-256 is kept.
credentials = Table(
    "credentials",
    metadata,
    Column("digest", String(64), primary_key=True),
    Column("user_id", ForeignKey("users.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("label", String),  # a token's; a session has none
    Column("created_at", DateTime(timezone=True), nullable=False),
    Column("expires_at", DateTime(timezone=True)),
)

talk_ms = func.sum(turns.c.end_ms - turns.c.start_ms).cast(BigInteger)  # PostgreSQL's sum is a decimal


def shown_transcripts(recording_id: int | None = None) -> Select[Any]:
    """The id of the transcript that one recording shows, or that each does."""
    every = recordings.alias()
    shown = select(every.c.transcript_id).where(every.c.transcript_id.is_not(None))
    return shown if recording_id is None else shown.where(every.c.id == recording_id)
