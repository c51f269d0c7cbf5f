import logging
import os
from pathlib import Path

import pytest

from deepboner.bot.operating.logs import JsonLines
from deepboner.research.sources.options import SERVICES

# As the command does. It must be set before numpy is imported.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

_OWN_SETTINGS = ("DEEPBONER_", "SLACK_", "DISCORD_", "OPENAI_", "ANTHROPIC_", "DATABASE_URL", "DYNO")


def pytest_collection_modifyitems(items):
    """Only a test that downloads a model may reach beyond this machine."""
    for item in items:
        if item.get_closest_marker("download"):
            item.add_marker(pytest.mark.enable_socket)


@pytest.fixture(autouse=True)
def isolated_settings(monkeypatch, tmp_path):
    """Keep the developer's own settings, keys, proxies and `.env` out of every test."""
    for name in list(os.environ):
        is_setting = name.startswith(_OWN_SETTINGS) and not name.startswith("DEEPBONER_TEST_")
        if is_setting or name.upper().endswith(("_API_KEY", "_PROXY")):
            monkeypatch.delenv(name)
    # The socket guard does not reach into subprocesses, so no source is left at its real address.
    for source in SERVICES:
        monkeypatch.setenv(f"DEEPBONER_{source.upper()}_URL", "http://127.0.0.1:9/")
    monkeypatch.setenv("DEEPBONER_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def fresh_logs():
    """A command run in this process leaves its levels behind, and a handler whose stream is closed."""
    _reset_logs()
    yield
    _reset_logs()


def _reset_logs():
    root = logging.getLogger()
    root.setLevel(logging.WARNING)
    for handler in list(root.handlers):
        if type(handler) is logging.StreamHandler and isinstance(handler.formatter, JsonLines):
            root.removeHandler(handler)
    for package in ("adapters", "bot", "research"):
        logging.getLogger(f"deepboner.{package}").setLevel(logging.NOTSET)


@pytest.fixture(scope="session")
def data():
    """The folder of reference data: recorded responses, real abstracts and published patients."""
    if not (folder := os.environ.get("DEEPBONER_TEST_DATA")):
        pytest.fail("Set DEEPBONER_TEST_DATA to the reference data folder.")
    return Path(folder)
