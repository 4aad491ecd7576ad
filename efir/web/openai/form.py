"""Reads a multipart body as it arrives: the file to disk, and the fields into memory."""

import re
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

from fastapi import HTTPException
from pydantic import ValidationError
from python_multipart import MultipartParser
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import parse_options_header
from starlette.concurrency import run_in_threadpool

from efir.web.openai.errors import refusal
from efir.web.openai.fields import LISTS, REFUSED, Fields

MOST_FIELD_BYTES = 2**20  # of all the fields and all the parts' headers together


async def read_form(content_type: str, body: AsyncIterator[bytes], folder: Path) -> tuple[Path, Fields]:
    kind, options = parse_options_header(content_type)
    if kind.lower() != b"multipart/form-data" or not options.get(b"boundary"):
        raise HTTPException(400, "send multipart/form-data, as `curl -F file=@FILE` does")
    with ExitStack() as files:
        parts = _Parts(folder, files)
        try:
            parser = parts.parser(options[b"boundary"])
            async for block in body:
                await run_in_threadpool(parser.write, block)
        except FormParserError as error:
            raise HTTPException(400, "the multipart body cannot be read") from error
    if not parts.is_whole:
        raise HTTPException(400, "the multipart body is cut short")
    if parts.path is None:
        raise refusal("file", "it is missing; send the media itself, as `curl -F file=@FILE` does")
    return parts.path, await run_in_threadpool(_fields, parts.values)


def _fields(values: dict[str, list[bytearray]]) -> Fields:
    texts = {name: [one.decode(errors="replace") for one in own if one] for name, own in values.items() if any(own)}
    try:
        return Fields.model_validate({name: own if name in LISTS else own[-1] for name, own in texts.items()})
    except ValidationError as error:
        first = error.errors()[0]
        raise refusal(str(first["loc"][0]), first["msg"].removeprefix("Value error, ")) from error


class _Parts:
    def __init__(self, folder: Path, files: ExitStack) -> None:
        self._folder, self._files = folder, files
        self._headers, self._held = bytearray(), 0
        self._target: BinaryIO | bytearray = bytearray()
        self.path: Path | None = None
        self.values: dict[str, list[bytearray]] = defaultdict(list)
        self.is_whole = False

    def parser(self, boundary: bytes) -> MultipartParser:
        return MultipartParser(
            boundary,
            {
                "on_header_field": lambda data, start, end: self._hold(self._headers, data[start:end]),
                "on_header_value": lambda data, start, end: self._hold(self._headers, data[start:end]),
                "on_header_end": lambda: self._hold(self._headers, b"\n"),
                "on_headers_finished": self._begin,
                "on_part_data": self._add,
                "on_end": self._end,
            },
        )

    def _hold(self, target: bytearray, data: bytes) -> None:
        self._held += len(data)
        if self._held > MOST_FIELD_BYTES:
            raise HTTPException(413, f"the fields beside `file` are larger than {MOST_FIELD_BYTES:,} bytes")
        target += data

    def _begin(self) -> None:
        disposition = re.search(rb"(?im)^content-disposition(.*)", bytes(self._headers))
        _, options = parse_options_header(disposition[1] if disposition else b"")
        self._headers.clear()
        name = options.get(b"name", b"").decode(errors="replace").partition("[")[0]
        if name in REFUSED:
            raise refusal(name, REFUSED[name])
        if name != "file":
            self._target = bytearray()
            self.values[name].append(self._target)
            return
        if self.path:
            raise refusal("file", "send one file in a request")
        # Of the sender's name only the suffix is kept, by which FFmpeg breaks ties between formats.
        suffix = re.search(rb"\.[A-Za-z0-9]{1,8}\Z", options.get(b"filename", b""))
        self.path = self._folder / f"media{suffix[0].decode() if suffix else ''}"
        self._target = self._files.enter_context(self.path.open("wb"))

    def _add(self, data: bytes, start: int, end: int) -> None:
        if isinstance(self._target, bytearray):
            self._hold(self._target, data[start:end])
        else:
            self._target.write(data[start:end])

    def _end(self) -> None:
        self.is_whole = True
