import json
import ssl

import pytest

from deepboner.research.plan import Concept, Query
from tests.standins.sources.corpus import study

FIBROMYALGIA = Concept(name="fibromyalgia")


async def test_stopped_and_recruiting_trials_come_with_their_details(search):
    trials = {record.id: record.trial for record in (await search("clinicaltrials")).records}

    assert trials["nct:NCT99000002"].recruiting
    assert trials["nct:NCT99000003"].why_stopped == "Too few patients enrolled"
    finished = trials["nct:NCT99000004"]
    assert (finished.completed, finished.has_results, finished.enrollment) == ("2013-09", False, 90)


async def test_posted_results_can_be_quoted(search):
    [record] = (await search("clinicaltrials", drug="pregabalin")).records

    [result] = record.trial.results
    assert result.passage == "Change in Mean Pain Score (mean): Pregabalin: -2.1; Placebo: -1.2; p<0.001."
    assert result.passage in record.text
    assert (result.groups, result.p_value) == ({"Pregabalin": -2.1, "Placebo": -1.2}, "<0.001")
    assert record.same_study == ["pmid:99000001"]


async def test_only_documented_parameters_are_sent(standin, search):
    found = await search("clinicaltrials", since=2019, focus="negative")

    assert [record.id for record in found.records] == ["nct:NCT99000003"]
    assert standin.requests[0].params["sort"] == "@relevance"


async def test_a_round_of_queries_costs_few_requests(standin):
    queries = [Query(condition=FIBROMYALGIA, focus=focus) for focus in ("treatment", "randomised", "reviews")]
    queries += [
        Query(condition=FIBROMYALGIA, drug=Concept(name=drug)) for drug in ("memantine", "naltrexone")
    ]
    async with standin.sources(deepboner_sources="clinicaltrials") as sources:
        found = await sources.search(queries, set())

    assert len(standin.requests) == 2
    assert [logged.hits for logged in found.searches] == [4, 2]


async def test_comparators_are_those_of_control_arms_beside_an_experimental_one(standin, search):
    drugs = ["Anakinra", "Colchicine"]
    standin.corpus.add_trial(study("NCT99000010", "New or old", ["Gout"], drugs, comparators=["Colchicine"]))
    standin.corpus.add_trial(study("NCT99000011", "Head to head", ["Gout"], drugs, comparators=drugs))

    comparators = {
        record.id: record.trial.comparators for record in (await search("clinicaltrials", "gout")).records
    }

    assert comparators == {"nct:NCT99000010": ["Colchicine"], "nct:NCT99000011": []}


async def test_background_reading_is_not_a_report_of_the_trial(standin, search):
    standin.corpus.trial("NCT99000001")["protocolSection"]["referencesModule"]["references"] = [
        {"pmid": "1", "type": "BACKGROUND", "citation": "Example A. A review. J Inv. 2020 Jan;1:1."},
        {"pmid": "2", "type": "RESULT", "citation": "Example A. Before it began. J Inv. 2009 Jan;1:1."},
        {"pmid": "3", "type": "RESULT", "citation": "Example A. The result. J Inv. 2019 Jan;1:1."},
    ]

    [record] = (await search("clinicaltrials", drug="pregabalin")).records

    assert record.trial.papers == ["pmid:3"]


async def test_an_empty_page_is_not_the_last_and_a_broken_study_is_noted(standin, search):
    good = study("NCT99000010", r"Pain \<3", ["Gout"], ["Anakinra"])
    standin.respond(
        "clinicaltrials", json.dumps({"studies": [], "totalCount": 2, "nextPageToken": "a"}), times=1
    )
    standin.respond("clinicaltrials", json.dumps({"studies": [{"protocolSection": None}, good]}), times=1)

    found = await search("clinicaltrials")

    assert [record.title for record in found.records] == ["Pain <3"]
    assert (found.searches[0].hits, found.searches[0].note) == (2, "1 of the records could not be read.")


@pytest.mark.parametrize("status", [400, 403])
async def test_a_refusal_is_a_failure_and_not_retried(standin, search, status):
    standin.fail("clinicaltrials", status)

    [logged] = (await search("clinicaltrials")).searches

    assert logged.hits is None
    assert str(status) in logged.failure
    assert len(standin.requests) == 1


async def test_only_the_registry_is_held_to_tls_1_2(standin):
    async with standin.sources() as sources:
        newest = {
            name: channel.service.client._transport._pool._ssl_context.maximum_version
            for name, channel in sources._channels.items()
        }

    assert newest.pop("clinicaltrials") == ssl.TLSVersion.TLSv1_2
    assert set(newest.values()) == {ssl.TLSVersion.MAXIMUM_SUPPORTED}
