"""The findings that nobody has mentioned and that would best tell the leading genes apart."""

import numpy as np

from deepboner.research.genetics.matches import UnaskedFinding
from deepboner.research.genetics.profiles import Floats, Indices, Profiles

_MOST = 4
_FREQUENT = 0.5
_WELL_KNOWN = 100
_LEAST_GAIN = 0.02


def separating_findings(
    profiles: Profiles, leaders: dict[str, Indices], scores: Floats, present: list[int], absent: list[int]
) -> list[UnaskedFinding]:
    """`leaders` has each gene's diseases, best first. Findings are chosen by expected information gain."""
    if len(leaders) < 2:
        return []
    best = [diseases[0] for diseases in leaders.values()]
    candidates = np.unique(profiles.recorded[best].indices)
    by_disease = profiles.implied_by_disease[np.concatenate(list(leaders.values()))][:, candidates].toarray()
    starts = np.cumsum([0, *map(len, leaders.values())])[:-1]
    in_best, in_any = by_disease[starts], np.maximum.reduceat(by_disease, starts)
    # The scores are flattened, or a clear leader would leave nothing to ask.
    belief = np.exp((scores - scores.max()) / 4)
    belief /= belief.sum()
    # A finding that a profile omits still occurs, at about its rate among all patients.
    chance = np.maximum(np.maximum(in_best, in_any / 2), profiles.background[candidates])
    gain = _entropy(belief @ chance) - belief @ _entropy(chance)
    # A finding that few diseases list is missing from the others' profiles mostly because nobody looked.
    gain *= np.sqrt(np.minimum(np.diff(profiles.implied.indptr)[candidates] / _WELL_KNOWN, 1))

    answered = {int(above) for term in present for above in profiles.ancestors(term)}
    settled = {*present, *absent}
    chosen: list[UnaskedFinding] = []
    for place in np.argsort(-gain)[: int((gain > _LEAST_GAIN).sum())]:
        term = int(candidates[place])
        lineage = set(profiles.ancestors(term).tolist())
        favours = [gene for gene, share in zip(leaders, in_best[:, place], strict=True) if share >= _FREQUENT]
        repeats = any(finding.favours == favours for finding in chosen)
        if term in answered or lineage & settled or repeats or not 0 < len(favours) < len(leaders):
            continue
        id = profiles.terms[term]
        chosen.append(UnaskedFinding(id=id, name=profiles.ontology.name(id), favours=favours))
        answered |= lineage
        settled.add(term)
        if len(chosen) == _MOST:
            break
    return chosen


def _entropy(chance: Floats) -> Floats:
    chance = np.clip(chance, 1e-6, 1 - 1e-6)
    entropy: Floats = -chance * np.log2(chance) - (1 - chance) * np.log2(1 - chance)
    return entropy
