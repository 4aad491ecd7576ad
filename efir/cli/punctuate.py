"""The `punctuate` command."""

import codecs
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from efir.cli.messages import emit
from efir.errors import EfirError, OptionError

if TYPE_CHECKING:
    from efir.punctuation.punctuator import Stream


def punctuate(
    file: Annotated[Path | None, Argument(help="A text file.  [default: stdin]", readable=False)] = None,
    language: Annotated[str | None, Option(help="Such as uk, ru or en.  [default: by the letters]")] = None,
    model: Annotated[str, Option(help="efir, dewpoint or a folder; add /MEMBER for one member.")] = "efir",
    stream: Annotated[bool, Option("--stream", help="Write words while stdin is still arriving.")] = False,
    lag: Annotated[int, Option(min=1, help="With --stream, the words to wait for before one is written.")] = 6,
) -> None:
    """Add marks and capitals to text, a document a line."""
    from efir.cli.bars import Bars
    from efir.punctuation.punctuator import Punctuator
    from efir.streams import Streams, usable_cores
    from efir.textfile import read_lines

    if stream and file:
        raise OptionError("--stream reads stdin; leave out the file")
    with Bars() as bars:
        punctuator = Punctuator(model, bars)
    with punctuator:
        language = punctuator.checked(language)
        if stream:
            _follow(punctuator.stream(language, lag))
            return
        for line in Streams(usable_cores()).map(lambda line: punctuator.restore(line, language), read_lines(file)):
            emit(line + "\n")


def _follow(stream: Stream) -> None:
    decoder, is_open = codecs.getincrementaldecoder("utf-8-sig")(), False
    try:
        while data := os.read(sys.stdin.fileno(), 1 << 16):
            *lines, rest = decoder.decode(data).replace("\r", "").split("\n")
            emit("".join(stream.finish(line) + "\n" for line in lines) + stream.push(rest))
            is_open = bool(rest) or (is_open and not lines)
        decoder.decode(b"", final=True)
    except UnicodeDecodeError as error:
        raise EfirError("--stream needs UTF-8; without it, other encodings are read too") from error
    finally:
        if is_open:
            emit(stream.finish() + "\n")
