"""One sample's call at one allele, and whether to trust it."""

from typing import NamedTuple

from deepboner.research.genetics.variants.vcf import VcfRecord

MIN_GENOTYPE_QUALITY = 20
MIN_DEPTH = 10
# Every read shows the allele, so fewer of them settle it.
MIN_HOMOZYGOUS_DEPTH = 6
MIN_ALLELE_BALANCE = 0.2
MIN_HETEROPLASMY = 0.03
# Above this, a parent who is called as reference may be mosaic or miscalled.
MAX_STRAY_READS = 0.05


class Call(NamedTuple):
    copies: int
    ploidy: int
    depth: int | None
    quality: int | None
    is_trusted: bool
    phase: str


def read_call(record: VcfRecord, sample: int, allele: int) -> Call | None:
    """None when the sample has no call. A measure that the file lacks counts against no call."""
    fields = dict(zip(record.format.split(":"), record.calls[sample].split(":"), strict=False))
    genotype = fields.get("GT", ".")
    alleles = genotype.replace("|", "/").split("/")
    copies = alleles.count(str(allele))
    if not copies and "." in alleles:
        return None
    reads = [_whole(count) for count in fields.get("AD", "").split(",")]
    depth = _whole(fields.get("DP", ""))
    if len(reads) > len(record.alts):
        supporting, total = reads[allele], sum(count or 0 for count in reads)
        depth = total if depth is None and supporting is not None else depth
    else:
        counts = fields.get("AO", "").split(",")
        supporting, total = _whole(counts[allele - 1]) if len(counts) >= allele else None, depth or 0
    balance = supporting / total if supporting is not None and total else None
    quality = _whole(fields.get("GQ", ""))
    is_trusted = (
        (quality is None or quality >= MIN_GENOTYPE_QUALITY)
        and (depth is None or depth >= (MIN_HOMOZYGOUS_DEPTH if copies == len(alleles) else MIN_DEPTH))
        and (balance is None or _is_balanced(balance, copies, record.chromosome))
    )
    is_phased = copies == 1 and "|" in genotype and fields.get("PS", ".") != "."
    phase = f"{fields['PS'][:12]}|{alleles.index(str(allele))}" if is_phased else ""
    return Call(copies, len(alleles), depth, quality, is_trusted, phase)


def _is_balanced(balance: float, copies: int, chromosome: str) -> bool:
    if not copies:
        return balance <= MAX_STRAY_READS
    return balance >= (MIN_HETEROPLASMY if chromosome == "MT" else MIN_ALLELE_BALANCE)


def _whole(text: str) -> int | None:
    digits = text.partition(".")[0]
    return int(digits) if digits.isdecimal() and len(digits) < 10 else None
