"""Listens, and decides by the address whether a login is needed."""

import gc
import socket
from collections.abc import Callable
from ipaddress import ip_address

import uvicorn

from efir.errors import EfirError, OptionError
from efir.kb import Archive
from efir.settings import Settings
from efir.web.app import create_app

STOP_S = 3  # saves finish in this time; a player's open stream would never end


def serve(
    archive: Archive,
    settings: Settings,
    host: str,
    port: int,
    *,
    login: bool,
    upload_limit: int,
    on_ready: Callable[[str, bool], None],
) -> None:
    """`on_ready` is given the address to open, and whether a login is needed there."""
    try:
        family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM), key=lambda found: found[0])
        login = login or not ip_address(address[0]).is_loopback
        if login and not archive.accounts.users():
            raise OptionError(f"serving on {host} needs an account; make one with `efir users add NAME --role admin`")
        listener = socket.create_server(address, family=family, backlog=1024)
    except (OSError, UnicodeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0].lower()
        raise EfirError(f"cannot listen on {host}, port {port}: {cause}") from error
    with listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # asyncio sets it only on sockets of its own
        app = create_app(archive, settings, login=login, upload_limit=upload_limit)
        config = uvicorn.Config(app, log_level="warning", server_header=False, timeout_graceful_shutdown=STOP_S)
        gc.freeze()  # or each long transcript has the collector walk every imported object
        bound, port = listener.getsockname()[:2]
        on_ready(f"http://{f'[{bound}]' if ':' in bound else bound}:{port}", login)
        uvicorn.Server(config).run([listener])
