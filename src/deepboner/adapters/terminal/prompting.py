"""Follow-ups and steering, typed after a result."""

import asyncio
import contextlib
import shlex
import signal
import sys
from pathlib import Path

from rich.live import Live
from rich.spinner import Spinner

from deepboner.adapters.terminal.platform import YOU, TerminalPlatform
from deepboner.adapters.terminal.screen import show
from deepboner.bot.local import LocalBot
from deepboner.bot.messages import Incoming, Upload
from deepboner.bot.store.sessions import Session
from deepboner.research.prose import code, note

_GOODBYES = ("quit", "exit", "q", "bye")


def can_prompt() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


async def converse(bot: LocalBot, terminal: TerminalPlatform, message: Incoming) -> Session | None:
    """Returns the session that the next message is about. Ctrl-C says `stop`, and a second one exits."""
    loop = asyncio.get_running_loop()
    stop_message = terminal.message(message.place, YOU, "stop")

    async def say_stop() -> None:
        running = await bot.services.sessions.at(message.place)
        meant = running.id if running and running.busy else message.session
        await bot.desk.receive(stop_message.model_copy(update={"session": meant}))

    def stop(_signal: int, _frame: object) -> None:
        signal.signal(signal.SIGINT, before)
        asyncio.run_coroutine_threadsafe(say_stop(), loop)

    earlier = await bot.services.sessions.at(message.place)
    await bot.desk.receive(message)
    before = signal.signal(signal.SIGINT, stop)
    try:
        with Live(
            Spinner("dots", "Working"), console=terminal.progress, transient=True, redirect_stdout=False
        ):
            await bot.settled()
    finally:
        signal.signal(signal.SIGINT, before)
    latest = await bot.services.sessions.at(message.place)
    if message.session is None:
        return latest
    own = await bot.services.sessions.get(message.session)
    is_new = own and latest and earlier and latest.id != earlier.id
    return latest if is_new and latest and latest.status != "declined" else own


async def follow_up(bot: LocalBot, terminal: TerminalPlatform, session: Session, text: str) -> Session | None:
    """Returns None once the session is forgotten."""
    terminal.answering = True
    text, uploads = _attachments(text.encode(errors="replace").decode())
    message = terminal.message(session.place, YOU, text)
    return await converse(
        bot, terminal, message.model_copy(update={"session": session.id, "uploads": uploads})
    )


async def keep_talking(bot: LocalBot, terminal: TerminalPlatform, first: Session) -> None:
    from prompt_toolkit import PromptSession

    prompt = PromptSession[str]("> ")
    hint = note(
        "Ask a follow-up or a new question. ", code("help"), " shows more, and ", code("quit"), " ends."
    )
    show(terminal.progress, [hint])
    session: Session | None = first
    while session:
        try:
            text = (await prompt.prompt_async(handle_sigint=False, set_exception_handler=False)).strip()
        except (EOFError, KeyboardInterrupt):
            text = "quit"
        if text.lower() in _GOODBYES:
            show(terminal.progress, [note("Come back with ", code(f"deepboner reopen {session.id}"), ".")])
            return
        if text:
            session = await follow_up(bot, terminal, session, text)


def _attachments(text: str) -> tuple[str, list[Upload]]:
    """`add paper.pdf` attaches a file, whether its path is typed, quoted or dragged in."""
    verb, _, rest = text.partition(" ")
    if verb.lower() not in ("add", "attach"):
        return text, []
    spellings = [[rest.strip().strip("'\"")]]
    with contextlib.suppress(ValueError):
        spellings.append(shlex.split(rest))
    for names in spellings:
        with contextlib.suppress(OSError, RuntimeError, ValueError):
            paths = [Path(name).expanduser() for name in names]
            if paths and all(path.is_file() for path in paths):
                return "add", [Upload(name=p.name, size=p.stat().st_size, location=str(p)) for p in paths]
    name = spellings[0][0]
    if name.lower().endswith((".pdf", ".ris", ".nbib", ".bib")) and "://" not in name:
        # Reading it fails, with the system's own reason.
        return "add", [Upload(name=name, size=0, location=name)]
    return text, []
