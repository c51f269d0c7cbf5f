"""Bring records and facts from the sources into a state, and read them."""

import asyncio

from deepboner.research.evidence.drugs import find_drugs, generic_name
from deepboner.research.evidence.findings import Candidate
from deepboner.research.evidence.reading import read
from deepboner.research.evidence.records import Record
from deepboner.research.plan import Plan, Query
from deepboner.research.sources.found import Found, combine
from deepboner.research.sources.sources import Sources
from deepboner.research.state import State
from deepboner.research.steering import candidates

_LITERATURE = ("pubmed", "europepmc", "clinicaltrials")
_LABELS = 40
_FULL_TEXTS = 3
_DOSSIERS = 5


async def search(state: State, sources: Sources, queries: list[Query], *, also: bool = True) -> None:
    """Run the queries. `also` looks up the candidates so far meanwhile, since those are other services."""
    plan = state.plan or Plan()
    requests = [sources.search(queries, state.records.keys())]
    if also and state.rounds:
        requests.append(sources.drug_facts(_unlabelled(state, await asyncio.to_thread(candidates, state))))
    elif also and (plan.condition or plan.target):
        requests.append(sources.targets(condition=plan.condition, target=plan.target))
    state.new_records = 0
    for found in await asyncio.gather(*requests):
        take(state, found, round_number=len(state.rounds) + also)


async def complete(state: State, sources: Sources, drugs: list[str] | None = None) -> None:
    """Fetch the labels, adverse-event reports and full texts that the leaders, or these drugs, lack."""
    graded = await asyncio.to_thread(candidates, state)
    if drugs is not None:
        graded = [candidate for candidate in graded if candidate.drug in drugs]
    off_label = [candidate for candidate in graded if not candidate.approved_for_condition]
    leaders = {c.drug: c.facts for c in (*graded[:2], *off_label[:_DOSSIERS]) if not c.facts.reported_events}
    labels, details, full_texts = await asyncio.gather(
        sources.drug_facts(_unlabelled(state, graded, drugs)),
        sources.drug_details(leaders),
        sources.full_texts(_deciding_papers(state, graded)),
    )
    take(state, combine([labels, details]))
    take(state, full_texts, replace=True)
    await asyncio.to_thread(read_new, state)


def take(state: State, found: Found, *, round_number: int | None = None, replace: bool = False) -> None:
    """Add what a source gave. With `replace`, a record already held gives way to its new version."""
    number = len(state.rounds) if round_number is None else round_number
    state.searches += [entry.model_copy(update={"round": number}) for entry in found.searches]
    for record in found.records:
        held = state.records.get(record.id)
        if held is None or (replace and held != record) or _is_better_checked(record, held):
            state.records[record.id] = record
            state.unread.append(record.id)
            state.new_records += held is None and record.kind in ("paper", "preprint", "trial")
    state.facts = combine([Found(facts=state.facts), found]).facts
    links = (link.model_copy(update={"drug": generic_name(link.drug) or link.drug}) for link in found.targets)
    state.targets += [link for link in links if link not in state.targets]
    state.similar += [concept for concept in found.similar if concept not in state.similar]


def read_new(state: State) -> None:
    """Read the unread records. A model's closer reading of one stands as long as its quote does."""
    plan, unread = state.plan or Plan(), dict.fromkeys(state.unread)
    state.unread = []
    state.findings = [
        finding
        for finding in state.findings
        if finding.record not in unread
        or (finding.read_by == "model" and finding.quote in state.records[finding.record].text)
    ]
    kept = {(finding.record, finding.drug) for finding in state.findings}
    safety = {
        drug: [p for p in passages if p.record not in unread] for drug, passages in state.safety.items()
    }
    for record in (state.records[record_id] for record_id in unread):
        if record.kind == "web":
            named = (mention.drug for mention in find_drugs(record.text))
            state.leads = list(dict.fromkeys([*state.leads, *named]))
        elif record.kind in ("paper", "preprint", "trial"):
            reading = read(record, plan)
            state.findings += [
                finding for finding in reading.findings if (record.id, finding.drug) not in kept
            ]
            for drug, passages in reading.safety.items():
                safety.setdefault(drug, []).extend(passages)
    state.safety = safety


def sources_down(state: State) -> set[str]:
    """Sources that failed every request of the last round. They sit one round out, to spare the wait."""
    recent = [entry for entry in state.searches if entry.round == len(state.rounds)]
    return {entry.source for entry in recent} - {entry.source for entry in recent if not entry.failure}


def nothing_reachable(state: State) -> bool:
    """No literature service answered. The lab's own library answering does not make up for that."""
    remote = [entry for entry in state.searches if entry.source != "library"] or state.searches
    asked = [entry for entry in remote if entry.source in _LITERATURE] or remote
    return all(entry.failure for entry in asked)


def _is_better_checked(record: Record, held: Record) -> bool:
    """The library's copy of a paper knows nothing of its retraction."""
    return held.standing == "unchecked" and record.standing != "unchecked" and bool(record.abstract)


def _unlabelled(state: State, graded: list[Candidate], more: list[str] | None = None) -> list[str]:
    wanted = dict.fromkeys([*(more or []), *(candidate.drug for candidate in graded[:_LABELS])])
    # Asking again for a drug that has no label costs nothing, since that answer is cached too.
    return [drug for drug in wanted if drug not in state.facts or state.facts[drug].label is None]


def _deciding_papers(state: State, graded: list[Candidate]) -> list[Record]:
    """The open-access trials behind the leaders' grades, where the abstract leaves the result in doubt."""
    best = (candidate.findings[0] for candidate in graded[:10] if candidate.findings)
    doubtful = (f.record for f in best if f.design == "randomised_trial" and not (f.sure and f.effect))
    records = (state.records[record_id] for record_id in dict.fromkeys(doubtful))
    papers = [r for r in records if r.pmcid and not r.full_text and r.id not in state.looked_up][:_FULL_TEXTS]
    state.looked_up += [paper.id for paper in papers]
    return papers
