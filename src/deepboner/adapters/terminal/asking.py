"""One question, put to a bot that runs in this process."""

import sys
from pathlib import Path

from deepboner.adapters.terminal.platform import YOU, TerminalPlatform
from deepboner.adapters.terminal.prompting import can_prompt, converse, keep_talking
from deepboner.adapters.terminal.running import BAD_INPUT, NO_SOURCE, fail
from deepboner.adapters.terminal.screen import show
from deepboner.bot.local import open_local_bot
from deepboner.bot.settings import Settings
from deepboner.research.prose import code, note, paragraph
from deepboner.research.report.assemble import assemble
from deepboner.research.report.formats import export
from deepboner.research.state import State


async def research(settings: Settings, *, question: str, deep: bool, as_json: bool, out: Path | None) -> int:
    """Returns the exit status."""
    make_folder(out)
    terminal = TerminalPlatform(out, results_on_stdout=not as_json)
    async with open_local_bot(settings, terminal, report_files=terminal.report_files) as bot:
        message = terminal.message(terminal.new_thread(YOU), YOU, question, deep=deep)
        session = await converse(bot, terminal, message)
        if session is None or session.status != "idle":
            return 1 if session and session.status == "failed" else BAD_INPUT
        report = assemble(await bot.services.sessions.load(session, State))
        if can_prompt() and not as_json and report.outcome != "sources_unavailable":
            await keep_talking(bot, terminal, session)
            return BAD_INPUT if terminal.unsaved else 0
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
            terminal.progress,
            [
                note(
                    code(f"deepboner export {session.id}"),
                    " or ",
                    code("--out DIR"),
                    " saves the full report.",
                )
            ],
        )
    return BAD_INPUT if terminal.unsaved else 0


def make_folder(folder: Path | None) -> None:
    try:
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        fail(f"--out needs a folder, and {folder} cannot be one: {error.strerror}.")
