"""openFDA and Open Targets."""

import json

import pytest

from deepboner.research.evidence.findings import DrugFacts
from deepboner.research.plan import Concept


@pytest.fixture
def facts(standin):
    async def facts(*drugs):
        async with standin.sources() as sources:
            return await sources.drug_facts(list(drugs))

    return facts


def add_drug(standin, name, *labels):
    standin.corpus.drugs.append({"name": name, "approved": True, "labels": list(labels)})


async def test_every_section_of_a_label_is_a_quote_from_its_record(facts):
    found = await facts("pregabalin", "duloxetine")

    records = {record.id: record for record in found.records}
    for drug in found.facts.values():
        sections = drug.label.model_dump(exclude={"record"}).values()
        assert all(section in records[drug.label.record].text for section in sections)
    assert found.facts["duloxetine"].label.boxed_warning.startswith("WARNING: SUICIDAL THOUGHTS")
    assert found.facts["pregabalin"].label.mechanism == "Pregabalin binds to a subunit of calcium channels."


async def test_no_hit_is_neither_a_failure_nor_not_approved(facts):
    found = await facts("melatonin")

    assert found.facts == {"melatonin": DrugFacts(approved=None)}
    assert (found.searches[0].hits, found.searches[0].failure) == (0, None)


async def test_drugs_are_asked_for_together_and_cached_one_by_one(standin):
    drugs = ["pregabalin", "duloxetine", "celecoxib", "metformin", "naltrexone", "melatonin"]
    async with standin.sources() as sources:
        first = await sources.drug_facts(drugs)
        second = await sources.drug_facts(["melatonin", "metformin"])

    assert len(standin.requests) == 2
    assert second.facts == {drug: first.facts[drug] for drug in ("melatonin", "metformin")}


async def test_names_are_quoted_and_what_comes_back_is_checked(standin, facts):
    add_drug(standin, "ethinyl estradiol", {"indications_and_usage": "Contraception."})
    add_drug(standin, "folic acid", {"indications_and_usage": "Anaemia."})
    add_drug(standin, "lecanemab-irmb", {"indications_and_usage": "Alzheimer's disease."})

    found = await facts("estradiol", "lipoic acid", 'β-alanine" OR "folic', "lecanemab")

    assert [drug for drug, known in found.facts.items() if known != DrugFacts()] == ["lecanemab"]
    assert '"lipoic acid"' in standin.requests[0].params["search"]
    assert found.searches[0].failure is None


async def test_a_combination_or_an_eye_drop_does_not_stand_for_the_drug(standin, facts):
    add_drug(
        standin,
        "timolol",
        {"generic_name": "timolol and dorzolamide", "boxed_warning": "Of the other drug."},
        {"brand_name": "Dropol", "route": "OPHTHALMIC", "indications_and_usage": "Glaucoma."},
        {"indications_and_usage": "Hypertension.", "effective_time": "20010101"},
    )

    label = (await facts("timolol")).facts["timolol"].label

    assert (label.indications, label.boxed_warning) == ("Hypertension. [Label of Dropol] Glaucoma.", "")


async def test_a_generic_crowded_out_by_another_drugs_labels_is_asked_for_alone(standin, facts):
    generic = {"application_number": "ANDA1", "indications_and_usage": "Pain."}
    add_drug(standin, "ibuprofen", *[generic] * 60)
    add_drug(standin, "oxaprozin", generic | {"effective_time": "20010101"})

    assert all(known.label for known in (await facts("ibuprofen", "oxaprozin")).facts.values())


async def test_a_failed_label_is_reported_and_not_cached(standin):
    standin.fail("openfda", 400, path="label", times=1)
    async with standin.sources() as sources:
        first, second = [await sources.drug_facts(["duloxetine"]) for _ in range(2)]

    assert first.searches[0].failure
    assert first.facts["duloxetine"].approved
    assert second.facts["duloxetine"].label.boxed_warning


async def test_a_label_that_cannot_be_read_is_noted_and_the_others_are_kept(standin, facts):
    add_drug(standin, "timolol", {"indications_and_usage": {"not": "text"}})

    found = await facts("timolol", "duloxetine")

    assert found.facts["duloxetine"].label
    assert found.searches[0].note == "1 of the records could not be read."


async def test_a_licensed_label_shows_approval_and_a_homeopathic_one_nothing(standin, facts):
    standin.corpus.drugs += [
        {"name": "immune globulin", "labels": [{"application_number": "BLA1", "boxed_warning": "Clots."}]},
        {"name": "melatonin", "labels": [{"application_number": "", "indications_and_usage": "Everything."}]},
    ]

    found = await facts("immune globulin", "melatonin")

    assert found.facts["immune globulin"].approved
    assert found.facts["melatonin"] == DrugFacts()


async def test_applications_are_listed_when_they_cannot_be_counted(standin, facts):
    refusal = {"error": {"code": "NOT_FOUND", "message": "Nothing to count"}}
    standin.respond("openfda", json.dumps(refusal), status=404, path="drugsfda", times=1)

    assert (await facts("gabapentin")).facts["gabapentin"].approved


async def test_the_daily_limit_is_kept_and_named(standin):
    async with standin.sources(deepboner_openfda_daily_limit=2) as sources:
        await sources.drug_facts(["pregabalin"])
        found = await sources.drug_facts(["duloxetine"])

    assert found.searches[0].failure == "the daily limit of 2 requests is spent"
    assert len(standin.requests) == 2


async def test_details_add_reports_withdrawals_and_targets(standin):
    async with standin.sources() as sources:
        known = (await sources.drug_facts(["pregabalin", "rofecoxib"])).facts
        found = await sources.drug_details(known)

    pregabalin = found.facts["pregabalin"]
    assert pregabalin.label == known["pregabalin"].label
    assert (pregabalin.reported_events[1].term, pregabalin.reported_events[1].reports) == ("dizziness", 700)
    assert found.facts["rofecoxib"].withdrawn == "Withdrawn worldwide (2004) for cardiotoxicity."
    assert {link.target for link in found.targets} == {"CACNA2D1", "PTGS2"}


async def test_a_condition_leads_to_drugs_by_quotable_links_and_to_similar_conditions(standin):
    condition = Concept(name="burning feet", synonyms=["erythromelalgia"])
    async with standin.sources() as sources:
        found, cached = [await sources.targets(condition=condition) for _ in range(2)]

    [record] = found.records
    assert [link.drug for link in found.targets] == ["pregabalin", "gabapentin", "mirogabalin"]
    assert all(
        link.mechanism in record.text and link.association.quote in record.text for link in found.targets
    )
    assert found.similar == [Concept(name="fibromyalgia")]
    assert cached == found
    assert len(standin.requests) == 2


@pytest.mark.parametrize("name", ["COX-2", "cyclooxygenase"])
async def test_a_target_leads_to_its_drugs(standin, name):
    async with standin.sources() as sources:
        found = await sources.targets(target=Concept(name=name))

    assert {link.drug for link in found.targets} == {"celecoxib", "rofecoxib"}


async def test_an_unknown_condition_is_no_hit_but_a_changed_schema_is_a_failure(standin):
    standin.schema = standin.schema.replace("drugAndClinicalCandidates", "renamed")
    async with standin.sources() as sources:
        [unknown] = (await sources.targets(condition=Concept(name="fibro"))).searches
        [refused] = (await sources.targets(condition=Concept(name="fibromyalgia"))).searches

    assert (unknown.hits, unknown.failure) == (0, None)
    assert "schema" in refused.failure
