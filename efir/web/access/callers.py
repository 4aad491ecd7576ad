"""The parameter types with which a route names the least role that it needs."""

from collections.abc import Awaitable, Callable
from typing import Annotated, NamedTuple

from fastapi import Depends, HTTPException, Request
from fastapi.security import HTTPBearer

from efir.kb.accounts import ROLES, Role
from efir.web.access.refusals import unauthorized

# Only for OpenAPI: the guard has read the token before a route runs.
_BEARER = HTTPBearer(auto_error=False, scheme_name="token", description="From `efir users token`.")


class Caller(NamedTuple):
    name: str
    role: Role


def _at_least(role: Role) -> Callable[..., Awaitable[Caller]]:
    async def allowed(request: Request, _: Annotated[object, Depends(_BEARER)]) -> Caller:
        caller: Caller | None = request.state.caller
        if caller is None:
            raise unauthorized()
        if ROLES.index(caller.role) < ROLES.index(role):
            raise HTTPException(403, f"this needs the role {role}, and yours is {caller.role}")
        return caller

    return allowed


Viewer = Annotated[Caller, Depends(_at_least("viewer"))]
Editor = Annotated[Caller, Depends(_at_least("editor"))]
Admin = Annotated[Caller, Depends(_at_least("admin"))]
