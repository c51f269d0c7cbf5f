"""What a thread is told while the research runs."""

from deepboner.research.plan import Focus, Query, Search
from deepboner.research.prose import Block, bold, bullet, note, paragraph
from deepboner.research.report.wording import (
    INVENTED,
    count,
    listing,
    sentence,
    shorten,
    source_name,
    spending,
)
from deepboner.research.state import State, Task

_FOCUSES: dict[Focus, str] = {
    "randomised": "randomised trials",
    "reviews": "reviews",
    "mechanism": "mechanism",
    "negative": "negative results",
}


def progress(state: State) -> list[Block]:
    """The reply for the latest round."""
    latest = state.rounds[-1]
    searches = [search for search in state.searches if search.round == latest.number]
    scores = f"mechanism {latest.mechanism}/10 · clinical {latest.clinical}/10"
    blocks = [
        paragraph(bold(f"Round {latest.number}"), f" · {count(latest.new_records, 'new record')} · {scores}")
    ]
    if searched := _searched(state, latest.queries, searches):
        blocks.append(bullet(searched))
    if latest.leaders:
        blocks.append(bullet(f"Leading: {listing(latest.leaders[:5])}."))
    if latest.gaps:
        lead = "Still open" if state.stop_reason or state.step in ("write", "done") else "Next"
        blocks.append(bullet(sentence(f"{lead}: {'; '.join(shorten(gap, 90) for gap in latest.gaps[:3])}")))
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


def _searched(state: State, queries: list[Query], searches: list[Search]) -> str:
    sources = listing(dict.fromkeys(source_name(search.source) for search in searches if not search.failure))
    subjects = [_subject(state, query) for query in queries]
    subjects = list(dict.fromkeys(filter(None, subjects)))
    if not sources:
        return ""
    shown = "; ".join(subjects[:3]) + (f"; {len(subjects) - 3} more" if len(subjects) > 3 else "")
    return f"Searched {sources}{f' for {shown}' if shown else ''}."


def _subject(state: State, query: Query) -> str:
    names = [concept.name for concept in (query.drug, query.condition, *query.topics) if concept]
    subject = " + ".join(shorten(name, 50) for name in names if _confirmed(state, name))
    return f"{subject} ({_FOCUSES[query.focus]})" if subject and query.focus in _FOCUSES else subject


def _confirmed(state: State, term: str) -> bool:
    """A model may have made a term up, so it is shown only if the question or a record holds it."""
    if not state.usage.tokens and not state.usage.model:
        return True
    term = term.lower()
    return term in state.question.lower() or any(
        term in record.text.lower() for record in state.records.values()
    )
