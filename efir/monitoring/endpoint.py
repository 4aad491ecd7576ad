"""`/health` and `/metrics` for a process that has no web server of its own."""

import logging
from collections.abc import Callable
from concurrent.futures import wait
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from efir.errors import StorageError
from efir.kb import Archive
from efir.monitoring.health import PATIENCE_S, Probe, verdict
from efir.monitoring.listening import listen
from efir.monitoring.metrics import CONTENT_TYPE, exposition

log = logging.getLogger(__name__)


def serve(archive: Archive, host: str, port: int, is_alive: Callable[[], bool]) -> ThreadingHTTPServer:
    """Answers from a thread until the process ends, or until `shutdown` of the server that is returned."""
    probe = Probe(archive)

    def is_healthy() -> bool:
        answer = probe.ask()
        return is_alive() and answer in wait([answer], PATIENCE_S).done and answer.result()

    class Handler(BaseHTTPRequestHandler):
        timeout = 10  # or a silent client would keep its thread

        def do_GET(self) -> None:
            match self.path.partition("?")[0]:
                case "/health":
                    self._send(*verdict(is_healthy()))
                case "/metrics":
                    self._send_metrics()
                case _:
                    self._send(404, "not found\n")

        def _send_metrics(self) -> None:
            try:
                self._send(200, exposition(archive), CONTENT_TYPE)
            except StorageError as error:
                log.error("cannot read the metrics", extra={"error": error})
                self._send(*verdict(False))

        def _send(self, status: int, text: str, kind: str = "text/plain; charset=utf-8") -> None:
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(text.encode())))
            self.end_headers()
            self.wfile.write(text.encode())

        def handle(self) -> None:
            try:
                with suppress(ConnectionError):
                    super().handle()
            except Exception:  # the server would print it past the log
                log.exception("cannot answer a monitoring request")

        def log_message(self, format: str, *args: object) -> None:
            """A check every few seconds is no news."""

    listener = listen(host, port)
    server = ThreadingHTTPServer(listener.getsockname()[:2], Handler, bind_and_activate=False)
    server.socket.close()
    server.socket = listener
    Thread(target=server.serve_forever, name="monitoring", daemon=True).start()
    return server
