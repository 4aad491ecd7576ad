"""Keeps secrets, and what people searched for, out of the logs."""

import math
import re
from collections.abc import Mapping
from typing import Any

HIDDEN = "***"
_SECRET_NAME = r"(?:password|passwd|secret|token|authorization|cookie|(?:api|access)[_-]?key)"
_PATTERNS = (
    (re.compile(r"(://[^\s:/@]*:)\S*@"), rf"\1{HIDDEN}@"),  # a URL's password
    (re.compile(r"\?[\w.%\[\]-]+=[^\s\"]*"), ""),  # a query string
    (re.compile(r"(\bBearer +)[\w.~+/=-]+", re.IGNORECASE), rf"\1{HIDDEN}"),
    (re.compile(rf"({_SECRET_NAME}=|efir_session=)(?:'(?:\\.|[^'\\])*'|\S+)", re.IGNORECASE), rf"\1{HIDDEN}"),
    (re.compile(r"\[parameters: .*"), f"[parameters: {HIDDEN}]"),  # SQLAlchemy's errors quote the rows
)
_SECRET_FIELD = re.compile(rf"{_SECRET_NAME}$", re.IGNORECASE)


def redacted_fields(fields: Mapping[Any, object]) -> dict[str, object]:
    return {str(name): HIDDEN if _SECRET_FIELD.search(str(name)) else _redacted(one) for name, one in fields.items()}


def _redacted(value: object) -> object:
    """The value in JSON's types, without its secrets."""
    if value is None or isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    if isinstance(value, Mapping):
        return redacted_fields(value)
    if isinstance(value, list | tuple | set):
        return [_redacted(one) for one in value]
    return redacted_text(str(value))


def redacted_text(text: str) -> str:
    for pattern, replacement in _PATTERNS:
        text = pattern.sub(replacement, text)
    return text
