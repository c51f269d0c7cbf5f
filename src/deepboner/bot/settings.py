"""Every setting, from the environment or `.env`. Each field is its variable in lower case."""

import os
import re
from difflib import get_close_matches
from io import StringIO
from pathlib import Path
from typing import Literal

import platformdirs
import sqlalchemy as sa
from dotenv import dotenv_values
from dotenv.parser import parse_stream
from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from deepboner.bot.chat_options import ChatOptions
from deepboner.research.agents.model.options import ModelOptions
from deepboner.research.decoding import decode
from deepboner.research.sources.options import SourceOptions

_SHORTEST_SECRET = 6
_MISSPELT = 0.9
_URL_FORMS = "give postgresql://USER:PASSWORD@HOST/NAME or sqlite:///FILE"


class SettingsError(Exception):
    """The message names each bad setting and never shows its value, which may be a key."""


class Settings(BaseSettings, SourceOptions, ModelOptions, ChatOptions):
    model_config = SettingsConfigDict(env_ignore_empty=True, extra="ignore", hide_input_in_errors=True)

    deepboner_home: Path = Field(default_factory=lambda: platformdirs.user_data_path("deepboner"))
    database_url: SecretStr | None = None
    deepboner_max_rounds: int | None = Field(default=None, ge=1)
    deepboner_slots: int = Field(default=8, ge=1)
    """How many sessions one process advances at once."""
    deepboner_cache_mb: int = Field(default=500, ge=0)
    deepboner_keep_days: int = Field(default=0, ge=0)
    """Delete sessions untouched for this long. 0 keeps them."""
    deepboner_hpo_url: str = (
        "https://github.com/obophenotype/human-phenotype-ontology/releases/latest/download"
    )
    """The folder that `deepboner hpo install` downloads from."""

    deepboner_user_daily_limit: int = Field(default=20, ge=0)
    deepboner_daily_limit: int = Field(default=200, ge=0)
    deepboner_channels: str = ""
    """The ids of the channels to serve. Empty serves all."""
    deepboner_direct_messages: bool = True
    deepboner_serve_outsiders: bool = False
    deepboner_library_on_discord: bool = False
    deepboner_library_in_shared_channels: bool = False
    deepboner_web_password: SecretStr | None = None
    """Guards the page of `deepboner web`, which needs it on any address but loopback."""

    deepboner_log_level: Literal["debug", "info", "warning", "error"] = "info"
    deepboner_metrics_port: int | None = Field(default=None, ge=1, le=65535)
    deepboner_metrics_host: str = "127.0.0.1"

    @field_validator("deepboner_home")
    @classmethod
    def _absolute(cls, home: Path) -> Path:
        return home.expanduser().absolute()

    @field_validator("deepboner_log_level", mode="before")
    @classmethod
    def _any_case(cls, level: str) -> str:
        return level.lower()

    @field_validator("database_url")
    @classmethod
    def _known_database(cls, url: SecretStr | None) -> SecretStr | None:
        if url:
            parse_database_url(url.get_secret_value())
        return url

    @field_validator("deepboner_channels")
    @classmethod
    def _only_channel_ids(cls, channels: str) -> str:
        if not all(re.fullmatch(r"[cg][a-z]*\d[a-z\d]*|\d+", name) for name in _listed(channels)):
            raise ValueError("give channel ids such as C0123ABCD, separated by commas, and not channel names")
        return channels

    @property
    def database(self) -> sa.URL:
        if self.database_url:
            return parse_database_url(self.database_url.get_secret_value())
        return sa.URL.create("sqlite", database=str(self.deepboner_home / "deepboner.sqlite"))

    @property
    def channels(self) -> set[str]:
        return _listed(self.deepboner_channels)

    def without_secrets(self, text: str) -> str:
        secrets = [value.get_secret_value() for _, value in self if isinstance(value, SecretStr)]
        if self.database_url and not (self.database.password or self.database.query):
            secrets.remove(self.database_url.get_secret_value())
        # Hiding a very short password would blot out ordinary words, and so give it away.
        for secret in sorted([*secrets, self.database.password or ""], key=len, reverse=True):
            text = text.replace(secret, "[hidden]") if len(secret) >= _SHORTEST_SECRET else text
        return text


def load_settings() -> Settings:
    """The environment wins over `.env` in the working folder."""
    in_environment = {name.lower() for name, value in os.environ.items() if value}
    values = {name: value for name, value in _read_dotenv(Path(".env")).items() if name not in in_environment}
    try:
        return Settings(**values)  # type: ignore[arg-type]
    except ValidationError as error:
        faults = [
            f"{'_'.join(map(str, fault['loc'][:1])).upper() or 'A setting'} is not valid: "
            f"{fault['msg'].removeprefix('Value error, ').rstrip('.')}."
            for fault in error.errors()
        ]
        raise SettingsError("\n".join(faults)) from None


def parse_database_url(text: str) -> sa.URL:
    try:
        url = sa.make_url(text.strip())
    except (sa.exc.ArgumentError, ValueError):
        raise ValueError(_URL_FORMS) from None
    backend = url.drivername.partition("+")[0].lower()
    if backend in ("postgres", "postgresql"):
        return url.set(drivername="postgresql")
    if backend != "sqlite" or url.database in (None, "", ":memory:"):
        raise ValueError(_URL_FORMS)
    return sa.URL.create("sqlite", database=str(Path(url.database or "").expanduser().absolute()))


def _read_dotenv(path: Path) -> dict[str, str]:
    """Windows editors and shells save it with a byte-order mark or as UTF-16, hence `decode`."""
    try:
        text = decode(path.read_bytes()) if path.is_file() else ""
    except (OSError, ValueError) as error:
        raise SettingsError(f"The file .env cannot be read: {error}") from error
    _refuse_lost_lines(text)
    values = {
        name.lower(): value for name, value in dotenv_values(stream=StringIO(text, None)).items() if value
    }
    return {name: value for name, value in values.items() if name in Settings.model_fields}


def _refuse_lost_lines(text: str) -> None:
    """A limit or an allow-list that is skipped in silence would leave the bot open. Others' lines may be."""
    for line in parse_stream(StringIO(text, None)):
        name = re.search(r"\bdeepboner_\w+|\bdatabase_url", line.original.string.partition("=")[0].lower())
        if not name or not (line.error or line.key):
            continue
        if name[0] in Settings.model_fields:
            if line.value is None:
                raise SettingsError(f"In .env, write {name[0].upper()}=value, with any quote closed.")
        elif meant := get_close_matches(name[0], Settings.model_fields, 1, _MISSPELT):
            raise SettingsError(f"In .env, {name[0].upper()} is no setting. Did you mean {meant[0].upper()}?")


def _listed(text: str) -> set[str]:
    return set(re.findall(r"[^,;\s]+", text.casefold()))
