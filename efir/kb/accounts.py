"""The server's users, with their passwords, their browsers' sessions and their API tokens."""

import hashlib
import secrets
import unicodedata
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any, Literal, NamedTuple, get_args

from argon2 import PasswordHasher, profiles
from argon2.exceptions import InvalidHashError, VerificationError
from sqlalchemy import Connection, Row, Select, delete, insert, select, update

from efir.errors import OptionError, StorageError
from efir.folding import plain
from efir.kb.database import Database
from efir.kb.schema import credentials, users

Role = Literal["viewer", "editor", "admin"]
ROLES: tuple[Role, ...] = get_args(Role)  # each may do all that the one before may

LONGEST_NAME = 200
SHORTEST_PASSWORD, LONGEST_PASSWORD = 10, 1024
SESSION_LIFE = timedelta(days=14)  # without a request; it outlasts a week's leave
RENEWAL = timedelta(hours=12)  # a session's expiry is written at most this often

_HASHER = PasswordHasher.from_parameters(profiles.RFC_9106_LOW_MEMORY)


class User(NamedTuple):
    name: str
    role: Role


class Token(NamedTuple):
    user: str
    label: str
    created_at: datetime


class Accounts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def users(self) -> list[User]:
        with self._database.transaction() as connection:
            return [User(*row) for row in connection.execute(select(users.c.name, users.c.role).order_by(users.c.key))]

    def user(self, name: str) -> User:
        with self._database.transaction() as connection:
            row = _existing(connection, name)
        return User(row.name, row.role)

    def add(self, name: str, role: Role, password: str) -> None:
        name, role, password_hash = cleaned(name), _known(role), _hashed(password)
        with self._database.transaction(writes=True, only="accounts") as connection:
            if taken := _named(connection, name):
                raise OptionError(f"there is already a user named {taken.name}")
            row = {"name": name, "key": user_key(name), "role": role, "password_hash": password_hash}
            connection.execute(insert(users).values(row))

    def set_role(self, name: str, role: Role) -> None:
        with self._database.transaction(writes=True, only="accounts") as connection:
            connection.execute(update(users).filter_by(id=_existing(connection, name).id).values(role=_known(role)))

    def set_password(self, name: str, password: str) -> None:
        """Ends the user's sessions too. Tokens stay."""
        password_hash = _hashed(password)
        with self._database.transaction(writes=True, only="accounts") as connection:
            user_id = _existing(connection, name).id
            connection.execute(update(users).filter_by(id=user_id).values(password_hash=password_hash))
            connection.execute(delete(credentials).filter_by(user_id=user_id, label=None))

    def remove(self, name: str) -> None:
        """Sessions and tokens go with the user. Revisions keep the name."""
        with self._database.transaction(writes=True, only="accounts") as connection:
            connection.execute(delete(users).filter_by(id=_existing(connection, name).id))

    def log_in(self, name: str, password: str) -> tuple[User, str] | None:
        """The user and a new session's secret, if the password is right."""
        with self._database.transaction() as connection:
            row = _named(connection, name)
        if row is None:
            _HASHER.hash(_encoded(password))  # as slow as a check, so that the delay does not tell who has an account
            return None
        try:
            _HASHER.verify(row.password_hash, _encoded(password))
        except InvalidHashError, VerificationError:
            return None
        now = datetime.now(UTC)
        with self._database.transaction(writes=True, only="accounts") as connection:
            unchanged = select(users.c.id).filter_by(id=row.id, password_hash=row.password_hash)
            if not connection.scalar(unchanged):  # a new password came during the check
                return None
            connection.execute(delete(credentials).where(credentials.c.expires_at <= now))
            return User(row.name, row.role), _issue(connection, row.id, expires_at=now + SESSION_LIFE)

    def session_user(self, secret: str) -> User | None:
        """Whose session this is. Use keeps it alive."""
        now = datetime.now(UTC)
        is_due = (credentials.c.expires_at < now + SESSION_LIFE - RENEWAL).label("is_due")
        query = _holder(secret).add_columns(is_due).where(credentials.c.expires_at > now)
        with self._database.transaction() as connection:
            row = connection.execute(query).first()
        if row and row.is_due:
            renewal = update(credentials).filter_by(digest=_digest(secret)).values(expires_at=now + SESSION_LIFE)
            # An archive that cannot be written can still be read.
            with suppress(StorageError), self._database.transaction(writes=True, only="accounts") as connection:
                connection.execute(renewal)
        return User(row.name, row.role) if row else None

    def log_out(self, secret: str) -> None:
        with self._database.transaction(writes=True, only="accounts") as connection:
            connection.execute(delete(credentials).filter_by(digest=_digest(secret), label=None))

    def new_token(self, name: str, label: str) -> str:
        """Returns the secret, which cannot be read again."""
        label = cleaned(label, "label")
        with self._database.transaction(writes=True, only="accounts") as connection:
            user = _existing(connection, name)
            if connection.scalar(select(credentials.c.digest).filter_by(user_id=user.id, label=label)):
                raise OptionError(f"{user.name} already has a token labelled {label}; revoke it, or use another label")
            return _issue(connection, user.id, label=label)

    def token_user(self, secret: str) -> User | None:
        with self._database.transaction() as connection:
            row = connection.execute(_holder(secret).where(credentials.c.label.is_not(None))).first()
        return User(*row) if row else None

    def tokens(self, name: str | None = None) -> list[Token]:
        """One user's, or everyone's."""
        query = select(users.c.name, credentials.c.label, credentials.c.created_at).join_from(credentials, users)
        query = query.where(credentials.c.label.is_not(None)).order_by(users.c.key, credentials.c.created_at)
        with self._database.transaction() as connection:
            if name is not None:
                query = query.where(users.c.id == _existing(connection, name).id)
            # SQLite drops the zone.
            return [
                Token(user, label, at.replace(tzinfo=at.tzinfo or UTC)) for user, label, at in connection.execute(query)
            ]

    def revoke(self, name: str, label: str) -> None:
        label = cleaned(label, "label")
        with self._database.transaction(writes=True, only="accounts") as connection:
            user = _existing(connection, name)
            if not connection.execute(delete(credentials).filter_by(user_id=user.id, label=label)).rowcount:
                raise OptionError(f"{user.name} has no token labelled {label}; `efir users tokens` lists them")


