"""A study of ClinicalTrials.gov as a record."""

import math
import re
from collections.abc import Iterator

from deepboner.research.evidence.records import Record, Trial, TrialResult
from deepboner.research.sources.documents import Json, one_line, read_each, unescape

_CONTROL_ARMS = {"ACTIVE_COMPARATOR", "PLACEBO_COMPARATOR", "SHAM_COMPARATOR", "NO_INTERVENTION"}
_INERT = re.compile(r"\b(?:placebos?|sham|dummy)\b", re.IGNORECASE)
# A safety table posted as a primary outcome can have hundreds of rows.
_MOST_RESULTS = 12


def read_study(study: Json) -> Record:
    protocol = study["protocolSection"]
    identity = protocol["identificationModule"]
    if not re.fullmatch(r"NCT[0-9]{8}", number := identity["nctId"]):
        raise ValueError("no registration number")
    trial = _trial(study)
    outcomes = protocol.get("outcomesModule", {}).get("primaryOutcomes", [])
    sections = [
        ("OFFICIAL TITLE", _plain(identity.get("officialTitle"))),
        ("SUMMARY", _plain(protocol.get("descriptionModule", {}).get("briefSummary"))),
        ("CONDITIONS", "; ".join(trial.conditions)),
        ("INTERVENTIONS", "; ".join(trial.interventions)),
        ("PRIMARY OUTCOMES", "; ".join(_plain(outcome.get("measure")) for outcome in outcomes)),
        ("WHY STOPPED", trial.why_stopped),
        *(("POSTED RESULT", result.passage) for result in trial.results),
    ]
    sponsor = protocol.get("sponsorCollaboratorsModule", {}).get("leadSponsor", {}).get("name")
    return Record(
        id=f"nct:{number}",
        kind="trial",
        source="clinicaltrials",
        title=_plain(identity.get("briefTitle") or identity.get("officialTitle")) or number,
        abstract="\n".join(f"{label}: {text}" for label, text in sections if text),
        url=f"https://clinicaltrials.gov/study/{number}",
        authors=[sponsor] if sponsor else [],
        journal="ClinicalTrials.gov",
        year=_year(trial.started),
        same_study=trial.papers,
        trial=trial,
    )


def _plain(text: str | None) -> str:
    """The registry's long fields are Markdown, with backslashes before punctuation."""
    return one_line(unescape(re.sub(r"\\([^\w\s]|_)", r"\1", text or "")))


def _year(text: str | None) -> int | None:
    year = re.search(r"(?:^|\. )((?:19|20)[0-9]{2})\b", text or "")
    return int(year[1]) if year else None


def _trial(study: Json) -> Trial:
    protocol = study["protocolSection"]
    status, design = protocol.get("statusModule", {}), protocol.get("designModule", {})
    arms = protocol.get("armsInterventionsModule", {})
    started = status.get("startDateStruct", {}).get("date")
    ended = status.get("completionDateStruct") or status.get("primaryCompletionDateStruct") or {}
    allocation = design.get("designInfo", {}).get("allocation")
    measures = study.get("resultsSection", {}).get("outcomeMeasuresModule", {}).get("outcomeMeasures", [])
    results, _ = read_each(measures, lambda measure: list(_results(measure)))
    return Trial(
        status=status.get("overallStatus", "UNKNOWN"),
        phases=[phase for phase in design.get("phases", []) if phase != "NA"],
        enrollment=design.get("enrollmentInfo", {}).get("count"),
        interventional=design.get("studyType", "INTERVENTIONAL") == "INTERVENTIONAL",
        randomised=allocation == "RANDOMIZED" if allocation else None,
        why_stopped=_plain(status.get("whyStopped")) or None,
        started=started,
        completed=ended.get("date"),
        conditions=list(map(_plain, protocol.get("conditionsModule", {}).get("conditions", []))),
        interventions=_names(arms.get("interventions", [])),
        comparators=_comparators(arms),
        has_results=study.get("hasResults", "resultsSection" in study),
        results=[result for rows in results for result in rows][:_MOST_RESULTS],
        papers=_papers(protocol.get("referencesModule", {}).get("references", []), _year(started)),
        processed=study.get("derivedSection", {}).get("miscInfoModule", {}).get("versionHolder"),
    )


