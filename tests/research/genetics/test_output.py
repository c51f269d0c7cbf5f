import csv
import io
from datetime import UTC, datetime

import pypdfium2
import pytest

from deepboner.research.genetics.output.exports import export_case
from deepboner.research.genetics.output.summary import summary
from deepboner.research.prose import plain_text
from tests.standins.vcf import GIRL, TRIO, record, vcf

NOW = datetime(2026, 1, 2, tzinfo=UTC)


@pytest.fixture(scope="module")
def result(geneticist, rett):
    content = vcf(record("MECP2", "110", at="X:154030912"), record("=1+1", "100"), samples=TRIO)
    text = f"Jane Roe has {rett} and a small head. No scoliosis. HP:9999999"
    return geneticist.result(geneticist.open(text, [("a.vcf", content), ("a.ped", GIRL)]))


def test_the_summary_leads_with_the_answer_and_fits_a_phone(result):
    blocks = summary(result)
    text = plain_text(blocks)
    assert blocks[0].text.startswith("MECP2")
    for expected in ("Conflict: the mother has it", "Microcephaly (“small head”)", "Absent: Scoliosis"):
        assert expected in text
    assert "HP:9999999" in text
    assert "Human Phenotype Ontology, release 2025-01-16" in text
    assert len(text) < 1500


def test_a_variant_in_a_gene_that_barely_fits_is_not_announced_as_the_answer(geneticist):
    case = geneticist.open(
        "global developmental delay, microcephaly, autism", [("a.vcf", vcf(record("FANCM", "2")))]
    )
    assert summary(geneticist.result(case))[0].text.startswith("No variant lies in a gene that fits")


def test_the_report_holds_every_part_and_not_the_description(result):
    pages = pypdfium2.PdfDocument(export_case(result, "pdf", NOW).content)
    printed = " ".join(page.get_textpage().get_text_range() for page in pages)
    for text in (printed, export_case(result, "md", NOW).content.decode()):
        for expected in ("MECP2", "154030912", "Tier one", "Tier two", "Differential", "2025-01-16"):
            assert expected in text
        assert "Roe" not in text


def test_spreadsheets_hold_the_ranks_and_no_formula(result):
    genes, variants = (
        list(csv.DictReader(io.StringIO(export_case(result, format, NOW).content.decode("utf-8-sig"))))
        for format in ("csv", "variants")
    )
    assert (genes[0]["rank"], genes[0]["gene"], genes[0]["matched"]) == ("1", "MECP2", "5")
    assert [row["gene"] for row in variants] == ["MECP2", "'=1+1"]


def test_the_phenopacket_reads_back_as_the_same_case(geneticist, result):
    file = export_case(result, "phenopacket", NOW)
    again = geneticist.result(geneticist.open(files=[(file.name, file.content)]))
    assert [term.id for term in again.excluded] == ["HP:0002650"]
    assert (again.sex, again.genes) == ("female", result.genes)
