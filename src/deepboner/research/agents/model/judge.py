"""The judge: scores by a written rubric, and the gaps worth another round. Code decides whether to stop."""

from asyncio import to_thread
from collections import Counter
from pathlib import Path

from pydantic import BaseModel, Field

from deepboner.research.agents.model.calls import Job
from deepboner.research.agents.model.proposals import Proposal, confirmed, suggestions
from deepboner.research.agents.model.turn import Turn, evidence_of, studies_of
from deepboner.research.evidence.findings import Candidate
from deepboner.research.state import Verdict

_MOST_DRUGS = 8
_MOST_GAPS = 2
_LEEWAY = 2


class Judgement(BaseModel):
    clinical: int = Field(ge=0, le=10)
    mechanism: int = Field(ge=0, le=10)
    confidence: float = Field(ge=0, le=1)
    gaps: list[Proposal] = []


JOB = Job(Path(__file__).with_name("judge.md"), Judgement, max_output=250)


async def judge(turn: Turn, candidates: list[Candidate], built_in: Verdict) -> Verdict:
    drugs = [standing(turn, candidate) for candidate in turn.visible(candidates, _MOST_DRUGS)]
    answer, _ = await turn.caller.ask_about(
        JOB, drugs, lambda some: {**turn.subject, "evidence": some}, turn.meter
    )
    # High scores end the search, so they must wait until the evidence against the leaders has been sought.
    above = 0 if any(query.focus == "negative" for query in built_in.queries) else _LEEWAY
    scores = [(answer.clinical, built_in.clinical), (answer.mechanism, built_in.mechanism)]
    verdict = built_in.model_copy(deep=True)
    if all(abs(score - rubric) <= _LEEWAY + 1 for score, rubric in scores):
        verdict.clinical, verdict.mechanism = (
            max(min(score, rubric + above), rubric - _LEEWAY, min(rubric, 1)) for score, rubric in scores
        )
        verdict.confidence = round(answer.confidence, 1)
        turn.contributed = True
    else:
        turn.refuse()
    searches = await to_thread(confirmed, turn, turn.plan, answer.gaps, _MOST_GAPS)
    for gap, query in (searches | suggestions(turn)).items():
        if query not in verdict.queries:
            verdict.gaps.append(gap)
            verdict.queries.append(query)
            turn.contributed = True
    return verdict


def standing(turn: Turn, candidate: Candidate) -> dict[str, object]:
    """How one drug stands, in counts and code's own words."""
    told: dict[str, object] = {"drug": candidate.drug, "grade": candidate.grade}
    if turn.plan.condition is None:
        told["for"] = candidate.condition
    if studies := studies_of(candidate):
        told["findings"] = dict(Counter(finding.direction for finding in studies))
        told["best"] = evidence_of(studies[0].model_copy(update={"comparator": None, "dose": None})).study
    for hypothesis in turn.state.hypotheses:
        cited = [link.support.record for link in hypothesis.links if link.support]
        if hypothesis.drug == candidate.drug and all(record in turn.records for record in cited):
            told["chain"] = [
                f"{link.end} ({'cited' if link.support else 'conjecture'})" for link in hypothesis.links
            ]
    return told
