"""Attached files. They wait in a private folder from the moment that they are chosen until they are read."""

import asyncio
import secrets
import shutil
import tempfile
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from deepboner.bot.conversation.cases.uploads import MOST_BYTES
from deepboner.bot.messages import Upload
from deepboner.bot.platform import Refused

MOST_MEGABYTES = MOST_BYTES // 10**6
"""A case takes the largest files. The bot applies the exact limit of each kind."""
LARGEST_UPLOAD = MOST_MEGABYTES * 2**20
"""In the unit of Gradio's refusal, so that it names the same number."""

_SECONDS_UNSENT = 30 * 60
_SECONDS_BETWEEN_SWEEPS = 60


class Uploads:
    def __init__(self, root: Path) -> None:
        self.folder = root / "chosen"
        """Gradio's, where a file lies under the hash of its content until it is sent."""
        self._sent = root / "sent"
        for folder in (self.folder, self._sent):
            folder.mkdir()

    def take(self, paths: list[str]) -> list[Upload]:
        """Move chosen files out of Gradio's folder. The paths come from the browser."""
        chosen = [self._chosen(path) for path in dict.fromkeys(paths)]
        return [self._move(path) for path in chosen]

    def discard(self, uploads: list[Upload]) -> None:
        for upload in uploads:
            Path(upload.location).unlink(missing_ok=True)

    def sweep(self) -> None:
        """Delete what was chosen and never sent."""
        for entry in self.folder.iterdir():
            with suppress(FileNotFoundError):
                if time.time() - entry.stat().st_mtime > _SECONDS_UNSENT:
                    shutil.rmtree(entry) if entry.is_dir() else entry.unlink()

    def _chosen(self, given: str) -> Path:
        with suppress(OSError, ValueError):
            path = Path(given).resolve()
            if path.parent.parent == self.folder.resolve() and path.is_file():
                return path
        raise Refused("An attached file is no longer here. Please attach it again.")

    def _move(self, path: Path) -> Upload:
        moved = path.rename(self._sent / secrets.token_hex(16))
        with suppress(OSError):
            path.parent.rmdir()
        return Upload(name=path.name, size=moved.stat().st_size, location=str(moved))


@asynccontextmanager
async def open_uploads(root: Path) -> AsyncIterator[Uploads]:
    """Each process has a folder under `root`, and holds a lock in it for as long as it lives."""
    _clear_abandoned(root)
    folder = _new_folder(root)
    try:
        with FileLock(folder / "lock"):
            uploads = Uploads(folder)
            sweeping = asyncio.create_task(_keep_swept(uploads))
            try:
                yield uploads
            finally:
                sweeping.cancel()
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _new_folder(root: Path) -> Path:
    root.mkdir(mode=0o700, parents=True, exist_ok=True)
    return Path(tempfile.mkdtemp(dir=root))


def _clear_abandoned(root: Path) -> None:
    """A process that was killed could not delete its own."""
    for sent in root.glob("*/sent"):
        with suppress(Timeout):
            FileLock(sent.parent / "lock").acquire(blocking=False).lock.release()
            shutil.rmtree(sent.parent, ignore_errors=True)


async def _keep_swept(uploads: Uploads) -> None:
    while True:
        await asyncio.sleep(_SECONDS_BETWEEN_SWEEPS)
        await asyncio.to_thread(uploads.sweep)
