"""Which of a drug's studies a follow-up is about: "any RCTs since 2020?", "what did Lee 2020 find?"."""

import re
from dataclasses import dataclass

from deepboner.research.changes.identifiers import identifiers_in
from deepboner.research.evidence.findings import Candidate, Design, Finding
from deepboner.research.evidence.records import Record
from deepboner.research.report.citations import short_name

_DESIGNS: dict[Design, str] = {
    "meta_analysis": r"meta.?analys[ie]s|systematic reviews?",
    "randomised_trial": r"rcts?|randomi[sz]ed (?:\w+ )?(?:trials?|stud\w+)",
    "observational": r"observational|cohort stud\w+",
    "case_report": r"case (?:reports?|series)",
}
_NOUNS = {
    "meta_analysis": "meta-analysis",
    "randomised_trial": "randomised trial",
    "observational": "observational study",
    "case_report": "case report",
}


@dataclass(frozen=True)
class Narrowing:
    records: tuple[str, ...] = ()
    designs: tuple[Design, ...] = ()
    in_animals: bool = False
    since: int | None = None

    def __bool__(self) -> bool:
        return self != Narrowing()

    @property
    def noun(self) -> str:
        kind = _NOUNS[self.designs[0]] if self.designs else "laboratory study" if self.in_animals else "study"
        return f"{kind} since {self.since}" if self.since else kind

    def apply(self, candidates: list[Candidate], records: dict[str, Record]) -> list[Candidate]:
        """The candidates that have such studies, with no others."""
        narrowed = (
            c.model_copy(
                update={
                    "findings": [f for f in c.findings if self._fits(f, records[f.record])],
                    "trials": [trial for trial in c.trials if trial in self.records],
                }
            )
            for c in candidates
        )
        return [candidate for candidate in narrowed if candidate.findings or candidate.trials]

    def _fits(self, finding: Finding, record: Record) -> bool:
        if self.records:
            return finding.record in self.records
        return (
            (not self.designs or finding.design in self.designs)
            and (not self.in_animals or finding.species in ("animal", "cells"))
            and (record.year or 0) >= (self.since or 0)
        )


def narrowing_in(text: str, shown: list[Candidate], records: dict[str, Record]) -> Narrowing:
    if named := _records_in(text, shown, records):
        return Narrowing(records=tuple(named))
    year = re.search(r"\b(?:since|from|(after)) ((?:19|20)\d\d)\b", text, re.IGNORECASE)
    return Narrowing(
        designs=tuple(name for name, words in _DESIGNS.items() if re.search(rf"\b(?:{words})\b", text, re.I)),
        in_animals=bool(
            re.search(r"\bany(?:thing)?\b.{0,20}\b(?:animal|mice|mouse|rats?|vitro)", text, re.I)
        ),
        since=int(year[2]) + bool(year[1]) if year else None,
    )


def _records_in(text: str, shown: list[Candidate], records: dict[str, Record]) -> list[str]:
    """A bare number that the session does not hold may be a patient's, so it is left alone."""
    by_doi = {f"doi:{record.doi.lower()}": record.id for record in records.values() if record.doi}
    ids = [by_doi.get(record_id, record_id) for record_id in identifiers_in(text)]
    if ids := [each for each in ids if each in records or re.search(r"pmid|pubmed|nct|doi", text, re.I)]:
        return ids
    cited = dict.fromkeys(finding.record for candidate in shown for finding in candidate.findings)
    plain = re.sub(r" et al\.?|[(),]", "", text.lower())
    return [each for each in cited if records[each].authors and short_name(records[each]).lower() in plain]
