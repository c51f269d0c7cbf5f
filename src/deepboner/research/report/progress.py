"""What a thread is told while the research runs."""

from deepboner.research.plan import Plan, Search
from deepboner.research.prose import Block, bold, bullet, listing, note, paragraph
from deepboner.research.report.wording import (
    INVENTED,
    count,
    sentence,
    shorten,
    source_name,
    spending,
)
from deepboner.research.state import State, Task

_LOOK_UPS = ("openfda", "opentargets")


def progress(state: State) -> list[Block]:
    """The reply for the latest round."""
    latest = state.rounds[-1]
    searches = [search for search in state.searches if search.round == latest.number]
    scores = f"mechanism {latest.mechanism}/10 · clinical {latest.clinical}/10"
    blocks = [
        paragraph(bold(f"Round {latest.number}"), f" · {count(latest.new_records, 'new record')} · {scores}")
    ]
    if searched := _searched(state, searches):
        blocks.append(bullet(searched))
    if latest.leaders:
        blocks.append(bullet(f"Leading: {listing(latest.leaders[:5])}."))
    if latest.gaps:
        lead = "Still open" if state.stop_reason or state.step in ("write", "done") else "Next"
        blocks.append(bullet(sentence(f"{lead}: {_gaps(latest.gaps)}")))
    failed = {search.source: search.failure for search in searches if search.failure}
    for source, failure in failed.items():
        partly = any(search.source == source and not search.failure for search in searches)
        lead = f"{source_name(source)} {'failed in part' if partly else 'failed'}:"
        blocks.append(bullet(bold(lead), f" {sentence(shorten(failure, 140))}"))
    return blocks + _small_print(state)


def ledger(state: State) -> list[Block]:
    """Deep mode's plan, with what is known and what is open."""
    return [paragraph(bold("Plan")), *map(task_line, state.ledger), *_small_print(state)]


def task_line(task: Task) -> Block:
    return bullet(bold(f"{task.status.capitalize()}:"), f" {sentence(task.title)} {task.known}".rstrip())


def is_invented(state: State) -> bool:
    return any(record.invented for record in state.records.values()) or any(
        search.source == "demo" for search in state.searches
    )


def _small_print(state: State) -> list[Block]:
    spent = spending(state.usage)
    lines = [f"{spent} so far." if spent else "", INVENTED if is_invented(state) else ""]
    return [note(line) for line in lines if line]


def _searched(state: State, searches: list[Search]) -> str:
    """Told from the plan and the gaps, since a query's own terms may be a model's."""
    answered = (search.source for search in searches if not search.failure)
    sources = [source_name(source) for source in dict.fromkeys(answered) if source not in _LOOK_UPS]
    if not sources:
        return ""
    subject = _gaps(state.rounds[-2].gaps) if len(state.rounds) > 1 else _subject(state.plan or Plan())
    return sentence(f"Searched {listing(sources)}{f' for {subject}' if subject else ''}")


def _subject(plan: Plan) -> str:
    concepts = (plan.drug_class, plan.target, plan.condition, plan.aspect)
    return " + ".join([*plan.drugs, *(concept.name for concept in concepts if concept)])


def _gaps(gaps: list[str]) -> str:
    return "; ".join(shorten(gap, 90) for gap in gaps[:3])
