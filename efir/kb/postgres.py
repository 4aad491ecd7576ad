"""What is particular to PostgreSQL: how to connect, and which faults pass."""

from sqlalchemy import URL

CONNECT_TIMEOUT_S = 10


def is_postgres(url: URL) -> bool:
    return url.get_backend_name() in ("postgresql", "postgres")


def conninfo(url: URL) -> str:
    """The URL as libpq reads it, password included."""
    settings = {"connect_timeout": str(CONNECT_TIMEOUT_S)} | dict(url.query)
    return url.set(drivername="postgresql", query=settings).render_as_string(hide_password=False)
