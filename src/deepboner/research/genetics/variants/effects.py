"""What VEP, SnpEff or bcftools csq says that an allele does to each gene."""

import json
import re
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from deepboner.research.genetics.errors import CaseError
from deepboner.research.genetics.variants.variant import Impact
from deepboner.research.genetics.variants.vcf import Header, VcfRecord

SEVERITY: dict[Impact, int] = {"none": 0, "low": 1, "moderate": 2, "high": 3}

_ANNOTATORS = {"CSQ": "VEP", "vep": "VEP", "ANN": "SnpEff", "BCSQ": "bcftools csq"}
_FORMAT = re.compile(r"(?:Format|annotations): ?([^\"]*)")
# bcftools writes p.P266S as "266P>266S".
_ONE_RESIDUE = re.compile(r"^(\d{1,6})([A-Z])>\1([A-Z*])$")
_RNA_GENES = frozenset({"Mt_tRNA", "Mt_rRNA", "MT_tRNA", "MT_rRNA", "snRNA", "snoRNA", "ribozyme"})
_RNA_EXONS = ("non_coding_transcript_exon", "non_coding_exon", "non_coding")


class Effect(NamedTuple):
    gene: str
    consequence: str
    impact: Impact
    fields: list[str]


class Annotation:
    """The layout of one file's annotation, as its header declares it."""

    def __init__(self, header: Header) -> None:
        layouts = {key: _columns(header.info[key]) for key in _ANNOTATORS if key in header.info}
        if not layouts:
            raise CaseError(
                "The VCF has no gene annotation: its header declares no CSQ, ANN or BCSQ field. "
                "Annotate it with VEP, SnpEff or bcftools csq, and send it again."
            )
        usable = [k for k, c in layouts.items() if {"symbol", "gene_name"} & set(c) or (k == "BCSQ" and c)]
        if not usable:
            raise CaseError("The VCF's annotation names no gene symbols. Run VEP again with --symbol.")
        self.key = usable[0]
        self.annotator = _ANNOTATORS[self.key]
        self.columns = layouts[self.key]
        self._gene = self.column("symbol", "gene_name", "gene") or 0
        consequence = self.column("consequence", "annotation")
        if consequence is None:
            raise CaseError(f"The VCF's {self.key} annotation has no Consequence field.")
        self._consequence = consequence
        self._allele = self.column("allele")
        self._allele_number = self.column("allele_num")
        self._dna_change = self.column("dna_change")
        self._biotype = self.column("biotype", "transcript_biotype")
        self._preferred = self._all("mane_select", "mane", "canonical")
        self._support = self.column("tsl")
        self._changes = self._all("hgvsc", "hgvs.c", "hgvsp", "hgvs.p", "amino_acid_change")
        listed = json.loads(Path(__file__).with_name("consequences.json").read_text())
        self._impacts: dict[str, Impact] = {
            name: impact for impact in SEVERITY for name in listed.get(impact, [])
        }
        self._worst = lru_cache(maxsize=1000)(self._worst_consequence)

    def column(self, *names: str) -> int | None:
        return next(iter(self._all(*names)), None)

    def entries(self, record: VcfRecord, allele: int) -> list[list[str]]:
        """The fields of each transcript's entry for the allele, numbered from 1."""
        width = len(self.columns)
        entries = [entry.split("|") for entry in record.value(self.key).split(",") if "|" in entry]
        entries = [e if len(e) >= width else e + [""] * (width - len(e)) for e in entries]
        if len(record.alts) == 1:
            return entries
        alt = record.alts[allele - 1]
        if self._allele_number is not None:
            return [entry for entry in entries if entry[self._allele_number] == str(allele)]
        if self._allele is not None:
            # VEP drops the base that all alleles of an indel share.
            is_trimmed = self.annotator == "VEP" and _shares_first_base(record)
            wanted = (alt[1:] or "-") if is_trimmed else alt
            return [entry for entry in entries if entry[self._allele].upper() == wanted]
        if self._dna_change is not None:
            wanted = f"{record.position}{record.ref}>{alt}"
            return [e for e in entries if not e[self._dna_change] or wanted in e[self._dna_change].split("+")]
        return entries

    def effects(self, entries: list[list[str]]) -> list[Effect]:
        """For each gene the worst effect, on the best-known transcript in which it is as bad."""
        worst: dict[str, tuple[tuple[int, ...], Effect]] = {}
        for entry in entries:
            if gene := entry[self._gene][:40]:
                is_rna = self._biotype is not None and entry[self._biotype] in _RNA_GENES
                consequence, impact = self._worst(entry[self._consequence], is_rna)
                order = (SEVERITY[impact], *self._standing(entry))
                if gene not in worst or order > worst[gene][0]:
                    worst[gene] = order, Effect(gene, consequence, impact, entry)
        return [effect for _, effect in worst.values()]

    def change(self, effect: Effect) -> str:
        changes = [unquote(effect.fields[column]) for column in self._changes if effect.fields[column]]
        changes = [_ONE_RESIDUE.sub(r"p.\2\1\3", change) for change in changes]
        return " ".join([*changes[:1], *(change.rpartition(":")[2] for change in changes[1:])])[:120]

    def _standing(self, entry: list[str]) -> list[int]:
        """MANE, then canonical, then Ensembl's best level of support."""
        is_supported = self._support is not None and entry[self._support] == "1"
        return [*(bool(entry[column]) for column in self._preferred), is_supported]

    def _all(self, *names: str) -> list[int]:
        return [self.columns.index(name) for name in names if name in self.columns]

    def _worst_consequence(self, text: str, is_rna: bool) -> tuple[str, Impact]:
        names = [name.lstrip("*").removesuffix("_variant") for name in text.split("&")]
        if is_rna and any(name in _RNA_EXONS for name in names):
            return "change in an RNA gene", "moderate"
        name = max(names, key=lambda name: SEVERITY[self._impacts.get(name, "none")])
        return name.replace("_", " ")[:60], self._impacts.get(name, "none")


def _columns(declaration: str) -> list[str]:
    if not (layout := _FORMAT.search(declaration)):
        return []
    text = layout[1].replace("[*]", "").replace("[", "").replace("]", "").strip(" '").partition("'")[0]
    return [name.strip().lower() for name in text.split("|")]


def _shares_first_base(record: VcfRecord) -> bool:
    alts = [alt for alt in record.alts if alt != "*"]
    return any(len(a) != len(record.ref) for a in alts) and all(a[:1] == record.ref[:1] for a in alts)
