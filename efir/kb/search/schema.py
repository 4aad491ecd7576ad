"""The search's own tables. All they hold can be made again from `turns`."""

from sqlalchemy import JSON, BigInteger, Column, ForeignKey, ForeignKeyConstraint, Index, Integer, String, Table

from efir.kb.schema import metadata

# A passage's id is its transcript's times this, plus a count, so ids alone tell which recordings match and how often.
IDS_PER_TRANSCRIPT = 2**32

passages = Table(
    "passages",
    metadata,
    Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True, autoincrement=False),
    Column("transcript_id", Integer, nullable=False),
    Column("position", Integer, nullable=False),
    # The fields of `passages.Passage`:
    Column("own_from", Integer, nullable=False),
    Column("tokens", String, nullable=False),
    Column("spoken", JSON, nullable=False),
    ForeignKeyConstraint(["transcript_id", "position"], ["turns.transcript_id", "turns.position"], ondelete="CASCADE"),
    Index("ix_passages_transcript_id", "transcript_id", "position"),
)

# Transcripts that a migration found. They are indexed before the next search, by the code that will read the index.
unindexed = Table(
    "unindexed",
    metadata,
    Column("transcript_id", ForeignKey("transcripts.id", ondelete="CASCADE"), primary_key=True),
)
