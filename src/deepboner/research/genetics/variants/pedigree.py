"""A PED file, and who is who among the sample columns of a VCF."""

import hashlib
import re
from dataclasses import dataclass, field
from typing import NamedTuple

from deepboner.research.genetics.errors import CaseError
from deepboner.research.genetics.phenotypes import Sex

_SEXES: dict[str, Sex | None] = {
    **dict.fromkeys(("1", "m", "male"), "male"),
    **dict.fromkeys(("2", "f", "female"), "female"),
    **dict.fromkeys(("0", "-9", "", ".", "u", "na", "other", "unknown")),
}
_AFFECTED: dict[str, bool | None] = {
    **dict.fromkeys(("2", "affected", "yes"), True),
    **dict.fromkeys(("1", "unaffected", "no"), False),
    **dict.fromkeys(("0", "-9", "", ".", "na", "missing", "unknown")),
}


class Person(NamedTuple):
    """Each name is held as its `alias`."""

    family: str
    id: str
    father: str
    mother: str
    sex: Sex | None
    affected: bool | None


@dataclass
class Family:
    """Each person is the number of a sample column, from 0. No patient if nothing says who it is."""

    patient: int | None = None
    sex: Sex | None = None
    mother: int | None = None
    father: int | None = None
    affected: list[int] = field(default_factory=list)
    unaffected: list[int] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    @property
    def relatives(self) -> set[int]:
        return {s for s in (self.mother, self.father, *self.affected, *self.unaffected) if s is not None}


def alias(name: str) -> str:
    """Enough to match a PED file to a VCF that comes in another message, without keeping the name."""
    return hashlib.sha256(name.casefold().encode(errors="replace")).hexdigest()[:10]


def is_pedigree(text: str) -> bool:
    return any(_person(line) for line in text.splitlines()[:20])


def read_pedigree(text: str) -> list[Person]:
    people: list[Person] = []
    for number, line in enumerate(text.splitlines(), 1):
        if person := _person(line):
            people.append(person)
        elif people and any(_cells(line)) and not line.startswith("#"):
            raise CaseError(
                f"Line {number} of the PED file is not: family, individual, father, mother, "
                "sex (1 male, 2 female) and status (1 unaffected, 2 affected)."
            )
    if not people:
        raise CaseError("The PED file needs six columns: family, individual, father, mother, sex and status.")
    return people


def family_in(samples: list[str], people: list[Person] | None) -> Family:
    """`samples` are the aliases of the VCF's sample columns."""
    if people is None:
        return _without_pedigree(len(samples))
    column = {sample: number for number, sample in enumerate(samples)}
    sequenced = [person for person in people if person.id in column]
    if not sequenced:
        raise CaseError("No individual in the PED file has the name of a sample in the VCF.")
    affected = [person for person in sequenced if person.affected]
    if not affected:
        raise CaseError("The PED file marks none of the VCF's samples as affected (2 in the sixth column).")
    if len({person.family for person in affected}) > 1:
        raise CaseError("The VCF has affected samples from several families. Keep one in the PED file.")
    patient = max(affected, key=lambda person: (person.father in column) + (person.mother in column))
    relatives = [p for p in sequenced if p.family == patient.family and p.id != patient.id]
    family = Family(
        patient=column[patient.id],
        sex=patient.sex,
        mother=column.get(patient.mother),
        father=column.get(patient.father),
        affected=[column[person.id] for person in relatives if person.affected],
        unaffected=[column[person.id] for person in relatives if person.affected is False],
    )
    if len(affected) > 1:
        family.notices.append(f"Of those affected, sample column {column[patient.id] + 1} is the patient.")
    if family.mother is None or family.father is None:
        family.notices.append("The VCF does not hold both parents, so no variant can be called de novo.")
    return family


def _without_pedigree(samples: int) -> Family:
    if samples == 1:
        return Family(patient=0)
    if samples == 0:
        return Family(notices=["The VCF has no genotypes, so zygosity and inheritance were not checked."])
    notice = (
        f"The VCF has {samples} samples and no PED file says which is the patient, so the variants of all "
        "were kept and inheritance was not checked. Add its PED file."
    )
    return Family(notices=[notice])


def _person(line: str) -> Person | None:
    cells = _cells(line.casefold())
    if line.startswith("#") or len(cells) < 6 or not (cells[1] and (cells[4] or cells[5])):
        return None
    sex, status = (cell.removesuffix(".0") for cell in cells[4:6])
    if sex not in _SEXES or status not in _AFFECTED:
        return None
    family, id, father, mother = map(alias, cells[:4])
    return Person(family, id, father, mother, _SEXES[sex], _AFFECTED[status])


def _cells(line: str) -> list[str]:
    cells = re.split(r"[\t,;|]", line)
    return [cell.strip().strip('"') for cell in (cells if len(cells) >= 6 else line.split())]
