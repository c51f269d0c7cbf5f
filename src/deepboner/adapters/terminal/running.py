"""How every command starts, and how it ends on a fault that the user can mend."""

import asyncio
import logging
import sys
from collections.abc import Callable, Coroutine
from typing import Any, NoReturn, TypeVar

import typer

from deepboner.bot.operating.logs import configure_logs
from deepboner.bot.platform import PlatformSetupError
from deepboner.bot.settings import Settings, SettingsError, load_settings
from deepboner.bot.store.errors import DatabaseError
from deepboner.research.agents.model.options import ModelSetupError

T = TypeVar("T")

BAD_INPUT = 2
NO_SOURCE = 3


def fail(message: str, status: int = BAD_INPUT) -> NoReturn:
    typer.echo(message, err=True)
    raise typer.Exit(status)


def run(command: Callable[[Settings], Coroutine[Any, Any, T]], *, service: bool = False) -> T:
    """Run a command with the settings. A `service` logs what it does; other commands log only errors."""
    try:
        settings = load_settings()
        level = settings.deepboner_log_level
        configure_logs(level if service or level == "debug" else "error", settings.without_secrets)
        # psycopg cannot work on the loop that Windows has by default.
        needs_selector = sys.platform == "win32" and settings.database.drivername == "postgresql"
        with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop if needs_selector else None) as runner:
            return runner.run(command(settings))
    except (SettingsError, DatabaseError, ModelSetupError, PlatformSetupError) as error:
        fail(str(error))
    except (typer.Exit, typer.Abort):
        raise
    except Exception:
        if not service:
            raise
        # Python's own traceback would put the exception's text, which may quote a question, in the log.
        logging.getLogger(__name__).exception("Ended by a fault.")
        raise typer.Exit(1) from None
