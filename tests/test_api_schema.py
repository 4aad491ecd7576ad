"""Requests made from the API's own description, valid and not."""

from dataclasses import replace

import pytest
import schemathesis
from clients import HEARD, UPLOAD_LIMIT
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.python.asgi import shutdown_lifespans
from schemathesis.specs.openapi.checks import allow_header_conformance, ignored_auth, positive_data_acceptance

from efir import Archive, Settings
from efir.data import SAMPLE
from efir.kb.schema import LARGEST_ID
from efir.transcript import Media
from efir.web.app import create_app

EXAMPLES = 10
LOCAL = {"Host": "localhost"}
WRONG_HERE = [
    allow_header_conformance,  # FastAPI's 405 lists the methods of only the first route with that path
    positive_data_acceptance,  # a schema cannot say which dates, queries, speakers and versions make sense
    ignored_auth,  # loopback needs no token; test_access.py covers the logins
]


@pytest.fixture
def described():
    """Without a model, so that no time goes on transcribing noise."""
    with Archive() as archive:
        archive.store(SAMPLE, replace(HEARD, media=Media(SAMPLE.name)))
        archive.revisions.replace(1, archive.revisions.draft(1).version, range(1024, 1025), HEARD.turns[:1], "Оля")
        app = create_app(archive, Settings(model="nowhere"), login=False, upload_limit=UPLOAD_LIMIT)
        schema = schemathesis.openapi.from_asgi("/openapi.json", app, headers=LOCAL)
        schema.config.generation.update(with_security_parameters=False)
        schema.config.checks.negative_data_rejection.expected_statuses.append("413")
        yield schema
        shutdown_lifespans()


@pytest.mark.parametrize("mode", list(schemathesis.GenerationMode))
def test_no_request_breaks_the_server_and_every_answer_is_as_described(described, mode, subtests):
    operations = [found.ok() for found in described.get_all_operations()]
    for operation in sorted(operations, key=lambda operation: operation.method.upper() == "DELETE"):
        if mode.is_negative and not (operation.body or any(operation.iter_parameters())):
            continue

        @settings(max_examples=EXAMPLES, suppress_health_check=list(HealthCheck), phases=[Phase.generate])
        @given(operation.as_strategy(mode), st.sampled_from([True, True, True, False]))
        def check(case, is_known):
            if is_known and is_id(case.path_parameters.get("id")):
                case.path_parameters["id"] = 1
            if is_known and mode.is_positive and case.path.endswith("/edits"):
                aim_at_the_first_turn(case.body, described.app.state.archive)
            case.call_and_validate(headers=LOCAL, excluded_checks=WRONG_HERE)

        with subtests.test(operation.label):
            check()


def is_id(value):
    return str(value).isdecimal() and 0 < int(value) <= LARGEST_ID


def aim_at_the_first_turn(save, archive):
    """A random version and position would be refused before the words were looked at."""
    version, turns = archive.revisions.draft(1)
    start = min(turns, default=0)
    typed = [turn | {"speaker": "S1"} for turn in save["edits"][0]["turns"]]
    save["base"] = {"transcript": version.transcript_id, "revision": version.revision}
    save["edits"] = [{"start": start, "stop": start + bool(turns and typed), "turns": typed}]
