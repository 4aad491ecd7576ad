"""Opens a port, or says why it cannot."""

import socket
from collections.abc import Callable

from efir.errors import EfirError


def listen(host: str, port: int, check: Callable[[str], None] = lambda _: None) -> socket.socket:
    """`check` is given the numeric address before anyone can connect to it, and may refuse it."""
    try:
        family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM), key=lambda found: found[0])
        check(str(address[0]))
        return socket.create_server(address, family=family, backlog=1024)
    except (OSError, UnicodeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0].lower()
        raise EfirError(f"cannot listen on {host}, port {port}: {cause}") from error
