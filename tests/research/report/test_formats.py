import csv
import io
import struct

import pypdfium2
import pytest

from deepboner.research.library.importing import read_file
from deepboner.research.plan import Search
from deepboner.research.report.formats import FORMATS, export
from deepboner.research.report.report import Report
from deepboner.research.report.wording import INVENTED
from deepboner.research.state import Change, Usage
from tests.research.report.samples import QUOTE, candidate, crowded, finding, paper, report, typical

MARKUP = '#panic("x") $a_b$ <!channel> CYP2D6*4 | 50% & {a \\ ~ ^'


def text(report, format="md"):
    return export(report, format).content.decode("utf-8-sig")


def pages(report):
    document = pypdfium2.PdfDocument(export(report, "pdf").content)
    return [" ".join(page.get_textpage().get_text_range().split()) for page in document]


def part(markdown, title):
    return markdown.partition(f"\n## {title}\n")[2].partition("\n## ")[0]


def test_a_dossier_quotes_its_findings_trials_and_label():
    dossiers = part(text(typical()), "Evidence by drug")
    for expected in (
        f"> {QUOTE}",
        "| 2/3 | 120 | **Recruiting now** |",
        "Terminated: “Funding ended”",
        "Completed in 2019, no results posted",
        "> Pain at week 12: alphazine 4.1, placebo 5.3 (p = 0.01).",
        "**Contraindications.** “Known liver disease.”",
        "nausea (5,120). These are counts of reports, not rates",
    ):
        assert expected in dossiers


def test_each_link_of_a_hypothesis_is_cited_or_called_conjecture():
    hypotheses = part(text(typical()), "Hypotheses")
    assert f"- Alphazine → TNF-α: “{QUOTE}” ([van der Berg 2020]" in hypotheses
    assert "- TNF-α → less pain: *conjecture*" in hypotheses
    assert "**1 record for**" in hypotheses
    assert "**1 against**" in hypotheses


def test_failures_and_retractions_are_in_plain_view():
    markdown = text(typical())
    assert "| Nullastat | against |" in part(markdown, "What failed")
    assert "A stopped trial is not a failed drug" in part(markdown, "What failed")
    assert "A cure for everything" in part(markdown, "Retractions")
    assert "Not checked for retraction" in part(markdown, "Retractions")
    assert "not a GRADE assessment" in part(markdown, "Limitations")


def test_the_method_tells_who_did_what():
    sample = typical(
        version=3,
        usage=Usage(
            tokens=900, model="m", roles={"writer": "model"}, sentences_checked=9, sentences_rejected=2
        ),
        changes=[Change(kind="exclude_record", record="pmid:2", by="Ana", undone_by="Bo")],
        searches=[Search(source="pubmed", query="a | b", round=1, failure="it timed out")],
    )
    method = part(text(sample), "Method")
    for expected in (
        "version 3",
        "screened 12 records",
        "writer by m; planner, reader, hypothesis and judge by the built-in rules",
        "2 failed",
        "Excluded PMID 2, asked by Ana; undone by Bo.",
    ):
        assert expected in method
    assert r"`a \| b` **Failed: it timed out.**" in part(text(sample), "Search log")
    assert export(sample, "md").name == "fibromyalgia-v3.md"


def test_only_the_sources_that_were_used_are_credited():
    terms = part(text(typical()), "Sources and their terms")
    assert "https://www.ncbi.nlm.nih.gov/home/about/policies/" in terms
    assert "Open Targets" not in terms


@pytest.mark.parametrize("format", ["md", "ris", "bibtex", "csv"])
def test_web_hits_are_never_cited(format):
    assert "blog" not in text(typical(), format)


def test_the_first_page_can_be_acted_on():
    first, *_ = pages(typical(notices=["Europe PMC was down."]))
    for expected in ("Alphazine has the best", "β-carnine", "Boxed warning", "did not work", "PMC was down"):
        assert expected in first


def test_the_pdf_takes_markup_as_text():
    assert MARKUP in pages(report(question=MARKUP))[0]


def test_forty_candidates_are_typeset_and_an_invented_report_says_so_on_every_page():
    typeset = pages(crowded(invented=True))
    assert "What did not work" in typeset[0]
    assert all(f"α{index}-" in " ".join(typeset) for index in range(40))
    assert all(INVENTED in page for page in typeset)


def test_the_map_keeps_a_shape_that_a_phone_can_show():
    picture = export(crowded(), "png").content
    width, height = struct.unpack(">II", picture[16:24])
    assert picture.startswith(b"\x89PNG")
    assert width > 1000
    assert height < 2.3 * width


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_copes_with_no_candidates_and_is_named_as_invented(format):
    assert export(report(invented=True), format).name.startswith("invented-fibromyalgia")


@pytest.mark.parametrize("format", ["md", "ris", "bibtex", "csv", "json"])
def test_every_text_format_of_an_invented_report_says_so(format):
    sample = typical(invented=True, records=[paper(1, invented=True)])
    assert INVENTED in text(sample, format)


@pytest.mark.parametrize("format", ["ris", "bibtex"])
def test_references_come_back_whole_from_an_import(format):
    sent = paper(1, title=f"{MARKUP}\nER  - ", authors=["van der Berg JA", "Pain and Sleep Group"])
    file = export(report(records=[sent, paper(2, standing="retracted")]), format)
    imported = read_file(file.name, file.content)
    first, second = sorted(imported.records, key=lambda record: record.id)
    assert (first.id, first.title, first.doi) == ("pmid:1", f"{MARKUP} ER -", sent.doi)
    assert (first.authors, first.year, first.journal) == (sent.authors, 2020, sent.journal)
    assert second.retracted
    assert not imported.problems


def test_a_spreadsheet_runs_no_formula():
    drug = candidate("=1+1", findings=[finding(1, "x", quote=" @SUM(A1)", effect="-1.2; =2")])
    sample = report(candidates=[drug, candidate("bare")], records=[paper(1, title="+cmd")])
    first, second = csv.DictReader(io.StringIO(text(sample, "csv")))
    assert [first[name] for name in ("drug", "quote", "effect", "title")] == [
        "'=1+1",
        "' @SUM(A1)",
        "'-1.2; =2",
        "'+cmd",
    ]
    assert (second["rank"], second["drug"], second["quote"]) == ("2", "bare", "")


def test_json_holds_every_candidate_and_record():
    read = Report.model_validate_json(text(typical(), "json"))
    assert read.candidates == typical().candidates
    assert [record.id for record in read.records] == [record.id for record in typical().records]


def test_a_long_tail_without_results_takes_one_row_each():
    tail = [candidate(f"drug{number}", "untested", trials=["nct:NCT00000001"]) for number in range(12)]
    dossiers = part(text(typical(candidates=tail)), "Evidence by drug")
    assert "### Drug9 · untested" in dossiers
    assert dossiers.rstrip().endswith(": phase 2/3, n\u00a0=\u00a0120, recruiting now. |")
    assert "| **Drug11** | [NCT00000001]" in dossiers
