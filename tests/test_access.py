import asyncio
import getpass
import re
from urllib.parse import quote

import httpx
import pytest
from argon2 import PasswordHasher
from fastapi import FastAPI, Request, Response
from fastapi.testclient import TestClient

from efir.errors import StorageError
from efir.kb import Archive, accounts
from efir.web.access import Admin, Editor, Viewer, attempts, protect
from efir.web.access.attempts import PER_ADDRESS, PER_NAME, WINDOW_S, Attempts
from efir.web.access.bodies import LARGEST_BODY
from efir.web.reference import add_reference

PASSWORD = "мій довгий пароль"
ROLES = ("viewer", "editor", "admin")


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    """With a user named after each role."""
    with pytest.MonkeyPatch.context() as patch, Archive(tmp_path_factory.mktemp("access")) as archive:
        patch.setattr(accounts, "_HASHER", PasswordHasher(1, 8, 1))
        for role in ROLES:
            archive.accounts.add(role, role, PASSWORD)
        yield archive


def small_app(archive, *, login):
    app = FastAPI(docs_url=None, redoc_url=None)
    protect(app, archive, login=login)
    add_reference(app)

    for role, needed in zip(ROLES, (Viewer, Editor, Admin), strict=True):

        @app.post(f"/api/{role}")
        def name(caller: needed):
            return caller.name

    @app.get("/")
    @app.get("/static/app.js")
    def page(request: Request):
        return request.state.nonce

    @app.get("/outside")
    def outside(caller: Viewer):
        return caller.name

    @app.post("/api/recordings")
    @app.post("/v1/forgotten")
    async def size(request: Request):
        return sum([len(chunk) async for chunk in request.stream()])

    @app.post("/api/parsed")
    def parsed(body: dict):
        return body

    @app.get("/api/own")
    def own():
        return Response(headers={"Cache-Control": "private", "Content-Security-Policy": "sandbox"})

    @app.get("/api/broken")
    def broken():
        raise RuntimeError

    return app


@pytest.fixture
def local(archive):
    with TestClient(small_app(archive, login=False), "http://localhost:8000", raise_server_exceptions=False) as client:
        yield client


@pytest.fixture
def remote(archive):
    with TestClient(small_app(archive, login=True), "http://efir.test") as client:
        yield client


def log_in(client, name="editor", password=PASSWORD, **options):
    return client.post("/api/session", json={"name": name, "password": password}, **options)


def test_without_login_the_caller_is_an_admin(local):
    session = {"name": getpass.getuser(), "role": "admin", "login": False, "csrf": ""}
    assert local.get("/api/session").json() == log_in(local).json() == session
    assert local.delete("/api/session").status_code == 204
    assert local.post("/api/admin", headers={"X-Efir-Author": quote("Олена К")}).json() == "Олена К"
    for author in ("%ff", "%00", "a" * 201):
        assert local.post("/api/admin", headers={"X-Efir-Author": author}).status_code == 400


def test_without_login_only_loopback_names_are_served(local):
    for host in ("localhost", "LOCALHOST:1", "127.0.0.1:8000", "127.8.9.10", "[::1]:8000"):
        assert local.get("/", headers={"Host": host}).status_code == 200
    for host in ("", "other.test", "localhost.other.test", "127.0.0.1.other.test", "localhost@other.test", "0.0.0.0"):
        assert local.get("/", headers={"Host": host}).status_code == 403
    for header in ("Forwarded", "X-Forwarded-For", "X-Forwarded-Proto", "X-Real-IP"):
        assert "efir serve --login" in local.get("/", headers={header: "x"}).json()["detail"]


def test_an_origin_must_be_the_servers_own(local, remote):
    assert local.post("/api/admin", headers={"Origin": "http://localhost:8000"}).status_code == 200
    for origin in ("null", "", "http://localhost:8001", "http://localhost", "http://other.test:8000"):
        assert local.post("/api/admin", headers={"Origin": origin}).status_code == 403
    assert log_in(remote, headers={"Origin": "https://efir.test", "Host": "efir.test:443"}).status_code == 200
    assert log_in(remote, headers={"Origin": "http://other.test"}).status_code == 403
    assert remote.get("https://efir.test/", headers={"Origin": "http://efir.test"}).status_code == 403


