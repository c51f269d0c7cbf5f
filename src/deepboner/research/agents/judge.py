"""The built-in judge: two scores by a fixed rubric, and the gaps that the next round should close."""

from collections.abc import Iterator

from deepboner.research.agents.queries import about, any_of
from deepboner.research.evidence.conditions import condition_concept
from deepboner.research.evidence.findings import Candidate, Grade
from deepboner.research.plan import Concept, Plan, Query
from deepboner.research.prose import listing
from deepboner.research.state import State, Verdict

_CLINICAL: dict[Grade, int] = {
    "strong": 9,
    "moderate": 7,
    "mixed": 4,
    "weak": 3,
    "preclinical": 1,
    "untested": 0,
    "against": 0,
}
_MOST_GAPS = 4
_DRUGS_IN_A_GAP = 4
_SMALL_FIELD = 150
_WHOLE_FIELD = 300


def judge(state: State, candidates: list[Candidate]) -> Verdict:
    asked = [query for done in state.rounds for query in done.queries] + state.queries
    gaps = [(gap, query) for gap, query in _gaps(state, candidates, asked) if query not in asked][:_MOST_GAPS]
    human = sum(finding.species == "human" for candidate in candidates[:5] for finding in candidate.findings)
    return Verdict(
        mechanism=_mechanism_score(state),
        clinical=_clinical_score(candidates),
        confidence=round(min(1, 0.3 + 0.07 * human), 2),
        gaps=[gap for gap, _ in gaps],
        queries=[query for _, query in gaps],
    )


def _clinical_score(candidates: list[Candidate]) -> int:
    """The best direct grade sets the score, and a field of three with benefit in people adds a point."""
    scores = sorted((_CLINICAL[c.grade] for c in candidates if not c.indirect), reverse=True)
    return scores[0] + (len(scores) > 2 and scores[2] >= _CLINICAL["weak"]) if scores else 0


def _mechanism_score(state: State) -> int:
    """Two points for each cited link of the best chain, and one for each further chain with a cited link."""
    chains = [h for h in state.hypotheses if len(h.supporting) >= len(h.opposing)]
    cited = sorted((sum(link.support is not None for link in h.links) for h in chains), reverse=True)
    return min(10, 2 * cited[0] + sum(map(bool, cited[1:5]))) if cited else 0


def _gaps(state: State, candidates: list[Candidate], asked: list[Query]) -> Iterator[tuple[str, Query]]:
    """Yield what is missing, most pressing first."""
    plan = state.plan or Plan()
    if plan.shape == "uses_of_drug" or (plan.condition is None and plan.target is None):
        yield from _gaps_in_uses(candidates, asked)
        return
    if state.widened:
        yield from _wider(state, plan, asked)

    def unasked(drugs: list[str]) -> list[str]:
        done = {term for query in asked if query.drug and query.limit < 80 for term in query.drug.terms}
        return [drug for drug in dict.fromkeys(drugs) if drug not in done][:_DRUGS_IN_A_GAP]

    if plan.target and (drugs := unasked([c.drug for c in candidates if c.indirect])):
        query = Query(condition=plan.condition, drug=any_of(drugs), focus="randomised")
        yield f"trials of {listing(drugs)}, which act on {plan.target.name}", query
    direct = [candidate for candidate in candidates if not candidate.indirect]
    if drugs := unasked([c.drug for c in direct[:6] if c.grade in ("strong", "moderate", "mixed")]):
        yield f"trials that contradict {listing(drugs, 'or')}", about(drugs, plan, "negative")
    if drugs := unasked(
        [c.drug for c in direct if c.grade == "against" and len(c.records("no_effect")) == 1]
    ):
        yield f"other trials of {listing(drugs)}, which failed in one", about(drugs, plan, "randomised")
    hits = max((search.hits or 0 for search in state.searches if search.source == "pubmed"), default=0)
    if plan.shape == "condition" and plan.condition and hits >= _SMALL_FIELD:
        # The first hits are crowded with the best-known drugs, and repurposing is about the others.
        query = Query(condition=plan.condition, focus="randomised", limit=_WHOLE_FIELD, sources=["pubmed"])
        yield "trials of less-studied drugs", query
    promising = [c.drug for c in direct if c.grade in ("weak", "preclinical", "untested")][:8]
    if drugs := unasked(promising + plan.drugs + state.leads):
        # In a small field every record on them can be read. In a large one, trials must not be crowded out.
        if hits < _SMALL_FIELD:
            yield f"any study of {listing(drugs)}", about(drugs, plan, "any", limit=60)
        else:
            yield f"controlled trials of {listing(drugs)}", about(drugs, plan, "randomised", limit=60)
    explained = {h.drug for h in state.hypotheses if all(link.support for link in h.links)}
    unexplained = [c.drug for c in direct[:3] if c.drug not in explained and c.grade != "against"]
    if unexplained and not any(query.focus == "mechanism" for query in asked):
        yield f"how {listing(unexplained)} might work", about(unexplained, plan, "mechanism", limit=25)
    yield from _conjectures(state, plan)


def _conjectures(state: State, plan: Plan) -> Iterator[tuple[str, Query]]:
    """A chain's last link is the one that a search can settle: does the pathway matter in this condition?"""
    for hypothesis in state.hypotheses[:2]:
        last = hypothesis.links[-1]
        if last.support is None and last.start != hypothesis.drug and plan.condition:
            topic = Concept(name=last.start)
            query = Query(condition=plan.condition, topics=[topic], focus="any", limit=20)
            yield f"the part of {last.start} in {plan.condition.name}", query


def _wider(state: State, plan: Plan, asked: list[Query]) -> Iterator[tuple[str, Query]]:
    if plan.condition and not any(query.focus == "any" and query.drug is None for query in asked):
        yield f"anything on {plan.condition.name}", Query(condition=plan.condition, limit=100)
    if drugs := list(dict.fromkeys(link.drug for link in state.targets if link.association))[:12]:
        yield "drugs that act on its targets", about(drugs, plan, "any")
    for similar in plan.similar[:2]:
        yield (
            f"treatments of {similar.name}, a similar condition",
            Query(condition=similar, focus="treatment"),
        )


def _gaps_in_uses(candidates: list[Candidate], asked: list[Query]) -> Iterator[tuple[str, Query]]:
    done = {query.condition.name for query in asked if query.condition}
    for candidate in candidates[:8]:
        condition = condition_concept(candidate.condition)
        if condition and condition.name not in done and not candidate.approved_for_condition:
            done.add(condition.name)
            query = Query(condition=condition, drug=any_of([candidate.drug]), focus="randomised", limit=30)
            yield f"controlled trials of {candidate.drug} in {condition.name}", query
