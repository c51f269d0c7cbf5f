"""What the stand-in knows. It may be changed while the stand-in runs."""

import gzip
import json
import re
import tempfile
from pathlib import Path

from tests.standins.sources.syntax import Index

_PAPER_COLUMNS = "title abstract types mesh journal year id doi source"
_TRIAL_COLUMNS = "title conditions interventions kinds details phase year"


class Corpus:
    """Each argument is a list of dicts, as in `invented.py`.

    papers: `pmid` (or `ppr`), `title`, `abstract`; optionally `year`, `journal`, `authors`, `doi`,
        `publication_types`, `mesh`, `nct`, `pmcid` with `results`, `preprint_of`, `retracted`, `concern`.
    trials: studies as the registry sends them; see `study`.
    drugs: `name`; optionally `ingredients`, `approved`, `labels`, `events`, `withdrawn`.
    targets: `symbol`, `name`, `drugs` (name to mechanism); optionally `synonyms`.
    diseases: `name`, `targets` (symbol to score); optionally `synonyms`, `similar`.
    pages: web hits with `url`, `title` and `description`.
    """

    def __init__(self, papers=(), trials=(), drugs=(), targets=(), diseases=(), pages=(), *, index_file=None):
        self.papers, self.trials, self.drugs = list(papers), list(trials), list(drugs)
        self.targets, self.diseases, self.pages = list(targets), list(diseases), list(pages)
        self.by_pmid = {paper["pmid"]: paper for paper in self.papers if "pmid" in paper}
        self.paper_index = Index(_PAPER_COLUMNS, map(_paper_row, self.papers), cache=index_file)
        self.trial_index = Index(_TRIAL_COLUMNS, map(_trial_row, self.trials), stem=True)

    @classmethod
    def from_data(cls, data):
        """The real abstracts and registrations of the reference data, with approvals but no labels."""
        folder = Path(data) / "literature"
        abstracts = folder / "abstracts.jsonl.gz"
        stamp = f"{abstracts.stat().st_size}-{abstracts.stat().st_mtime_ns}"
        trials = {row["trial_id"]: _from_flat(row) for row in _lines(folder / "trials_flat.jsonl.gz")}
        trials |= {trial_id(trial): trial for trial in _lines(folder / "trials.jsonl.gz")}
        drugs = [
            {"name": drug["name"], "ingredients": [drug["name"], *drug["source_names"]], "approved": True}
            for drug in _lines(folder / "approved_drugs.jsonl.gz")
            if drug["approved_usa"]
        ]
        index_file = Path(tempfile.gettempdir()) / f"deepboner-standin-{stamp}.sqlite"
        return cls(_lines(abstracts), trials.values(), drugs, index_file=index_file)

    def add_paper(self, paper):
        self.papers.append(paper)
        if "pmid" in paper:
            self.by_pmid[paper["pmid"]] = paper
        self.paper_index.add(len(self.papers) - 1, _paper_row(paper))

    def add_trial(self, trial):
        self.trials.append(trial)
        self.trial_index.add(len(self.trials) - 1, _trial_row(trial))

    def retract(self, pmid):
        self.by_pmid[pmid.removeprefix("pmid:")]["retracted"] = True

    def express_concern(self, pmid):
        self.by_pmid[pmid.removeprefix("pmid:")]["concern"] = True

    def stop_trial(self, nct, why):
        self.trial(nct)["protocolSection"]["statusModule"].update(overallStatus="TERMINATED", whyStopped=why)

    def post_results(self, nct, outcome, groups, p_value=None):
        self.trial(nct).update(hasResults=True, resultsSection=_results(outcome, groups, p_value))

    def trial(self, nct):
        return next(trial for trial in self.trials if trial_id(trial) == nct.removeprefix("nct:"))


