"""Finds what Efir offers and no row times."""

import re
from collections.abc import Iterator

from typer import Typer

from benchmarks.scale.rows import COMMANDS, NOT_TIMED, PAGES, ROUTES
from efir.cli import app
from efir.web.openapi import description
from efir.web.pages import PATHS


def untimed() -> list[str]:
    paths = description()["paths"]
    routes = [f"{method.upper()} {path}" for path, methods in paths.items() for method in methods]
    rows = [*COMMANDS, "serve", *ROUTES, *PAGES, *NOT_TIMED]

    def is_timed(name: str) -> bool:
        return any(re.match(re.sub(r"{.*?}", "[^/]+", name) + r"($|[ ?])", row) for row in rows)

    return [name for name in (*_commands(app), *routes, *PATHS) if not is_timed(name)]


def _commands(group: Typer) -> Iterator[str]:
    for command in group.registered_commands:
        yield command.name or command.callback.__name__.replace("_", "-")
    for inner in group.registered_groups:
        yield from (f"{inner.name} {name}" for name in _commands(inner.typer_instance))
