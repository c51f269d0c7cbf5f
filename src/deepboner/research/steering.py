"""The candidates as colleagues' changes leave them."""

import hashlib

from deepboner.research.evidence.findings import Candidate, DrugFacts, Finding, Passage
from deepboner.research.evidence.grading import grade
from deepboner.research.evidence.records import Record
from deepboner.research.plan import Plan
from deepboner.research.state import Change, State

_MOST_LEADS = 8


def candidates(state: State) -> list[Candidate]:
    """Grade what is admitted, best first."""
    changes = in_force(state)
    records = admitted(state)
    corrected = (_corrected(finding, changes) for finding in state.findings if finding.record in records)
    findings = [finding for finding in corrected if all(_allows(change, finding) for change in changes)]
    safety: dict[str, list[Passage]] = {
        drug: [passage for passage in passages if passage.record in records]
        for drug, passages in state.safety.items()
    }
    excluded = {change.drug for change in changes if change.kind == "exclude_drug"}
    graded = grade(_with_known_binders(state), findings, records, state.facts, safety)
    graded = _with_target_leads(state, graded, records)
    return [candidate for candidate in graded if candidate.drug not in excluded]


def admitted(state: State) -> dict[str, Record]:
    """The records that may be cited: not retracted, not excluded, and within any limit on years."""
    changes = in_force(state)
    excluded = {change.record for change in changes if change.kind == "exclude_record"}
    excluded |= _preprints_of(excluded | {r.id for r in state.records.values() if r.retracted}, state.records)
    since = next((change.year for change in reversed(changes) if change.kind == "since"), None)
    return {
        record.id: record
        for record in state.records.values()
        if record.id not in excluded
        and record.kind != "web"
        and record.standing not in ("retracted", "notice")
        and (since is None or record.kind in ("label", "database") or (record.year or 0) >= since)
    }


def _preprints_of(papers: set[str | None], records: dict[str, Record]) -> set[str]:
    """A study that is retracted or excluded must not live on as its preprint."""
    linked = {other for record in records.values() if record.id in papers for other in record.same_study}
    preprints = (record for record in records.values() if record.kind == "preprint")
    return {record.id for record in preprints if record.id in linked or papers & set(record.same_study)}


def _with_known_binders(state: State) -> Plan:
    """A drug that a database ties to the question's target counts, even where no abstract says so."""
    plan = state.plan or Plan()
    if plan.shape != "target":
        return plan
    studied = {finding.drug for finding in state.findings}
    return plan.model_copy(update={"drugs": sorted({link.drug for link in state.targets} & studied)})


def in_force(state: State) -> list[Change]:
    return [change for change in state.changes if change.undone_by is None]


def _corrected(finding: Finding, changes: list[Change]) -> Finding:
    for change in reversed(changes):
        applies = change.record == finding.record and change.drug in (None, finding.drug)
        if change.kind == "correct" and applies:
            return finding.model_copy(
                update={"direction": change.direction, "sure": True, "read_by": "colleague"}
            )
    return finding


def _allows(change: Change, finding: Finding) -> bool:
    if change.kind == "only_randomised":
        return finding.design in ("randomised_trial", "meta_analysis") and finding.species in (
            "human",
            "unknown",
        )
    return change.kind != "only_human" or finding.species == "human"


def _with_target_leads(state: State, graded: list[Candidate], records: dict[str, Record]) -> list[Candidate]:
    """Add drugs that only a target ties to the question, where it asks for them or little else exists."""
    plan = state.plan or Plan()
    if not (state.widened or plan.shape == "target"):
        return graded
    named = {candidate.drug for candidate in graded}
    leads: dict[str, Candidate] = {}
    links = [link for link in state.targets if link.record in records and (link.association or plan.target)]
    for link in sorted(links, key=lambda link: link.stage != "APPROVAL"):
        if link.drug not in named and link.drug not in leads and len(leads) < _MOST_LEADS:
            facts = state.facts.get(link.drug, DrugFacts())
            leads[link.drug] = Candidate(
                drug=link.drug,
                condition=plan.condition.name if plan.condition else "",
                grade="untested",
                reason=f"Open Targets lists it as acting on {link.target}, and no record found tests it.",
                status="withdrawn" if facts.withdrawn else "approved" if facts.approved else "unknown",
                indirect=f"acts on {link.target}",
                facts=facts,
            )
    last = next((i for i, candidate in enumerate(graded) if candidate.grade == "against"), len(graded))
    return [*graded[:last], *leads.values(), *graded[last:]]


def standings(graded: list[Candidate]) -> str:
    """A fingerprint of the order, grades and findings, which changes whenever a report would."""
    facts = [(c.drug, c.grade, [(f.record, f.direction) for f in c.findings]) for c in graded]
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]
