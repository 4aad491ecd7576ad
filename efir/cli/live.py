"""The `live` command."""

import signal
import sys
from threading import Event
from typing import Annotated, Literal

from typer import Argument, Option

from efir.cli.messages import emit, say
from efir.cli.options import with_settings
from efir.errors import OptionError
from efir.settings import Settings


@with_settings
def live(
    settings: Settings,
    url: Annotated[str, Argument(metavar="[URL]", help="The stream.  [default: stdin]", show_default=False)] = "-",
    format: Annotated[Literal["vtt", "srt", "txt", "json"], Option("--format", "-f", case_sensitive=False)] = "vtt",
    profile: Annotated[str, Option(help="The subtitles' limits: default, broadcast or a file.")] = "default",
    split: Annotated[float, Option(min=0.1, max=1440, help="Minutes, after which a new recording starts.")] = 60,
    channel_name: Annotated[str | None, Option(help="The broadcaster, for the archive.")] = None,
    programme: Annotated[str | None, Option(help="The programme, for the archive.")] = None,
) -> None:
    """Write captions for a stream as it is spoken, and record it into the archive."""
    from efir.cli.bars import Bars
    from efir.exports import ExportOptions
    from efir.exports.captions import Captions
    from efir.exports.profiles import load_profile
    from efir.kb import Archive
    from efir.pipeline.live.run import listen
    from efir.pipeline.live.stream import LiveStream, checked_url
    from efir.pipeline.live.tape import recover
    from efir.pipeline.transcriber import Transcriber

    if url == "-" and sys.stdin.isatty():
        raise OptionError("give a stream's URL, or pipe the stream in")
    address = None if url == "-" else checked_url(url)
    captions, stop = Captions(format, ExportOptions(load_profile(profile))), Event()
    facts = {name: value for name, value in (("channel", channel_name), ("programme", programme)) if value}
    with Archive() as archive, Transcriber(settings, archive.knowledge()) as transcriber:
        for recording_id in recover(archive):
            say(f"efir: a killed run's audio is now recording {recording_id}; `efir retry` transcribes it")
        with Bars() as bars:
            transcriber.load(bars)
        say("Listening. Ctrl-C stops.")
        stream = LiveStream(address, settings)
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: stop.set())
        emit(captions.header)
        listen(
            archive,
            transcriber,
            stream,
            split_ms=round(split * 60_000),
            facts=facts,
            stop=stop,
            on_final=lambda final: emit(captions.written(final.turns, final.until_ms)),
            on_filed=lambda recording_id: say(f"The archive has it as recording {recording_id}."),
        )
