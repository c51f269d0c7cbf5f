"""PMIDs, DOIs and NCT numbers as people type and paste them."""

import re
from urllib.parse import unquote

from deepboner.research.library.entries import find_doi

IDENTIFIER = re.compile(
    r"""
      (?:(?:https?://)?(?:dx\.)?doi\.org/|\bdoi\W{0,3}|https?://[^\s/]{1,80}/(?:[a-z]{1,12}/){1,3})?
      (?P<doi>\b10\.\d{4,9}(?:/|%2f)[^\s"|]{1,200})
    | (?:https?://)?(?:www\.)?(?:pubmed\.ncbi\.nlm\.nih\.gov|ncbi\.nlm\.nih\.gov/pubmed)/(?P<linked>\d{1,9})\b/?
    | \b(?:pmids?|pubmed(?:\ id)?)[\s:#=]{0,3}(?P<pmid>\d{1,20})\b
    | (?:(?:https?://)?(?:www\.)?clinicaltrials\.gov/[a-z2/]{0,20})?\bnct[\s:#-]{0,2}(?:nct)?(?P<nct>\d{1,20})\b
    | \b(?:ppr:)?(?P<ppr>ppr\d{1,12})\b
    | \b(?P<lib>lib:[0-9a-f]{12})\b
    | (?<![\w./=-])(?P<bare>\d{7,9})(?![\w/-]|\.\d)
    """,
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)


def identifiers_in(text: str) -> list[str]:
    """As record ids, with `doi:` for a DOI. Whether one exists is for a source to say."""
    return list(dict.fromkeys(map(_record_id, IDENTIFIER.finditer(text))))


def as_written(record_id: str) -> str:
    scheme, _, value = record_id.partition(":")
    return {"pmid": f"PMID {value}", "doi": f"DOI {value}", "lib": record_id}.get(scheme, value)


def _record_id(match: re.Match[str]) -> str:
    if match["doi"]:
        doi = unquote(match["doi"]).rstrip("?!>")
        return f"doi:{find_doi(doi) or doi}"
    if match["nct"]:
        return f"nct:NCT{match['nct']}"
    if match["ppr"]:
        return f"ppr:{match['ppr'].upper()}"
    if match["lib"]:
        return match["lib"].lower()
    return f"pmid:{int(match['linked'] or match['pmid'] or match['bare'])}"
