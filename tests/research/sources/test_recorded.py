"""Answers of the real services, on which other clients are known to have gone wrong."""

import json

import pytest
from graphql import build_schema, parse, validate

from deepboner.research.evidence.findings import DrugFacts
from deepboner.research.evidence.records import Record
from deepboner.research.plan import Concept
from deepboner.research.sources.opentargets import operations
from deepboner.research.sources.pubmed_xml import read_pubmed_xml
from deepboner.research.sources.registrations import read_study
from tests.standins.sources.corpus import Corpus

pytestmark = pytest.mark.data


@pytest.fixture
def article(recorded):
    return lambda name: read_pubmed_xml(recorded(f"pubmed/efetch_{name}.xml")).records[0]


@pytest.mark.parametrize(
    ("name", "field", "value"),
    [
        ("italic_title_60_reference_dois_38591913", "doi", "10.1128/jb.00024-24"),
        ("structured_abstract_21813367", "id", "pmid:21813367"),
        ("retracted_and_concern_9500320", "doi", "10.1016/s0140-6736(97)11096-0"),
        ("retracted_and_concern_9500320", "standing", "retracted"),
        ("medline_date_151222", "year", 1978),
        ("book_chapter_20301382", "title", "Single Large-Scale Mitochondrial DNA Deletion Syndromes"),
        ("collective_author_only_21860499", "authors", ["National Toxicology Program"]),
        ("rct_databank_nct_29768149", "same_study", ["nct:NCT02149199"]),
        ("update_of_39345789", "same_study", ["pmid:36993193"]),
    ],
)
def test_fields_of_pubmed_records(article, name, field, value):
    assert getattr(article(name), field) == value


def test_no_text_of_a_pubmed_record_is_lost(article):
    def sections(name):
        return dict(line.split(": ", 1) for line in article(name).abstract.splitlines())

    title = article("title_starts_with_italic_27933116").title
    assert title.startswith("Phoenix dactylifera mediated")
    assert "Cu2O" in title
    assert title.endswith("from water.")
    assert len(sections("inline_tags_27797938")["RESULTS"]) == 689
    assert list(sections("structured_abstract_21813367")) == [
        "BACKGROUND",
        "OBJECTIVES",
        "METHODS",
        "RESULTS",
        "CONCLUSIONS",
    ]
    assert article("book_whole_26468569").title
    assert article("book_chapter_20301382").year > 1993


def test_bulk_files_are_read_whole_with_their_retractions(recorded):
    names = [
        "efetch_batch_259_records",
        "bulk_sample_2019_retractions_medline_dates",
        "bulk_sample_2026_retraction_notice",
    ]
    sets = [read_pubmed_xml(recorded(f"pubmed/{name}.xml")) for name in names]

    assert [(len(result.records), result.broken) for result in sets] == [(259, []), (176, []), (30, [])]
    standing = {record.id: record.standing for result in sets for record in result.records}
    assert {standing[f"pmid:{pmid}"] for pmid in (8655018, 8863847, 11543891)} == {"retracted"}
    assert {standing[f"pmid:{pmid}"] for pmid in (9634358, 11600210, 41578200)} == {"notice"}


@pytest.mark.parametrize(
    ("name", "path"), [("efetch_error_http200_empty_id.xml", "efetch"), ("error_rate_limit.json", "esearch")]
)
async def test_pubmeds_errors_under_200_are_failures(standin, search, recorded, name, path):
    standin.respond("pubmed", recorded(f"pubmed/{name}"), path=path)

    assert (await search("pubmed")).searches[0].failure


async def test_hits_without_the_dropped_term_are_refused(standin, search, recorded):
    standin.respond("pubmed", recorded("pubmed/esearch_phrase_not_found_term_dropped.json"))

    found = await search("pubmed", "APC", topics=[Concept(name="p.E1317Q")])

    assert (found.records, found.searches[0].hits, found.searches[0].dropped_terms) == ([], 0, ["p.E1317Q"])
    assert [request.params["sort"] for request in standin.requests] == ["relevance"]


async def test_full_studies(standin, search, recorded):
    standin.respond("clinicaltrials", recorded("clinicaltrials/studies_full_zolgensma_18.json"))

    records = {record.id: record for record in (await search("clinicaltrials")).records}

    assert len(records) == 18
    stopped = records["nct:NCT03381729"].trial
    assert stopped.stopped and stopped.why_stopped and stopped.results
    assert records["nct:NCT06532474"].trial.interventions == []


def test_posted_results_and_a_placebo_filed_as_experimental(recorded):
    trial = read_study(json.loads(recorded("clinicaltrials/study_results_dupilumab_NCT02210780.json"))).trial

    assert trial.results[0].groups == {"Placebo qw": 83.7, "Dupilumab 300 mg qw": 83.3}
    assert "83.3 (n=90)" in trial.results[0].passage
    assert trial.comparators == ["Placebo"]
    assert trial.processed.startswith("20")


