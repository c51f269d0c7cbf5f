"""PubMed's E-utilities and Europe PMC, over the same papers."""

import re
from xml.sax.saxutils import escape, quoteattr

from aiohttp import web

from tests.standins.sources.syntax import NOTHING, QueryError, phrase, translate, years

_TEXT = "title abstract"
_PUBMED_FIELDS = {
    **dict.fromkeys(["tiab", "title/abstract"], _TEXT),
    **dict.fromkeys(["ti", "title"], "title"),
    **dict.fromkeys(["tw", "text word", "all", "all fields"], f"{_TEXT} mesh types"),
    **dict.fromkeys(["pt", "publication type"], "types"),
    **dict.fromkeys(["mh", "majr", "mesh", "mesh terms", "sh", "nm"], "mesh"),
    **dict.fromkeys(["dp", "pdat"], "year"),
    **dict.fromkeys(["doi", "aid"], "doi"),
    **dict.fromkeys(["pmid", "uid"], "id"),
    **dict.fromkeys(["ta", "journal"], "journal"),
}
_EUROPE_FIELDS = {
    None: _TEXT,
    "TITLE": "title",
    "ABSTRACT": "abstract",
    "TITLE_ABS": _TEXT,
    "SRC": "source",
    "EXT_ID": "id",
    "DOI": "doi",
    "PUB_TYPE": "types",
}
_SECTION = re.compile(r"([A-Z][A-Z ,/&-]{2,50}): (.*)")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def esearch(corpus, params):
    unknown_words, unknown_phrases = [], []

    def match(term):
        tag, _, near = (term.field or "all").lower().partition(":~")
        if tag not in _PUBMED_FIELDS:
            raise QueryError(f"unknown field {tag}")
        expression = phrase(term.text, _PUBMED_FIELDS[tag], near=int(near) if near else None)
        # The real vocabularies hold every type and heading, whether or not this corpus does.
        if near or "title" not in _PUBMED_FIELDS[tag] or corpus.paper_index.holds(expression):
            return expression
        if term.quoted:
            unknown_phrases.append(f'"{term.text}"[{term.field}]' if term.field else f'"{term.text}"')
        else:
            unknown_words.append(term.text)
        return None

    try:
        expression = f"{translate(params['term'], match, left_to_right=True)} AND source:MED"
    except QueryError as error:
        return web.json_response({"esearchresult": {"ERROR": str(error)}})
    if "mindate" in params and "maxdate" in params:
        expression += f" AND {years(params['mindate'] + ' ' + params['maxdate'])}"
    pmids = [corpus.papers[number]["pmid"] for number in corpus.paper_index.search(expression)]
    if params.get("sort") != "relevance":
        pmids.sort(key=int, reverse=True)
    start = int(params.get("retstart", 0))
    result = {"count": str(len(pmids)), "idlist": pmids[start : start + int(params.get("retmax", 20))]}
    if unknown_words:
        result["errorlist"] = {"phrasesnotfound": unknown_words, "fieldsnotfound": []}
    if unknown_phrases:
        result["warninglist"] = {"phrasesignored": [], "quotedphrasesnotfound": unknown_phrases}
    return web.json_response({"header": {"type": "esearch"}, "esearchresult": result})


def efetch(corpus, params):
    if not params.get("id"):
        return _xml("<eFetchResult><ERROR>There are no ids.</ERROR></eFetchResult>")
    papers = filter(None, map(corpus.by_pmid.get, params["id"].split(",")))
    return _xml(f"<PubmedArticleSet>{''.join(map(pubmed_article, papers))}</PubmedArticleSet>")


