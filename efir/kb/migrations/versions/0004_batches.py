"""Recordings that wait or failed, their catalogue facts, the files seen, and people's edits."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("recordings", sa.Column("state", sa.String, nullable=False, server_default="done"))
    op.add_column("recordings", sa.Column("transcript_id", sa.Integer))
    for name in ("error", "title", "channel", "programme", "air_time"):
        op.add_column("recordings", sa.Column(name, sa.String))
    for name in ("state", "air_time"):
        op.create_index(f"ix_recordings_{name}", "recordings", [name])
    op.create_index("ix_recordings_transcript_id", "recordings", ["transcript_id"], unique=True)
    op.add_column("transcripts", sa.Column("edited_from", sa.Integer))
    op.create_table(
        "files",
        sa.Column("path", sa.LargeBinary),
        sa.Column("size", sa.BigInteger, nullable=False),
        sa.Column("modified_ns", sa.BigInteger, nullable=False),
        sa.Column("recording_id", sa.Integer, nullable=False),
        sa.PrimaryKeyConstraint("path", name="pk_files"),
        sa.ForeignKeyConstraint(["recording_id"], ["recordings.id"], name="fk_files_recording_id", ondelete="CASCADE"),
    )
    op.create_index("ix_files_recording_id", "files", ["recording_id"])
    op.create_table(
        "revisions",
        sa.Column("id", sa.Integer),
        sa.Column("transcript_id", sa.Integer, nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("author", sa.String, nullable=False),
        sa.Column("before", sa.JSON, nullable=False),
        sa.Column("after", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_revisions"),
        sa.ForeignKeyConstraint(
            ["transcript_id"], ["transcripts.id"], name="fk_revisions_transcript_id", ondelete="CASCADE"
        ),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_revisions_transcript_id", "revisions", ["transcript_id"])

    recordings = sa.table("recordings", sa.column("id"), sa.column("transcript_id"), sa.column("air_time"))
    transcripts = sa.table("transcripts", sa.column("id"), sa.column("recording_id"), sa.column("media", sa.JSON))
    newest = sa.select(sa.func.max(transcripts.c.id)).where(transcripts.c.recording_id == recordings.c.id)
    op.execute(recordings.update().values(transcript_id=newest.scalar_subquery()))
    tagged = sa.select(transcripts.c.media["air_time"].as_string()).where(
        transcripts.c.id == recordings.c.transcript_id
    )
    op.execute(recordings.update().values(air_time=tagged.scalar_subquery()))
