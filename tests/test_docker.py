"""The compose file as Compose reads it. No image is built."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import typer

from efir import Archive
from efir.cli import app
from efir.monitoring import endpoint

ROOT = Path(__file__).parents[1]
DOCKERFILE = (ROOT / "docker/Dockerfile").read_text("utf-8")
PASSWORD = "p@ss:w/rd?#%41 &é"


@pytest.fixture(scope="module")
def compose(tmp_path_factory):
    """Runs `config` with these variables, and without a developer's own `.env`."""
    if shutil.which("docker-compose"):
        program = ["docker-compose"]
    elif (
        shutil.which("docker") and not subprocess.run(["docker", "compose", "version"], capture_output=True).returncode
    ):
        program = ["docker", "compose"]
    else:
        pytest.skip("needs Docker Compose")
    file = tmp_path_factory.mktemp("compose") / ".env"

    def run(**variables):
        file.write_text("".join(f"{name}='{value}'\n" for name, value in variables.items()), "utf-8")
        command = [*program, "--file=docker/compose.yaml", f"--env-file={file}", "config", "--format=json"]
        environment = {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ}
        return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, encoding="utf-8")

    return run


def read(run):
    assert run.returncode == 0, run.stderr
    return json.loads(run.stdout)["services"]


@pytest.fixture(scope="module")
def services(compose):
    return read(compose(EFIR_DB_PASSWORD=PASSWORD))


@pytest.mark.parametrize("variables", [{}, {"EFIR_DB_PASSWORD": ""}])
def test_there_is_no_default_password(compose, variables):
    run = compose(**variables)
    assert run.returncode and "set EFIR_DB_PASSWORD" in run.stderr


def test_the_password_arrives_whole_and_stays_out_of_the_url(services):
    assert services["db"]["environment"]["POSTGRES_PASSWORD"] == PASSWORD
    for name in ("web", "worker"):
        given = {name: value for name, value in services[name]["environment"].items() if value is not None}
        assert given == {"EFIR_DATABASE_URL": "postgresql://efir@db/efir", "PGPASSWORD": PASSWORD}


def test_only_the_server_is_published_and_only_on_loopback(services):
    ports = [(name, port["host_ip"]) for name, service in services.items() for port in service.get("ports", ())]
    assert ports == [("web", "127.0.0.1")]


def test_every_service_comes_back_and_has_time_to_stop(services):
    assert {(one["restart"], one["stop_grace_period"]) for one in services.values()} == {("unless-stopped", "30s")}


def test_the_server_and_the_workers_see_the_same_files_and_cannot_change_the_media(compose):
    services = read(compose(EFIR_DB_PASSWORD=PASSWORD, EFIR_MEDIA="/mnt/tapes"))
    assert services["web"]["volumes"] == services["worker"]["volumes"]
    *_, media = services["web"]["volumes"]
    assert (media["type"], media["source"], media["read_only"]) == ("bind", "/mnt/tapes", True)


def test_the_containers_commands_are_efirs(services):
    commands = typer.main.get_command(app).commands
    for name, *options in (json.loads(re.search(r"(?m)^CMD (.*)", DOCKERFILE)[1]), services["worker"]["command"]):
        commands[name].make_context(name, options)


def test_the_image_has_what_it_copies_and_installs():
    sent = re.findall(r"(?m)^!(.*)", (ROOT / ".dockerignore").read_text("utf-8"))
    copied = " ".join(re.findall(r"(?m)^COPY (?!--from)(.*) \S+$", DOCKERFILE)).split()
    assert copied == sent and all((ROOT / name).exists() for name in copied)
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["optional-dependencies"]
    assert set(re.search(r"/src\[(.*)\]", DOCKERFILE)[1].split(",")) <= set(extras)


def test_the_health_check_passes_only_while_all_is_well():
    def check():
        command = [sys.executable, ROOT / "docker/health.py", str(server.server_address[1])]
        return subprocess.run(command, capture_output=True).returncode

    with Archive() as archive, endpoint.serve(archive, "127.0.0.1", 0, iter([True, False]).__next__) as server:
        found = [check(), check()]
        server.shutdown()
    assert [*found, check()] == [0, 1, 1]
