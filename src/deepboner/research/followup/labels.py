"""Answers about a drug itself, from its label first. Each adds nothing when the evidence is silent."""

from deepboner.research.evidence.findings import Candidate
from deepboner.research.followup.draft import Draft
from deepboner.research.prose import listing
from deepboner.research.report.wording import first_few

_LONGEST_QUOTE = 350
_MOST_QUOTED = 3
_SECTIONS = {
    "boxed_warning": "boxed warning",
    "contraindications": "contraindications",
    "interactions": "interactions",
    "indications": "approved uses",
    "mechanism": "mechanism",
    "warnings": "warnings",
}


def safety(draft: Draft, candidates: list[Candidate]) -> None:
    for candidate in candidates:
        if candidate.facts.withdrawn:
            draft.say(draft.name(candidate), f" was withdrawn: {candidate.facts.withdrawn}")
        if not section(draft, candidate, "boxed_warning"):
            section(draft, candidate, "warnings")
        if passages := candidate.safety[: 2 if len(candidates) == 1 else 1]:
            draft.say(draft.name(candidate), ", in the studies:")
        for passage in passages:
            draft.quote(passage.record, passage.quote)
        if events := [event.term.lower() for event in candidate.facts.reported_events[:5]]:
            draft.say(
                f"Most reported to the FDA with {candidate.drug}: {listing(events)}. "
                "These are reports and not rates, and do not show that the drug caused them."
            )


def approval(draft: Draft, candidates: list[Candidate]) -> None:
    if len(candidates) > _MOST_QUOTED:
        _approvals(draft, candidates)
        return
    for candidate in candidates:
        if candidate.approved_for_condition is not None:
            lists = "lists" if candidate.approved_for_condition else "does not list"
            draft.say(draft.name(candidate), f": the US label that I read {lists} {candidate.condition}.")
        elif candidate.facts.approved:
            draft.say(draft.name(candidate), " is FDA-approved, but I have no label that says for what.")
        section(draft, candidate, "indications")


def _approvals(draft: Draft, candidates: list[Candidate]) -> None:
    if all(candidate.approved_for_condition is None for candidate in candidates):
        return
    for approved, lead in (
        (True, "The US label lists this condition"),
        (False, "The US label that I read does not"),
        (None, "I read no label"),
    ):
        if drugs := [c.drug for c in candidates if c.approved_for_condition is approved]:
            draft.item(f"{lead}: {first_few(drugs, 10)}.")


def mechanism(draft: Draft, candidates: list[Candidate]) -> None:
    chains = {chain.drug: chain for chain in draft.shortlist.report.hypotheses}
    for candidate in candidates:
        section(draft, candidate, "mechanism")
        if chain := chains.get(candidate.drug):
            draft.say(draft.name(candidate), ", as a hypothesis:")
            for link in chain.links:
                basis = draft.cited(link.support.record) if link.support else [" (conjecture)"]
                draft.item(f"{link.start} → {link.end}", *basis)
            for support in [link.support for link in chain.links if link.support][:1]:
                draft.quote(support.record, support.quote)


def section(draft: Draft, candidate: Candidate, name: str) -> bool:
    """Quote the opening of one section of the label, if there is one."""
    label = candidate.facts.label
    text: str = getattr(label, name) if label else ""
    if label and text:
        whole = len(text) <= _LONGEST_QUOTE
        draft.say(
            draft.name(candidate), f", {_SECTIONS[name]} on the label{'' if whole else ' (its opening)'}:"
        )
        opening = text[:_LONGEST_QUOTE]
        end = opening.rfind(". ") + 1 or opening.rfind(" ")
        draft.quote(label.record, text if whole else opening[:end])
    return bool(text)
