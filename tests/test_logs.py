import json
import socket
import subprocess
import sys
from datetime import datetime

import pytest
from servers import Server

from efir.monitoring.redaction import redacted_text

FORGERY = 'ефір.mp3\n{"level": "info"}\r\x1b[2J\u2028\x85\udcff'


def logged(code, as_json=True):
    """The lines on stderr. In a process of its own, since logging is set for the whole of one."""
    script = f"import logging, sys\nfrom efir.monitoring import logs\nlogs.configure({as_json})\n"
    script += f"log = logging.getLogger('efir.test')\n{code}"
    return subprocess.run([sys.executable, "-c", script], capture_output=True, encoding="utf-8").stderr.splitlines()


def records(code):
    return [json.loads(line, parse_constant=pytest.fail) for line in logged(code)]


def test_a_record_has_its_time_level_message_and_fields():
    [record] = records("log.info('done %s', 'Київ', extra={'id': 3, 'speed': float('nan'), 'level': 'x'})")
    assert datetime.fromisoformat(record.pop("time")).tzinfo
    assert record == {"level": "info", "logger": "efir.test", "message": "done Київ", "id": 3, "speed": "nan"}


def test_a_file_name_cannot_forge_a_line():
    code = f"name = {FORGERY!a}\nlog.error('%s', name, extra={{'file': name}}, exc_info=OSError(name))"
    [record] = records(code)
    assert record["message"] == record["file"] == FORGERY
    first, *traceback = logged(code, as_json=False)
    assert first.isprintable() and all(line.startswith("  ") and line.isprintable() for line in traceback)


def test_everything_that_reaches_stderr_is_a_record():
    code = """
import subprocess, threading, warnings
logs.configure(True)
logging.getLogger("library").info("chatter")
logging.getLogger("library").warning("trouble")
warnings.warn("old")
print("printed", file=sys.stderr)
subprocess.run([sys.executable, "-c", "import logging, efir.monitoring.logs as l; l.inherit(); logging.error('child')"])
thread = threading.Thread(target=lambda: 1 / 0)
thread.start()
thread.join()
raise KeyError("last")
"""
    found = records(code)
    assert [record["logger"] for record in found] == ["library", "py.warnings", "stderr", "root", "efir", "efir"]
    assert "ZeroDivisionError" in found[-2]["exception"] and "KeyError" in found[-1]["exception"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("at postgresql://efir:hun@ter/2@db:5432/efir now", "at postgresql://efir:***@db:5432/efir now"),
        ("host=db password='hun ter' user=efir", "host=db password=*** user=efir"),
        ("AWS_SECRET_ACCESS_KEY=hunter2", "AWS_SECRET_ACCESS_KEY=***"),
        ("Authorization: Bearer efir_a-b", "Authorization: Bearer ***"),
        ("Cookie: efir_session=hunter2", "Cookie: efir_session=***"),
        ('"GET /api/search?q=%D0%9A&page=2 HTTP/1.1"', '"GET /api/search HTTP/1.1"'),
        ("[parameters: ('hunter2',)]", "[parameters: ***]"),
        ("Що далі? at http://127.0.0.1:8000/health", "Що далі? at http://127.0.0.1:8000/health"),
    ],
)
def test_secrets_are_taken_out_of_text(text, expected):
    assert redacted_text(text) == expected


@pytest.mark.parametrize("as_json", [True, False])
def test_secrets_are_taken_out_of_fields_and_errors(as_json):
    code = "log.error('x', extra={'job': {'api_token': 'hunter2'}}, exc_info=OSError('https://a:hunter2@b/?c=hunter2'))"
    text = "".join(logged(code, as_json))
    assert "api_token" in text and "OSError" in text and "hunter2" not in text


def test_the_server_logs_only_json(home):
    with Server(home, "--log-format=json") as server:
        assert server.api.get("/search", params={"q": "таємниця"}).is_success
        with socket.create_connection(("127.0.0.1", server.port)) as client:
            client.sendall(b"not HTTP\r\n\r\n")
            client.recv(1000)
    found = [json.loads(line) for line in server.log.read_text("utf-8").splitlines()]
    assert [(record["logger"], record["level"]) for record in found] == [("efir", "info"), ("uvicorn.error", "warning")]
    assert found[0]["url"] == server.url


def test_the_reason_for_not_starting_is_json_too(efir):
    run = efir("serve", "--login", "--log-format=json")
    assert run.returncode == 2 and "needs an account" in json.loads(run.stderr)["message"]
