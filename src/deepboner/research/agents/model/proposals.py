"""Searches that a model asks for. It picks the terms; code confirms them and words what is shown."""

from typing import Literal

from pydantic import BaseModel

from deepboner.research.agents.model.turn import Turn
from deepboner.research.agents.queries import about
from deepboner.research.evidence.checks.terms import confirmed_drug, confirmed_term
from deepboner.research.plan import Focus, Plan, Query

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
_LIMIT = 30


class Proposal(BaseModel):
    aim: Aim
    drug: str | None = None
    topic: str | None = None


def confirmed(turn: Turn, plan: Plan, proposals: list[Proposal], most: int) -> dict[str, Query]:
    """Return the searches not yet made, by a noun phrase that says what each looks for."""
    made = [query for done in turn.state.rounds for query in done.queries] + turn.state.queries
    searches = {}
    for proposal in proposals[: 2 * most]:
        if (search := _search(turn, plan, proposal)) is None:
            turn.refuse()
        elif search[1] not in made:
            searches[search[0]] = search[1]
    return dict(list(searches.items())[:most])


def _search(turn: Turn, plan: Plan, proposal: Proposal) -> tuple[str, Query] | None:
    drug = confirmed_drug(proposal.drug) if proposal.drug else None
    topic = confirmed_term(proposal.topic.strip(), turn.records.values()) if proposal.topic else None
    if (proposal.drug and not drug) or (proposal.topic and not topic) or not (drug or topic):
        return None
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
    return _WORDING[proposal.aim].format(
        " and ".join(filter(None, [drug, topic.name if topic else None]))
    ), query
