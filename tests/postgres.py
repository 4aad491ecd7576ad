"""A private PostgreSQL server, for tests and benchmarks."""

import os
import shutil
import socket
import subprocess
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from uuid import uuid4

from efir.kb.database import Database

SETTINGS = {"listen_addresses": "127.0.0.1", "unix_socket_directories": "", "fsync": "off", "max_connections": "200"}


def what_postgres_lacks():
    if not find_spec("psycopg"):
        return "needs the extra `postgres`"
    return None if program("pg_ctl") else "needs PostgreSQL's server programs"


def program(name):
    """Debian keeps them off the PATH."""
    found = shutil.which("pg_ctl") or max(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), default=None)
    return found and Path(found).resolve().with_name(name)


class Cluster:
    """Keeps its data in `folder`. Root runs it as `nobody`, who must be able to reach that folder."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self._user = "nobody" if os.geteuid() == 0 else None
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]

    def start(self):
        if not (self.folder / "PG_VERSION").exists():
            self.folder.mkdir(parents=True, exist_ok=True)
            if self._user:
                shutil.chown(self.folder, self._user)
            self._run("initdb", "--username=efir", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")
        options = " ".join(f"-c {name}={value}" for name, value in (SETTINGS | {"port": self.port}).items())
        self._run("pg_ctl", "start", "--log=server.log", f"--options={options}")

    def stop(self):
        if (self.folder / "postmaster.pid").exists():
            self._run("pg_ctl", "stop", "--mode=fast")

    def restart(self):
        self.stop()
        self.start()

    def url(self, name):
        return f"postgresql://efir@127.0.0.1:{self.port}/{name}"

    def new_database(self, options="TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE uk"):
        """The URL of one without tables. It sorts as a Ukrainian server's would, so a reliance on C's order shows."""
        name = f"efir_{uuid4().hex}"
        self.execute(f"CREATE DATABASE {name} {options}")
        return self.url(name)

    def new_archive(self):
        """The URL of a database with Efir's tables. Copying one is quicker than migrating."""
        return self.new_database(f"TEMPLATE {self._template}")

    def drop(self, url):
        self.execute(f"DROP DATABASE {_name(url)} WITH (FORCE)")

    def execute(self, statement, url=None):
        """Returns any rows."""
        import psycopg

        with psycopg.connect(url or self.url("postgres"), autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    @cached_property
    def _template(self):
        url = self.new_database()
        Database(url=url).close()
        return _name(url)

    def _run(self, name, *arguments):
        command = [program(name), f"--pgdata={self.folder}", *arguments]
        done = subprocess.run(command, user=self._user, cwd=self.folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr


def _name(url):
    return url.rpartition("/")[2]
