import pytest

from deepboner.research.evidence.findings import DrugFacts, Label
from deepboner.research.plan import Concept, Plan
from deepboner.research.prose import plain_text
from deepboner.research.report.summary import PHONE_SCREEN, summary
from deepboner.research.report.wording import ADVICE, INVENTED
from deepboner.research.state import Statement, Usage
from tests.research.report.samples import candidate, crowded, finding, paper, report, typical


def bullets(report):
    return [block.text for block in summary(report) if block.kind == "bullet"]


def test_the_answer_comes_first_and_the_advice_last():
    first, *_, last = summary(typical())
    assert first.text == "Alphazine has the best evidence (van der Berg 2020)."
    assert [span.url for span in first.spans if span.url] == ["https://pubmed.ncbi.nlm.nih.gov/1/"]
    assert last.text.endswith(f"Stopped because the evidence was judged sufficient. {ADVICE}")
    assert "1 retracted paper set aside" in last.text


def test_a_candidate_shows_its_study_dissent_trials_and_warning():
    alphazine, supplement = bullets(typical())
    assert alphazine == (
        "Alphazine · moderate. Randomised trial, n\u00a0=\u00a0240: benefit on pain, "
        "“Δ −1.2, 95% CI −1.9 to −0.5” (van der Berg 2020). "
        "1 other study found no effect (Okafor 2020, expression of concern). "
        "4 registered trials, 1 recruiting, 1 stopped, 1 with no results posted "
        "(NCT00000001; NCT00000002). "
        "Boxed warning: liver injury (FDA label)."
    )
    assert supplement.startswith("β-carnine · weak, supplement.")
    assert "Silva 2020, preprint" in supplement


def test_approved_and_failed_drugs_take_one_line_each():
    lines = plain_text(summary(typical())).splitlines()
    assert "Already approved for fibromyalgia: onlabelol (strong)." in lines
    assert any(line.startswith("What did not work: nullastat, no effect in a randomised") for line in lines)


def test_a_use_on_the_label_is_never_listed_as_a_failure():
    contradicted = typical()
    next(each for each in contradicted.candidates if each.approved_for_condition).grade = "against"
    lines = plain_text(summary(contradicted)).splitlines()
    assert [line for line in lines if "onlabelol" in line] == [
        "Already approved for fibromyalgia: onlabelol (against)."
    ]


def test_forty_candidates_fit_a_phone_screen():
    text = plain_text(summary(crowded()))
    assert len(text) <= PHONE_SCREEN
    assert "What did not work" in text
    assert "Also in the report" in text


def test_candidates_give_way_to_notices():
    notices = [f"Source {number} could not be searched, {'and more ' * 20}." for number in range(12)]
    sample = crowded(notices=notices)
    assert all(notice in plain_text(summary(sample)) for notice in notices)
    assert len(bullets(sample)) == 1


def test_drugs_asked_about_by_name_are_shown_in_full_whatever_their_grade():
    plan = Plan(shape="comparison", condition=Concept(name="fibromyalgia"), drugs=["onlabelol", "nullastat"])
    sample = typical(plan=plan)
    sample.candidates = [sample.candidates[0], sample.candidates[3]]
    first, second = bullets(sample)
    assert first.startswith("Onlabelol · strong, already approved for it.")
    assert second.startswith("Nullastat · against.")


def test_uses_of_a_drug_are_named_by_condition_and_warned_of_once():
    facts = DrugFacts(label=Label(record="label:1", boxed_warning="WARNING: LACTIC ACIDOSIS Cases occurred."))
    uses = [candidate("alphazine", condition=name, facts=facts) for name in ("gout", "migraine")]
    sample = typical(plan=Plan(shape="uses_of_drug", drugs=["alphazine"]), candidates=uses)
    assert [line.split(" · ")[0] for line in bullets(sample)] == ["Gout", "Migraine"]
    assert plain_text(summary(sample)).count("Boxed warning: lactic acidosis") == 1


def test_without_a_condition_each_candidate_names_its_own():
    sample = typical(plan=Plan(shape="target", target=Concept(name="TNF")))
    assert bullets(sample)[0].startswith("Alphazine for fibromyalgia")


def test_withdrawn_and_indirect_candidates_are_marked():
    facts = DrugFacts(withdrawn="Worldwide, 2004, cardiotoxicity")
    drug = candidate("oldcoxib", status="withdrawn", indirect="studied in gout", facts=facts)
    (line,) = bullets(report(candidates=[drug]))
    assert "moderate, withdrawn, indirect: studied in gout." in line
    assert "Withdrawn: Worldwide, 2004, cardiotoxicity." in line


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("BOXED WARNING WARNING: FETAL TOXICITY • When pregnancy is detected", "fetal toxicity"),
        ("WARNING: SUICIDALITY and ABUSE WARNING: SUICIDALITY and ABUSE See full", "suicidality and abuse"),
        ("WARNING: HEPATOTOXICITY A severe injury may occur.", "hepatotoxicity"),
        ("WARNING Not for obesity or weight loss.", "“Not for obesity or weight loss.”"),
    ],
)
def test_a_boxed_warning_is_shown_by_its_title(text, title):
    drug = candidate("alphazine", facts=DrugFacts(label=Label(record="label:1", boxed_warning=text)))
    assert f"Boxed warning: {title} (FDA label)." in bullets(typical(candidates=[drug]))[0]


def test_a_preprint_and_its_paper_count_as_one_study():
    findings = [finding(1, "a"), finding(2, "a", "no_effect"), finding(3, "a", "no_effect")]
    records = [paper(1), paper(2), paper(3, same_study=["pmid:2"])]
    (line,) = bullets(report(candidates=[candidate("a", findings=findings)], records=records))
    assert "1 other study found no effect" in line


def test_a_paper_that_only_names_a_drug_is_not_its_best_study():
    named = candidate("a", "untested", findings=[finding(1, "a", "unclear", caveats=["background"])])
    assert bullets(typical(candidates=[named])) == [
        "A · untested. Named as a treatment, but no study of it was retrieved (van der Berg 2020)."
    ]


def test_web_hits_and_unknown_records_are_never_cited():
    sample = typical(summary=[Statement(text="It works.", records=["web:1", "pmid:999"])])
    assert summary(sample)[0].text == "It works."


def test_an_outage_shows_no_candidates_and_says_why_it_stopped():
    answer = Statement(text="No source could be reached.")
    sample = report(outcome="sources_unavailable", stop_reason="sources_unavailable", summary=[answer])
    assert [block.kind for block in summary(sample)] == ["paragraph", "note"]
    assert "Stopped because no source could be reached." in summary(sample)[1].text


def test_spending_shows_only_when_a_model_was_used():
    assert "token" not in plain_text(summary(typical()))
    assert "21,500 tokens, $0.08." in plain_text(summary(typical(usage=Usage(tokens=21500, cost=0.081))))


def test_an_invented_report_says_so_first():
    assert summary(typical(invented=True))[0].text == INVENTED
