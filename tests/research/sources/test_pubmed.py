import pytest

from deepboner.research.plan import Concept, Query
from deepboner.research.sources.failure import SourceError
from deepboner.research.sources.pubmed_xml import read_pubmed_xml
from tests.standins.sources.invented import paper

FIBROMYALGIA = Concept(name="fibromyalgia")


def entry(article="<ArticleTitle>A title</ArticleTitle>", citation="", data="", pmid="7"):
    return (
        f"<PubmedArticle><MedlineCitation><PMID>{pmid}</PMID><Article>{article}</Article>{citation}"
        f"</MedlineCitation><PubmedData>{data}</PubmedData></PubmedArticle>"
    )


def document(*entries):
    return f"<PubmedArticleSet>{''.join(entries)}</PubmedArticleSet>".encode()


def read(*args, **parts):
    return read_pubmed_xml(document(entry(*args, **parts))).records[0]


def ids(found):
    return {record.id for record in found.records}


async def test_a_search_brings_whole_records_by_relevance(standin, search):
    found = await search("pubmed", drug="pregabalin")

    assert ids(found) == {"pmid:99000001", "pmid:99000002", "pmid:99000003"}
    trial = next(record for record in found.records if record.id == "pmid:99000001")
    assert trial.abstract == standin.corpus.by_pmid["99000001"]["abstract"]
    assert (trial.year, trial.standing, trial.same_study) == (2019, "clean", ["nct:NCT99000001"])
    assert (found.searches[0].hits, found.searches[0].taken) == (3, 3)
    assert standin.asked("pubmed", "esearch")[0].params["sort"] == "relevance"


async def test_vitamin_a_deficiency_keeps_its_a(standin, search):
    standin.corpus.add_paper(paper(50, 2020, "Vitamin A deficiency", "Night blindness."))
    standin.corpus.add_paper(paper(51, 2020, "Vitamin D deficiency", "A cause of rickets."))

    assert ids(await search("pubmed", "vitamin A deficiency")) == {"pmid:99000050"}


async def test_a_focus_finds_papers_that_are_not_indexed_yet(search):
    found = await search("pubmed", focus="randomised")

    assert "pmid:99000002" in ids(found)
    assert "pmid:99000007" not in ids(found)


async def test_since_and_limit_narrow_a_search(search):
    assert {record.year for record in (await search("pubmed", since=2022)).records} == {2022, 2023}
    assert len((await search("pubmed", limit=2)).records) == 2


async def test_hits_found_without_a_misspelt_drug_are_not_accepted(standin, search):
    found = await search("pubmed", drug="pregabbalin")

    assert found.records == []
    assert (found.searches[0].hits, found.searches[0].dropped_terms) == (0, ["pregabbalin"])
    assert "pregabbalin" in found.searches[0].note
    assert standin.asked("pubmed", "efetch") == []


async def test_a_dropped_synonym_is_reported_and_the_hits_stand(standin):
    query = Query(condition=Concept(name="gout", synonyms=["podagra"]))
    async with standin.sources(deepboner_sources="pubmed") as sources:
        found = await sources.search([query], set())

    assert ids(found) == {"pmid:99000012"}
    assert found.searches[0].dropped_terms == ["podagra"]


async def test_an_unknown_phrase_is_sought_as_adjacent_words_and_else_reported(search):
    assert ids(await search("pubmed", "gout, acute")) == {"pmid:99000012"}
    assert (await search("pubmed", "acute ovary")).searches[0].dropped_terms == ["acute ovary"]


async def test_parallel_queries_share_one_fetch_that_leaves_out_known_records(standin):
    queries = [
        Query(condition=FIBROMYALGIA, drug=Concept(name=drug)) for drug in ("pregabalin", "duloxetine")
    ]
    async with standin.sources(deepboner_sources="pubmed") as sources:
        found = await sources.search([*queries, queries[0]], {"pmid:99000001"})

    assert ids(found) == {"pmid:99000002", "pmid:99000003", "pmid:99000004"}
    assert len(standin.asked("pubmed", "esearch")) == 2
    [fetch] = standin.asked("pubmed", "efetch")
    assert "99000001" not in fetch.params["id"]


async def test_records_are_cached_one_by_one_for_other_queries(standin):
    async with standin.sources(deepboner_sources="pubmed") as sources:
        first = await sources.session().search([Query(condition=FIBROMYALGIA)], set())
        second = await sources.session().search([Query(drug=Concept(name="pregabalin"))], set())

    assert len(second.records) == 3
    assert all(record in first.records for record in second.records)
    assert len(standin.asked("pubmed", "efetch")) == 1


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("esearch", '{"esearchresult": {"ERROR": "The backend failed."}}'),
        ("esearch", '{"error": "too fast", "api-key": "192.0.2.1"}'),
        ("efetch", "<eFetchResult><ERROR>No ids.</ERROR></eFetchResult>"),
    ],
)
async def test_an_error_sent_as_success_is_a_failure(standin, search, path, body):
    standin.respond("pubmed", body, path=path)

    [logged] = (await search("pubmed")).searches

    assert logged.hits is None
    assert "error of its own" in logged.failure
    assert "192.0.2.1" not in logged.failure


