"""The built-in writer: the answer in a few sentences, each made by code from the grades."""

from deepboner.research.evidence.findings import Candidate, Grade
from deepboner.research.plan import Plan
from deepboner.research.prose import listing
from deepboner.research.state import Statement

REFERRAL = (
    "Whether to take any of these, and how much, is a decision for you and your clinician, "
    "who knows your history and your other medicines."
)
_EVIDENCE: dict[Grade, str] = {
    "strong": "strong evidence of benefit",
    "moderate": "moderate evidence of benefit",
    "mixed": "conflicting evidence",
    "weak": "only weak evidence of benefit",
    "preclinical": "evidence from animals or cells only",
    "untested": "no result that shows whether it works",
    "against": "controlled studies that show no benefit",
}
_IN_PEOPLE = ("strong", "moderate", "mixed", "weak")


def answer(plan: Plan, candidates: list[Candidate]) -> list[Statement]:
    if plan.shape in ("drug_for_condition", "comparison"):
        return _on_named_drugs(plan, [c for c in candidates if c.drug in plan.drugs and not c.indirect])
    if plan.shape == "uses_of_drug":
        return _on_uses(plan, candidates)
    return _on_field(plan, candidates)


def subject(plan: Plan) -> str:
    """What was researched, in words."""
    if plan.condition:
        return plan.condition.name
    return listing(plan.drugs) or next(
        (concept.name for concept in (plan.target, plan.drug_class) if concept), ""
    )


def _on_field(plan: Plan, candidates: list[Candidate]) -> list[Statement]:
    direct = [c for c in candidates if not c.indirect and c.status != "withdrawn"]
    off_label = [c for c in direct if not c.approved_for_condition]
    # Someone who asks for approved medicines means the ones on label too.
    field = [c for c in direct if c.status == "approved"] or direct if plan.approved_only else off_label
    besides = (
        "Beyond the drugs approved for it, "
        if len(off_label) < len(direct) and not plan.approved_only
        else ""
    )
    leaders = [c for c in field if c.grade == field[0].grade][:3]
    names = listing([c.drug for c in leaders])
    verb = "has" if len(leaders) == 1 else "have"
    scope = f"for {subject(plan)}" if plan.condition else f"among the drugs tied to {subject(plan)}"
    if leaders and leaders[0].grade in ("strong", "moderate"):
        text = f"{names} {verb} the best evidence {scope} in the records found, graded {leaders[0].grade}."
    elif leaders and leaders[0].grade in _IN_PEOPLE:
        text = f"no drug has firm evidence {scope} in the records found: "
        text += f"{names} {verb} {_EVIDENCE[leaders[0].grade]}."
    else:
        leaders = [c for c in leaders if c.grade == "preclinical"]
        text = f"no drug has shown benefit in people {scope} in the records found"
        text += f": {names} {verb} {_EVIDENCE['preclinical']}." if leaders else "."
    statements = [_statement(besides + text, leaders)]
    if preventing := [c.drug for c in leaders if c.findings and "prevention" in c.findings[0].caveats]:
        text = f"The best study of {listing(preventing)} is about prevention, not treatment."
        statements.append(Statement(text=text))
    if indirect := [c for c in candidates if c.indirect and c.grade != "against"][:3]:
        lead = "Also listed as acting on it" if plan.target else "A wider search gave indirect leads"
        text = f"{lead}: {listing([c.drug for c in indirect])}."
        statements.append(_statement(text, indirect))
    return statements


def _on_named_drugs(plan: Plan, candidates: list[Candidate]) -> list[Statement]:
    statements = [
        _statement(f"For {subject(plan)}, {c.drug} has {_EVIDENCE[c.grade]} in the records found.", [c])
        for c in candidates
    ]
    if plan.shape == "comparison":
        shared = (
            set.intersection(*({f.record for f in c.findings} for c in candidates)) if candidates else set()
        )
        text = "Each is graded on its own evidence, so the grades do not show that one works better."
        statements.append(Statement(text=text))
        if shared:
            statements.append(Statement(text="Some studies report on both.", records=sorted(shared)[:3]))
    return statements


def _on_uses(plan: Plan, candidates: list[Candidate]) -> list[Statement]:
    statements = []
    for drug in plan.drugs:
        uses = [
            c for c in candidates if c.drug == drug and not c.approved_for_condition and c.grade in _IN_PEOPLE
        ]
        if leaders := uses[:3]:
            conditions = listing([f"{c.condition} ({c.grade})" for c in leaders])
            statements.append(_statement(f"The best evidence found for {drug} is in {conditions}.", leaders))
        else:
            statements.append(Statement(text=f"The records found show no further use of {drug} in people."))
    return statements


def _statement(text: str, candidates: list[Candidate]) -> Statement:
    records = [candidate.findings[0].record for candidate in candidates if candidate.findings]
    return Statement(text=text[0].upper() + text[1:], records=list(dict.fromkeys(records)))
