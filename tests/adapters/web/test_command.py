import socket
import sys

import pytest
from typer.testing import CliRunner

from deepboner.adapters.terminal.cli import app


@pytest.fixture(autouse=True)
def leaving_the_test_process_alone(monkeypatch):
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.setattr("logging.basicConfig", lambda **_: None)


def refusal(*arguments, **env):
    result = CliRunner().invoke(app, ["web", *arguments], env=env)
    assert result.exit_code == 2
    return result.stderr


def test_an_open_address_needs_a_password():
    assert "DEEPBONER_WEB_PASSWORD" in refusal("--host", "0.0.0.0")
    assert "DEEPBONER_WEB_PASSWORD" in refusal(GRADIO_SERVER_NAME="0.0.0.0")


def test_a_port_in_use_says_what_to_do():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "choose another with --port" in refusal("--port", str(taken.getsockname()[1]))


def test_without_its_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "gradio", None)
    assert 'pip install ".[web]"' in refusal()
