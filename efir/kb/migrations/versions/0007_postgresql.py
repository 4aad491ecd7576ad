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

_TOKENS = r"array_remove(string_to_array(replace(replace(tokens, '-', ' '), E'\n', ' '), ' '), '')"

# Each token, and after a space each two in a row, so that the index answers for a phrase without reading a passage.
# No parser or dictionary sees them. Tokens are cut, since a lexeme must stay under 2,047 bytes.
# The cost keeps the planner from ever preferring to call the function.
_LEXEMES = f"""
CREATE FUNCTION passage_lexemes(tokens text) RETURNS tsvector LANGUAGE plpgsql IMMUTABLE STRICT COST 10000 AS $$
DECLARE
    words text[] := ARRAY(SELECT left(token, 200) FROM unnest({_TOKENS}) AS token);
BEGIN
    RETURN array_to_tsvector(
        words || ARRAY(SELECT ' ' || a || ' ' || b FROM unnest(words, words[2:]) AS pair (a, b) WHERE b IS NOT NULL)
    );
END $$
"""

# How many of a transcript's passages hold each short token. Passages are inserted and deleted, and never updated.
_SHORT_TOKENS = """
CREATE TABLE passages_short_tokens (
    token text COLLATE "C", transcript_id integer, passages integer NOT NULL, PRIMARY KEY (token, transcript_id)
)
"""
_COUNTING = f"""
CREATE FUNCTION count_short_tokens() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO passages_short_tokens AS known
    SELECT token, transcript_id, count(*) * CASE TG_OP WHEN 'INSERT' THEN 1 ELSE -1 END
    FROM changed, LATERAL (SELECT DISTINCT token FROM unnest({_TOKENS}) AS token WHERE length(token) <= 3) AS held
    GROUP BY token, transcript_id
    ON CONFLICT (token, transcript_id) DO UPDATE SET passages = known.passages + excluded.passages;
    DELETE FROM passages_short_tokens WHERE passages = 0;
    RETURN NULL;
END $$
"""


def upgrade() -> None:
    if op.get_bind().dialect.name != "postgresql":
        return
    for table, columns in _SORTED.items():
        changes = ", ".join(f'ALTER {column} TYPE varchar COLLATE "C"' for column in columns)
        op.execute(f"ALTER TABLE {table} {changes}")
    for statement in (_LEXEMES, _SHORT_TOKENS, _COUNTING):
        op.get_bind().exec_driver_sql(statement)
    op.execute("CREATE INDEX passages_short_tokens_gone ON passages_short_tokens (transcript_id) WHERE passages = 0")
    for event, side in {"insert": "NEW", "delete": "OLD"}.items():
        op.execute(
            f"CREATE TRIGGER passages_{event} AFTER {event} ON passages REFERENCING {side} TABLE AS changed"
            " FOR EACH STATEMENT EXECUTE FUNCTION count_short_tokens()"
        )
    # Every search reads the whole pending list, so it is kept short.
    op.execute(
        "CREATE INDEX passages_lexemes ON passages USING gin (passage_lexemes(tokens))"
        " WITH (gin_pending_list_limit = 128)"
    )
