"""The middleware that every request passes before a route, or its own body, is read."""

import secrets

from fastapi import FastAPI, HTTPException, Request
from fastapi.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from efir.kb import Archive
from efir.kb.accounts import Accounts
from efir.web.access import sessions
from efir.web.access.bodies import capped
from efir.web.access.callers import Caller
from efir.web.access.headers import with_headers
from efir.web.access.identity import SAFE_METHODS, account_caller, local_caller
from efir.web.access.origins import check_fetch_site, check_local, check_origin
from efir.web.access.refusals import storage_faults_hidden, unauthorized


def protect(app: FastAPI, archive: Archive, *, login: bool) -> None:
    """Adds the session routes and the guard. Call it before adding a route that matches every path."""
    app.include_router(sessions.session_routes(archive.accounts, login=login))
    # `add_middleware` would put the guard inside the layer that answers 500, which then would lack our headers.
    build = app.build_middleware_stack
    app.build_middleware_stack = lambda: Guard(build(), archive.accounts, login=login)  # type: ignore[method-assign]


class Guard:
    def __init__(self, app: ASGIApp, accounts: Accounts, *, login: bool) -> None:
        self.app = app
        self._accounts = accounts
        self._login = login

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        if scope["type"] != "http":  # none of the checks below would cover a WebSocket
            return await send({"type": "websocket.close"})
        request, path = Request(scope, receive), _route_path(scope)
        request.state.nonce = secrets.token_urlsafe(16)
        send = with_headers(send, request.state.nonce, is_api=_is_api(path))
        answer: ASGIApp = self.app
        try:
            request.state.caller = await self._admit(request, path)
            receive = capped(request, path)
        except HTTPException as refusal:
            answer = JSONResponse({"detail": refusal.detail}, refusal.status_code, refusal.headers)
        return await answer(scope, receive, send)

    async def _admit(self, request: Request, path: str) -> Caller | None:
        """The caller; or nobody, on a public route."""
        if not self._login:
            check_local(request)
        check_origin(request)
        is_page = request.method in SAFE_METHODS and not _is_api(path)
        if not is_page:
            check_fetch_site(request)
        if not self._login:
            return local_caller(request)
        if (request.method, path) == ("POST", sessions.PATH) or (is_page and path.startswith("/static/")):
            return None
        with storage_faults_hidden():
            caller = await account_caller(request, self._accounts)
        if caller is None and not is_page:
            raise unauthorized()
        return caller


def _route_path(scope: Scope) -> str:
    """The path as the router sees it."""
    path: str = scope["path"]
    root = scope.get("root_path", "")
    return path.removeprefix(root) if path.startswith(f"{root}/") else path


def _is_api(path: str) -> bool:
    return path.lstrip("/").partition("/")[0] in ("api", "v1")
