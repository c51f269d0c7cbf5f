"""Searches that a model asks for. It picks the terms; code confirms them and words what is shown."""

from collections.abc import Iterable
from typing import Literal

from pydantic import BaseModel

from deepboner.research.agents.model.turn import Turn
from deepboner.research.agents.queries import about
from deepboner.research.evidence.checks.terms import confirmed_drug, confirmed_term
from deepboner.research.evidence.records import Record
from deepboner.research.plan import Concept, Focus, Plan, Query

Aim = Literal["trials", "against", "mechanism", "reviews"]

_FOCUS: dict[Aim, Focus] = {
    "trials": "randomised",
    "against": "negative",
    "mechanism": "mechanism",
    "reviews": "reviews",
}
_WORDING: dict[Aim, str] = {
    "trials": "more trials of {}",
    "against": "evidence against {}",
    "mechanism": "mechanistic studies of {}",
    "reviews": "reviews of {}",
}
_UNNAMED = "a lead that the model suggested"
_LIMIT = 30


class Proposal(BaseModel):
    aim: Aim
    drug: str | None = None
    topic: str | None = None


def confirmed(turn: Turn, plan: Plan, proposals: list[Proposal], most: int) -> dict[str, Query]:
    """Return the searches not yet made, by a noun phrase that says what each looks for."""
    made = _made(turn)
    searches: dict[str, Query] = {}
    for proposal in proposals[: 2 * most]:
        if (search := _search(turn, plan, proposal)) is None:
            turn.refuse()
        elif search[1] not in made:
            searches.setdefault(*search)
    return dict(list(searches.items())[:most])


def suggestions(turn: Turn) -> dict[str, Query]:
    """The search for the hypothesis agent's drugs, if any has yet to be made."""
    asked = {term for query in _made(turn) if query.drug for term in query.drug.terms}
    drugs = [drug for drug in turn.state.suggested if drug not in asked]
    return {"drugs that the model suggested": about(drugs, turn.plan, "any", limit=_LIMIT)} if drugs else {}


def in_vocabulary(proposals: list[Proposal]) -> list[Proposal]:
    """Those that the vocabularies confirm, in the vocabularies' own words."""
    known = []
    for proposal in proposals:
        if terms := _terms(proposal, []):
            drug, topic = terms
            known.append(Proposal(aim=proposal.aim, drug=drug, topic=topic.name if topic else None))
    return known


def _made(turn: Turn) -> list[Query]:
    return [query for done in turn.state.rounds for query in done.queries] + turn.state.queries


def _terms(proposal: Proposal, records: Iterable[Record]) -> tuple[str | None, Concept | None] | None:
    drug = confirmed_drug(proposal.drug) if proposal.drug else None
    topic = confirmed_term(proposal.topic.strip(), records) if proposal.topic else None
    if (proposal.drug and not drug) or (proposal.topic and not topic) or not (drug or topic):
        return None
    return drug, topic


def _search(turn: Turn, plan: Plan, proposal: Proposal) -> tuple[str, Query] | None:
    if (terms := _terms(proposal, turn.records.values())) is None:
        return None
    drug, topic = terms
    if drug and plan.drugs and drug not in plan.drugs:
        return None
    focus = _FOCUS[proposal.aim]
    if drugs := [drug] if drug else plan.drugs:
        query = about(drugs, plan, focus, limit=_LIMIT)
    else:
        query = Query(
            condition=plan.condition, topics=[plan.target] if plan.target else [], focus=focus, limit=_LIMIT
        )
    query.topics = query.topics + ([topic] if topic else [])
    names = [name for name in (drug, topic.name if topic else None) if name]
    # The planner's searches come before any record, and are worded nowhere.
    shown = " and ".join(names) if not turn.state.plan or all(map(turn.may_name, names)) else _UNNAMED
    return _WORDING[proposal.aim].format(shown), query
