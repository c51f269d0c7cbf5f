"""Logs as JSON lines that name the session, and hold no question and no key.

The text of an exception or of another library's message can quote anything that passed through it. So an
exception is logged as its type and its frames, and another library's message as the line that wrote it.
"""

import json
import logging
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime
from pathlib import PurePath

_session: ContextVar[str | None] = ContextVar("session", default=None)
_MOST_CAUSES = 6
_OWN = ("deepboner.adapters", "deepboner.bot", "deepboner.research")


@contextmanager
def about_session(session_id: str | None) -> Iterator[None]:
    token = _session.set(session_id)
    try:
        yield
    finally:
        _session.reset(token)


class JsonLines(logging.Formatter):
    def __init__(self, without_secrets: Callable[[str], str]) -> None:
        super().__init__()
        self._without_secrets = without_secrets

    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "session": _session.get(),
            "message": self._message(record),
            "errors": _describe(record.exc_info[1]) if record.exc_info else None,
        }
        return json.dumps({name: value for name, value in entry.items() if value})

    def _message(self, record: logging.LogRecord) -> str:
        # DBOS is given only ids.
        if not record.name.startswith((*_OWN, "dbos")):
            return f"Text withheld; see {_short(record.pathname)}:{record.lineno}."
        return self._without_secrets(record.getMessage())


def configure_logs(level: str, without_secrets: Callable[[str], str]) -> None:
    """Send this process's logs to stderr. Other libraries are heard only from warnings up."""
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines(without_secrets))
    logging.basicConfig(
        handlers=[handler], level=logging.ERROR if level == "error" else logging.WARNING, force=True
    )
    for name in _OWN:
        logging.getLogger(name).setLevel(level.upper())
    # Given a handler, DBOS adds none of its own.
    logging.getLogger("dbos").addHandler(logging.NullHandler())
    logging.captureWarnings(True)


def _describe(error: BaseException | None) -> list[dict[str, object]]:
    described: list[dict[str, object]] = []
    waiting = [error]
    while waiting and len(described) < _MOST_CAUSES:
        if (error := waiting.pop(0)) is None:
            continue
        frames = traceback.extract_tb(error.__traceback__)[-15:]
        entry: dict[str, object] = {
            "type": f"{type(error).__module__}.{type(error).__qualname__}",
            "frames": [f"{_short(frame.filename)}:{frame.lineno} {frame.name}" for frame in frames],
        }
        for name in ("errno", "sqlite_errorname", "sqlstate"):
            if code := getattr(error, name, None):
                entry["code"] = str(code)
        described.append(entry)
        waiting += [error.__cause__ or error.__context__, *getattr(error, "exceptions", ())]
    return described


def _short(path: str) -> str:
    return "/".join(PurePath(path).parts[-3:])
