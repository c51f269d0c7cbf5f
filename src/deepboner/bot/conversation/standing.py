"""Where a session stands and what it stands on: `status` and `sources`."""

from asyncio import to_thread
from collections import Counter
from itertools import groupby

from deepboner.bot.conversation import watching
from deepboner.bot.conversation.replies import button, latest_state
from deepboner.bot.conversation.steering import deeds
from deepboner.bot.messages import Reply
from deepboner.bot.turn import Turn
from deepboner.research.plan import Search
from deepboner.research.prose import Block, Span, bold, bullet, code, note, paragraph
from deepboner.research.report.assemble import assemble
from deepboner.research.report.citations import citations
from deepboner.research.report.shortlist import Shortlist
from deepboner.research.report.wording import STOP_REASONS, capital, count, first_few, source_name, spending
from deepboner.research.state import State, Step
from deepboner.research.steering import in_force

_DOING: dict[Step, str] = {
    "plan": "planning the searches",
    "search": "searching",
    "read": "reading",
    "hypothesise": "linking drugs to mechanisms",
    "judge": "judging the evidence",
    "write": "writing the report",
    "done": "posting the report",
}
_MOST_CHANGES = 10
_MOST_DRUGS = 8


async def status(turn: Turn, _text: str) -> None:
    state, busy = await latest_state(turn), turn.current.busy
    held = f" {count(len(state.records), 'record')} {'so far' if busy else 'gathered'}."
    spent = f" Spent: {spent}." if (spent := spending(state.usage)) else ""
    blocks = [paragraph(*await _progress(turn, state), held, spent)]
    if busy and state.rounds and state.rounds[-1].leaders:
        blocks.append(paragraph(f"Leading so far: {first_few(state.rounds[-1].leaders, 5)}."))
    changes = [list(together) for _, together in groupby(in_force(state), lambda change: change.version)]
    blocks += [bullet(*deeds(some, state, some[0].by).spans) for some in changes[-_MOST_CHANGES:]]
    if len(changes) > _MOST_CHANGES:
        blocks.append(paragraph(f"The report's method lists {len(changes) - _MOST_CHANGES} earlier changes."))
    blocks += [] if busy else await watching.describe(turn)
    turn.say(Reply(blocks=blocks, buttons=[button(turn, "Stop", "stop")] if busy else []))


async def sources(turn: Turn, _text: str) -> None:
    state = await latest_state(turn)
    if not state.searches:
        turn.say(Reply(blocks=[paragraph("No source has been searched yet.")]))
        return
    blocks = [paragraph(bold("Searched so far" if turn.current.busy else "Searched")), *_searched(state)]
    if cited := await to_thread(_cited, state):
        blocks += [paragraph(bold("The best records for each drug")), *cited]
    blocks.append(
        note("The report has every query and reference. ", code("export ris"), " gives the references.")
    )
    turn.say(Reply(blocks=blocks, buttons=[button(turn, "RIS", "export ris")]))


async def _progress(turn: Turn, state: State) -> list[str | Span]:
    if turn.current.status == "queued" and (place := await turn.place_in_queue()):
        return [bold("Waiting:"), f" number {place} in the queue."]
    if turn.current.busy:
        of_rounds = f", in round {len(state.rounds) + 1} of at most {state.round_limit}"
        return [bold("Running:"), f" {_DOING[state.step]}{'' if state.stop_reason else of_rounds}."]
    if state.step != "done":
        return [bold("Interrupted."), " Say ", code("dig deeper"), " to go on."]
    because = f", because {STOP_REASONS[state.stop_reason]}" if state.stop_reason else ""
    ended = f" after {count(len(state.rounds), 'round')}{because}. The report is version {state.version}."
    return [bold("Finished"), ended]


def _searched(state: State) -> list[Block]:
    by_source: dict[str, list[Search]] = {}
    for search in state.searches:
        by_source.setdefault(search.source, []).append(search)
    records = Counter(record.source for record in state.records.values())
    lines = []
    for source, searches in by_source.items():
        failures = [search.failure for search in searches if search.failure]
        failed = f" {len(failures)} failed: {failures[-1].rstrip('.')}." if failures else ""
        asked = f"{count(len(searches), 'search', 'searches')}, {count(records[source], 'record')}"
        lines.append(bullet(f"{capital(source_name(source))}: {asked}.{failed}"))
    return lines


def _cited(state: State) -> list[Block]:
    shortlist = Shortlist(assemble(state))
    lines = []
    for candidate in (*shortlist.leading[:_MOST_DRUGS], *shortlist.approved[:3], *shortlist.failed[:3]):
        ids = [*(finding.record for finding in shortlist.studies(candidate)), *candidate.trials]
        if ids:
            lines.append(bullet(shortlist.title(candidate), *citations(ids, shortlist.records, 3)))
    return lines
