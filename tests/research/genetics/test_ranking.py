import pytest

from deepboner.research.genetics import profiles
from deepboner.research.genetics.case import Case
from deepboner.research.genetics.errors import CaseError
from deepboner.research.genetics.on_demand import Genetics

MARFAN = "arachnodactyly, ectopia lentis, aortic root aneurysm"


def ranked(geneticist, text, top=30):
    return geneticist.result(geneticist.open(text), top)


def test_rett_findings_give_mecp2_as_ids_and_as_prose(geneticist, rett):
    prose = (
        "A girl with hand apraxia, progressive language deterioration, stereotypical hand wringing, "
        "breath-holding spells and hyperventilation."
    )
    for text in (rett, prose):
        result = ranked(geneticist, text)
        first = result.genes[0]
        assert (first.gene, first.rank, first.count, len(result.observed)) == ("MECP2", 1, 4, 5)
        assert set(first.hpo_ids) == set(rett.split()) - {"HP:6000950"}
        assert "Rett syndrome (X-linked dominant)" in first.reasoning
        assert result.differential[0].name == "Rett syndrome"
        assert "2025-01-16" in result.credit


def test_reasoning_names_the_matched_terms_and_no_other(geneticist, rett):
    result = ranked(geneticist, rett)
    for gene in result.genes:
        for term in result.observed:
            assert (term.name in gene.reasoning.partition("Reached")[0]) == (term.id in gene.hpo_ids)


def test_a_finding_recorded_as_absent_is_no_association(geneticist):
    """HPO's own gene table lists pruritus for XPNPEP2, whose disease is annotated as NOT having it."""
    matched = {gene.gene for gene in ranked(geneticist, "HP:0000989", top=400).genes if gene.count}
    assert "ABCB11" in matched
    assert "XPNPEP2" not in matched


def test_a_general_term_matches_a_disease_with_a_specific_form_of_it(geneticist):
    first = ranked(geneticist, "HP:0000517 HP:0001166 HP:0002616").genes[0]
    assert (first.gene, first.count) == ("FBN1", 3)


def test_genes_reached_through_parent_terms_follow_those_that_match(geneticist):
    result = ranked(geneticist, "hand apraxia")
    tiers = [gene.tier for gene in result.genes]
    assert tiers == sorted(tiers)
    assert tiers.count(1) == result.tier_sizes[0] < 30
    reached = result.second_tier[0]
    assert (reached.hpo_ids, reached.rank) == ([], result.tier_sizes[0] + 1)
    assert reached.near[0].through.name == "Apraxia"


def test_an_absent_finding_is_shown_and_never_rules_a_gene_out(geneticist):
    first = ranked(geneticist, f"{MARFAN}. No myopia, scoliosis or tall stature.").genes[0]
    assert first.gene == "FBN1"
    assert "Tall stature" in [term.name for term in first.against]
    assert "absent here" in first.reasoning


def test_the_order_of_terms_does_not_matter(geneticist, rett):
    forwards, backwards = (ranked(geneticist, " ".join(rett.split()[::step])) for step in (1, -1))
    assert [gene.gene for gene in forwards.genes] == [gene.gene for gene in backwards.genes]


def test_unasked_findings_split_the_leaders_and_are_not_asked_twice(geneticist):
    case = geneticist.open(MARFAN)
    result = geneticist.result(case)
    leaders = {gene.gene for gene in result.genes[:5]}
    assert result.unasked
    assert all(set() < set(finding.favours) < leaders for finding in result.unasked)
    answered = result.unasked[0].id
    assert answered not in [f.id for f in geneticist.result(geneticist.negate(case, answered)).unasked]


def test_terms_are_added_removed_and_negated_by_id_or_in_words(geneticist):
    case = geneticist.open("focal seizures, low muscle tone and a small head")
    case = geneticist.add(case, "HP:0001251 and scoliosis")
    case = geneticist.remove(case, "low muscle tone")
    case = geneticist.negate(case, "seizures")
    case = Case.model_validate_json(geneticist.negate(case, "HP:0002650").model_dump_json())
    assert {term.name: term.present for term in case.terms} == {
        "Microcephaly": True,
        "Ataxia": True,
        "Scoliosis": False,
        "Seizure": False,
    }


@pytest.mark.parametrize(
    ("edit", "words", "message"),
    [("add", "qwzx", "no HPO term"), ("add", "HP:9999999", "HP:9999999"), ("remove", "ataxia", "not among")],
)
def test_an_edit_that_changes_nothing_says_why(geneticist, edit, words, message):
    with pytest.raises(CaseError, match=message):
        getattr(geneticist, edit)(geneticist.open("seizures"), words)


def test_only_absent_findings_rank_nothing(geneticist):
    result = ranked(geneticist, "no seizures")
    assert result.error
    assert not result.genes


def test_similar_diseases_are_other_diseases(geneticist):
    similar = geneticist.similar("Marfan's syndrome")
    assert any("Loeys-Dietz" in disease.name for disease in similar)
    assert all(disease.genes != ["FBN1"] and disease.shared for disease in similar)
    assert geneticist.similar("long COVID") == []


def test_a_name_that_hpo_lacks_has_no_lookalikes_and_costs_no_large_index(tmp_path):
    assert Genetics(tmp_path).lookalikes("tennis elbow") == []
    assert [path.name for path in tmp_path.rglob("*.*")] == ["diseases-1.json"]


@pytest.mark.slow
def test_a_service_indexes_in_a_child_process(tmp_path, monkeypatch):
    monkeypatch.delattr(profiles, "_index")
    assert Genetics(tmp_path).lookalikes("Rett syndrome")
