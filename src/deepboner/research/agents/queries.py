"""The searches that the built-in roles ask for."""

from deepboner.research.evidence.classes import members
from deepboner.research.evidence.drugs import other_names
from deepboner.research.plan import Concept, Focus, Plan, Query

_MOST_ALTERNATIVES = 25


def first_queries(plan: Plan) -> list[Query]:
    scope = Query(condition=plan.condition, topics=[plan.target] if plan.target and not plan.drugs else [])
    if plan.drugs:
        scope.drug = any_of(plan.drugs)
    elif plan.drug_class:
        names = [*plan.drug_class.terms, *members(plan.drug_class)[:_MOST_ALTERNATIVES]]
        scope.drug = Concept(name=names[0], synonyms=names[1:])
    broad: Focus = "any" if plan.drugs and plan.condition else "treatment"
    queries = [
        scope.model_copy(update={"focus": broad, "limit": 150}),
        scope.model_copy(update={"focus": "randomised", "limit": 120}),
        scope.model_copy(update={"focus": "reviews", "limit": 40}),
    ]
    if narrowing := [*filter(None, [plan.aspect]), *plan.qualifiers[:2]]:
        queries.insert(
            0, scope.model_copy(update={"topics": scope.topics + narrowing, "focus": broad, "limit": 80})
        )
    return queries


def about(drugs: list[str], plan: Plan, focus: Focus, *, limit: int = 40) -> Query:
    """Search for these drugs within the question's condition or target."""
    topics = [plan.target] if plan.target and not plan.condition else []
    return Query(condition=plan.condition, drug=any_of(drugs), topics=topics, focus=focus, limit=limit)


def any_of(drugs: list[str]) -> Concept:
    if len(drugs) == 1:
        return Concept(name=drugs[0], synonyms=other_names(drugs[0]))
    names = [*drugs, *(name for drug in drugs for name in other_names(drug)[:2])]
    return Concept(name=drugs[0], synonyms=names[1:_MOST_ALTERNATIVES])
