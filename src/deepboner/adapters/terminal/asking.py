"""One question, put to a bot that runs in this process."""

import asyncio
import signal
import sys
from pathlib import Path

from rich.live import Live
from rich.spinner import Spinner

from deepboner.adapters.terminal.platform import TerminalPlatform
from deepboner.adapters.terminal.running import BAD_INPUT, NO_SOURCE, fail
from deepboner.adapters.terminal.screen import show
from deepboner.bot.local import LocalBot, open_local_bot
from deepboner.bot.messages import Incoming, Person
from deepboner.bot.services import REPORT_FILES
from deepboner.bot.settings import Settings
from deepboner.bot.store.sessions import Session
from deepboner.research.prose import code, note, paragraph
from deepboner.research.report.assemble import assemble
from deepboner.research.report.formats import export
from deepboner.research.state import State

YOU = Person(id="terminal", name="the terminal's user")


async def research(settings: Settings, *, question: str, deep: bool, as_json: bool, out: Path | None) -> int:
    """Returns the exit status."""
    if out:
        _make_folder(out)
    terminal = TerminalPlatform(out, results_on_stdout=not as_json)
    async with open_local_bot(settings, terminal, report_files=(*REPORT_FILES, "json") if out else ()) as bot:
        message = terminal.message(terminal.new_thread(YOU), YOU, question, deep=deep)
        session = await _converse(bot, terminal, message)
        if session is None or session.status != "idle":
            return 1 if session and session.status == "failed" else BAD_INPUT
        report = assemble(await bot.services.sessions.load(session, State))
    if as_json:
        sys.stdout.buffer.write(export(report, "json").content.rstrip() + b"\n")
    if report.outcome == "sources_unavailable":
        offer = paragraph(
            "Check your network, or see the whole job offline with ", code("deepboner demo"), "."
        )
        show(terminal.progress, [offer])
        return NO_SOURCE
    if not (out or as_json):
        show(
            terminal.progress, [note("Add ", code("--out DIR"), " to save the full report, with its quotes.")]
        )
    return BAD_INPUT if terminal.unsaved else 0


async def _converse(bot: LocalBot, terminal: TerminalPlatform, message: Incoming) -> Session | None:
    """The first Ctrl-C says `stop`, and the second ends the program."""
    loop = asyncio.get_running_loop()

    def stop(_signal: int, _frame: object) -> None:
        signal.signal(signal.SIGINT, before)
        asyncio.run_coroutine_threadsafe(bot.desk.receive(terminal.message(message.place, YOU, "stop")), loop)

    await bot.desk.receive(message)
    before = signal.signal(signal.SIGINT, stop)
    try:
        with Live(
            Spinner("dots", "Working"), console=terminal.progress, transient=True, redirect_stdout=False
        ):
            await bot.settled()
    finally:
        signal.signal(signal.SIGINT, before)
    return await bot.services.sessions.at(message.place)


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        fail(f"--out needs a folder, and {folder} cannot be one: {error.strerror}.")
