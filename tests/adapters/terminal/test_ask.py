import json
import subprocess
import sys
from io import StringIO

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.console import Console
from typer.testing import CliRunner

from deepboner.adapters.terminal.cli import app
from deepboner.adapters.terminal.screen import show
from deepboner.research.prose import bullet, link, paragraph

QUESTION = "What existing drugs might help treat fibromyalgia?"


def ask(*arguments):
    return CliRunner().invoke(app, ["ask", *arguments], catch_exceptions=False)


def test_progress_goes_to_stderr_and_the_result_to_stdout(sources):
    result = ask(QUESTION)
    assert result.exit_code == 0
    assert "Round 1" in result.stderr and "Round 1" not in result.stdout
    assert "amitriptyline" in result.stdout.lower() and "https://pubmed" in result.stdout


def test_json_is_all_of_stdout_and_files_never_overwrite(sources, tmp_path):
    folder = tmp_path / "new" / "reports"
    report = json.loads(ask(QUESTION, "--json", "--out", str(folder)).stdout)
    assert (report["question"], report["outcome"]) == (QUESTION, "answered")
    assert sorted(path.suffix for path in folder.iterdir()) == [".json", ".md", ".pdf", ".png"]
    assert json.loads(ask(QUESTION, "--json", "--deep", "--out", str(folder)).stdout)["deep"]
    assert len(list(folder.iterdir())) == 8


def test_no_network_exits_3_with_the_report_and_offers_the_demo(sources):
    sources.fail(None, 403)
    result = ask(QUESTION, "--json")
    assert result.exit_code == 3
    assert json.loads(result.stdout)["outcome"] == "sources_unavailable"
    assert "deepboner demo" in result.stderr


@pytest.mark.parametrize("question", ["What is the capital of France?", "gout " * 500])
def test_bad_input_exits_2_and_searches_nothing(sources, question):
    result = ask(question, "--json")
    assert (result.exit_code, result.stdout, sources.requests) == (2, "", [])
    assert result.stderr


@pytest.mark.parametrize("arguments", [[], [" "], ["help"]])
def test_empty_input_and_help_show_examples(arguments):
    assert "long COVID" in ask(*arguments).stdout


def test_a_bad_setting_exits_2_and_is_named(sources, monkeypatch):
    monkeypatch.setenv("DEEPBONER_MAX_ROUNDS", "many")
    result = ask(QUESTION)
    assert result.exit_code == 2 and result.stderr.startswith("DEEPBONER_MAX_ROUNDS is not valid")


def test_help_imports_nothing_heavy():
    script = "import sys, deepboner.adapters.terminal.cli; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not {"sqlalchemy", "pydantic", "httpx", "dbos", "numpy", "aiohttp"} & set(loaded.split())


def _shown(block):
    screen = Console(file=StringIO(), force_terminal=True, color_system=None, width=200)
    show(screen, [block])
    return screen.file.getvalue()


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.text(st.sampled_from("\x1b\x9b\x07\r\x08\u202e[]2Jab /"), max_size=20))
def test_source_text_carries_no_control_codes(text):
    assert not set(_shown(bullet(text, link(text, f"https://example.org/{text}")))) & set(
        "\x1b\x9b\x07\r\x08\u202e"
    )


def test_source_text_is_not_markup():
    assert "[red]CYP2D6*4[/red] :pill:" in _shown(paragraph("[red]CYP2D6*4[/red] :pill:"))
