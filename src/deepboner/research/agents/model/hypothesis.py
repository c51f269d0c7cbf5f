"""The hypothesis agent: chains from a drug to the condition, each link cited or marked as conjecture."""

import re
from asyncio import to_thread
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel

from deepboner.research.agents.model.calls import Job
from deepboner.research.agents.model.turn import Turn
from deepboner.research.evidence.checks.terms import confirmed_drug, confirmed_term, is_named_in, is_term
from deepboner.research.evidence.drugs import other_names
from deepboner.research.evidence.findings import Candidate, Passage
from deepboner.research.evidence.hypotheses import Hypothesis, Link
from deepboner.research.evidence.sentences import sentences
from deepboner.research.evidence.verification import states

_MOST_DRUGS = 4
_SENTENCES_EACH = 2
_MOST_STEPS = 4
_MOST_LEADS = 2
_LONGEST_SENTENCE = 320
_MECHANISM = re.compile(
    r"receptor|inhibit|agonist|pathway|signall?ing|mechanism|channel|reuptake|modulat|mediat|activat|pathogen|pathophys",
    re.IGNORECASE,
)
_ASKS = re.compile(
    r"\b(?:whether|unknown|unclear|aim\w*|hypothes\w*|investigat\w*|evaluat\w*)\b", re.IGNORECASE
)


class Step(BaseModel):
    to: str
    sentence: int | None = None


class Chain(BaseModel):
    drug: str
    steps: list[Step]


class Chains(BaseModel):
    chains: list[Chain]
    leads: list[str] = []


JOB = Job(Path(__file__).with_name("hypothesis.md"), Chains, max_output=500)


async def hypothesise(
    turn: Turn, candidates: list[Candidate], built_in: list[Hypothesis]
) -> list[Hypothesis]:
    """A model's chain replaces the built-in one for its drug when more of it is cited."""
    leaders = turn.visible([c for c in candidates if c.grade != "against" and c.condition], _MOST_DRUGS)
    if not (passages := await to_thread(_passages, turn, leaders)):
        return built_in
    asked = {**turn.subject, "drugs": [candidate.drug for candidate in leaders]}
    answer, shown = await turn.caller.ask_about(
        JOB,
        passages,
        lambda some: {**asked, "sentences": {n: p.quote for n, p in enumerate(some, 1)}},
        turn.meter,
    )
    return await to_thread(_checked, turn, answer, leaders, shown, built_in)


def _passages(turn: Turn, leaders: list[Candidate]) -> list[Passage]:
    names = [candidate.drug for candidate in leaders]
    groups = [[drug, *other_names(drug)] for drug in names]
    groups += [turn.plan.condition.terms] if groups and turn.plan.condition else []
    known = [link for link in turn.state.targets if link.drug in names and link.record in turn.records]
    passages = [Passage(record=link.record, quote=link.mechanism) for link in known[:_MOST_DRUGS]]
    for terms in groups:
        passages += _on_mechanism(turn, terms)
    return list({passage.quote: passage for passage in passages}.values())


def _on_mechanism(turn: Turn, terms: list[str]) -> list[Passage]:
    found: list[Passage] = []
    for record in turn.records.values():
        if record.kind in ("paper", "preprint", "label") and any(
            is_named_in(term, record.abstract) for term in terms
        ):
            texts = (each.text for each in sentences(record) if len(each.text) <= _LONGEST_SENTENCE)
            on_it = (text for text in texts if _MECHANISM.search(text) and not _ASKS.search(text))
            quote = next((text for text in on_it if any(is_named_in(term, text) for term in terms)), None)
            if quote and turn.may_show(record.id):
                found.append(Passage(record=record.id, quote=quote))
        if len(found) == _SENTENCES_EACH:
            break
    return found


def _checked(
    turn: Turn, answer: Chains, leaders: list[Candidate], shown: Sequence[Passage], built_in: list[Hypothesis]
) -> list[Hypothesis]:
    best = {hypothesis.drug: hypothesis for hypothesis in built_in}
    by_drug = {candidate.drug.lower(): candidate for candidate in reversed(leaders)}
    for chain in answer.chains[:_MOST_DRUGS]:
        candidate = by_drug.get(chain.drug.strip().lower())
        links = _links(turn, candidate, chain.steps, dict(enumerate(shown, 1))) if candidate else []
        if candidate is None or not _cited(links):
            turn.refuse()
        elif candidate.drug not in best or _cited(links) > _cited(best[candidate.drug].links):
            turn.contributed = True
            best[candidate.drug] = Hypothesis(
                drug=candidate.drug,
                links=links,
                supporting=candidate.records("benefit"),
                opposing=candidate.records("no_effect", "harm"),
            )
    for name in answer.leads[:_MOST_LEADS]:
        if (drug := confirmed_drug(name)) is None:
            turn.refuse()
        elif drug not in turn.state.suggested and not turn.plan.drugs:
            turn.state.suggested.append(drug)
    return list(best.values())


def _links(turn: Turn, candidate: Candidate, steps: list[Step], shown: dict[int, Passage]) -> list[Link]:
    """Empty if any step goes to something that no record names."""
    condition = turn.plan.condition.terms if turn.plan.condition else [candidate.condition]
    reaches_it = bool(steps) and steps[-1].to.strip().lower() in map(str.lower, condition)
    *between, last = steps if reaches_it else [*steps, Step(to=condition[0])]
    if not 0 < len(between) < _MOST_STEPS:
        return []
    links, start = [], [candidate.drug, *other_names(candidate.drug)]
    for step in [*between, last]:
        end = condition if step is last else [step.to.strip()]
        passage = shown.get(step.sentence or 0)
        if passage and not _joins(passage.quote, start, end):
            turn.refuse()
            passage = None
        if step is not last and not (is_term(end[0]) and (passage or _is_recorded(turn, end[0]))):
            return []
        links.append(Link(start=start[0], end=end[0], support=passage))
        start = end
    return links


def _is_recorded(turn: Turn, term: str) -> bool:
    return confirmed_term(term, turn.records.values()) is not None and turn.may_name(term)


def _joins(quote: str, start: list[str], end: list[str]) -> bool:
    names_both = all(any(is_named_in(term, quote) for term in terms) for terms in (start, end))
    return names_both and start[0].lower() != end[0].lower() and not states(quote, "", "no_effect")


def _cited(links: list[Link]) -> int:
    return sum(link.support is not None for link in links)
