"""What HPO records of each disease: its findings with their frequency, its inheritance and its genes.

Findings come from `phenotype.hpoa` alone. The gene tables also list findings that are recorded as absent,
and do not mark them, so they serve only to link genes to diseases.
"""

import csv
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from deepboner.research.genetics.ontology import Ontology
from deepboner.research.genetics.release import DISEASES_FILE, GENES_FILE, ReleaseError

_MENDELIAN_INHERITANCE = "HP:0034345"
# The middle of the range that HPO gives for each frequency term, from Obligate to Excluded.
_FREQUENCY_TERMS = {
    "HP:0040280": 1.0,
    "HP:0040281": 0.9,
    "HP:0040282": 0.55,
    "HP:0040283": 0.17,
    "HP:0040284": 0.025,
    "HP:0040285": 0.0,
}
_UNSTATED_FREQUENCY = 0.5


@dataclass
class Annotated:
    id: str
    name: str
    findings: dict[str, float] = field(default_factory=dict)
    inheritance: list[str] = field(default_factory=list)
    genes: list[str] = field(default_factory=list)
    papers: set[str] = field(default_factory=set)


def read_annotations(ontology: Ontology) -> list[Annotated]:
    diseases: dict[str, Annotated] = {}
    reports: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    columns = ("database_id", "disease_name", "qualifier", "hpo_id", "frequency", "reference")
    for id, name, qualifier, given, frequency, cited in rows_of(
        ontology.release.files / DISEASES_FILE, columns
    ):
        if qualifier == "NOT" or not (term := ontology.current(given)):
            continue
        disease = diseases.setdefault(id, Annotated(id, name))
        disease.papers.update(source for source in cited.split(";") if source.startswith("PMID"))
        if ontology.is_phenotype(term):
            reports[id, term].append(frequency)
        elif _MENDELIAN_INHERITANCE in ontology.ancestors(term):
            mode = ontology.name(term).removesuffix(" inheritance").replace("Autosomal", "autosomal")
            disease.inheritance = sorted({*disease.inheritance, mode.replace("Mito", "mito")})
    for (id, term), frequencies in reports.items():
        if share := _pooled(frequencies):
            diseases[id].findings[term] = share
    for gene, id in sorted(set(rows_of(ontology.release.files / GENES_FILE, ("gene_symbol", "disease_id")))):
        if id in diseases and gene != "-":
            diseases[id].genes.append(gene)
    _share_inheritance(list(diseases.values()))
    described = [disease for disease in diseases.values() if disease.findings]
    if not any(disease.genes for disease in described):
        raise ReleaseError(f"{DISEASES_FILE} and {GENES_FILE} link no gene to a finding.")
    return described


def _share_inheritance(diseases: list[Annotated]) -> None:
    """Orphanet's rows give no inheritance. OMIM's do, for the disease of the same name and genes."""
    known = {(d.name.casefold(), *d.genes): d.inheritance for d in diseases if d.inheritance}
    for disease in diseases:
        disease.inheritance = disease.inheritance or known.get((disease.name.casefold(), *disease.genes), [])


def _pooled(frequencies: list[str]) -> float:
    """One frequency from several reports. Counts are shrunk, since 1/1 does not mean always."""
    try:
        counts = [text.partition("/") for text in frequencies if "/" in text]
        if affected := sum(int(n) for n, _, _ in counts):
            return min(1.0, (affected + 0.5) / (sum(int(m) for _, _, m in counts) + 1.5))
        stated = [float(text[:-1]) / 100 for text in frequencies if text.endswith("%")]
    except ValueError as error:
        raise ReleaseError(f"{DISEASES_FILE} has an unreadable frequency among {frequencies}.") from error
    stated += [_FREQUENCY_TERMS[text] for text in frequencies if text in _FREQUENCY_TERMS]
    return min(1.0, max(stated, default=_UNSTATED_FREQUENCY if "" in frequencies else 0.0))


def rows_of(path: Path, columns: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        rows = csv.reader((line for line in file if line[0] != "#"), delimiter="\t", quoting=csv.QUOTE_NONE)
        try:
            header = next(rows, [])
            if missing := [column for column in columns if column not in header]:
                raise ReleaseError(f"{path.name} has no column named {missing[0]}.")
            places = [header.index(column) for column in columns]
            yield from (tuple(row[place] for place in places) for row in rows if row)
        except (IndexError, csv.Error) as error:
            raise ReleaseError(f"{path.name} is cut short or damaged at row {rows.line_num}.") from error
