"""Turn a session's state into its report."""

from collections import Counter

from deepboner.research.agents import writer
from deepboner.research.evidence.findings import Candidate
from deepboner.research.evidence.hypotheses import Hypothesis
from deepboner.research.evidence.records import Record
from deepboner.research.evidence.screening import is_instruction
from deepboner.research.plan import Plan, Search
from deepboner.research.prose import listing
from deepboner.research.report.progress import is_invented
from deepboner.research.report.report import Report
from deepboner.research.report.wording import capital, source_name
from deepboner.research.state import Outcome, State, Statement
from deepboner.research.steering import admitted, candidates, standings


def assemble(state: State) -> Report:
    plan = state.plan or Plan()
    graded = candidates(state)
    outcome = _outcome(state, graded)
    # Prose that was written for other grades than these no longer holds.
    written = state.statements if state.written_for == standings(graded) else []
    gaps = [*_unread(state), *_holes(state.searches), *_unknown_terms(plan, state.searches)]
    return Report(
        question=state.question,
        outcome=outcome,
        stop_reason=state.stop_reason,
        date=state.finished or state.started,
        version=state.version,
        deep=state.deep,
        invented=is_invented(state),
        plan=plan,
        summary=_summary(state, outcome, graded, [s for s in written if s.drug is None]),
        synthesis=[statement for statement in written if statement.drug],
        candidates=graded,
        hypotheses=_hypotheses(state, graded),
        records=[_fit_to_show(record) for record in state.records.values()],
        # A model may have worded the queries, so they stand in the search log alone.
        rounds=[done.model_copy(update={"queries": []}) for done in state.rounds],
        ledger=[task.model_copy(update={"queries": []}) for task in state.ledger],
        searches=state.searches,
        changes=state.changes,
        notices=list(dict.fromkeys([*gaps, *state.notices])),
        usage=state.usage,
    )


def _fit_to_show(record: Record) -> Record:
    if is_instruction(record.title):
        return record.model_copy(
            update={"title": "(Title withheld: it reads as an instruction to a machine)"}
        )
    return record


def _unread(state: State) -> list[str]:
    if state.stop_reason != "stopped" or not state.unread:
        return []
    return [f"The stop left {len(set(state.unread)):,} of the records unread. “dig deeper” reads them."]


def _holes(searches: list[Search]) -> list[str]:
    """Say which sources failed, or were searched only in part."""
    notices = []
    asked = Counter(search.source for search in searches)
    for source, failed in Counter(search.source for search in searches if search.failure).items():
        reason = next(s.failure for s in searches if s.source == source and s.failure).rstrip(".")
        name = capital(source_name(source))
        if failed == asked[source]:
            notices.append(f"{name} could not be searched ({reason}), so what it holds is missing here.")
        else:
            notices.append(
                f"{name} failed on {failed} of {asked[source]} requests ({reason}), so some is missing."
            )
    return notices + [search.note for search in searches if search.note and not search.dropped_terms]


def _unknown_terms(plan: Plan, searches: list[Search]) -> list[str]:
    """Name the question's own terms that a source dropped. Dropped synonyms stand in the search log."""
    concepts = (plan.condition, plan.aspect, plan.target, *plan.qualifiers)
    own = [*plan.drugs, *(concept.name for concept in concepts if concept)]
    notices = []
    for source in dict.fromkeys(search.source for search in searches):
        dropped = {term.lower() for s in searches if s.source == source for term in s.dropped_terms}
        if terms := [f'"{term}"' for term in own if term.lower() in dropped]:
            notices.append(f"{source_name(source)} does not know {listing(terms, 'or')}, and dropped it.")
    return notices


def _outcome(state: State, graded: list[Candidate]) -> Outcome:
    if state.stop_reason == "stopped":
        return "stopped"
    if state.stop_reason == "budget":
        return "budget_spent"
    if _has_evidence(graded):
        return "answered"
    return "sources_unavailable" if state.stop_reason == "sources_unavailable" else "nothing_found"


def _has_evidence(graded: list[Candidate]) -> bool:
    """A drug that the question names is a candidate even when nothing was found on it."""
    return any(candidate.findings or candidate.trials or candidate.indirect for candidate in graded)


def _summary(
    state: State, outcome: Outcome, graded: list[Candidate], written: list[Statement]
) -> list[Statement]:
    plan = state.plan or Plan()
    if outcome == "sources_unavailable":
        return [
            Statement(
                text="No source could be reached, so this says nothing about the evidence. Ask again later."
            )
        ]
    if outcome == "nothing_found":
        statements = [Statement(text=_nothing_found(state))]
    elif not _has_evidence(graded):
        statements = [Statement(text="The search ended before any evidence had been read.")]
    else:
        statements = written or writer.answer(plan, graded)
    if narrowing := [f'"{concept.name}"' for concept in plan.qualifiers]:
        text = f"One search asked for {listing(narrowing)}, but the grades cover all {writer.subject(plan)}."
        statements = [*statements, Statement(text=text)]
    return [*statements, Statement(text=writer.REFERRAL)] if plan.personal else statements


def _nothing_found(state: State) -> str:
    subject = writer.subject(state.plan or Plan())
    count = sum(record.kind in ("paper", "preprint", "trial") for record in state.records.values())
    where = "the sources that answered" if any(search.failure for search in state.searches) else "the sources"
    if not count:
        return f"I found no records on {subject} in {where}."
    drugs = (
        listing(state.plan.drugs, "or")
        if state.plan and state.plan.condition and state.plan.drugs
        else "a drug"
    )
    return f"Of the {count} found in {where}, no record reports a test of {drugs} for {subject}."


def _hypotheses(state: State, graded: list[Candidate]) -> list[Hypothesis]:
    """Bring the chains up to date with retractions and steering since they were made."""
    citable = admitted(state)
    by_drug = {candidate.drug: candidate for candidate in reversed(graded)}
    return [
        Hypothesis(
            drug=chain.drug,
            links=[
                link
                if link.support and link.support.record in citable
                else link.model_copy(update={"support": None})
                for link in chain.links
            ],
            supporting=by_drug[chain.drug].records("benefit"),
            opposing=by_drug[chain.drug].records("no_effect", "harm"),
        )
        for chain in state.hypotheses
        if chain.drug in by_drug
    ]
