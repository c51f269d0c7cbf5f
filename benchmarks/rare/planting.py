"""Synthetic: each patient's published variants are planted in a real person's VCF, and their gene is sought.

The published variants have no annotation, so the consequence is guessed from the HGVS, at its mildest: any
coding substitution is missense. None gets a ClinVar verdict or a frequency. A deep intronic or untranslated
one is planted as such, and is lost. Calls are of good quality, and coordinates are not lifted over.
"""

import io
import re
from pathlib import Path

from benchmarks.rare.patients import top
from deepboner.research.genetics.geneticist import Geneticist
from deepboner.research.genetics.ranking import Fit
from deepboner.research.genetics.variants.candidates import rank_variants
from deepboner.research.genetics.variants.filtering import filter_variants
from deepboner.research.genetics.variants.pedigree import read_pedigree

CALLS = ("0/0:30,0:30:90", "0/1:15,15:30:90", "1/1:0,30:30:90")
HEADER = (
    '##INFO=<ID=CSQ,Number=.,Type=String,Description="Format: Allele|Consequence|SYMBOL">\n'
    "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tchild\tmother\tfather\n"
)
BACKGROUNDS = (
    ("giab-trio", False, "GIAB chromosomes 1 and 2, no frequencies, patient alone"),
    ("giab-trio", True, "the same, as a trio"),
    ("scout-trio", False, "a clinical panel with frequencies, patient alone"),
)


def rows(geneticist: Geneticist, patients: list[dict], weights: dict, data: Path) -> list[tuple[str, ...]]:
    """Filters look at one record at a time, so the background is filtered once and the planted added."""
    profiles = geneticist.profiles
    plantable = [p for p in patients if p["variants"] and all("pos" in v for v in p["variants"])]
    backgrounds = [_background(data, name, is_trio, profiles.gene_number) for name, is_trio, _ in BACKGROUNDS]
    places = [[] for _ in backgrounds]
    for patient in plantable:
        terms = (profiles.numbers(patient[kind]) for kind in ("observed", "excluded"))
        fit = Fit(geneticist.scorer, *terms, patient["sex"], weights[patient["gene"]])
        for background, (_, is_trio, _), found in zip(backgrounds, BACKGROUNDS, places, strict=True):
            planted = _planted(patient, is_trio)
            shortlist = background.model_copy(update={"variants": [*background.variants, *planted]})
            candidates = rank_variants(shortlist, fit, patient["sex"], 10).candidates
            # The right gene for a wrong variant is a miss.
            loci = {(patient["gene"], variant.locus) for variant in planted}
            ranks = [c.rank for c in candidates if any((c.gene, v.locus) in loci for v in c.variants)]
            found.append((ranks[0] - 1 if ranks else 10, 1))
    title = f"{len(plantable)} planted variants (synthetic): top-1 / top-10 %. "
    return [
        (f"{title * (n == 0)}Background: {label} ({len(kept.variants):,} rivals)", "", "70 / 90", top(found))
        for n, ((_, _, label), kept, found) in enumerate(zip(BACKGROUNDS, backgrounds, places, strict=True))
    ]


def consequence(variant: dict) -> str:
    change = variant.get("hgvs", "").partition(":")[2]
    if change.startswith(("n.", "m.")):
        return "non_coding_transcript_exon_variant"
    offsets = [int(offset) for offset in re.findall(r"\d[+-](\d+)", change)]
    if offsets and len(offsets) == change.count("_") + 1:
        nearest = min(offsets)
        return (
            "splice_donor_variant"
            if nearest <= 2
            else "splice_region_variant"
            if nearest <= 8
            else "intron_variant"
        )
    if offsets:
        return "splice_donor_variant"
    if change.startswith(("c.-", "c.*")):
        return "5_prime_UTR_variant"
    shift = len(variant["alt"]) - len(variant["ref"])
    return "frameshift_variant" if shift % 3 else "inframe_deletion" if shift else "missense_variant"


def _background(data: Path, name: str, is_trio: bool, genes):
    folder = data / "rare" / "vcf"
    people = read_pedigree((folder / f"{name}.ped").read_text())
    with (folder / f"{name}.vcf.gz").open("rb") as file:
        return filter_variants(file, people if is_trio else _alone(people), genes)


def _alone(people):
    return [person._replace(mother="0", father="0") for person in people if person.affected]


def _planted(patient: dict, is_trio: bool):
    """In a trio a lone heterozygous variant is de novo, and each parent carries one of a pair."""
    lines = []
    for number, variant in enumerate(patient["variants"]):
        copies = {"homozygous": (2, 1, 1), "hemizygous": (2, 1, 0)}.get(variant["zygosity"], (1, 0, 0))
        if copies[0] == 1 and len(patient["variants"]) > 1:
            copies = (1, 1 - number % 2, number % 2)
        info = f"CSQ={variant['alt']}|{consequence(variant)}|{patient['gene']}"
        site = [
            variant["chrom"],
            str(variant["pos"]),
            ".",
            variant["ref"],
            variant["alt"],
            "500",
            "PASS",
            info,
        ]
        lines.append("\t".join([*site, "GT:AD:DP:GQ", *(CALLS[count] for count in copies)]))
    people = read_pedigree("f child father mother 0 2\nf mother 0 0 2 1\nf father 0 0 1 1")
    file = io.BytesIO((HEADER + "\n".join(lines)).encode())
    return filter_variants(file, people if is_trio else _alone(people), ()).variants
