"""BibTeX and BibLaTeX."""

import logging
import re
from functools import cache, lru_cache

from bibtexparser import model
from bibtexparser.entrypoint import parse_string
from bibtexparser.library import Library
from bibtexparser.middlewares import RemoveEnclosingMiddleware, names
from pylatexenc.latex2text import LatexNodes2Text

from deepboner.research.library.entries import Entry, Imported

BIBTEX_START = re.compile(r"^[ \t]{0,8}@[A-Za-z]{2,20} {0,3}[{(]", re.MULTILINE)

# Abstracts are seldom valid LaTeX (a bare "%" would end the line), so only these pieces are read as such.
_LATEX = re.compile(
    r"""\$[^$\s]{1,80}\$
      | \\[`'^"~=.] (?:\{\\?[A-Za-z]\} | \\?[A-Za-z])
      | \\[cvuHkrd] (?:\{\\?[A-Za-z]\} | [ ][A-Za-z])
      | \\[A-Za-z]{1,30} | \\. | [{}] | -{2,3}""",
    re.VERBOSE,
)
_ASCII = {
    r"\textbraceleft": "{",
    r"\textbraceright": "}",
    r"\textasciicircum": "^",
    r"\textless": "<",
    r"\textgreater": ">",
}


def read_bibtex(text: str) -> Imported:
    # Its warnings repeat the problems below, and would copy the file's text into the log.
    logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)
    imported = Imported()
    for block in parse_string(text).blocks:
        where = f"The entry at line {(block.start_line or 0) + 1}"
        if isinstance(block, model.Entry):
            imported.take(_entry(block), f"{where} ({block.key[:60]})")
        elif isinstance(block, model.ParsingFailedBlock):
            if entry := _repeated(block):
                imported.take(_entry(entry), where)
            else:
                imported.problems.append(
                    f"{where} is broken (check its braces and commas), and was left out."
                )
    return imported


def _repeated(block: model.ParsingFailedBlock) -> model.Entry | None:
    """An entry whose only fault is a key or field that occurs twice, as merged exports often have."""
    entry = block.ignore_error_block
    if not isinstance(entry, model.Entry):
        return None
    library = RemoveEnclosingMiddleware().transform(Library([entry]))
    return next(iter(library.entries), None)


def _entry(entry: model.Entry) -> Entry:
    fields = {field.key.lower(): str(field.value) for field in reversed(entry.fields)}

    def first(*keys: str) -> str:
        return _LATEX.sub(lambda piece: _unicode(piece[0]), next(filter(None, map(fields.get, keys)), ""))

    authors = names.split_multiple_persons_names(" ".join(fields.get("author", "").split()))
    return Entry(
        title=first("title"),
        abstract=re.sub(r"\s+", " ", first("abstract")),
        authors=[
            _LATEX.sub(lambda piece: _unicode(piece[0]), _inverted(name))
            for name in authors
            if name != "others"
        ],
        journal=first("journal", "journaltitle", "booktitle", "archiveprefix", "publisher"),
        date=first("year", "date"),
        doi=_literal(fields.get("doi", "")),
        pmid=first("eprint") if first("eprinttype").lower() in ("pubmed", "pmid") else first("pmid").strip(),
        pmcid=first("pmcid"),
        links=_literal(fields.get("url", "")).split(),
        notes=[first("note"), first("annote")],
    )


def _inverted(name: str) -> str:
    parts = names.parse_single_name_into_parts(name, strict=False)
    return f"{' '.join(parts.von + parts.last)}, {' '.join(parts.first)}"


def _literal(address: str) -> str:
    return re.sub(r"\\url|[\\{}]", "", address)


@lru_cache(maxsize=4096)
def _unicode(piece: str) -> str:
    if piece in ("{", "}"):
        return ""
    if piece in _ASCII:
        return _ASCII[piece]
    if re.fullmatch(r"\$[\d.,]+[-–/]\$", piece):
        return piece
    try:
        return str(_converter().latex_to_text(re.sub(r"(?<!\\)%", r"\\%", piece)))
    except (IndexError, AttributeError, TypeError, KeyError):
        # The converter trips over some commands when they come without their arguments.
        return ""


@cache
def _converter() -> LatexNodes2Text:
    logging.getLogger("pylatexenc").setLevel(logging.CRITICAL)
    return LatexNodes2Text()
