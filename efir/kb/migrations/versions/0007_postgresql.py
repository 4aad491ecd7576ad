"""On PostgreSQL: text that sorts as on SQLite, and the search index."""

from alembic import op

revision = "0007"
down_revision = "0006"

_SORTED = {
    "recordings": ("air_time", "channel", "programme"),
    "speakers": ("label",),
    "turns": ("speaker", "language"),
    "voices": ("key",),
    "users": ("key",),
    "terms": ("key",),
}

# Each token, and after a space each two in a row, so that the index answers for a phrase without reading a passage.
# No parser or dictionary sees them. Tokens are cut, since a lexeme must stay under 2,047 bytes.
# The cost keeps the planner from ever preferring to call the function.
_LEXEMES = r"""
CREATE FUNCTION passage_lexemes(tokens text) RETURNS tsvector LANGUAGE plpgsql IMMUTABLE STRICT COST 10000 AS $$
DECLARE
    words text[] := array_remove(string_to_array(replace(replace(tokens, '-', ' '), E'\n', ' '), ' '), '');
BEGIN
    words := ARRAY(SELECT left(word, 200) FROM unnest(words) AS word);
    RETURN array_to_tsvector(
        words || ARRAY(SELECT ' ' || a || ' ' || b FROM unnest(words, words[2:]) AS pair (a, b) WHERE b IS NOT NULL)
    );
END $$
"""


def upgrade() -> None:
    if op.get_bind().dialect.name != "postgresql":
        return
    for table, columns in _SORTED.items():
        changes = ", ".join(f'ALTER {column} TYPE varchar COLLATE "C"' for column in columns)
        op.execute(f"ALTER TABLE {table} {changes}")
    op.get_bind().exec_driver_sql(_LEXEMES)
    # Every search reads the whole pending list, so it is kept short.
    op.execute(
        "CREATE INDEX passages_lexemes ON passages USING gin (passage_lexemes(tokens))"
        " WITH (gin_pending_list_limit = 128)"
    )