def _names(interventions: list[Json]) -> list[str]:
    names = []
    for intervention in interventions:
        names.append(name := _plain(intervention.get("name")))
        # A placebo's other name is often that of the drug which it imitates.
        if not _INERT.search(name):
            names += map(_plain, intervention.get("otherNames", []))
    return list(dict.fromkeys(filter(None, names)))


def _comparators(arms: Json) -> list[str]:
    groups, interventions = arms.get("armGroups", []), arms.get("interventions", [])
    # With no experimental arm, sponsors call the arms under test "active comparator".
    has_test_arm = any(arm.get("type") == "EXPERIMENTAL" for arm in groups)
    kinds = _CONTROL_ARMS if has_test_arm else _CONTROL_ARMS - {"ACTIVE_COMPARATOR"}
    controls = {arm.get("label") for arm in groups if arm.get("type") in kinds}

    def is_control(intervention: Json) -> bool:
        labels = set(intervention.get("armGroupLabels", []))
        return labels <= controls if labels else False

    tested = _names([intervention for intervention in interventions if not is_control(intervention)])
    return [name for name in _names(interventions) if name not in tested or _INERT.match(name)]


def _papers(references: list[Json], started: int | None) -> list[str]:
    """Sponsors also file background reading under RESULT, which its date gives away."""
    return [
        f"pmid:{reference['pmid']}"
        for reference in references
        if reference.get("type") in ("RESULT", "DERIVED")
        and reference.get("pmid")
        and (_year(reference.get("citation")) or math.inf) >= (started or 0)
    ]


def _results(measure: Json) -> Iterator[TrialResult]:
    if measure.get("type") != "PRIMARY":
        return
    groups = {group["id"]: _plain(group.get("title")) for group in measure.get("groups", [])}
    rows = [(group, row) for group in measure.get("classes", []) for row in group.get("categories", [])]
    analyses = [analysis for analysis in measure.get("analyses", []) if analysis.get("pValue")]
    # The registry does not say which row or, of several, which analysis is the main one.
    p_value = _plain(analyses[0]["pValue"]) if len(analyses) == len(rows) == 1 else None
    kind = measure.get("paramType", "").replace("_", " ").lower()
    details = ", ".join(
        filter(None, map(_plain, (measure.get("timeFrame"), kind, measure.get("unitOfMeasure"))))
    )
    for group, row in rows[:_MOST_RESULTS]:
        titles = map(_plain, (measure["title"], group.get("title"), row.get("title")))
        outcome = ", ".join(filter(None, titles))
        values = {entry["groupId"]: str(entry["value"]) for entry in row.get("measurements", [])}
        sizes = _sizes(group) or _sizes(measure)
        figures = [
            f"{groups[id_]}: {value}" + (f" (n={sizes[id_]})" if id_ in sizes else "")
            for id_, value in values.items()
        ]
        if p_value:
            figures.append(f"p{p_value}" if p_value[0] in "<>=≤≥" else f"p={p_value}")
        if values:
            yield TrialResult(
                outcome=outcome,
                passage=f"{outcome}{f' ({details})' if details else ''}: {'; '.join(figures)}.",
                groups={
                    groups[id_]: float(value)
                    for id_, value in values.items()
                    if re.fullmatch(r"-?(?:[0-9]{1,15}|[0-9]{0,15}\.[0-9]+)", value)
                },
                p_value=p_value,
            )


def _sizes(table: Json) -> dict[str, str]:
    people = [denom for denom in table.get("denoms", []) if denom.get("units", "").lower() == "participants"]
    return {count["groupId"]: count["value"] for denom in people for count in denom.get("counts", [])}
