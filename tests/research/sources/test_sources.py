import asyncio
import bisect
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from deepboner.research.evidence.records import Record
from deepboner.research.plan import Concept, Query
from deepboner.research.sources.documents import without_markup
from deepboner.research.sources.failure import SourceError
from deepboner.research.sources.limits import limits
from deepboner.research.sources.options import SOURCES, SourceOptions
from deepboner.research.sources.pace import MemoryPace
from deepboner.research.sources.phrases import phrase
from deepboner.research.sources.pubmed_xml import read_pubmed_xml
from deepboner.research.sources.sources import Found
from tests.standins.sources.invented import paper
from tests.standins.sources.literature import pubmed_article

QUERY = Query(condition=Concept(name="fibromyalgia"))
quickly = settings(derandomize=True, max_examples=100, deadline=None, database=None)


class Shelf:
    name = "library"

    def __init__(self, *records):
        self.records = list(records)

    async def search(self, query, known):
        return Found(self.records)


async def test_only_the_chosen_sources_are_contacted(standin):
    shelf = Shelf(Record(id="lib:1", source="library", title="Ours"))
    async with standin.sources(deepboner_sources="PubMed, clinicaltrials,web") as sources:
        step = sources.session(library=shelf, skip={"web"})
        found = await step.search([QUERY.model_copy(update={"sources": ["pubmed", "web", "library"]})], set())
        await step.drug_details((await step.drug_facts(["pregabalin"])).facts)
        await step.targets(condition=QUERY.condition)
        await step.full_texts(found.records)

    assert step.names == ["pubmed", "clinicaltrials", "web"]
    assert (
        {request.source for request in standin.requests}
        == {record.source for record in found.records}
        == {"pubmed"}
    )


async def test_a_library_paper_gets_pubmeds_standing_and_a_pdf_is_joined_to_its_paper(standin):
    exported = Record(id="pmid:99000009", source="library", title="As exported")
    pdf = Record(id="lib:1", source="library", title="Our copy", doi="10.5555/INVENTED.12")
    async with standin.sources(deepboner_sources="pubmed,library") as sources:
        query = Query(condition=Concept(name="gout"))
        found = await sources.session(library=Shelf(exported, pdf)).search([query], set())

    records = {record.id: record for record in found.records}
    assert (records[exported.id].retracted, records[exported.id].title) == (True, "As exported")
    assert records[pdf.id].same_study == ["pmid:99000012"]


async def test_sessions_that_ask_the_same_at_once_share_their_requests(standin):
    async with standin.sources(deepboner_sources="pubmed,clinicaltrials,europepmc") as sources:
        results = await asyncio.gather(*(sources.session().search([QUERY], set()) for _ in range(10)))

    assert len(standin.requests) == 4
    assert results[0].records
    assert all(found == results[0] for found in results)


async def test_ids_of_every_kind_are_fetched_and_bad_ones_are_never_sent(standin):
    ids = [
        "pmid:99000001",
        "nct:nct99000002",
        "doi:10.5555/Invented.4",
        "doi:10.5555/invented.902",
        "ppr:PPR9900001",
    ]
    async with standin.sources() as sources:
        found = await sources.fetch([*ids, "pmid:-1", "pmid:5", 'doi:10.5555/x" OR "gout', "label:1"])

    expected = {"pmid:99000001", "nct:NCT99000002", "pmid:99000004", "ppr:PPR9900002", "ppr:PPR9900001"}
    assert {record.id for record in found.records} == expected
    assert not re.search("-1|gout", str([request.params for request in standin.requests]))


async def test_a_fresh_session_sees_a_retraction_and_a_stopped_trial_and_renews_the_cache(standin):
    ids = ["pmid:99000001", "nct:NCT99000002"]
    async with standin.sources() as sources:
        await sources.fetch(ids)
        standin.corpus.retract(ids[0])
        standin.corpus.stop_trial(ids[1], "Futility")
        views = [sources, sources.session(fresh=True), sources]
        seen = [(await view.fetch(ids)).records for view in views]

    assert [(article.retracted, study.trial.stopped) for article, study in seen] == [
        (False, False),
        (True, True),
        (True, True),
    ]


