"""The routes that log a browser in and out."""

import asyncio
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from pydantic import BaseModel, Field

from efir.errors import counted
from efir.kb.accounts import LONGEST_NAME, LONGEST_PASSWORD, Accounts, Role
from efir.web.access.attempts import Attempts
from efir.web.access.callers import Viewer
from efir.web.access.identity import COOKIE, csrf_token, local_caller, session_secret
from efir.web.access.origins import is_https
from efir.web.access.refusals import REFUSALS, declared, storage_faults_hidden, unauthorized

PATH = "/api/session"
HASHING_THREADS = 2  # each check of a password takes 64 MiB
COOKIE_LIFE_S = 400 * 24 * 3600  # the most that browsers allow; the archive says when a session ends

_LOGIN_REFUSALS = {
    401: "The name or the password is wrong.",
    422: "The body is not a name and a password.",
    429: "Too many attempts have failed. `Retry-After` gives the seconds to wait.",
}


class Login(BaseModel):
    name: str = Field(max_length=2 * LONGEST_NAME)  # doubled for letters that come decomposed
    password: str = Field(max_length=2 * LONGEST_PASSWORD, json_schema_extra={"format": "password"})


class Session(BaseModel):
    name: str
    role: Role
    login: bool = Field(description="Whether this server has accounts.")
    csrf: str = Field(description="The value for `X-CSRF-Token`; empty where none is needed.")


class _DiscreetRoute(APIRoute):
    """FastAPI's answer to an invalid body would repeat it, with the password."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def discreetly(request: Request) -> Response:
            try:
                with storage_faults_hidden():
                    return await handle(request)
            except RequestValidationError:
                raise HTTPException(422, "send a JSON object with a name and a password") from None

        return discreetly


def session_routes(accounts: Accounts, *, login: bool) -> APIRouter:
    router = APIRouter(tags=["session"], responses=REFUSALS, route_class=_DiscreetRoute)
    attempts = Attempts()
    hashing = ThreadPoolExecutor(HASHING_THREADS, "efir-login")

    @router.get(PATH)
    async def read_session(request: Request, caller: Viewer) -> Session:
        """Who is calling."""
        secret = session_secret(request) if login else None
        return Session(name=caller.name, role=caller.role, login=login, csrf=csrf_token(secret) if secret else "")

    @router.post(PATH, responses=declared(_LOGIN_REFUSALS))
    async def log_in(given: Login, request: Request, response: Response) -> Session:
        """Starts a session, and sets its cookie. A server without accounts ignores the name and the password."""
        if not login:
            return await read_session(request, local_caller(request))
        address = request.client.host if request.client else ""
        if wait_s := attempts.begin(given.name, address):
            message = f"too many failed logins; try again in {counted(-(-wait_s // 60), 'minute')}"
            raise HTTPException(429, message, {"Retry-After": str(wait_s)})
        found = await asyncio.wrap_future(hashing.submit(accounts.log_in, given.name, given.password))
        if found is None:
            raise unauthorized("the name or the password is wrong")
        attempts.succeed(given.name, address)
        if earlier := request.cookies.get(COOKIE):
            await run_in_threadpool(accounts.log_out, earlier)
        user, secret = found
        _set_cookie(request, response, secret, COOKIE_LIFE_S)
        return Session(name=user.name, role=user.role, login=True, csrf=csrf_token(secret))

    @router.delete(PATH, status_code=204, response_class=Response)
    def log_out(request: Request, response: Response, _: Viewer) -> None:
        """Ends the cookie's session. A token stays valid."""
        if login and (secret := session_secret(request)):
            accounts.log_out(secret)
            _set_cookie(request, response, "", 0)

    return router


def _set_cookie(request: Request, response: Response, secret: str, life_s: int) -> None:
    response.set_cookie(COOKIE, secret, life_s, secure=is_https(request), httponly=True, samesite="strict")