def cleaned(text: str, noun: str = "name") -> str:
    """A name or a label as it is stored."""
    text = " ".join(unicodedata.normalize("NFC", text).split())
    if not user_key(text) or len(text) > LONGEST_NAME or not text.isprintable():
        raise OptionError(f"a {noun} must have 1 to {LONGEST_NAME} printable characters")
    return text


def user_key(name: str) -> str:
    """Names that differ only in case, spacing, Unicode form or the apostrophe's shape are one."""
    return " ".join(plain(name).casefold().split())


def _known(role: Role) -> Role:
    if role not in ROLES:
        raise OptionError(f"{role} is not a role; the roles are {', '.join(ROLES)}")
    return role


def _named(connection: Connection, name: str) -> Row[Any] | None:
    key = user_key(name)
    return connection.execute(select(users).filter_by(key=key)).first() if key.isprintable() else None


def _existing(connection: Connection, name: str) -> Row[Any]:
    if row := _named(connection, name):
        return row
    raise OptionError(f"no user is named {name}; `efir users` lists them")


def _encoded(password: str) -> bytes:
    """Keyboards differ in whether й is one code point or two."""
    return unicodedata.normalize("NFC", password).encode(errors="surrogatepass")


def _hashed(password: str) -> str:
    if not SHORTEST_PASSWORD <= len(unicodedata.normalize("NFC", password)) <= LONGEST_PASSWORD:
        raise OptionError(f"a password must have {SHORTEST_PASSWORD} to {LONGEST_PASSWORD} characters")
    if any(unicodedata.category(char) in ("Cc", "Cs") for char in password):  # no login form could send these
        raise OptionError("a password must be one line of UTF-8 text, without control characters")
    return _HASHER.hash(_encoded(password))


def _digest(secret: str) -> str:
    """A secret is 256 random bits, so a fast hash hides it."""
    return hashlib.sha256(secret.encode(errors="surrogatepass")).hexdigest()


def _issue(
    connection: Connection, user_id: int, *, label: str | None = None, expires_at: datetime | None = None
) -> str:
    secret = f"efir_{secrets.token_urlsafe(32)}"
    row = {"digest": _digest(secret), "user_id": user_id, "label": label, "expires_at": expires_at}
    connection.execute(insert(credentials).values(created_at=datetime.now(UTC), **row))
    return secret


def _holder(secret: str) -> Select[Any, Any]:
    query = select(users.c.name, users.c.role).join_from(credentials, users)
    return query.where(credentials.c.digest == _digest(secret))
