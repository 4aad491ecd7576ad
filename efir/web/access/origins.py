"""Keeps out the requests that other sites' pages make through a user's browser."""

import re

from fastapi import HTTPException, Request

_LOOPBACK = re.compile(r"(localhost|127(\.[0-9]{1,3}){3}|\[::1\])(:[0-9]{1,5})?", re.IGNORECASE)
_DEFAULT_PORTS = {"http": ":80", "https": ":443"}


def check_local(request: Request) -> None:
    """A site can point its own name at 127.0.0.1, and a proxy can bring anyone there."""
    if any(name in ("forwarded", "x-real-ip") or name.startswith("x-forwarded-") for name in request.headers):
        raise HTTPException(403, "a request through a proxy needs accounts; start the server with `efir serve --login`")
    if not _LOOPBACK.fullmatch(request.headers.get("host", "")):
        raise HTTPException(403, "this server answers only as localhost; for another name, use `efir serve --login`")


def check_origin(request: Request) -> None:
    if (origin := request.headers.get("origin")) is None:
        return
    host = request.headers.get("host", "").lower()
    schemes = {request.scope["scheme"], "https"}  # a proxy that ends TLS may not say so
    if origin.lower() not in {f"{scheme}://{host.removesuffix(_DEFAULT_PORTS[scheme])}" for scheme in schemes}:
        raise HTTPException(403, "the request's Origin is not this server; a proxy must pass the Host header on")


def check_fetch_site(request: Request) -> None:
    """An <audio> or <img> element sends no Origin. Another port of this host counts as "same-site"."""
    if request.headers.get("sec-fetch-site", "none") not in ("same-origin", "none"):
        raise HTTPException(403, "another site may not call this API")


def is_https(request: Request) -> bool:
    return request.scope["scheme"] == "https" or request.headers.get("origin", "").startswith("https://")
