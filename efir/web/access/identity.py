"""Finds who is calling: by a token, by a session's cookie, or, without accounts, by the caller's own word."""

import getpass
import hmac
from urllib.parse import unquote_to_bytes

from fastapi import HTTPException, Request
from fastapi.concurrency import run_in_threadpool

from efir.errors import OptionError
from efir.kb.accounts import Accounts, cleaned
from efir.web.access.callers import Caller

COOKIE = "efir_session"
SAFE_METHODS = ("GET", "HEAD", "OPTIONS")


def local_caller(request: Request) -> Caller:
    if not (author := request.headers.get("x-efir-author")):
        return Caller(_system_user(), "admin")
    try:
        return Caller(cleaned(unquote_to_bytes(author.encode("latin-1")).decode()), "admin")
    except (OptionError, UnicodeError) as error:
        raise HTTPException(400, "X-Efir-Author must be a printable name in percent-encoded UTF-8") from error


async def account_caller(request: Request, accounts: Accounts) -> Caller | None:
    if (token := _bearer_token(request)) is not None:
        user = await run_in_threadpool(accounts.token_user, token)
    elif secret := session_secret(request):
        user = await run_in_threadpool(accounts.session_user, secret)
        if user and request.method not in SAFE_METHODS:
            _check_csrf(request, secret)
    else:
        return None
    return Caller(*user) if user else None


def session_secret(request: Request) -> str | None:
    """A token comes before a cookie."""
    return request.cookies.get(COOKIE) if _bearer_token(request) is None else None


def csrf_token(secret: str) -> str:
    """Made from the session's secret, so it needs no storage and outlives a restart."""
    return hmac.new(secret.encode(), b"csrf", "sha256").hexdigest()


def _check_csrf(request: Request, secret: str) -> None:
    if not hmac.compare_digest(request.headers.get("x-csrf-token", "").encode(), csrf_token(secret).encode()):
        raise HTTPException(403, "the X-CSRF-Token header is missing or stale; GET /api/session gives its value")


def _bearer_token(request: Request) -> str | None:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None


def _system_user() -> str:
    try:
        return cleaned(getpass.getuser())
    except OSError, OptionError:  # a container may run as an id without a name
        return "unknown"
