import json

import pytest


def answer(*results):
    return json.dumps({"hitCount": len(results), "resultList": {"result": results}})


async def test_beside_pubmed_it_brings_preprints_linked_to_their_journal_version(search):
    found = await search("pubmed,europepmc")

    records = {record.id: record for record in found.records if record.source == "europepmc"}
    assert set(records) == {"ppr:PPR9900001", "ppr:PPR9900002"}
    preprint = records["ppr:PPR9900001"]
    assert (preprint.kind, preprint.standing, preprint.same_study) == (
        "preprint",
        "unchecked",
        ["pmid:99000005"],
    )
    assert preprint.abstract.splitlines()[1].startswith("RESULTS: Amitriptyline significantly")


async def test_without_pubmed_it_brings_the_journals_and_their_retractions(search):
    [record] = (await search("europepmc", drug="ivermectin")).records

    assert (record.id, record.retracted) == ("pmid:99000009", True)


async def test_tags_go_and_comparisons_stay_on_a_last_page_with_no_cursor(standin, search):
    result = {"source": "PPR", "id": "PPR1", "title": "On &lt;i&gt;APP&lt;/i&gt;"}
    standin.respond("europepmc", answer(result | {"abstractText": "<p>If a<b and p<0.05, n>30.</p>"}, {}))

    found = await search("europepmc")

    assert [record.text for record in found.records] == ["On APP\nIf a<b and p<0.05, n>30."]
    assert found.searches[0].note == "1 of the records could not be read."
    assert len(standin.requests) == 1


async def test_a_withdrawn_preprint_is_retracted(standin, search):
    standin.respond("europepmc", answer({"source": "PPR", "id": "PPR1", "title": "WITHDRAWN: A cure"}))

    assert (await search("europepmc")).records[0].retracted


@pytest.mark.parametrize("body", ['{"version": "6.9"}', '{"errCode": 404, "errMsg": "No."}'])
async def test_an_answer_with_no_count_is_a_failure(standin, search, body):
    standin.respond("europepmc", body)

    assert (await search("europepmc")).searches[0].failure


async def test_full_text_is_the_results_section_of_open_papers_only(standin):
    standin.corpus.by_pmid["99000002"]["pmcid"] = "PMC99000002"
    async with standin.sources() as sources:
        papers = (await sources.fetch(["pmid:99000001", "pmid:99000002", "pmid:99000003"])).records
        found = await sources.full_texts(papers)

    assert [record.full_text for record in found.records] == [standin.corpus.by_pmid["99000001"]["results"]]
    assert [(logged.hits, logged.failure) for logged in found.searches] == [(1, None), (0, None)]
    assert papers[0].full_text == ""


async def test_tables_and_raised_citations_stay_out_of_sentences(standin):
    standin.respond(
        "europepmc",
        "<article><body><sec><title>3. Results</title><sec>"
        "<p>Pain fell by 2<sup><xref>14</xref></sup> points."
        "<table-wrap><p>99</p></table-wrap></p></sec></sec><sec><title>Discussion</title><p>No.</p></sec>"
        "</body></article>",
    )
    async with standin.sources() as sources:
        found = await sources.full_texts((await sources.fetch(["pmid:99000001"])).records)

    assert found.records[0].full_text == "Pain fell by 2 points."
