"""Prints the API's description, from which the front end's types are made."""

import json
from tempfile import TemporaryDirectory
from typing import Any

from efir.kb import Archive
from efir.settings import Settings
from efir.web.app import create_app


def description() -> dict[str, Any]:
    with TemporaryDirectory() as home, Archive(home) as archive:
        return create_app(archive, Settings(), login=True, upload_limit=0).openapi()


if __name__ == "__main__":
    print(json.dumps(description()))
