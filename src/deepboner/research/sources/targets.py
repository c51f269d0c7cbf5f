"""Open Targets' answers as links from drugs to targets, each with a record that states it."""

import re

from deepboner.research.evidence.findings import DrugFacts, Passage
from deepboner.research.evidence.hypotheses import TargetLink
from deepboner.research.evidence.records import Record
from deepboner.research.plan import Concept
from deepboner.research.sources.documents import Json, one_line, read_each
from deepboner.research.sources.found import Found, combine

_STAGES = ["APPROVAL", "PREAPPROVAL", "PHASE_3", "PHASE_2_3", "PHASE_2", "PHASE_1_2", "PHASE_1"]
_DRUGS_OF_EACH_TARGET = 6
_DRUGS_OF_ONE_TARGET = 40
# A drug that acts on a large complex is listed once for each subunit.
_TARGETS_OF_A_MECHANISM = 3
_MOST_SIMILAR = 3


def release(answer: Json) -> str:
    version = (answer.get("meta") or {}).get("dataVersion") or {}
    return f"{version['year']}.{version['month']}" if {"year", "month"} <= set(version) else "unknown"


def of_disease(answer: Json, condition: Concept) -> Found:
    if not (disease := answer["disease"]):
        return Found()

    def read(row: Json) -> Found:
        target = row["target"]
        score = f"score {row['score']:.2f} of 1"
        association = f"{target['approvedSymbol']} is associated with {disease['name']} ({score})."
        path = f"evidence/{target['id']}/{disease['id']}"
        return _target(answer, target, path, _DRUGS_OF_EACH_TARGET, one_line(association))

    found = combine(read_each(disease["associatedTargets"]["rows"], read)[0])
    # A broader class, such as "bone disease", is not a similar condition.
    itself, names = (
        {disease["id"], *disease.get("ancestors", [])},
        {term.casefold() for term in condition.terms},
    )
    others = [entry["object"] for entry in disease.get("similarEntities", []) if entry["object"]]
    found.similar = [
        Concept(name=other["name"])
        for other in others
        if other["id"] not in itself and other["name"].casefold() not in names
    ][:_MOST_SIMILAR]
    return found


def of_target(answer: Json) -> Found:
    if not (target := answer["target"]):
        return Found()
    return _target(answer, target, f"target/{target['id']}", _DRUGS_OF_ONE_TARGET)


def of_drugs(answer: Json, ids: dict[str, str]) -> Found:
    entries = {entry["id"]: entry for entry in answer["drugs"]}
    return combine(read_each(ids, lambda drug: _drug(answer, drug, entries[ids[drug]]))[0])


def _target(answer: Json, target: Json, path: str, most: int, association: str = "") -> Found:
    id_, symbol = _id(path), target["approvedSymbol"]

    def read(row: Json) -> TargetLink:
        drug = row["drug"]
        mechanisms = [
            mechanism["mechanismOfAction"]
            for mechanism in drug["mechanismsOfAction"]["rows"]
            if any(other["id"] == target["id"] for other in mechanism["targets"])
        ]
        return TargetLink(
            drug=one_line((drug.get("parentMolecule") or drug)["name"]).lower(),
            target=symbol,
            mechanism=one_line(mechanisms[0]),
            stage=row["maxClinicalStage"],
            record=id_,
            association=Passage(record=id_, quote=association) if association else None,
        )

    furthest: dict[str, TargetLink] = {}
    for link in sorted(read_each(target["drugAndClinicalCandidates"]["rows"], read)[0], key=_distance):
        furthest.setdefault(link.drug, link)
    if not (links := list(furthest.values())[:most]):
        return Found()
    title = f"{symbol} ({target['approvedName']}) and the drugs that act on it"
    return Found([_record(answer, path, title, [association, *map(_statement, links)])], targets=links)


def _drug(answer: Json, drug: str, entry: Json) -> Found:
    path = f"drug/{entry['id']}"
    links = [
        TargetLink(
            drug=drug,
            target=target["approvedSymbol"],
            mechanism=one_line(row["mechanismOfAction"]),
            stage=entry["maximumClinicalStage"],
            record=_id(path),
        )
        for row in (entry["mechanismsOfAction"] or {}).get("rows", [])
        for target in row["targets"][:_TARGETS_OF_A_MECHANISM]
    ]
    withdrawn = _withdrawal(entry["drugWarnings"])
    if not links and not withdrawn:
        return Found()
    record = _record(
        answer, path, f"Targets and warnings of {drug}", [*map(_statement, links), withdrawn or ""]
    )
    return Found([record], facts={drug: DrugFacts(withdrawn=withdrawn)}, targets=links)


def _withdrawal(warnings: list[Json]) -> str | None:
    rows = [warning for warning in warnings if warning["warningType"].lower() == "withdrawn"]
    if not rows:
        return None
    places = sorted({place.strip() for row in rows for place in (row["country"] or "").split(";")} - {""})
    years = [row["year"] for row in rows if row["year"]]
    reasons = sorted({row["toxicityClass"].lower() for row in rows if row["toxicityClass"]})
    parts = [
        "Withdrawn",
        "worldwide" if "Worldwide" in places else f"in {', '.join(places)}" if places else "",
        f"({min(years)})" if years else "",
        f"for {' and '.join(reasons)}" if reasons else "",
    ]
    return f"{one_line(' '.join(parts))}."


def _distance(link: TargetLink) -> int:
    return _STAGES.index(link.stage) if link.stage in _STAGES else len(_STAGES)


def _statement(link: TargetLink) -> str:
    return f"{link.drug.capitalize()} acts on {link.target}: {link.mechanism}."


def _id(path: str) -> str:
    if not re.fullmatch(r"[\w/]+", path):
        raise ValueError("no id")
    return f"ot:{'-'.join(path.split('/')[1:])}"


def _record(answer: Json, path: str, title: str, lines: list[str]) -> Record:
    return Record(
        id=_id(path),
        kind="database",
        source="opentargets",
        title=one_line(title),
        abstract="\n".join(filter(None, lines)),
        url=f"https://platform.opentargets.org/{path}",
        journal=f"Open Targets Platform, release {release(answer)}",
    )
