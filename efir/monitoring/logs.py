"""One line on stderr for each record, as text or as JSON."""

import io
import json
import logging
import os
import sys
import threading
from datetime import UTC, datetime
from types import TracebackType
from typing import TextIO

from efir.monitoring.redaction import redacted_fields, redacted_text

# What every record has, and uvicorn's coloured copy of the message. The rest came from `extra`.
_STANDARD = {*vars(logging.makeLogRecord({})), "message", "asctime", "color_message"}
_INHERITED = "EFIR_PARENT_LOG_FORMAT"


def configure(as_json: bool) -> None:
    """Efir's records from INFO up, other libraries' from WARNING up, and uncaught errors."""
    stderr = sys.stderr.real if isinstance(sys.stderr, _PrintedLines) else sys.stderr
    handler = logging.StreamHandler(stderr)
    handler.setFormatter(JsonLines() if as_json else TextLines())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("efir").setLevel(logging.INFO)
    logging.captureWarnings(True)
    sys.excepthook = _log_uncaught
    threading.excepthook = lambda raised: _log_uncaught(raised.exc_type, raised.exc_value, raised.exc_traceback)
    sys.stderr = _PrintedLines(stderr) if as_json else stderr
    logging.raiseExceptions = not as_json  # a failed write is reported on stderr, which would log it, without end
    os.environ[_INHERITED] = "json" if as_json else "text"


def inherit() -> None:
    """A child process shares its parent's stderr, and so must share its format."""
    if chosen := os.environ.get(_INHERITED):
        configure(chosen == "json")


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        fields = _head(record)
        fields |= {name: value for name, value in _extra(record).items() if name not in fields}
        if record.exc_info:
            fields["exception"] = redacted_text(self.formatException(record.exc_info))
        return _one_line(json.dumps(fields, ensure_ascii=False))


class TextLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        extra = (f" {name}={json.dumps(value, ensure_ascii=False)}" for name, value in _extra(record).items())
        lines = ["{time} {level} {message}".format_map(_head(record)) + "".join(extra)]
        if record.exc_info:  # indented, so that no line of it passes for a record
            lines += (f"  {line}" for line in redacted_text(self.formatException(record.exc_info)).splitlines())
        return "\n".join(map(_one_line, lines))


class _PrintedLines(io.TextIOBase):
    """Stands for stderr, so that what is printed there is a record too."""

    def __init__(self, real: TextIO) -> None:
        self.real, self._unfinished = real, ""

    def write(self, text: str) -> int:
        *lines, self._unfinished = (self._unfinished + text).split("\n")
        for line in filter(str.strip, lines):
            logging.getLogger("stderr").warning("%s", line)
        return len(text)

    def fileno(self) -> int:
        return self.real.fileno()


def _head(record: logging.LogRecord) -> dict[str, object]:
    return {
        "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
        "level": record.levelname.lower(),
        "logger": record.name,
        "message": redacted_text(record.getMessage().strip()),
    }


def _extra(record: logging.LogRecord) -> dict[str, object]:
    return redacted_fields({name: value for name, value in vars(record).items() if name not in _STANDARD})


def _one_line(text: str) -> str:
    """JSON's own escaping leaves U+2028 and the like, at which some readers split lines."""
    return "".join(char if char.isprintable() else json.dumps(char)[1:-1] for char in text)


def _log_uncaught(kind: type[BaseException], error: BaseException | None, trace: TracebackType | None) -> None:
    if error and not issubclass(kind, KeyboardInterrupt | SystemExit):
        logging.getLogger("efir").critical("uncaught error", exc_info=(kind, error, trace))
