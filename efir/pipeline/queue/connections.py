"""How a worker's processes use the database. Each of these holds for the whole process."""

import time
from typing import Any

from sqlalchemy import Engine, event
from sqlalchemy.pool import Pool

RECONNECT_S = 1


def keep_no_idle_connections() -> None:
    """A server allows 100 by default, and fifty workers' pools would hold several times as many."""
    event.listen(Pool, "checkin", lambda _, record: record.close())


def wait_for_the_database() -> None:
    """A transcript that is finished while the server restarts is then stored when it is back."""

    def connect(dialect: Any, _: object, arguments: list[Any], options: dict[str, Any]) -> Any:
        while True:
            try:
                return dialect.connect(*arguments, **options)
            except dialect.loaded_dbapi.OperationalError:
                time.sleep(RECONNECT_S)

    event.listen(Engine, "do_connect", connect)
