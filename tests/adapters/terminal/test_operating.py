import pytest
from typer.testing import CliRunner

from deepboner.adapters.terminal.cli import app


def deepboner(*arguments, **env):
    return CliRunner().invoke(app, arguments, env=env, catch_exceptions=False)


def test_doctor_passes_a_sound_installation(each_database, sources):
    result = deepboner("doctor")
    assert result.exit_code == 0 and "FAIL" not in result.stdout
    assert "ok    PubMed" in result.stdout and "ok    Database" in result.stdout
    assert "[hidden]" not in result.stdout


@pytest.mark.parametrize(("down", "status"), [("pubmed", 1), (None, 3)])
def test_doctor_says_how_to_mend_a_source(sources, down, status):
    sources.fail(down, 403)
    result = deepboner("doctor", NCBI_API_KEY="key-123456")
    assert result.exit_code == status
    assert "DEEPBONER_PUBMED_URL" in result.stdout and "key-123456" not in result.stdout


def test_doctor_goes_on_past_a_fault(sources, tmp_path):
    (tmp_path / "notes").write_text("Not a database. " * 100)
    result = deepboner("doctor", DATABASE_URL="sqlite:///notes")
    assert result.exit_code == 2
    assert "FAIL  Database" in result.stdout and "ok    PubMed" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "env", "said"),
    [
        (["serve"], {}, "No chat platform has a token"),
        (["serve"], {"DYNO": "bot.1"}, "Heroku dyno, whose disk is wiped"),
        (["worker"], {"DYNO": "worker.1"}, "Set DATABASE_URL to a PostgreSQL"),
        (["copy", "db.example"], {}, "postgresql://USER"),
        (["delete"], {}, "--older-than"),
        (["delete", "--user", "", "--older-than", "0", "--yes"], {}, "needs an id"),
    ],
)
def test_what_cannot_work_is_refused_with_the_reason(sources, arguments, env, said):
    result = deepboner(*arguments, **env)
    assert result.exit_code == 2 and said in result.stderr


def test_delete_asks_first_and_a_backup_keeps_what_it_deletes(sources):
    deepboner("ask", "What might help fibromyalgia?", DEEPBONER_MAX_ROUNDS="1")
    assert deepboner("backup", "saved").exit_code == 0
    assert "No session matches" in deepboner("delete", "--older-than", "1").stdout
    assert "match: 1. Add --yes" in deepboner("delete", "--older-than", "0").stderr
    assert deepboner("delete", "--older-than", "0", "--yes").stdout == "Sessions deleted: 1.\n"
    assert "copied: 1" in deepboner("copy", "sqlite:///restored", DATABASE_URL="sqlite:///saved").stdout
