"""Prints the API's description, from which the front end's types are made."""

import json
from tempfile import TemporaryDirectory

from efir.kb import Archive
from efir.settings import Settings
from efir.web.app import create_app

if __name__ == "__main__":
    with TemporaryDirectory() as home, Archive(home) as archive:
        print(json.dumps(create_app(archive, Settings(), login=True, upload_limit=0).openapi()))
