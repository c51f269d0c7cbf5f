"""The page's process: it takes its address, runs the bot behind it, and ends when it is told to."""

import asyncio
import errno
import os
import socket
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from ipaddress import ip_address
from pathlib import Path

import uvicorn
from fastapi import FastAPI
from starlette.types import ASGIApp

from deepboner.adapters.ending import cancel_when_told
from deepboner.adapters.web.gate import Gate
from deepboner.adapters.web.platform import WebPlatform
from deepboner.adapters.web.threads import Threads
from deepboner.adapters.web.uploads import open_uploads
from deepboner.adapters.web.visitors import SHORTEST_PASSWORD, Password
from deepboner.bot.conversation.kinds import warm_up
from deepboner.bot.local import LocalBot, open_local_bot
from deepboner.bot.settings import Settings, SettingsError

_SECONDS_FOR_REQUESTS = 2


async def serve(settings: Settings, *, host: str, port: int, announce: Callable[[str], None]) -> None:
    cancel_when_told()
    with _listen(host, port, guarded=bool(_password(settings))) as listener, suppress(asyncio.CancelledError):
        async with open_site(settings) as (site, bot), _answering(site, listener):
            await asyncio.to_thread(warm_up)
            announce(f"Ready at {_address(listener)} (Ctrl-C ends it)")
            await bot.failure()


@asynccontextmanager
async def open_site(settings: Settings) -> AsyncIterator[tuple[ASGIApp, LocalBot]]:
    """Daily limits apply wherever there is a password, since then the page is shared."""
    password, platform = _password(settings), WebPlatform()
    async with (
        open_local_bot(settings, platform, limited=bool(password)) as bot,
        open_uploads(settings.deepboner_home / "web-uploads") as uploads,
        Threads(bot, platform, uploads) as threads,
    ):
        _confine_gradio(uploads.folder)
        from deepboner.adapters.web.page import mount_page

        app = FastAPI(openapi_url=None)
        app.include_router(threads.routes)
        mount_page(app)
        yield Gate(app, Password(password) if password else None), bot


def _confine_gradio(folder: Path) -> None:
    """Gradio reads these as it is imported. Those set for other pages could turn on sharing or its editor."""
    for name in [name for name in os.environ if name.startswith("GRADIO_")]:
        del os.environ[name]
    os.environ.update(GRADIO_ANALYTICS_ENABLED="False", GRADIO_TEMP_DIR=str(folder))


def _password(settings: Settings) -> str:
    password = settings.deepboner_web_password.get_secret_value() if settings.deepboner_web_password else ""
    if 0 < len(password) < SHORTEST_PASSWORD:
        raise SettingsError(f"DEEPBONER_WEB_PASSWORD needs at least {SHORTEST_PASSWORD} characters.")
    return password


def _listen(host: str, port: int, *, guarded: bool) -> socket.socket:
    try:
        found = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
        family, _, _, _, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
        if not (guarded or ip_address(address[0]).is_loopback):
            raise SettingsError(
                f"Other machines can reach {host}, so the page needs a password. "
                "Set DEEPBONER_WEB_PASSWORD in the environment or in .env (on Hugging Face Spaces, "
                "as a secret), or use --host 127.0.0.1."
            )
        return socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise SettingsError(
                f"Port {port} is in use. Stop the program that holds it, or choose another with --port."
            ) from error
        raise SettingsError(
            f"Cannot listen on {host}, port {port}: {error}. Check --host and --port."
        ) from error


def _address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = "localhost" if ip_address(host).is_unspecified else f"[{host}]" if ":" in host else host
    return f"http://{host}:{port}"


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """They are handled for the whole process, which has more to close than this server."""
        yield


@asynccontextmanager
async def _answering(site: ASGIApp, listener: socket.socket) -> AsyncIterator[None]:
    # Gradio's lifespan starts only its queue, which the page does not use.
    config = uvicorn.Config(
        site,
        lifespan="off",
        ws="none",
        log_config=None,
        access_log=False,
        timeout_graceful_shutdown=_SECONDS_FOR_REQUESTS,
    )
    server = _Server(config)
    serving = asyncio.create_task(server.serve([listener]))
    try:
        yield
    finally:
        server.should_exit = True
        await serving
