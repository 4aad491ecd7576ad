"""The search index.

The transcripts that are already there are only listed here, and the first search indexes them: how text becomes tokens
belongs to the release that reads the index, and may differ from the one that wrote this file.
"""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

_ADD = "INSERT INTO passages_fts (rowid, tokens) VALUES (new.id, new.tokens);"
_REMOVE = "INSERT INTO passages_fts (passages_fts, rowid, tokens) VALUES ('delete', old.id, old.tokens);"


def upgrade() -> None:
    op.create_table(
        "passages",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), autoincrement=False),
        sa.Column("transcript_id", sa.Integer, nullable=False),
        sa.Column("position", sa.Integer, nullable=False),
        sa.Column("own_from", sa.Integer, nullable=False),
        sa.Column("tokens", sa.String, nullable=False),
        sa.Column("spoken", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_passages"),
        sa.ForeignKeyConstraint(
            ["transcript_id", "position"],
            ["turns.transcript_id", "turns.position"],
            name="fk_passages_transcript_id",
            ondelete="CASCADE",
        ),
    )
    op.create_index("ix_passages_transcript_id", "passages", ["transcript_id", "position"])
    op.create_table(
        "unindexed",
        sa.Column("transcript_id", sa.Integer),
        sa.PrimaryKeyConstraint("transcript_id", name="pk_unindexed"),
        sa.ForeignKeyConstraint(
            ["transcript_id"], ["transcripts.id"], name="fk_unindexed_transcript_id", ondelete="CASCADE"
        ),
    )
    op.execute("INSERT INTO unindexed SELECT transcript_id FROM recordings WHERE transcript_id IS NOT NULL")
    if op.get_bind().dialect.name == "sqlite":
        # The ascii tokenizer leaves every other character alone, so it keeps the tokens that it is given.
        op.execute(
            "CREATE VIRTUAL TABLE passages_fts USING fts5"
            """(tokens, content=passages, content_rowid=id, columnsize=0, tokenize="ascii tokenchars '.:'")"""
        )
        for event, steps in {"insert": _ADD, "delete": _REMOVE, "update": _REMOVE + _ADD}.items():
            op.execute(f"CREATE TRIGGER passages_{event} AFTER {event} ON passages BEGIN {steps} END")
