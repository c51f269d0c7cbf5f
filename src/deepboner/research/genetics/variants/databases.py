"""Population frequency and ClinVar's verdict, under the many names that pipelines give them."""

import re

from deepboner.research.genetics.variants.effects import Annotation
from deepboner.research.genetics.variants.variant import ClinVar
from deepboner.research.genetics.variants.vcf import Header, VcfRecord

_POPULATION = re.compile(
    r"gnomad|exac|1000g|1kg|kgp|topmed|swegen|sweref|esp6500|(?:^|_)esp|uk10k|^mtaf|mitomap|helix|popmax|grpmax"
)
_FREQUENCY = re.compile(r"(?<!n)af(?:$|_)|freq")
_ANNOVAR_FREQUENCY = re.compile(r"(?:gnomad_(?:exome|genome)|exac|1000g\w+|esp6500\w+)_all")
# Founder populations are small, and their own disease alleles are common in them.
_FOUNDERS = re.compile(r"(?:^|_)(?:asj|fin|ami|mid|oth|remaining)(?:$|_)")
# Within VEP's own field, unlike in INFO, a bare AF is that of the 1000 Genomes Project.
_VEP_FREQUENCY = re.compile(r"(?:(?:afr|amr|eas|eur|sas|aa|ea|max)_)?m?af|gmaf")
_CLINVAR = re.compile(r"(?:.*_)?(?:clnsig|clin_sig)|clinvar_(?:sig|significance)")
_CLINVAR_CODES = {"0": "uncertain", "2": "benign", "3": "benign", "4": "likely pathogenic", "5": "pathogenic"}
_SEPARATORS = re.compile(r"[&|,/]")


class Databases:
    def __init__(self, header: Header, annotation: Annotation) -> None:
        self._frequency_keys = [key for key in header.info if _is_frequency(key.lower())]
        self._frequency_columns = [
            number
            for number, name in enumerate(annotation.columns)
            if _is_frequency(name) or _VEP_FREQUENCY.fullmatch(name)
        ]
        self._clinvar_keys = [key for key in header.info if _CLINVAR.fullmatch(key.lower())]
        self._clinvar_columns = [n for n, name in enumerate(annotation.columns) if _CLINVAR.fullmatch(name)]
        self._per_allele = {key for key, line in header.info.items() if ",Number=A," in line}
        self.has_clinvar = bool(self._clinvar_keys or self._clinvar_columns)

    def frequency(self, record: VcfRecord, allele: int, entries: list[list[str]]) -> float | None:
        texts = [_of_allele(record, key, allele) for key in self._frequency_keys]
        texts += [entry[column] for entry in entries[:1] for column in self._frequency_columns]
        shares = (_share(part) for text in texts if text for part in _SEPARATORS.split(text))
        return max((share for share in shares if share is not None), default=None)

    def clinvar(self, record: VcfRecord, allele: int, entries: list[list[str]]) -> ClinVar | None:
        texts = [
            _of_allele(record, key, allele) if key in self._per_allele else record.value(key)
            for key in self._clinvar_keys
        ]
        texts += [entry[column] for entry in entries[:1] for column in self._clinvar_columns]
        return _verdict(",".join(texts)) if any(texts) else None


def _is_frequency(name: str) -> bool:
    is_named = _POPULATION.search(name) and (_FREQUENCY.search(name) or _ANNOVAR_FREQUENCY.fullmatch(name))
    return name == "max_af" or bool(is_named and not _FOUNDERS.search(name))


def _of_allele(record: VcfRecord, key: str, allele: int) -> str:
    text = record.value(key)
    if len(record.alts) == 1:
        return text
    values = text.split(",")
    return values[allele - 1] if len(values) == len(record.alts) else ""


def _share(text: str) -> float | None:
    try:
        # Old releases of VEP write the allele first, as in "T:0.01".
        share = float(text.rpartition(":")[2])
    except ValueError:
        return None
    return share if 0 <= share <= 1 else None


def _verdict(text: str) -> ClinVar | None:
    words = (word.strip("_ ").replace("_", " ") for word in _SEPARATORS.split(text.lower()))
    claims = {_CLINVAR_CODES.get(word, word) for word in words}
    is_benign = bool(claims & {"benign", "likely benign"})
    is_harmful = bool(claims & {"pathogenic", "likely pathogenic"})
    if (is_benign and is_harmful) or any(claim.startswith("conflicting") for claim in claims):
        return "conflicting"
    if is_harmful:
        return "pathogenic" if "pathogenic" in claims else "likely pathogenic"
    if any(claim.startswith("uncertain") for claim in claims):
        return "uncertain"
    return "benign" if is_benign else None
