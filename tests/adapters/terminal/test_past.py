import json
import re
from pathlib import Path

import pytest
from prompt_toolkit.application import create_app_session
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.output import DummyOutput
from typer.testing import CliRunner

from deepboner.adapters.terminal import asking
from deepboner.adapters.terminal.cli import app
from tests.bot.conversation.talking import QUESTION, RIS


def run(*arguments):
    return CliRunner().invoke(app, list(arguments), catch_exceptions=False)


def test_a_past_session_is_listed_reopened_and_exported(sources):
    run("ask", QUESTION)
    sources.fail(None, 403)
    run("ask", "drugs for gout")
    sources.restore()
    listed = run("history", "fibro").stdout
    assert "gout" not in listed
    session = re.search(r"[0-9a-f]{12}", listed)[0][:6]
    assert "Amitriptyline" in run("reopen", session).stdout
    assert "gout" in run("reopen").stdout
    Path("my refs.ris").write_bytes(RIS)
    assert "ketamine: not listed → moderate" in run("reopen", session, "add my refs.ris").stdout
    assert "No such file" in run("reopen", session, "add missing.pdf").stdout
    assert "only a chat thread" in run("reopen", session, "watch").stdout
    assert run("export", session, "json", "RIS", "--out", "saved").exit_code == 0
    assert json.loads(Path("saved/fibromyalgia-v2.json").read_text())["version"] == 2
    assert "Deleted" in run("reopen", session, "forget").stdout
    assert "fibromyalgia" not in run("history").stdout


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["reopen", "%"], "No session matches"),
        (["export", "last", "docx"], "cannot export docx"),
        (["export", "ris"], "export last ris"),
    ],
)
def test_a_wrong_session_or_format_exits_2(arguments, said):
    result = run(*arguments)
    assert result.exit_code == 2 and said in result.stderr


def test_on_a_terminal_ask_goes_on_with_follow_ups_except_with_json(sources, monkeypatch):
    monkeypatch.setattr(asking, "can_prompt", lambda: True)
    lines = (
        "what about duloxetine?",
        "what dose?",
        "export csv",
        "Any drugs to repurpose for fibromyalgia?",
        "status",
        "quit",
    )
    with create_pipe_input() as keys, create_app_session(input=keys, output=DummyOutput()):
        keys.send_text("".join(f"{line}\r" for line in lines))
        assert json.loads(run("ask", QUESTION, "--json").stdout)["outcome"] == "answered"
        result = run("ask", QUESTION)
    assert "Duloxetine: 60 mg" in result.stdout and result.stdout.count("Top candidates") == 2
    assert Path("fibromyalgia.csv").exists()
    assert re.search(r"reopen (\w+)", result.stderr)[1] in run("history", "repurpose").stdout
