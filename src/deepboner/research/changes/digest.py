"""Run a session's searches again, and say what is new. No model."""

from asyncio import to_thread
from dataclasses import dataclass

from deepboner.research import gathering
from deepboner.research.changes.regrading import Regrading
from deepboner.research.plan import Query
from deepboner.research.prose import Block, bold, bullet, listing, note, paragraph
from deepboner.research.report.citations import cite
from deepboner.research.report.shortlist import Shortlist
from deepboner.research.report.wording import count, source_name
from deepboner.research.sources.sources import Sources
from deepboner.research.state import State

_MOST_QUERIES = 12
_MOST_LINES = 6


@dataclass(frozen=True)
class Digest:
    state: State
    blocks: list[Block]
    """Empty, with the state as it was, when nothing new bears on a drug."""
    failed: list[str]


async def search_again(state: State, sources: Sources) -> Digest:
    after = state.working_copy()
    await gathering.search(after, sources, _queries(state), also=False)
    failed = list(dict.fromkeys(s.source for s in after.searches[len(state.searches) :] if s.failure))
    await to_thread(gathering.read_new, after)
    regrading = await to_thread(Regrading, state, after)
    if not (lines := _new_evidence(state, regrading.after)):
        return Digest(state, [], failed)
    await gathering.complete(after, sources, [c.drug for c in regrading.after.leading[:5]])
    after.version += 1
    blocks = [
        paragraph(bold(f"The searches found {count(len(lines), 'new result')}.")),
        *lines[:_MOST_LINES],
        *([paragraph("The report lists the rest.")] if len(lines) > _MOST_LINES else []),
        paragraph("Effect on the grades:"),
        *(await to_thread(Regrading, state, after)).blocks(),
    ]
    if failed:
        blocks.append(
            note(f"{listing([source_name(name) for name in failed])} failed, so there may be more.")
        )
    return Digest(after, blocks, failed)


def _queries(state: State) -> list[Query]:
    """A source ranks by relevance, which can bury a new paper, so broad ones also ask for recent years."""
    opening = state.rounds[0].queries if state.rounds else state.queries
    year = (state.finished or state.started).year
    recent = [query.model_copy(update={"since": year}) for query in opening[:2]]
    later = [query for done in state.rounds[1:] for query in done.queries]
    return [*recent, *opening, *state.further, *later][:_MOST_QUERIES]


def _new_evidence(before: State, shortlist: Shortlist) -> list[Block]:
    lines = []
    for candidate in shortlist.report.candidates:
        name = bold(shortlist.title(candidate))
        findings = [f for f in shortlist.studies(candidate) if f.record not in before.records]
        lines += [bullet(name, " · ", *shortlist.result(finding), ".") for finding in findings]
        known = {*before.records, *(finding.record for finding in findings)}
        trials = [record for record, _ in shortlist.trials(candidate) if record.id not in known]
        lines += [bullet(name, " · a registered trial (", cite(record), ").") for record in trials]
    return lines
