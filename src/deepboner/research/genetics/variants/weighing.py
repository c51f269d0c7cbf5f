"""How much a variant counts, in the log odds of the gene score.

These weights are judgements and were not fitted: there are no solved exomes here to fit them on.
"""

import math

from deepboner.research.genetics.variants.variant import ClinVar, Impact, Variant

DE_NOVO = 3.0
BOTH_COPIES = 1.0
CONFIRMED_IN_TRANS = 1.0
# The most that conflicts can cost, however many there are. Pedigrees are mislabelled, penetrance is
# incomplete and a second allele can be missed, so a gene that fits the patient must stay in sight.
CONFLICT = -2.0

_IMPACT: dict[Impact, float] = {"high": 1.5, "moderate": 0.0, "low": -1.5, "none": -1.5}
_CLINVAR: dict[ClinVar | None, float] = {"pathogenic": 4.0, "likely pathogenic": 3.0, "conflicting": 0.5}
_VERY_RARE = 1e-4


def harm(variant: Variant) -> float:
    commonness = math.log10(max(variant.frequency or 0, _VERY_RARE) / _VERY_RARE)
    return _IMPACT[variant.impact] + _CLINVAR.get(variant.clinvar, 0.0) - commonness
