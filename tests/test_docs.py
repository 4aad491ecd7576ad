"""The manual against the command line, and against itself."""

import re
from pathlib import Path

import pytest
import typer

from efir.cli import app

ROOT = Path(__file__).parents[1]
MANUAL = sorted((ROOT / "docs").glob("*.md"))
PAGES = {path: path.read_text("utf-8") for path in [ROOT / "README.md", ROOT / "efir/data/README.md", *MANUAL]}


def commands(group, path="efir"):
    """Each command as it is typed, with its options."""
    yield path, {name for option in group.params for name in (*option.opts, *option.secondary_opts)} | {"--help"}
    for name, command in getattr(group, "commands", {}).items():
        yield from commands(command, f"{path} {name}")


COMMANDS = dict(commands(typer.main.get_command(app)))


def options_in(text):
    return set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", text))


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_is_in_the_reference_and_its_options_are_on_a_page_about_it(command):
    assert " ".join(command.split()[:2]) in PAGES[ROOT / "docs/commands.md"]
    about = "\n".join(PAGES[path] for path in MANUAL if command in PAGES[path])
    assert about
    assert options_in(" ".join(COMMANDS[command])) - options_in(about) <= {"--help", "--version"}


def test_every_command_that_the_manual_shows_exists_with_those_options():
    shown = [
        line
        for text in PAGES.values()
        for code in re.findall(r"```sh\n(.*?)```|`([^`\n]+)`", text, re.S)
        for line in re.findall(r"(?:^|[|&] )(efir [a-z][^|&#\n]*)", "".join(code), re.M)
    ]
    assert len(shown) > 100
    for line in shown:
        command = max((one for one in COMMANDS if f"{line} ".startswith(f"{one} ")), key=len)
        assert command != "efir", line
        assert options_in(line) <= COMMANDS[command], line


def test_every_option_in_the_reference_exists():
    assert options_in(PAGES[ROOT / "docs/commands.md"]) - set().union(*COMMANDS.values()) == set()


def test_every_link_leads_somewhere_and_the_readme_leads_to_every_page():
    def anchors(text):
        return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in re.findall(r"(?m)^#+ (.*)", text)}

    for path, text in PAGES.items():
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
            target = (path.parent / name).resolve() if name else path
            assert target.exists(), (path.name, name)
            assert not anchor or anchor in anchors(PAGES[target]), (path.name, name, anchor)
    assert [path.name for path in MANUAL if f"(docs/{path.name}" not in PAGES[ROOT / "README.md"]] == []