def test_every_real_registration_is_read(data):
    records = [read_study(trial) for trial in Corpus.from_data(data).trials]

    assert len(records) > 3700
    assert all(result.passage in record.text for record in records for result in record.trial.results)


@pytest.mark.parametrize(
    ("name", "count"),
    [("last_page_no_cursor", 1), ("zero_hits", 0), ("core_cancer", 25), ("core_preprints_fields_cut", 2)],
)
async def test_europe_pmc_pages(standin, search, recorded, name, count):
    standin.respond("europepmc", recorded(f"europepmc/search_{name}.json"))

    found = await search("europepmc")

    assert (len(found.records), found.searches[0].failure, len(standin.requests)) == (count, None, 1)
    assert not any(tag in record.text for record in found.records for tag in ("<h4", "<sup", "</", "&lt;"))


@pytest.mark.parametrize(
    ("name", "count"), [("fulltext_PMC8158497.xml", 1), ("error_bean_not_open_access.xml", 0)]
)
async def test_europe_pmc_full_text(standin, recorded, name, count):
    standin.respond("europepmc", recorded(f"europepmc/{name}"))
    async with standin.sources() as sources:
        found = await sources.full_texts([Record(id="pmid:1", source="pubmed", title="", pmcid="PMC1")])

    assert (len(found.records), found.searches[0].hits) == (count, count)


async def test_openfdas_404_is_an_empty_result(standin, recorded):
    standin.respond("openfda", recorded("openfda/error_404_no_matches.json"), status=404)
    async with standin.sources() as sources:
        found = await sources.drug_facts(["pregabalin"])

    assert (found.facts, found.searches[0].hits) == ({"pregabalin": DrugFacts()}, 0)


@pytest.mark.parametrize(
    ("name", "drug", "section"),
    [
        ("2015_rx_boxed_warning_dextroamphetamine", "dextroamphetamine", "boxed_warning"),
        ("2015_otc_acetaminophen", "acetaminophen", "warnings"),
        ("2026_warfarin_sections_cut", "warfarin", "warnings"),
        ("2015_otc_combination", "acetaminophen", None),
        ("2015_rx_combination_amphetamine_salts", "amphetamine", None),
    ],
)
async def test_labels_of_each_layout(standin, recorded, name, drug, section):
    standin.corpus.drugs.append({"name": drug, "approved": True})
    standin.respond("openfda", recorded(f"openfda/label_{name}.json"), path="label")
    async with standin.sources() as sources:
        label = (await sources.drug_facts([drug])).facts[drug].label

    assert getattr(label, section) if section else label is None


async def test_applications_and_reported_events(standin, recorded):
    standin.respond("openfda", recorded("openfda/drugsfda_semaglutide_page1.json"), path="drugsfda")
    standin.respond("openfda", recorded("openfda/event_count_2015_100_terms.json"), path="event")
    async with standin.sources() as sources:
        found = await sources.drug_details((await sources.drug_facts(["semaglutide"])).facts)

    assert found.facts["semaglutide"].approved
    assert found.facts["semaglutide"].reported_events[0].term == "drug ineffective"


@pytest.mark.parametrize("operation", operations())
def test_each_query_fits_the_schema_of_open_targets(recorded, operation):
    schema = build_schema(recorded("opentargets/schema_26.09.graphql").decode())

    assert validate(schema, parse(operations()[operation])) == []


async def test_the_drugs_of_a_real_target(standin, recorded):
    for name in ("mapids_no_hits", None, "target_drugs_kras"):
        hit = '{"data": {"search": {"hits": [{"id": "ENSG00000133703"}]}}}'
        standin.respond("opentargets", recorded(f"opentargets/{name}.json") if name else hit, times=1)
    async with standin.sources() as sources:
        found = await sources.targets(target=Concept(name="KRAS"))

    assert {link.drug for link in found.targets} == {"sotorasib", "adagrasib", "salirasib"}


@pytest.mark.parametrize(("name", "hits"), [("disease_unknown_id_null", 0), ("error_bad_variable", None)])
async def test_open_targets_null_is_empty_and_its_error_a_failure(standin, recorded, name, hits):
    for answer in ("mapids_melanoma", name):
        standin.respond("opentargets", recorded(f"opentargets/{answer}.json"), times=1)
    async with standin.sources() as sources:
        [logged] = (await sources.targets(condition=Concept(name="melanoma"))).searches

    assert logged.hits == hits
    assert standin.requests[1].params["variables"] == {"id": "MONDO_0005105"}


async def test_brave_hits(standin, search, recorded):
    standin.respond("web", recorded("brave/web_search_hello_world.json"))

    records = (await search("web")).records

    assert len(records) == 10
    assert not any("<strong>" in record.text or "&#x27;" in record.text for record in records)
