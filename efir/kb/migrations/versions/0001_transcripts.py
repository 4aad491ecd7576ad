"""Recordings, their transcripts, and the files written from them."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def _owner(table: str, column: str, parent: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint([column], [f"{parent}.id"], name=f"fk_{table}_{column}", ondelete="CASCADE")


def upgrade() -> None:
    op.create_table(
        "recordings",
        sa.Column("id", sa.Integer),
        sa.Column("sha256", sa.String(64), nullable=False),
        sa.Column("path", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_recordings"),
        sa.UniqueConstraint("sha256", name="uq_recordings_sha256"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "transcripts",
        sa.Column("id", sa.Integer),
        sa.Column("recording_id", sa.Integer, nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("duration_ms", sa.BigInteger, nullable=False),
        *(sa.Column(name, sa.JSON, nullable=False) for name in ("media", "missed", "provenance")),
        sa.PrimaryKeyConstraint("id", name="pk_transcripts"),
        _owner("transcripts", "recording_id", "recordings"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_transcripts_recording_id", "transcripts", ["recording_id"])
    op.create_table(
        "turns",
        sa.Column("transcript_id", sa.Integer),
        sa.Column("position", sa.Integer),
        *(sa.Column(name, sa.String, nullable=False) for name in ("speaker", "language")),
        *(sa.Column(name, sa.BigInteger, nullable=False) for name in ("start_ms", "end_ms")),
        sa.Column("words", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("transcript_id", "position", name="pk_turns"),
        _owner("turns", "transcript_id", "transcripts"),
    )
    op.create_table(
        "outputs",
        sa.Column("path", sa.LargeBinary),
        sa.Column("source_path", sa.LargeBinary, nullable=False),
        sa.Column("source_sha256", sa.String(64), nullable=False),
        sa.PrimaryKeyConstraint("path", name="pk_outputs"),
    )
