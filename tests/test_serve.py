import socket

import pytest


@pytest.fixture
def taken():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener.getsockname()[1]


def test_a_port_that_is_taken_is_named(efir, taken):
    run = efir("serve", f"--port={taken}")
    assert (run.returncode, run.stderr) == (
        1,
        f"efir: cannot listen on 127.0.0.1, port {taken}: address already in use\n",
    )


@pytest.mark.parametrize("option", ["--host=0.0.0.0", "--login"])
def test_a_login_without_accounts_is_refused_before_the_port_is_tried(efir, taken, option):
    run = efir("serve", option, f"--port={taken}")
    assert run.returncode == 2 and "needs an account; make one with `efir users add" in run.stderr