@pytest.mark.parametrize(
    "text",
    [
        'gout" OR "fibromyalgia',
        "gout) OR (fibromyalgia",
        "gout OR fibromyalgia",
        "fibro*",
        '"()"',
        "x[all]\\",
    ],
)
async def test_a_users_text_cannot_change_the_syntax(search, text):
    found = await search("pubmed,clinicaltrials,europepmc", text)

    assert found.records == []
    assert not any(logged.failure for logged in found.searches)


@quickly
@given(st.text(st.one_of(st.characters(), st.sampled_from('"()[]*\\: ANDORT'))))
def test_a_phrase_holds_no_syntax(text):
    assert not re.search(r'["()\[\]*\\:?~^]|(^| )(AND|OR|NOT)( |$)', phrase(text))


@quickly
@given(st.text(st.sampled_from("<>&;=. 0159xyz")))
def test_comparisons_are_not_taken_for_markup(text):
    assert without_markup(text) == " ".join(text.split())


@quickly
@given(st.integers(0, 900), st.binary(max_size=8))
def test_damaged_xml_gives_records_or_a_refusal(place, junk):
    entries = [pubmed_article(paper(number, 2020, "A title", "An abstract.")).encode() for number in (1, 2)]
    content = b"<PubmedArticleSet>%s%s%s%s</PubmedArticleSet>" % (
        entries[0],
        entries[1][:place],
        junk,
        entries[1][place:],
    )

    assert read_pubmed_xml(content).records[0].id == "pmid:99000001"
    with pytest.raises(SourceError):
        read_pubmed_xml(junk)


@pytest.mark.parametrize(
    ("name", "key", "most", "window"),
    [
        ("pubmed", None, 3, 1),
        ("pubmed", "key", 10, 1),
        ("clinicaltrials", None, 50, 60),
        ("europepmc", None, 10, 1),
        ("openfda", None, 240, 60),
    ],
)
async def test_the_default_pace_keeps_each_published_limit(monkeypatch, name, key, most, window):
    times = []

    async def note(seconds):
        times.append(seconds)

    monkeypatch.setattr(asyncio, "sleep", note)
    pace, rate = MemoryPace(clock=lambda: 0), limits(name, SourceOptions(ncbi_api_key=key))
    for _ in range(3 * most):
        await pace.wait(name, rate.interval, rate.burst)

    busiest = max(bisect.bisect_right(times, start + window) - place for place, start in enumerate(times))
    assert 0.9 * most <= busiest <= most


async def test_the_daily_count_starts_again_each_day():
    now = 0
    pace = MemoryPace(clock=lambda: now)
    today = [await pace.count("openfda") for _ in range(2)]
    now += 86_400

    assert (today, await pace.count("openfda")) == ([1, 2], 1)


def test_blank_settings_mean_the_defaults():
    options = SourceOptions(deepboner_sources=" ", deepboner_pubmed_url="", ncbi_api_key=" ")

    assert options == SourceOptions()
    assert options.source_names == list(SOURCES)


@pytest.mark.parametrize(
    ("setting", "value", "advice"),
    [
        ("deepboner_sources", "pubmed,embase", "no source called 'embase'"),
        ("deepboner_source_rates", "pubmed=0", "such as pubmed=20"),
        ("deepboner_pubmed_url", "s3cr3t@proxy", "starts with http"),
        ("brave_api_key", "s3cr3t é", "copy it again"),
    ],
)
def test_a_bad_setting_is_explained_without_its_secret(setting, value, advice):
    with pytest.raises(ValidationError, match=advice) as refusal:
        SourceOptions(**{setting: value})

    assert "s3cr3t" not in str(refusal.value)
