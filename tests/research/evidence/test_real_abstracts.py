import pytest

from deepboner.research.engine import Engine
from deepboner.research.evidence.classes import find_class
from deepboner.research.evidence.drugs import generic_name
from deepboner.research.report.assemble import assemble
from tests.standins.sources.corpus import Corpus
from tests.standins.sources.server import StandIn

pytestmark = pytest.mark.data


@pytest.fixture(scope="module")
def standin(data):
    with StandIn(Corpus.from_data(data)) as server:
        yield server


async def ask(standin, question):
    async with standin.sources(deepboner_sources="pubmed,clinicaltrials,openfda") as sources:
        report = assemble(await Engine(sources).run(question))
    texts = {record.id: record.text for record in report.records}
    assert all(f.quote in texts[f.record] for candidate in report.candidates for f in candidate.findings)
    return report


async def test_fibromyalgia(standin):
    report = await ask(standin, "What existing drugs might help treat fibromyalgia?")
    top = [candidate.drug for candidate in report.candidates[:10]]
    assert {"pregabalin", "amitriptyline"} <= set(top)
    assert all(generic_name(drug) == drug and find_class(drug) is None for drug in top)
    assert not {"serotonin", "norepinephrine", "dopamine", "hydrocortisone", "tryptophan"} & set(top)


async def test_long_covid_fatigue(standin):
    report = await ask(standin, "What existing drugs might help treat long COVID fatigue?")
    found = {candidate.drug: candidate for candidate in report.candidates}
    for drug in ("naltrexone", "coenzyme Q10"):
        assert found[drug].trials
        assert found[drug].grade in ("preclinical", "untested")
    assert all(f.direction == "unclear" for f in found["naltrexone"].findings if f.record == "pmid:41164784")