@pytest.mark.parametrize("site", ["cross-site", "same-site"])
def test_another_site_may_link_to_a_page_but_not_use_the_api(local, site):
    assert local.get("/", headers={"Sec-Fetch-Site": site}).status_code == 200
    assert local.get("/api/session", headers={"Sec-Fetch-Site": site}).status_code == 403


def test_with_login_only_pages_are_public(remote):
    for path in ("/", "/static/app.js", "/docs", "/openapi.json"):
        assert remote.get(path).status_code == 200
    for path in ("/api/session", "/api/own", "/%61pi/own", "/api/missing", "/api", "/outside"):
        response = remote.get(path, headers={"X-Efir-Author": "admin"})
        assert (response.status_code, response.headers["WWW-Authenticate"]) == (401, "Bearer")
    assert TestClient(remote.app, root_path="/efir").get("/efir/api/own").status_code == 401


def test_a_strangers_body_is_not_read(remote):
    def body():
        pytest.fail("the body was read")
        yield

    for path in ("/v1/forgotten", "/api/recordings"):
        assert remote.post(path, content=body()).status_code == 401


@pytest.mark.parametrize(
    ("role", "statuses"), [("viewer", [200, 403, 403]), ("editor", [200, 200, 403]), ("admin", [200, 200, 200])]
)
def test_a_token_has_its_users_role_until_revoked(archive, remote, role, statuses):
    remote.headers["Authorization"] = f"Bearer {archive.accounts.new_token(role, 'test')}"
    assert remote.delete("/api/session").status_code == 204
    assert [remote.post(f"/api/{needed}").status_code for needed in ROLES] == statuses
    assert remote.get("/outside", headers={"X-Efir-Author": "other"}).json() == role
    archive.accounts.revoke(role, "test")
    assert remote.post("/api/viewer").status_code == 401


def test_a_cookie_needs_its_own_csrf_token_to_change_anything(remote):
    stale, earlier = log_in(remote).json()["csrf"], remote.cookies["efir_session"]
    session, cookie = log_in(remote).json(), remote.cookies["efir_session"]
    assert remote.get("/api/session").json() == session
    for headers in ({}, {"X-CSRF-Token": stale}):
        assert remote.post("/api/editor", headers=headers).status_code == 403
    assert remote.post("/api/editor", headers={"Authorization": "Bearer wrong"}).status_code == 401
    remote.headers["X-CSRF-Token"] = session["csrf"]
    assert remote.post("/api/editor").json() == "editor"
    assert remote.delete("/api/session").status_code == 204
    assert not remote.cookies
    for ended in (earlier, cookie):
        assert remote.get("/api/session", headers={"Cookie": f"efir_session={ended}"}).status_code == 401


def test_the_cookie_is_secure_over_https(remote):
    def flags(**options):
        return set(log_in(remote, **options).headers["Set-Cookie"].lower().split("; "))

    assert flags() & {"httponly", "samesite=strict", "secure"} == {"httponly", "samesite=strict"}
    assert "secure" in flags(headers={"Origin": "https://efir.test"})
    remote.base_url = "https://efir.test"
    assert "secure" in flags()


def test_odd_logins_are_refused_without_an_echo(remote):
    bodies = [rb'{"name": "\ud800", "password": "secret\udfff"}', rb'{"name": "\u0000", "password": "secret\u0000"}']
    for body in [*bodies, b'{"password": "secret"}', b'{"name": NaN}', b"\xff", b"[" * 9000, b""]:
        response = remote.post("/api/session", content=body, headers={"Content-Type": "application/json"})
        assert response.status_code in (400, 401, 422)
        assert "secret" not in response.text
    assert log_in(remote, password="x" * 2**16).status_code == 413


