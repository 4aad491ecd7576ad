"""The browser translates the server's messages by their wording, so a rewording must reach its patterns too."""

import ast
import errno
import os
import re
from pathlib import Path

from factories import words

from efir.exports import Order, fulfil
from efir.exports.utterances import utterances
from efir.transcript import Transcript, Turn

ROOT = Path(__file__).parents[1]


def written_messages():
    """Each string of the source, with 1 for every value in it; the system's causes are filled in too."""
    causes = [os.strerror(code) for code in (errno.ENOENT, errno.EACCES, errno.EIO)]
    for path in (ROOT / "efir").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.JoinedStr):
                for value in ["1", *causes] if "strerror" in ast.unparse(node) else ["1"]:
                    yield "".join(part.value if isinstance(part, ast.Constant) else value for part in node.values)
            elif isinstance(node, ast.Constant) and isinstance(node.value, str):
                yield node.value


def composed_messages():
    """Those that are put together from several strings."""
    turns = (Turn(f"S{n}", "uk", words("Відповідальність 5%.", n * 500, 200)) for n in (1, 2))
    notes = []
    order = Order(Transcript(1500, tuple(turns)), note=notes.append)
    fulfil(order, "srt")
    list(utterances(order))
    return notes


def test_every_pattern_matches_a_message():
    source = (ROOT / "frontend/src/ui/reasons.ts").read_text("utf-8")
    patterns = re.findall(r'\[\s*/(\^.*?)/(i?),\s+"', source)
    assert len(patterns) == source.count("/^") > 0
    messages = {*written_messages(), *composed_messages()}
    compiled = (re.compile(pattern, re.IGNORECASE if flag else 0) for pattern, flag in patterns)
    assert [one.pattern for one in compiled if not any(map(one.match, messages))] == []