def pubmed_article(paper):
    def each(template, *values):
        return "".join(template.format(escape(str(value))) for value in values if value)

    sections = (
        f"<AbstractText{f' Label={quoteattr(label)}' if label else ''}>{escape(text)}</AbstractText>"
        for label, text in _sections(paper)
    )
    links = (f'<CommentsCorrections RefType="{kind.title().replace(" ", "")}"/>' for kind in _links(paper))
    bank = (
        "<DataBankList><DataBank><DataBankName>ClinicalTrials.gov</DataBankName><AccessionNumberList>"
        "<AccessionNumber>{}</AccessionNumber></AccessionNumberList></DataBank></DataBankList>"
    )
    headings = each(
        "<MeshHeading><DescriptorName>{}</DescriptorName></MeshHeading>", *paper.get("mesh") or []
    )
    return f"""<PubmedArticle><MedlineCitation><PMID>{paper["pmid"]}</PMID><Article><Journal>
<JournalIssue><PubDate>{each("<Year>{}</Year>", paper.get("year"))}</PubDate></JournalIssue>
{each("<Title>{}</Title>", paper.get("journal"))}</Journal>
<ArticleTitle>{each("{}", paper.get("title"))}</ArticleTitle><Abstract>{"".join(sections)}</Abstract>
<AuthorList>{each("<Author><LastName>{}</LastName></Author>", *paper.get("authors", []))}</AuthorList>
{each(bank, paper.get("nct"))}
<PublicationTypeList>{each("<PublicationType>{}</PublicationType>", *_types(paper))}</PublicationTypeList>
</Article><CommentsCorrectionsList>{"".join(links)}</CommentsCorrectionsList>
<MeshHeadingList>{headings}</MeshHeadingList></MedlineCitation><PubmedData><ArticleIdList>
{each('<ArticleId IdType="doi">{}</ArticleId>', paper.get("doi"))}
{each('<ArticleId IdType="pmc">{}</ArticleId>', paper.get("pmcid"))}
</ArticleIdList></PubmedData></PubmedArticle>"""


def europepmc_search(corpus, params):
    def match(term):
        if term.field == "FIRST_PDATE":
            return years(term.text)
        return phrase(term.text, _EUROPE_FIELDS[term.field]) if term.field in _EUROPE_FIELDS else NOTHING

    if params.get("format") != "json":
        return _xml("<responseWrapper/>")
    try:
        numbers = corpus.paper_index.search(translate(params["query"], match))
    except QueryError:
        return web.json_response({"version": "6.9"})
    results = [_result(corpus.papers[number]) for number in numbers[: int(params.get("pageSize", 25))]]
    if params.get("resultType") != "core":
        results = [
            {key: value for key, value in result.items() if key != "abstractText"} for result in results
        ]
    return web.json_response({"version": "6.9", "hitCount": len(numbers), "resultList": {"result": results}})


def full_text(corpus, params):
    paper = next((paper for paper in corpus.papers if paper.get("pmcid") == params["pmcid"]), {})
    if "results" not in paper:
        return web.Response(status=404)
    return _xml(
        "<article><body><sec><title>Introduction</title><p>Little is known.</p></sec>"
        f"<sec><title>Results</title><p>{escape(paper['results'])}</p></sec></body></article>"
    )


def _result(paper):
    links = [{"type": kind} for kind in _links(paper)]
    if "preprint_of" in paper:
        links.append({"type": "Preprint of", "source": "MED", "id": paper["preprint_of"]})
    result = {
        "source": "MED" if "pmid" in paper else "PPR",
        "id": paper.get("pmid") or paper["ppr"],
        **{key: paper.get(key) for key in ("pmid", "pmcid", "doi")},
        "title": paper.get("title") or "",
        "abstractText": "".join(
            f"<h4>{label.title()}</h4>{text}" if label else text for label, text in _sections(paper)
        ),
        "authorString": ", ".join(paper.get("authors", [])),
        "pubYear": paper.get("year") and str(paper["year"]),
        "pubTypeList": {"pubType": _types(paper)},
        "commentCorrectionList": {"commentCorrection": links},
    }
    if "pmid" in paper:
        result["journalInfo"] = {"journal": {"title": paper.get("journal")}}
    else:
        result["bookOrReportDetails"] = {"publisher": paper.get("journal")}
    return {key: value for key, value in result.items() if value is not None}


def _sections(paper):
    for line in paper["abstract"].split("\n"):
        yield labelled.groups() if (labelled := _SECTION.fullmatch(line)) else ("", line)


def _types(paper):
    return [
        *(paper.get("publication_types") or []),
        *(["Retracted Publication"] if paper.get("retracted") else []),
    ]


def _links(paper):
    kinds = {"retracted": "Retraction in", "concern": "Expression of concern in"}
    return [kind for flag, kind in kinds.items() if paper.get(flag)]


def _xml(text):
    return web.Response(text=f'<?xml version="1.0" ?>\n{_NOT_XML.sub(" ", text)}', content_type="text/xml")
