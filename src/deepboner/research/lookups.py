"""Single look-ups, with no rounds and no grades: papers on a subject, and one drug's label and trials."""

from asyncio import gather, to_thread

from pydantic import BaseModel

from deepboner.research.agents.queries import any_of, first_queries
from deepboner.research.agents.question import respelt, understand
from deepboner.research.agents.roles import UnclearQuestion
from deepboner.research.evidence.drugs import generic_name
from deepboner.research.evidence.findings import DrugFacts
from deepboner.research.evidence.records import Record
from deepboner.research.evidence.registrations import tested_drugs
from deepboner.research.plan import Query, Search
from deepboner.research.sources.found import combine
from deepboner.research.sources.sources import Sources


class Literature(BaseModel):
    records: list[Record]
    """Most relevant first. A retracted paper is listed and marked."""
    searches: list[Search]
    notices: list[str]


class DrugProfile(BaseModel):
    drug: str
    facts: DrugFacts
    label_url: str | None
    trials: list[Record]
    searches: list[Search]
    notices: list[str]


async def search_literature(sources: Sources, subject: str, *, limit: int) -> Literature:
    """Raises `UnclearQuestion` when the subject names no condition, drug or target."""
    plan, notices = await to_thread(understand, subject)
    query = first_queries(plan)[0].model_copy(
        update={"focus": "any", "limit": limit, "sources": ["pubmed", "europepmc"]}
    )
    found = await sources.session().search([query], set())
    return Literature(records=found.records[:limit], searches=found.searches, notices=notices)


async def drug_profile(sources: Sources, name: str, condition: str | None, *, limit: int) -> DrugProfile:
    """Raises `UnclearQuestion` for an unknown drug or condition."""
    spelt, notices = await to_thread(respelt, name[:200], conditions=False)
    if (drug := generic_name(spelt)) is None:
        raise UnclearQuestion("I do not know a drug of that name. Try its generic name.")
    query = Query(drug=any_of([drug]), limit=limit, sources=["clinicaltrials"])
    if condition:
        plan, more = await to_thread(understand, condition)
        if plan.condition is None:
            raise UnclearQuestion("I do not know a condition of that name.")
        query.condition, notices = plan.condition, notices + more
    view = sources.session()
    found = combine(
        await gather(
            view.drug_facts([drug]), view.drug_details({drug: DrugFacts()}), view.search([query], set())
        )
    )
    return DrugProfile(
        drug=drug,
        facts=found.facts.get(drug, DrugFacts()),
        label_url=next((record.url for record in found.records if record.kind == "label"), None),
        trials=[record for record in found.records if record.trial and drug in tested_drugs(record)],
        searches=found.searches,
        notices=notices,
    )
