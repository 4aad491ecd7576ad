"""Each transcript's speakers, and the named voices that they belong to."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "voices",
        sa.Column("id", sa.Integer),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("key", sa.String, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_voices"),
        sa.UniqueConstraint("key", name="uq_voices_key"),
    )
    op.create_table(
        "speakers",
        sa.Column("transcript_id", sa.Integer),
        sa.Column("label", sa.String),
        sa.Column("voice_id", sa.Integer),
        sa.Column("naming", sa.String),
        sa.Column("is_merged", sa.Boolean),
        sa.Column("embedder", sa.String),
        sa.Column("vector", sa.LargeBinary),
        sa.Column("speech_ms", sa.BigInteger),
        sa.Column("suggests_from", sa.Float),
        sa.Column("proves_from", sa.Float),
        sa.PrimaryKeyConstraint("transcript_id", "label", name="pk_speakers"),
        sa.ForeignKeyConstraint(
            ["transcript_id"], ["transcripts.id"], name="fk_speakers_transcript_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["voice_id"], ["voices.id"], name="fk_speakers_voice_id"),
    )
    op.create_index("ix_speakers_voice_id", "speakers", ["voice_id"])
    op.execute("INSERT INTO speakers (transcript_id, label) SELECT DISTINCT transcript_id, speaker FROM turns")
