"""The `worker` command."""

import signal
from typing import Annotated, Literal

from typer import Option

from efir.cli.ingest import Timeout
from efir.cli.options import with_settings
from efir.errors import OptionError
from efir.settings import Settings


@with_settings
def worker(
    settings: Settings,
    timeout: Timeout = 300,
    log_format: Annotated[Literal["text", "json"], Option(help="The form of the log on stderr.")] = "text",
    metrics: Annotated[str | None, Option(metavar="HOST:PORT", help="Serve /health and /metrics there.")] = None,
) -> None:
    """Transcribe what is queued in the archive, beside any other workers, until stopped."""
    from efir.kb import Archive
    from efir.monitoring import endpoint, logs
    from efir.pipeline.queue.run import FleetWorker

    address = _address(metrics) if metrics else None
    logs.configure(as_json=log_format == "json")
    with Archive() as archive:
        one = FleetWorker(archive, settings, timeout)
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: one.stop())
        if address:
            endpoint.serve(archive, *address, one.is_alive)
        one.run()


def _address(typed: str) -> tuple[str, int]:
    host, _, port = typed.rpartition(":")
    if not (host and port.isdecimal() and int(port) < 2**16):
        raise OptionError(f"--metrics takes HOST:PORT, such as 127.0.0.1:9100, and not {typed!r}")
    return host.strip("[]"), int(port)
