"""The `serve` command."""

from typing import Annotated, Literal

from typer import Option

from efir.cli.messages import say
from efir.cli.options import with_settings
from efir.settings import Settings


@with_settings
def serve(
    settings: Settings,
    host: Annotated[str, Option(help="The address to listen on. Any but loopback needs accounts.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    login: Annotated[bool, Option("--login", help="Require accounts on loopback too, as behind a proxy.")] = False,
    upload_limit: Annotated[float, Option(min=0, max=1e6, metavar="GB", help="The largest file to accept.")] = 100,
    log_format: Annotated[Literal["text", "json"], Option(help="How to write the log to stderr.")] = "text",
) -> None:
    """Open the archive in a browser: upload, edit, search. The other options apply to uploads."""
    import logging

    from efir.kb import Archive
    from efir.monitoring import logs
    from efir.web import server

    def announce(url: str, needs_login: bool) -> None:
        if log_format == "json":
            logging.getLogger("efir").info("listening", extra={"url": url, "login": needs_login})
        else:
            say(f"Efir is at {url}" + (", with accounts" if needs_login else "") + ". Ctrl-C stops it.")

    logs.configure(log_format == "json")
    with Archive() as archive:
        server.serve(
            archive, settings, host, port, login=login, upload_limit=round(upload_limit * 1e9), on_ready=announce
        )
