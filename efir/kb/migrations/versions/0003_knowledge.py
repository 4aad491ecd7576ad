"""The lexicon, and language models made from a user's text."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "terms",
        sa.Column("key", sa.String),
        sa.Column("text", sa.String, nullable=False),
        sa.Column("sounds_like", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("key", name="pk_terms"),
    )
    op.create_table(
        "language_models",
        sa.Column("language", sa.String),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("words", sa.BigInteger, nullable=False),
        sa.Column("packed", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("language", name="pk_language_models"),
    )
