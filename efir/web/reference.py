"""The API's reference page: Swagger UI from an installed package, so that it asks no other host."""

from html import escape
from importlib.resources import files

from fastapi import FastAPI, Response
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles

from efir.web.access.headers import content_policy

_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}: API reference</title>
<link rel="icon" href="docs/files/favicon.png">
<link rel="stylesheet" href="docs/files/swagger-ui.css">
<main id="reference"></main>
<script src="docs/files/swagger-ui-bundle.js"></script>
<script src="docs/start.js"></script>
</html>
"""

# FastAPI's own page starts from an inline script, which the policy forbids.
_START = """SwaggerUIBundle({
  url: "openapi.json",
  dom_id: "#reference",
  deepLinking: true,
  validatorUrl: null,
  // "Try it out" sends the editor's cookie, which needs its CSRF token.
  async requestInterceptor(request) {
    if ((request.method ?? "GET") !== "GET" && !request.headers.Authorization) {
      const { csrf } = await (await fetch("api/session")).json();
      if (csrf) request.headers["X-CSRF-Token"] = csrf;
    }
    return request;
  },
});
"""


def add_reference(app: FastAPI) -> None:
    @app.get("/docs", include_in_schema=False)
    async def page() -> HTMLResponse:
        policy = content_policy(images="'self' data:")  # the style sheet holds its icons
        return HTMLResponse(_PAGE.format(title=escape(app.title)), headers={"Content-Security-Policy": policy})

    @app.get("/docs/start.js", include_in_schema=False)
    async def start() -> Response:
        return Response(_START, media_type="text/javascript")

    app.mount("/docs/files", StaticFiles(directory=str(files("fastapi_offline") / "static")))