async def test_a_record_that_was_not_asked_for_is_dropped_and_the_gap_noted(standin, search):
    standin.respond("pubmed", document(entry(pmid="1")), path="efetch")

    found = await search("pubmed", "gout")

    assert found.records == []
    assert found.searches[0].note == "1 of the records could not be read."


def test_inline_markup_and_every_section_are_kept():
    record = read(
        "<ArticleTitle><i>Candida</i> and CO<sub>2</sub></ArticleTitle><Abstract>"
        '<AbstractText Label="UNLABELLED">First.</AbstractText>'
        '<AbstractText Label="RESULTS">It fell (<i>p</i>&lt;0.05)\n at once.</AbstractText></Abstract>'
    )

    assert record.text == "Candida and CO2\nFirst.\nRESULTS: It fell (p<0.05) at once."


def test_identifiers_of_cited_works_are_not_the_papers_own():
    cited = '<ArticleId IdType="doi">10.5555/cited</ArticleId><ArticleId IdType="pubmed">8</ArticleId>'
    references = (
        f"<ReferenceList><Reference><ArticleIdList>{cited}</ArticleIdList></Reference></ReferenceList>"
    )
    own = '<ArticleIdList><ArticleId IdType="doi">10.5555/own</ArticleId></ArticleIdList>'

    assert (read(data=references).id, read(data=references).doi) == ("pmid:7", None)
    assert read(data=references + own).doi == "10.5555/own"
    assert read('<ELocationID EIdType="doi">10.5555/located</ELocationID>').doi == "10.5555/located"


def test_a_loose_date_and_a_group_author_are_read():
    record = read(
        "<Journal><JournalIssue><PubDate><MedlineDate>Winter 1998-1999</MedlineDate></PubDate></JournalIssue>"
        "</Journal><AuthorList><Author><CollectiveName>A Study Group</CollectiveName></Author></AuthorList>"
    )

    assert (record.year, record.authors) == (1998, ["A Study Group"])


def test_a_book_is_a_record():
    book = "<PMID>9</PMID><Book><BookTitle>A Handbook</BookTitle><PubDate><Year>2001</Year></PubDate></Book>"

    [record] = read_pubmed_xml(
        document(f"<PubmedBookArticle><BookDocument>{book}</BookDocument></PubmedBookArticle>")
    ).records

    assert (record.id, record.title, record.year) == ("pmid:9", "A Handbook", 2001)


@pytest.mark.parametrize(
    ("code", "link", "standing"),
    [
        ("D016441", "", "retracted"),
        ("", "RetractionIn", "retracted"),
        ("D016440", "", "notice"),
        ("", "RetractionOf", "notice"),
        ("", "ExpressionOfConcernIn", "concern"),
        ("", "ErratumIn", "clean"),
    ],
)
def test_standing_comes_from_codes_and_links(code, link, standing):
    record = read(
        f'<PublicationTypeList><PublicationType UI="{code}">Renamed</PublicationType></PublicationTypeList>',
        f'<CommentsCorrectionsList><CommentsCorrections RefType="{link}"/></CommentsCorrectionsList>',
    )

    assert record.standing == standing


def test_a_review_is_not_the_same_study_as_a_trial_that_it_names():
    abstract = "<Abstract><AbstractText>See NCT99000001.</AbstractText></Abstract>"
    review = "<PublicationTypeList><PublicationType>Meta-Analysis</PublicationType></PublicationTypeList>"

    assert read(abstract).same_study == ["nct:NCT99000001"]
    assert read(abstract + review).same_study == []


@pytest.mark.parametrize("broken", [entry(pmid="none"), entry("<ArticleTitle>R & D \x01</ArticleTitle>")])
def test_one_broken_entry_is_named_and_the_rest_are_kept(broken):
    result = read_pubmed_xml(document(entry(pmid="1"), broken, entry(pmid="3")))

    assert [record.id for record in result.records] == ["pmid:1", "pmid:3"]
    assert result.broken == ["entry 2"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("external", [False, True])
def test_entity_declarations_are_refused(tmp_path, encoding, external):
    (private := tmp_path / "private.txt").write_text("private")
    nested = "".join(f'<!ENTITY e{n} "{f"&e{n + 1};" * 10}">' for n in range(9)) + '<!ENTITY e9 "ha">'
    entities = f'<!ENTITY e0 SYSTEM "{private.as_uri()}">' if external else nested
    body = document(entry("<ArticleTitle>&e0;</ArticleTitle>")).decode()

    with pytest.raises(SourceError):
        read_pubmed_xml(f"<!DOCTYPE PubmedArticleSet [{entities}]>{body}".encode(encoding))
