import json
import unicodedata
from datetime import UTC, datetime, timedelta

import pytest
from argon2 import PasswordHasher
from sqlalchemy import select, update
from typer.testing import CliRunner

from efir.cli import app
from efir.errors import OptionError
from efir.kb import Archive
from efir.kb import accounts as module
from efir.kb.schema import credentials

pytestmark = pytest.mark.databases("sqlite", "postgres")

PASSWORD = "мій довгий пароль"


@pytest.fixture
def archive(monkeypatch):
    monkeypatch.setattr(module, "_HASHER", PasswordHasher(1, 8, 1))
    with Archive() as archive:
        archive.accounts.add("Мар'яна Й", "editor", PASSWORD)
        yield archive


@pytest.fixture
def accounts(archive):
    return archive.accounts


def expire_in(archive, delay):
    with archive.database.transaction(writes=True) as connection:
        connection.execute(update(credentials).values(expires_at=datetime.now(UTC) + delay))


def expiry(archive):
    with archive.database.transaction() as connection:
        return connection.scalar(select(credentials.c.expires_at)).replace(tzinfo=UTC)


def test_names_ignore_case_and_form_and_passwords_only_form(accounts):
    name = unicodedata.normalize("NFD", " мар’яна  й")
    user, secret = accounts.log_in(name, unicodedata.normalize("NFD", PASSWORD))
    assert user == accounts.session_user(secret) == ("Мар'яна Й", "editor")
    assert accounts.log_in(name, PASSWORD.upper()) is None
    with pytest.raises(OptionError, match="already a user named Мар'яна Й"):
        accounts.add(name, "viewer", PASSWORD)


def test_bad_accounts_are_refused(accounts):
    bad = [(name, "viewer", PASSWORD) for name in (" ", "a\0", "\ud800", "a" * 201, "\u0301")]
    bad += [("a", "viewer", password) for password in ("x" * 9, "x" * 1025, "two\nlines here", "\udcff" * 10)]
    for account in [*bad, ("a", "owner", PASSWORD)]:
        with pytest.raises(OptionError):
            accounts.add(*account)
    assert len(accounts.users()) == 1


def test_an_unknown_user_costs_a_hash_too(accounts, monkeypatch):
    hashed = []
    monkeypatch.setattr(PasswordHasher, "hash", lambda _, password: hashed.append(password))
    assert [accounts.log_in(name, "\ud800") for name in ("nobody", "\0", "\ud800")] == [None] * 3
    assert len(hashed) == 3


@pytest.mark.databases("sqlite")
def test_no_secret_is_stored(accounts, home):
    secrets = PASSWORD, accounts.log_in("Мар'яна Й", PASSWORD)[1], accounts.new_token("Мар'яна Й", "script")
    stored = b"".join(path.read_bytes() for path in home.glob("archive.sqlite*"))
    assert b"$argon2id$" in stored
    assert not any(secret.encode() in stored for secret in secrets)


def test_a_session_slides_rarely_and_then_expires(archive, accounts):
    _, secret = accounts.log_in("Мар'яна Й", PASSWORD)
    first = expiry(archive)
    assert accounts.session_user(secret)
    assert expiry(archive) == first
    expire_in(archive, timedelta(hours=1))
    assert accounts.session_user(secret)
    assert expiry(archive) >= first
    expire_in(archive, timedelta(seconds=-1))
    assert accounts.session_user(secret) is None


def test_a_new_password_ends_sessions_and_removal_ends_tokens(accounts):
    (user, session), token = accounts.log_in("Мар'яна Й", PASSWORD), accounts.new_token("Мар'яна Й", "script")
    assert accounts.token_user(session) is accounts.session_user(token) is None
    accounts.set_password(user.name, "another password")
    assert accounts.session_user(session) is accounts.log_in(user.name, PASSWORD) is None
    assert accounts.token_user(token) == user
    accounts.remove(user.name)
    accounts.add(user.name, "admin", PASSWORD)
    assert accounts.token_user(token) is None


def test_a_password_that_changes_during_a_login_gives_no_session(accounts, monkeypatch):
    monkeypatch.setattr(PasswordHasher, "verify", lambda *_: accounts.set_password("Мар'яна Й", "another password"))
    assert accounts.log_in("Мар'яна Й", PASSWORD) is None


def test_the_commands(accounts):
    def users(*arguments, stdin=None):
        return CliRunner().invoke(app, ["users", *arguments], input=stdin, catch_exceptions=False).stdout

    users("add", "Іван", "--password-stdin", stdin=f"\ufeff{PASSWORD}\r\n")
    assert accounts.log_in("іван", PASSWORD)[0].role == "viewer"
    users("role", "іван", "admin")
    users("password", "іван", "--password-stdin", stdin=" spaces count ")
    assert accounts.log_in("іван", " spaces count ")
    assert {"name": "Іван", "role": "admin"} in json.loads(users("--json"))
    assert "admin   Іван\n" in users("list")
    token = users("token", "іван", "script").strip()
    assert accounts.token_user(token) == ("Іван", "admin")
    with pytest.raises(OptionError, match="already has a token"):
        users("token", "іван", "script")
    assert "Іван  script\n" in users("tokens")
    assert [row["label"] for row in json.loads(users("tokens", "іван", "--json"))] == ["script"]
    assert users("tokens", "Мар'яна Й") == ""
    users("revoke", "іван", "script")
    assert accounts.token_user(token) is None
    with pytest.raises(OptionError, match="no token labelled script"):
        users("revoke", "іван", "script")
    users("remove", "іван")
    with pytest.raises(OptionError, match="no user is named іван"):
        users("remove", "іван")


def test_without_a_terminal_the_command_names_the_option(efir):
    run = efir("users", "add", "Іван", stdin=PASSWORD)
    assert (run.returncode, run.stderr.count("\n")) == (2, 1)
    assert "--password-stdin" in run.stderr
