"""Listens, and decides by the address whether a login is needed."""

import gc
import socket
from collections.abc import Callable
from ipaddress import ip_address

import uvicorn

from efir.errors import OptionError
from efir.kb import Archive
from efir.monitoring.listening import listen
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

    def needs_login(address: str) -> bool:
        return login or not ip_address(address).is_loopback

    def check_accounts(address: str) -> None:
        if needs_login(address) and not archive.accounts.users():
            raise OptionError(f"serving on {host} needs an account; make one with `efir users add NAME --role admin`")

    with listen(host, port, check_accounts) as listener:
        bound, port = listener.getsockname()[:2]
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # asyncio sets it only on sockets of its own
        app = create_app(archive, settings, login=needs_login(bound), upload_limit=upload_limit)
        config = uvicorn.Config(
            app, log_config=None, access_log=False, server_header=False, timeout_graceful_shutdown=STOP_S
        )
        gc.freeze()  # or each long transcript has the collector walk every imported object
        on_ready(f"http://{f'[{bound}]' if ':' in bound else bound}:{port}", needs_login(bound))
        uvicorn.Server(config).run([listener])
