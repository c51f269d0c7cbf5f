import os
import re
from pathlib import Path

import pytest

import deepboner
from tests.standins.hpo import share_indexes

MANUAL = (Path(__file__).parents[2] / "docs" / "python.md").read_text(encoding="utf-8")
RESEARCH_EXAMPLE, GENES_EXAMPLE = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)


async def test_the_manuals_research_example_runs_inside_an_event_loop(sources, capsys, tmp_path):
    exec(RESEARCH_EXAMPLE, {})
    printed = capsys.readouterr().out
    assert "Round 1" in printed
    assert "amitriptyline moderate ['Amitriptyline significantly reduced pain" in printed
    assert "**Duloxetine**" in printed
    assert (tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")
    assert not list(tmp_path.rglob("*.sqlite*"))


def test_the_manuals_genes_example_runs(capsys):
    share_indexes(Path(os.environ["DEEPBONER_HOME"]))
    exec(GENES_EXAMPLE, {})
    assert re.search(r"^[123] MECP2 ", capsys.readouterr().out, re.MULTILINE)


def test_an_unclear_question_raises_the_documented_error(sources):
    with pytest.raises(deepboner.UnclearQuestion):
        deepboner.ask("Who won the match?")


def test_a_rare_disease_with_no_literature_is_widened_to_its_lookalikes(sources):
    share_indexes(Path(os.environ["DEEPBONER_HOME"]))
    report = deepboner.ask("What might help Angelman syndrome?").report
    similar = [concept.name for concept in report.plan.similar]
    assert len(similar) == 2
    assert "Angelman syndrome" not in similar
    assert any(similar[0].lower() in search.query.lower() for search in report.searches)
