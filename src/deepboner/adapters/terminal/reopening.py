"""The terminal's past sessions. Those of chat threads are left to their threads."""

from pathlib import Path

from deepboner.adapters.terminal.asking import make_folder
from deepboner.adapters.terminal.platform import YOU, TerminalPlatform
from deepboner.adapters.terminal.prompting import can_prompt, follow_up, keep_talking
from deepboner.adapters.terminal.running import BAD_INPUT, fail
from deepboner.adapters.terminal.screen import printable, show
from deepboner.bot.clock import system_clock
from deepboner.bot.conversation.history import history
from deepboner.bot.conversation.research import KIND
from deepboner.bot.conversation.results import formats_in, result_card, result_files
from deepboner.bot.local import open_local_bot
from deepboner.bot.services import Services, open_services
from deepboner.bot.settings import Settings
from deepboner.bot.store.sessions import Session
from deepboner.bot.store.tables import sessions
from deepboner.research.prose import heading
from deepboner.research.report.assemble import assemble
from deepboner.research.report.formats import FORMATS
from deepboner.research.state import State


async def list_sessions(settings: Settings, *, words: list[str]) -> None:
    terminal = TerminalPlatform(None, results_on_stdout=True)
    async with open_services(_without_model(settings), system_clock, limited=False) as services:
        show(terminal.results, (await history(services, terminal, "", YOU, words)).blocks)


async def reopen_session(settings: Settings, *, name: str, text: str, out: Path | None) -> int:
    make_folder(out)
    terminal = TerminalPlatform(out, results_on_stdout=True)
    async with open_local_bot(settings, terminal, report_files=terminal.report_files) as bot:
        session = await _find(bot.services, name)
        if session.busy:
            fail("That session is running in another terminal. Reopen it when that run has ended.")
        if text:
            await follow_up(bot, terminal, session, text)
        else:
            report = assemble(await bot.services.sessions.load(session, State))
            show(terminal.results, [heading(session.title), *(await result_card(report, session)).blocks])
            if can_prompt():
                await keep_talking(bot, terminal, session)
    return BAD_INPUT if terminal.unsaved else 0


async def export_session(settings: Settings, *, name: str, wanted: list[str], out: Path | None) -> int:
    if name.lower() in FORMATS:
        fail(f"Name the session first, as in `deepboner export last {name}`.")
    if unknown := [word for word in wanted if not formats_in(word)]:
        fail(f"I cannot export {printable(unknown[0])}. The formats are {', '.join(FORMATS)}.")
    make_folder(out)
    terminal = TerminalPlatform(out, results_on_stdout=True)
    async with open_services(_without_model(settings), system_clock, limited=False) as services:
        session = await _find(services, name)
        report = assemble(await services.sessions.load(session, State))
    replies = await result_files(report, formats_in(" ".join(wanted)))
    if not replies:
        fail("This report has no candidate to draw.")
    for reply in replies:
        await terminal.show(session.place, reply)
    return BAD_INPUT if terminal.unsaved or any(reply.blocks for reply in replies) else 0


async def _find(services: Services, name: str) -> Session:
    own = [
        sessions.c.platform == TerminalPlatform.name,
        sessions.c.kind == KIND,
        sessions.c.status.not_in(("declined", "failed")),
    ]
    name = printable(name.strip().lower().encode(errors="replace").decode())
    named = [] if name == "last" else [sessions.c.id.startswith(name, autoescape=True)]
    found = await services.sessions.find(*own, *named, limit=2 if named else 1)
    if len(found) != 1:
        problem = "Several sessions begin with" if found else "No session matches"
        fail(f"{problem} '{name}'. `deepboner history` lists them.")
    return found[0]


def _without_model(settings: Settings) -> Settings:
    """Opening a model costs a request, and reading what is stored needs none."""
    return settings.model_copy(update={"deepboner_model": None})
