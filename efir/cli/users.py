"""The `users` commands."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Context, Option, Typer, prompt

from efir.cli.messages import emit, say
from efir.cli.options import AsJson
from efir.errors import OptionError

if TYPE_CHECKING:
    from efir.kb.accounts import Accounts

app = Typer(rich_markup_mode=None)

RoleName = Literal["viewer", "editor", "admin"]  # as in `efir.kb.accounts`, which is too slow to import for help
Name = Annotated[str, Argument(help="The user's name.")]
Label = Annotated[str, Argument(help="What the token is for, such as newsroom-script.")]
FromStdin = Annotated[bool, Option("--password-stdin", help="Read the password from standard input.")]


@contextmanager
def _accounts() -> Iterator[Accounts]:
    from efir.kb import Archive

    with Archive() as archive:
        yield archive.accounts


def _password(from_stdin: bool) -> str:
    if from_stdin:
        return sys.stdin.buffer.read(2**16).decode("utf-8-sig", "surrogateescape").rstrip("\r\n")
    if not sys.stdin.isatty():
        raise OptionError("there is no terminal to ask for the password; pipe it in with --password-stdin")
    return str(prompt("Password", hide_input=True, confirmation_prompt=True, err=True))


@app.callback(invoke_without_command=True)
def users(context: Context, as_json: AsJson = False) -> None:
    """Manage the server's accounts and API tokens."""
    if not context.invoked_subcommand:
        list_users(as_json)


@app.command("list")
def list_users(as_json: AsJson = False) -> None:
    """List the users and their roles."""
    with _accounts() as accounts:
        found = accounts.users()
    if as_json:
        emit(json.dumps([user._asdict() for user in found], ensure_ascii=False) + "\n")
    elif found:
        emit("".join(f"{role:8}{name}\n" for name, role in [("Name", "Role"), *found]))
    else:
        say("The archive has no users; add one with `efir users add NAME --role admin`.")


@app.command()
def add(
    name: Name,
    role: Annotated[RoleName, Option(case_sensitive=False, help="What the user may do.")] = "viewer",
    from_stdin: FromStdin = False,
) -> None:
    """Add a user."""
    with _accounts() as accounts:
        accounts.add(name, role, _password(from_stdin))
    say(f"Added {name} as {role}.")


@app.command()
def password(name: Name, from_stdin: FromStdin = False) -> None:
    """Set a new password, and end the user's sessions."""
    with _accounts() as accounts:
        user = accounts.user(name)
        accounts.set_password(name, _password(from_stdin))
    say(f"{user.name} has a new password, and must log in again.")


@app.command()
def role(name: Name, role: Annotated[RoleName, Argument(case_sensitive=False, help="The new role.")]) -> None:
    """Change what a user may do."""
    with _accounts() as accounts:
        accounts.set_role(name, role)
    say(f"{name} now has the role {role}.")


@app.command()
def remove(name: Name) -> None:
    """Remove a user, with every session and token. The user's edits stay."""
    with _accounts() as accounts:
        accounts.remove(name)
    say(f"Removed {name}.")


@app.command()
def token(name: Name, label: Label) -> None:
    """Make an API token that acts as this user, and print it."""
    with _accounts() as accounts:
        emit(accounts.new_token(name, label) + "\n")
    say("Keep this token now: it cannot be shown again.")


@app.command()
def tokens(
    name: Annotated[str | None, Argument(metavar="[NAME]", help="Only this user's.")] = None, as_json: AsJson = False
) -> None:
    """List API tokens by their labels."""
    with _accounts() as accounts:
        found = accounts.tokens(name)
    if as_json:
        rows = [{"user": one.user, "label": one.label, "created_at": one.created_at.isoformat()} for one in found]
        emit(json.dumps(rows, ensure_ascii=False) + "\n")
    elif found:
        lines = [("Made", "User", "Label")]
        lines += [(f"{one.created_at.astimezone():%Y-%m-%d}", one.user, one.label) for one in found]
        width = max(len(user) for _, user, _ in lines) + 2
        emit("".join(f"{made:12}{user:{width}}{label}\n" for made, user, label in lines))
    else:
        say("There are no tokens.")


@app.command()
def revoke(name: Name, label: Label) -> None:
    """Revoke an API token."""
    with _accounts() as accounts:
        accounts.revoke(name, label)
    say(f"Revoked {label}.")
