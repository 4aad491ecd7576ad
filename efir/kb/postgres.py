"""What is particular to PostgreSQL: how to connect, what writers lock, and which faults pass."""

import hashlib
import re
from collections.abc import Callable
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlencode

from sqlalchemy import URL, Connection, Dialect, Engine, Integer, String, create_engine, event, text
from sqlalchemy.exc import DBAPIError, OperationalError

from efir.errors import StorageError

if TYPE_CHECKING:
    import psycopg

KEPT_CONNECTIONS, MOST_CONNECTIONS = 3, 12  # of one process; each is opened when first needed
# The URL may set each otherwise. A server that has vanished is given up after about a minute.
_CLIENT = {"connect_timeout": "10", "keepalives_idle": "30", "keepalives_interval": "10", "tcp_user_timeout": "60000"}
_SESSION = {
    "client_encoding": "UTF8",
    "timezone": "UTC",
    "lock_timeout": "60s",
    "jit": "off",  # compiling a query takes longer than any of ours
    "work_mem": "32MB",  # with too little, a search's bitmap turns lossy and every passage is tested again
    "tcp_keepalives_idle": "30",  # these free the locks of a machine that has vanished
    "tcp_keepalives_interval": "10",
    "tcp_keepalives_count": "3",
    "tcp_user_timeout": "60s",  # keepalives are not sent while an answer is still on its way
    "default_transaction_isolation": "read committed",  # the queue's statements expect it, whatever the server's is
}
# A lost connection, a deadlock, too many clients, a lock's timeout, and a server that stops or starts.
_PASSING_STATES = ("08", "40", "53300", "55P03", "57P")
# libpq gives no SQLSTATE for a refused login.
_REFUSED = re.compile("authentication failed|no password|does not exist|pg_hba|permission denied|not permitted|invalid")


class _AnyInteger(Integer):
    """Sent without a cast to 32 bits, so that a huge id finds nothing, as on SQLite."""


class _Text(String):
    render_bind_cast = True

    def bind_processor(self, dialect: Dialect) -> Callable[[Any], Any]:
        return storable


def storable(value: object) -> object:
    """PostgreSQL's text cannot hold NUL."""
    return value.replace("\0", "\ufffd") if isinstance(value, str) else value


def is_postgres(url: URL) -> bool:
    return url.get_backend_name() in ("postgresql", "postgres")


def conninfo(url: URL) -> str:
    """The URL as libpq reads it, password included. libpq takes neither a bare space nor a plus for one."""
    base = url.set(drivername="postgresql", query={}).render_as_string(hide_password=False).replace(" ", "%20")
    return f"{base}?{urlencode(_CLIENT | dict(url.query), doseq=True, quote_via=quote)}"


def engine(url: URL, **options: Any) -> Engine:
    if not find_spec("psycopg"):
        raise StorageError("PostgreSQL needs the extra `postgres`: pip install '.[postgres]'")
    made = create_engine(
        url.set(drivername="postgresql+psycopg", query=_CLIENT | dict(url.query)),
        pool_size=KEPT_CONNECTIONS,
        max_overflow=MOST_CONNECTIONS - KEPT_CONNECTIONS,
        pool_pre_ping=True,
        **options,
    )
    made.dialect.colspecs = {**made.dialect.colspecs, Integer: _AnyInteger, String: _Text}
    event.listen(made, "connect", lambda connection, _: configure(connection), insert=True)
    return made


def options(*, writes: bool) -> dict[str, Any]:
    """A reader sees one moment. A writer must see what was committed while it waited for its lock."""
    return {"isolation_level": "READ COMMITTED" if writes else "REPEATABLE READ", "postgresql_readonly": not writes}


def lock(connection: Connection, name: str, *, shared: bool = False) -> None:
    """Until the transaction ends."""
    key = int.from_bytes(hashlib.sha256(f"efir {name}".encode()).digest()[:8], signed=True)
    connection.execute(text(f"SELECT pg_advisory_xact_lock{'_shared' * shared}(:key)"), {"key": key})


def is_passing(error: DBAPIError) -> bool:
    if error.connection_invalidated:
        return True
    if state := getattr(error.orig, "sqlstate", None):
        return bool(state.startswith(_PASSING_STATES))
    return isinstance(error, OperationalError) and not _REFUSED.search(str(error.orig))


def configure(connection: psycopg.Connection[Any]) -> None:
    if (encoding := connection.info.parameter_status("server_encoding")) != "UTF8":
        name = connection.info.dbname
        connection.close()
        raise StorageError(f"the database {name} is in {encoding}; create one with ENCODING 'UTF8' TEMPLATE template0")
    connection.execute("; ".join(f"SET {name} = '{value}'" for name, value in _SESSION.items()))
    connection.commit()
