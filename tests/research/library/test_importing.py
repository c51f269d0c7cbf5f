from pathlib import Path

import pytest
import typst
from hypothesis import given, settings
from hypothesis import strategies as st

from deepboner.research.library.entries import UnreadableFile
from deepboner.research.library.importing import LARGEST_FILE, read_file

SAMPLES = Path(__file__).with_name("samples")
NAMES = ["zotero.ris", "endnote.txt", "pubmed.nbib", "zotero.bib", "pubmed.xml"]
MANUSCRIPT = """
#set page(width: 9cm, height: 14cm)
#set par(justify: true)
Draft, posted 3 May 2024. doi:10.5555/draft.7

#text(size: 17pt)[Alphazine for fatigue in an unpublished cohort]
= Abstract
Alphazine significantly reduced fatigue in 40 patients, notwithstanding pharmacokinetic heterogeneity.
= 1. Introduction
Fatigue is common.
#pagebreak()
= Results
Scores fell by half.
= References
Smith J. Betamab cures fatigue. doi:10.5555/other.1
"""


def sample(name):
    return (SAMPLES / name).read_text(encoding="utf-8")


def read(text):
    return read_file("export.txt", text.encode())


def pdf(source):
    return typst.compile(source.encode(), ignore_system_fonts=True)


@pytest.mark.parametrize("name", NAMES)
def test_every_format_gives_the_same_record(name):
    imported = read(sample(name))
    record = imported.records[0]
    assert (record.id, record.doi, record.year) == ("pmid:90000001", "10.5555/example.1", 2021)
    assert record.title == "Alphazine for pain in Sjögren's syndrome: a randomised trial"
    assert record.abstract == "BACKGROUND: Pain is common.\nRESULTS: Alphazine reduced pain by 30% (p<0.05)."
    assert (record.authors, record.journal) == (["Müller K", "van der Berg JA"], "Journal of Examples")
    assert (record.source, record.standing, record.private) == ("library", "unchecked", False)
    assert not imported.problems


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows_reads_the_same(name, encoding):
    assert read_file(name, sample(name).replace("\n", "\r\n").encode(encoding)) == read(sample(name))


@pytest.mark.parametrize("name", NAMES)
def test_a_file_that_passed_through_a_word_processor_reads_the_same(name):
    assert read(sample(name).replace("  - ", "  – ").replace(" and ", "\u00a0and\u00a0")) == read(
        sample(name)
    )


def test_a_paper_without_a_pmid_has_one_id_in_every_format():
    preprints = [read(sample(name)).records[1] for name in ("zotero.ris", "endnote.txt", "zotero.bib")]
    assert len({record.id for record in preprints}) == 1
    assert {(record.id[:4], record.kind, *record.authors) for record in preprints} == {
        ("lib:", "preprint", "Okafor N")
    }


def test_nbib_keeps_design_registration_and_retraction():
    trial, retracted = read(sample("pubmed.nbib")).records
    assert trial.publication_types == ["Randomized Controlled Trial"]
    assert (trial.same_study, trial.mesh) == (["nct:NCT00000001"], ["Pain"])
    assert retracted.retracted


@pytest.mark.parametrize(
    ("name", "old", "new", "problem"),
    [
        ("zotero.ris", "90000001\nER  - ", "90000001", "line 1 is cut short"),
        ("zotero.ris", "TI  - Betamab in mice\n", "", "line 16 has no title"),
        ("zotero.ris", "Pain is common.", "word " * 50_000, "line 1 has over 200,000 characters"),
        ("pubmed.nbib", "TI  - Gammanib cures everything.\n", "", "line 19 has no title"),
        ("zotero.bib", "year = {2021},", "year = {{2021,", "line 3 is broken"),
        ("pubmed.xml", "</PubmedArticleSet>", "<PubmedArticle><Medline", "Entry 2 is broken"),
    ],
    ids=lambda value: value[:20],
)
def test_a_broken_entry_is_named_and_the_rest_are_kept(name, old, new, problem):
    imported = read(sample(name).replace(old, new))
    assert len(imported.records) == len(imported.problems) == 1
    assert problem in imported.problems[0]


def test_bibtex_keeps_repeated_keys_greek_and_bare_percent_signs():
    entry = "@article{same, title = {%s}, keywords = {a}}\n"
    titles = [r"TNF-$\alpha$ fell 5% at \$3 a day", "A cost of $5 to $9"]
    imported = read("".join(entry % title for title in titles) + "@misc{k, title={T}, note={a}, note={b}}")
    assert [record.title for record in imported.records] == ["TNF-α fell 5% at $3 a day", titles[1], "T"]


def test_a_pdf_is_private_and_loses_its_references():
    (record,) = read_file("draft.pdf", pdf(MANUSCRIPT)).records
    assert record.private
    assert record.title == "Alphazine for fatigue in an unpublished cohort"
    assert record.abstract == (
        "Alphazine significantly reduced fatigue in 40 patients, "
        "notwithstanding pharmacokinetic heterogeneity."
    )
    assert "RESULTS: Scores fell by half." in record.full_text.splitlines()
    assert "Betamab" not in record.text
    assert (record.doi, record.year) == ("10.5555/draft.7", 2024)
    assert read_file("renamed.pdf", pdf(MANUSCRIPT)).records[0].id == record.id


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "empty"),
        (b"title,year\nA,2020\n", "export as RIS"),
        (b"<xml><records><record/></records></xml>", "export as RIS"),
        (b"PK\x03\x04\x00\xff\xfe\x81\x00", "not RIS"),
        (b"%PDF-1.7\nnothing more", "damaged PDF"),
        (b"TY  - JOUR\nER  - \n", "no usable entry. The entry at line 1 has no title"),
    ],
)
def test_an_unreadable_file_gets_its_reason(content, reason):
    with pytest.raises(UnreadableFile, match=reason):
        read_file("file", content)


@pytest.mark.parametrize(
    ("source", "reason"), [("#rect()", "Run OCR"), ("#for _ in range(1000) { pagebreak() }", "1,001 pages")]
)
def test_a_scanned_or_endless_pdf_is_refused(source, reason):
    with pytest.raises(UnreadableFile, match=reason):
        read_file("scan.pdf", pdf(source))


def test_an_oversized_file_is_refused():
    with pytest.raises(UnreadableFile, match="larger than 250 MB"):
        read_file("huge.ris", bytes(LARGEST_FILE + 1))


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.sampled_from(NAMES),
    st.integers(0, 900),
    st.integers(0, 60),
    st.text('{}\\$"@,\n-<&\x00 é', max_size=5),
)
def test_damage_anywhere_gives_records_or_a_reason(name, start, length, noise):
    text = sample(name)
    try:
        assert all(record.id for record in read(text[:start] + noise + text[start + length :]).records)
    except UnreadableFile as refusal:
        assert str(refusal).startswith("It ")
