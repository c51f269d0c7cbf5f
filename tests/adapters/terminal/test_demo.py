import json
import os
from pathlib import Path

from typer.testing import CliRunner

from deepboner.adapters.terminal.cli import app
from deepboner.research.evidence.findings import GRADES
from deepboner.research.report.formats import FORMATS
from deepboner.research.report.wording import INVENTED


def test_the_engine_finds_every_grade_and_sets_the_retraction_aside():
    report = json.loads(CliRunner().invoke(app, ["demo", "--json"]).stdout)
    assert tuple(candidate["grade"] for candidate in report["candidates"]) == GRADES
    assert "illusetron" not in [candidate["drug"] for candidate in report["candidates"]]
    assert sum(record["retracted"] for record in report["records"]) == 1
    assert {search["source"] for search in report["searches"]} == {"demo"}
    assert report["invented"]


def test_every_output_is_marked_and_nothing_is_stored():
    result = CliRunner().invoke(app, ["demo", "--out", "saved"])
    assert result.exit_code == 0
    assert result.stdout.startswith(INVENTED)
    assert all(INVENTED in reply for reply in result.stderr.split("\n\n") if reply.startswith("Round"))
    assert [file.name.split("-")[0] for file in Path("saved").iterdir()] == ["invented"] * len(FORMATS)
    assert "Terminated: “Too few patients enrolled”" in next(Path("saved").glob("*.md")).read_text("utf-8")
    assert not Path(os.environ["DEEPBONER_HOME"]).exists()


def test_a_folder_that_cannot_be_made_is_named():
    Path("taken").touch()
    result = CliRunner().invoke(app, ["demo", "--out", "taken"])
    assert result.exit_code == 2
    assert "cannot be saved in taken" in result.stderr
