import re
from pathlib import Path

import pytest

from deepboner.bot.settings import Settings, SettingsError, load_settings

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_dotenv_is_read_however_it_was_saved_and_the_environment_wins(monkeypatch, encoding):
    lines = ["DEEPBONER_SLOTS = 3", "export deepboner_max_rounds='2' # few", "DEEPBONER_MODEL=", "OTHER=1"]
    Path(".env").write_text("\n".join([*lines, "DEEPBONER_CACHE_MB=1"]), encoding=encoding, newline="\r\n")
    monkeypatch.setenv("DEEPBONER_CACHE_MB", "7")
    found = load_settings()
    assert (found.deepboner_slots, found.deepboner_max_rounds, found.deepboner_model) == (3, 2, None)
    assert found.deepboner_cache_mb == 7


@pytest.mark.parametrize(
    "line",
    [
        "DEEPBONER_CHANNELS: C0123ABCD",
        "set DEEPBONER_CHANNELS=C0123ABCD",
        'DEEPBONER_CHANNELS="C0123ABCD',
        "DEEPBONER_CHANNEL=C0123ABCD",
    ],
)
def test_a_line_that_would_be_skipped_is_named(line):
    others = "# DEEPBONER_SLOTS is for later\nnot ours: at all\nDEEPBONER_TEST_DATA=data\n"
    Path(".env").write_text(others)
    load_settings()
    Path(".env").write_text(f"{others}{line}\n")
    with pytest.raises(SettingsError, match="DEEPBONER_CHANNELS") as raised:
        load_settings()
    assert "C0123ABCD" not in str(raised.value)


@pytest.mark.parametrize("scheme", ["postgres", "postgresql", "postgresql+asyncpg"])
def test_every_spelling_of_postgres_is_one(scheme):
    url = Settings(database_url=f"{scheme}://me:hunter22@db.example/lab?sslmode=require").database
    assert (url.drivername, url.password, url.query) == ("postgresql", "hunter22", {"sslmode": "require"})


def test_every_bad_setting_is_named_and_no_value_is_shown(monkeypatch):
    bad = {
        "DATABASE_URL": "mysql://me:hunter22@db/lab",
        "DEEPBONER_SLOTS": "0",
        "DEEPBONER_CHANNELS": "#general",
    }
    for name, value in bad.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(SettingsError) as raised:
        load_settings()
    assert {line.split()[0] for line in str(raised.value).splitlines()} == set(bad)
    assert "hunter22" not in str(raised.value)


@pytest.mark.parametrize("page", [".env.example", "docs/settings.md"])
def test_every_setting_is_documented(page):
    named = set(re.findall(r"[A-Z][A-Z_]+", (ROOT / page).read_text()))
    assert {name.upper() for name in Settings.model_fields} <= named


def test_the_example_file_changes_nothing_as_it_is():
    defaults = load_settings()
    Path(".env").write_bytes((ROOT / ".env.example").read_bytes())
    assert load_settings() == defaults
