"""The life of a long-running process: it starts, runs until it is told to end, and ends in time."""

import asyncio
import gc
import logging
import socket
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from deepboner.adapters.ending import cancel_when_told
from deepboner.adapters.platforms import chat_platforms
from deepboner.adapters.terminal.running import fail
from deepboner.bot.operating.hosts import refuse_passing_disk
from deepboner.bot.platform import Platform
from deepboner.bot.serving import Displaced, open_serving_bot
from deepboner.bot.settings import Settings, SettingsError

log = logging.getLogger(__name__)

# Reading abstracts in threads competes with the loop for Python's one lock. Few threads and quick
# hand-overs keep acknowledgements prompt.
_THREADS = 4
_SWITCH_SECONDS = 0.0002


class _Threads(ThreadPoolExecutor):
    """The loop looks host names up in its threads too. Discord's acknowledgement may need that, and must not
    queue behind abstracts and PDFs."""

    def __init__(self) -> None:
        super().__init__(_THREADS)
        self._lookups = ThreadPoolExecutor()

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        if fn in (socket.getaddrinfo, socket.getnameinfo):
            return self._lookups.submit(fn, *args, **kwargs)
        return super().submit(fn, *args, **kwargs)


async def serve_chat(settings: Settings, *, advances: bool) -> None:
    refuse_passing_disk(settings)
    if not (platforms := chat_platforms(settings)):
        raise SettingsError(
            "No chat platform has a token. Set SLACK_BOT_TOKEN and SLACK_APP_TOKEN, or DISCORD_TOKEN, in the "
            'environment or in .env. To try it without them, run: deepboner ask "your question"'
        )
    sys.setswitchinterval(_SWITCH_SECONDS)
    await _until_told(settings, platforms, advances=advances)


async def work(settings: Settings) -> None:
    refuse_passing_disk(settings)
    await _until_told(settings, [], advances=True)


async def _until_told(settings: Settings, platforms: Sequence[Platform], *, advances: bool) -> None:
    asyncio.get_running_loop().set_default_executor(_Threads())
    cancel_when_told()
    try:
        async with open_serving_bot(settings, platforms, advances=advances) as bot:
            # Otherwise every full collection walks the vocabularies, and holds up acknowledgements meanwhile.
            gc.freeze()
            await bot.background.failure()
    except asyncio.CancelledError:
        log.info("Ended. Unfinished sessions go on with the next process.")
    except Displaced as error:
        fail(str(error), 1)