def test_parallel_guesses_are_limited_and_lock_out_no_other_address(remote):
    async def guess():
        transport = httpx.ASGITransport(remote.app, client=("192.0.2.1", 1))
        async with httpx.AsyncClient(transport=transport, base_url="http://efir.test") as client:
            guesses = await asyncio.gather(*(log_in(client, name, "wrong") for name in ["editor", "EDITOR"] * 10))
            return guesses, await log_in(client)

    guesses, right = asyncio.run(guess())
    assert sorted(one.status_code for one in guesses) == [401] * PER_NAME + [429] * (20 - PER_NAME)
    assert right.status_code == 429
    assert 0 < int(right.headers["Retry-After"]) <= WINDOW_S
    assert {log_in(remote).status_code for _ in range(PER_NAME + 1)} == {200}


def test_a_network_is_limited_over_all_names_for_a_while():
    now = 0
    limit = Attempts(lambda: now)
    for number in range(PER_ADDRESS):
        assert limit.begin("own", "2001:db8::1") == 0
        limit.succeed("own", "2001:db8::1")
        assert limit.begin(f"user {number}", f"2001:db8::{number}") == 0
    now = 100
    assert limit.begin("another", "2001:db8::ffff") == WINDOW_S - 100
    assert limit.begin("another", "2001:db8:1::1") == 0
    now = WINDOW_S
    assert limit.begin("another", "2001:db8::ffff") == 0


def test_the_counts_of_attempts_are_bounded(monkeypatch):
    monkeypatch.setattr(attempts, "MOST_COUNTS", 10)
    limit = Attempts()
    assert not any(limit.begin("editor", f"::ffff:192.0.2.{number}") for number in range(50))
    assert len(limit._failures) == 10


def test_bodies_are_capped_except_uploads(local):
    large = bytes(LARGEST_BODY + 1)
    assert local.post("/v1/forgotten", content=large[1:]).json() == LARGEST_BODY
    assert local.post("/api/admin", content=large).status_code == 413
    for path in ("/v1/forgotten", "/api/parsed"):
        assert local.post(path, content=iter([large])).status_code == 413
    assert local.post("/api/recordings", content=large).json() == len(large)


def test_every_response_has_the_headers(local):
    responses = [local.get(path) for path in ("/api/session", "/api/missing", "/api/broken")]
    responses.append(local.get("/api/session", headers={"Host": "other.test"}))
    assert [response.status_code for response in responses] == [200, 404, 500, 403]
    for response in responses:
        assert response.headers["Content-Security-Policy"].startswith("default-src 'none'; script-src 'self';")
        assert response.headers["Cache-Control"] == "no-store"
        assert {"x-content-type-options", "referrer-policy", "cross-origin-resource-policy"} <= set(response.headers)
    own = local.get("/api/own").headers
    assert (own["Cache-Control"], own["Content-Security-Policy"]) == ("private", "sandbox")
    page = local.get("/")
    assert f"'nonce-{page.json()}'" in page.headers["Content-Security-Policy"]
    assert page.json() != local.get("/").json()


def test_a_broken_archive_tells_a_stranger_no_path(archive, remote, monkeypatch):
    def fail(**_):
        raise StorageError("cannot use the archive /private/place")

    monkeypatch.setattr(archive.database, "transaction", fail)
    for response in (remote.get("/api/session", headers={"Authorization": "Bearer x"}), log_in(remote)):
        assert response.status_code == 503
        assert "private" not in response.text


def test_the_reference_shows_security_and_needs_only_our_own_files(remote):
    paths = remote.get("/openapi.json").json()["paths"]
    assert paths["/api/admin"]["post"]["security"] == [{"token": []}]
    assert {"401", "422", "429"} <= set(paths["/api/session"]["post"]["responses"])
    links = re.findall(r'(?:src|href)="(.*?)"', remote.get("/docs").text)
    assert [remote.get(f"/{link}").status_code for link in links] == [200] * 4