def study(
    nct,
    title,
    conditions,
    interventions,
    *,
    status="COMPLETED",
    phases=("PHASE2",),
    enrollment=None,
    started=None,
    completed=None,
    why_stopped=None,
    summary=None,
    comparators=(),
    papers=(),
    results=None,
):
    """A randomised trial of the named drugs. `results` is (outcome, {group: value}, p-value)."""
    arms = {name: "ACTIVE_COMPARATOR" if name in comparators else "EXPERIMENTAL" for name in interventions}
    arms |= {name: "PLACEBO_COMPARATOR" for name in interventions if name == "Placebo"}
    protocol = {
        "identificationModule": {"nctId": nct, "briefTitle": title},
        "statusModule": {
            "overallStatus": status,
            "whyStopped": why_stopped,
            "startDateStruct": {"date": started},
            "completionDateStruct": {"date": completed},
        },
        "descriptionModule": {"briefSummary": summary},
        "conditionsModule": {"conditions": conditions},
        "designModule": {
            "studyType": "INTERVENTIONAL",
            "phases": list(phases),
            "designInfo": {"allocation": "RANDOMIZED"},
            "enrollmentInfo": {"count": enrollment},
        },
        "armsInterventionsModule": {
            "armGroups": [{"label": name, "type": kind} for name, kind in arms.items()],
            "interventions": [{"type": "DRUG", "name": name, "armGroupLabels": [name]} for name in arms],
        },
        "referencesModule": {"references": [{"pmid": pmid, "type": "DERIVED"} for pmid in papers]},
    }
    sections = {"protocolSection": protocol, "resultsSection": results and _results(*results)}
    return _pruned(sections | {"hasResults": bool(results)})


def trial_id(trial):
    return trial["protocolSection"]["identificationModule"]["nctId"]


def without_possessive(text):
    """The registry finds "Alzheimer Disease" for "Alzheimer's disease"."""
    return re.sub(r"['’]s\b", "", text)


def _results(outcome, groups, p_value):
    measurements = [{"groupId": f"OG{n:03}", "value": str(value)} for n, value in enumerate(groups.values())]
    measure = {
        "type": "PRIMARY",
        "title": outcome,
        "paramType": "MEAN",
        "groups": [{"id": f"OG{n:03}", "title": title} for n, title in enumerate(groups)],
        "classes": [{"categories": [{"measurements": measurements}]}],
        "analyses": [{"pValue": p_value}] if p_value else [],
    }
    return {"outcomeMeasuresModule": {"outcomeMeasures": [measure]}}


def _from_flat(row):
    # "Not recruiting" is ICTRP's word for anything from not yet begun to completed.
    status = "UNKNOWN" if row["status"] == "Not recruiting" else row["status"].upper()
    phases = (row["phase"] or "").upper().replace("EARLY ", "EARLY_").replace(" ", "").split("/")
    trial = study(
        row["trial_id"],
        row["brief_title"],
        row["conditions"],
        [],
        status=status,
        phases=filter(None, phases),
        enrollment=row["enrollment"],
        started=row["start_date"],
        completed=row["completion_date"],
        why_stopped=row["why_stopped"],
    )
    protocol = trial["protocolSection"]
    protocol["identificationModule"]["officialTitle"] = row["official_title"]
    protocol["sponsorCollaboratorsModule"] = {"leadSponsor": {"name": row["sponsor"]}}
    protocol["designModule"].update(
        studyType=row["study_type"].upper(), designInfo={"allocation": row["allocation"]}
    )
    protocol["armsInterventionsModule"] = {"interventions": row["interventions"]}
    return _pruned(trial | {"hasResults": bool(row["has_results"])})


def _pruned(value):
    """The registry leaves out what is empty."""
    if isinstance(value, list):
        return list(map(_pruned, value))
    if isinstance(value, dict):
        return {key: kept for key, inner in value.items() if (kept := _pruned(inner)) not in (None, [], {})}
    return value


def _lines(path):
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def _paper_row(paper):
    texts = map(paper.get, ("title", "abstract", "publication_types", "mesh", "journal", "year"))
    return [*texts, paper.get("pmid") or paper["ppr"], paper.get("doi"), "MED" if "pmid" in paper else "PPR"]


def _trial_row(trial):
    protocol = trial["protocolSection"]
    identity, conditions = protocol["identificationModule"], protocol.get("conditionsModule", {})
    interventions = protocol.get("armsInterventionsModule", {}).get("interventions", [])
    outcomes = protocol.get("outcomesModule", {}).get("primaryOutcomes", [])
    texts = [
        [identity.get("briefTitle", ""), identity.get("officialTitle", "")],
        [*conditions.get("conditions", []), *conditions.get("keywords", [])],
        [
            text
            for entry in interventions
            for text in (entry.get("name", ""), entry.get("description", ""), *entry.get("otherNames", []))
        ],
        [entry.get("type", "") for entry in interventions],
        [
            protocol.get("descriptionModule", {}).get("briefSummary", ""),
            *(row["measure"] for row in outcomes),
        ],
        protocol.get("designModule", {}).get("phases", []),
        [protocol.get("statusModule", {}).get("startDateStruct", {}).get("date", "")[:4]],
    ]
    return [without_possessive(" ; ".join(column)) for column in texts]
