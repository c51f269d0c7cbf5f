"""Why a gene has its rank, in words drawn only from its matches."""

from deepboner.research.genetics.matches import DiseaseMatch, GeneMatch, NamedTerm
from deepboner.research.prose import listing


def reasoning(match: GeneMatch, present: list[NamedTerm]) -> str:
    matched = [term.name for term in present if term.id in match.hpo_ids]
    sentences = [
        f"Matches {len(matched)} of {len(present)}: {listing(matched)}."
        if matched
        else "Matches none of the terms as given."
    ]
    if match.near:
        parents = list(dict.fromkeys(near.through.name for near in match.near))
        sentences.append(f"Reached through the parent term{'s' * (len(parents) > 1)} {listing(parents)}.")
    best = match.diseases[0]
    share = f", with {len(best.hpo_ids)} of these" if len(best.hpo_ids) < len(matched) else ""
    sentences.append(f"Best-matching disease: {with_inheritance(best)}{share}.")
    return " ".join([*sentences, *absences(match)])


def absences(match: GeneMatch) -> list[str]:
    names = listing([term.name for term in match.against])
    return [f"Frequent in that disease but absent here: {names}."] if names else []


def with_inheritance(disease: DiseaseMatch) -> str:
    return f"{disease.name} ({' or '.join(disease.inheritance)})" if disease.inheritance else disease.name
