"""Review states, progress, names that are not remembered, edits that can be sent twice, and accounts."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("recordings", sa.Column("review", sa.String))
    op.add_column("recordings", sa.Column("progress", sa.Float))
    op.add_column("revisions", sa.Column("token", sa.String))
    for name in ("gone", "come"):
        op.add_column("revisions", sa.Column(name, sa.JSON))
    revisions = sa.table(
        "revisions", sa.column("id"), *(sa.column(n, sa.JSON) for n in "before after gone come".split())
    )
    connection = op.get_bind()
    for number in connection.scalars(sa.select(revisions.c.id)).all():
        sides = connection.execute(sa.select(revisions.c.before, revisions.c.after).filter_by(id=number)).one()
        gone, come = ([row["position"] for row in rows] for rows in sides)
        connection.execute(revisions.update().filter_by(id=number).values(gone=gone, come=come))
    op.add_column("speakers", sa.Column("is_local", sa.Boolean))
    op.create_table(
        "users",
        sa.Column("id", sa.Integer),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("key", sa.String, nullable=False),
        sa.Column("role", sa.String, nullable=False),
        sa.Column("password_hash", sa.String, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_users"),
        sa.UniqueConstraint("key", name="uq_users_key"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "credentials",
        sa.Column("digest", sa.String(64)),
        sa.Column("user_id", sa.Integer, nullable=False),
        sa.Column("label", sa.String),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True)),
        sa.PrimaryKeyConstraint("digest", name="pk_credentials"),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name="fk_credentials_user_id", ondelete="CASCADE"),
    )
    op.create_index("ix_credentials_user_id", "credentials", ["user_id"])
