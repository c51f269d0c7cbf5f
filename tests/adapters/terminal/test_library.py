import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from deepboner.adapters.terminal.cli import app
from deepboner.research.report.wording import INVENTED_TAG

TRIAL = """TY  - JOUR
TI  - Colchicine for gout: a randomised trial
AB  - We randomised 200 patients with gout. Colchicine significantly reduced pain compared with placebo.
ER  -
"""


@pytest.fixture(autouse=True)
def offline(monkeypatch, tmp_path):
    monkeypatch.setenv("DEEPBONER_SOURCES", "library")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "no models"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)


def run(*arguments):
    return CliRunner().invoke(app, arguments)


def test_an_imported_paper_answers_a_question_until_it_is_removed():
    Path("lab.ris").write_text(TRIAL)
    added = run("library", "add", "lab.ris")
    assert (added.exit_code, added.stdout) == (0, "lab.ris: 1 added\n")
    assert "could not be downloaded" in added.stderr
    assert "by keyword only" in added.stderr
    assert run("library", "add", "--no-download", "lab.ris").stdout == "lab.ris: 1 unchanged\n"
    assert run("library", "list").stdout == "lab.ris: 1 record\n"
    assert run("library", "list", "lab.ris").stdout.endswith("\tColchicine for gout: a randomised trial\n")

    report = json.loads(run("ask", "--json", "What drugs help gout?").stdout)
    assert [candidate["drug"] for candidate in report["candidates"]] == ["colchicine"]
    assert any("keyword only" in notice for notice in report["notices"])

    assert run("library", "remove", "lab.ris").stdout == "lab.ris: 1 record removed\n"
    assert run("library", "remove", "lab.ris").exit_code == 2
    assert "empty" in run("library", "list").stdout


def test_a_bad_file_is_named_and_the_others_are_imported():
    Path("exports/deep").mkdir(parents=True)
    Path("exports/deep/lab.RIS").write_text(f"{TRIAL}TY  - JOUR\nTI  - {INVENTED_TAG} A demo paper\nER  -\n")
    Path("exports/notes.docx").write_text("not for import")
    Path("empty").mkdir()
    result = run("library", "add", "--no-download", "missing.ris", "empty", "exports")
    assert result.exit_code == 2
    assert result.stdout.endswith("lab.RIS: 1 added\n")
    assert "missing.ris was not imported. It cannot be opened" in result.stderr
    assert "empty was not imported. It is a folder" in result.stderr
    assert "line 5 is one of the demo’s invented records" in result.stderr
