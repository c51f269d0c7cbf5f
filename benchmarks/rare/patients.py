"""Published patients from phenopacket-store, and how a rank is scored."""

import json
from pathlib import Path

import numpy as np


def fair_patients(data: Path) -> list[dict]:
    """Those whose paper HPO's annotations do not cite. The 403 that are scored have `bench` set."""
    lines = (data / "rare" / "cases-dev.jsonl").read_text(encoding="utf-8").splitlines()
    patients = [patient for patient in map(json.loads, lines) if patient["group"] == "fair"]
    for patient in patients:
        patient["sex"] = {"FEMALE": "female", "MALE": "male"}.get(patient["sex"])
    return patients


def place(scores, tiers, gene: int) -> tuple[int, int]:
    """How many genes are ahead of this one, and how many tie with it, itself included."""
    level = tiers == tiers[gene]
    ahead = (tiers < tiers[gene]) | (level & (scores > scores[gene]))
    return int(ahead.sum()), int((level & (scores == scores[gene])).sum())


def top(places: list[tuple[int, int]], cutoffs=(1, 10)) -> str:
    """A tie counts as the expected result of a random order."""
    ahead, tied = np.array(places).T
    return " / ".join(f"{100 * np.clip((cutoff - ahead) / tied, 0, 1).mean():.1f}" for cutoff in cutoffs)
