"""Creates Procrastinate's tables, and upgrades them to the installed release."""

from pathlib import Path
from typing import Any

from procrastinate.schema import SchemaManager
from psycopg import Connection, sql

LOCK = 0x45464952_51  # "EFIRQ"

# Procrastinate's own index keeps out a second job only while the first waits.
ONE_JOB_EACH = """
CREATE UNIQUE INDEX IF NOT EXISTS efir_one_job_each ON procrastinate_jobs (queueing_lock)
WHERE status IN ('todo', 'doing')
"""


def apply_schema(connection: Connection[Any]) -> None:
    """Procrastinate keeps no record of its migrations, so the last one's name is left as its table's comment."""
    migrations = sorted(Path(SchemaManager.get_migrations_path()).glob("*.sql"))
    if _applied(connection) >= migrations[-1].name:
        return
    with connection.transaction():
        connection.execute("SELECT pg_advisory_xact_lock(%s)", [LOCK])
        if (applied := _applied(connection)) >= migrations[-1].name:
            return
        later = [path.read_text("utf-8") for path in migrations if path.name > applied]
        for script in [*(later if applied else [SchemaManager.get_schema()]), ONE_JOB_EACH]:
            # A transaction forbids that word. Writers wait a moment instead, and a failure leaves no broken index.
            connection.execute(script.replace("INDEX CONCURRENTLY", "INDEX").encode())
        connection.execute(sql.SQL("COMMENT ON TABLE procrastinate_jobs IS {}").format(migrations[-1].name))


def _applied(connection: Connection[Any]) -> str:
    # Unlike to_regclass, a query of the catalogue sees a table that was made while this session waited for the lock.
    found = connection.execute(
        "SELECT obj_description(oid, 'pg_class') FROM pg_class"
        " WHERE relname = 'procrastinate_jobs' AND relnamespace = quote_ident(current_schema())::regnamespace"
    ).fetchone()
    return (found and found[0]) or ""
