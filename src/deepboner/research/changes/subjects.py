"""Which drugs or records a colleague means: "pregabalin", "the second one", "the celecoxib trial"."""

import re

from rapidfuzz.distance import DamerauLevenshtein

from deepboner.research.changes.identifiers import as_written, identifiers_in
from deepboner.research.evidence.classes import find_class, in_class
from deepboner.research.evidence.drugs import find_drugs
from deepboner.research.evidence.findings import Candidate
from deepboner.research.evidence.records import Record
from deepboner.research.followup.asking import Context, places_in
from deepboner.research.prose import listing
from deepboner.research.report.citations import short_name
from deepboner.research.report.shortlist import Shortlist
from deepboner.research.report.wording import shorten

_MOST_CHOICES = 5
_A_STUDY = re.compile(
    r"\b(?:paper|study|trial|rct|article|preprint|pilot|meta-?analysis|review|finding|registration|record)\b",
    re.IGNORECASE,
)
_STUDY_KINDS = {"pilot": "pilot", "meta": "meta_analysis", "rct": "randomised_trial", "review": "review"}
_POINTS_BACK = re.compile(r"\b(?:it|that|this|them|those|these|both)\b", re.IGNORECASE)


class UnclearChange(Exception):
    """Nothing was changed. The message says why, and `choices` pairs a label with the words that pick it."""

    def __init__(self, reason: str, choices: list[tuple[str, str]] | None = None) -> None:
        super().__init__(reason)
        self.choices = (choices or [])[:_MOST_CHOICES]


class Subjects:
    def __init__(self, shortlist: Shortlist, context: Context) -> None:
        self._records = shortlist.records
        self._shown = [*shortlist.leading, *shortlist.approved, *shortlist.failed]
        self._context = context

    def drugs(self, text: str) -> list[str]:
        """At least one drug. One that is named in full need not be a candidate."""
        ranked = [candidate.drug for candidate in self._shown]
        named = [mention.drug for mention in find_drugs(text)]
        named += [ranked[place] for place in places_in(text, len(ranked))]
        if drugs := named or self._of_class(text, ranked):
            return list(dict.fromkeys(drugs))
        words = re.findall(r"[^\W\d_]{4,}", text.lower())
        if close := [drug for drug in dict.fromkeys(ranked) if any(_resembles(w, drug) for w in words)]:
            raise _which(close)
        if self._context.drugs and _POINTS_BACK.search(text):
            return self._context.drugs
        raise UnclearChange(
            "I could not tell which drug or paper you mean. Give its name, PMID or NCT number."
        )

    def every_drug(self) -> list[str]:
        return list(dict.fromkeys(candidate.drug for candidate in self._shown))

    def records(self, text: str) -> list[Record]:
        """The records that the text picks out, or none if it speaks of no single study."""
        if ids := identifiers_in(text):
            return [self._held(record_id) for record_id in ids]
        matches = self._by_author(text)
        if not matches and _A_STUDY.search(text):
            matches = self._of_drug(text)
        if len(matches) > 1:
            choices = [(f"{short_name(r)}: {shorten(r.title, 70)}", as_written(r.id)) for r in matches]
            raise UnclearChange(f"{len(matches)} records fit that. Which do you mean?", choices)
        return matches

    def _held(self, record_id: str) -> Record:
        by_doi = (r for r in self._records.values() if r.doi and f"doi:{r.doi.lower()}" == record_id)
        if record := self._records.get(record_id) or next(by_doi, None):
            return record
        raise UnclearChange(f"{as_written(record_id)} is not among this session's records.")

    def _by_author(self, text: str) -> list[Record]:
        years = set(map(int, re.findall(r"\b(?:19|20)\d\d\b", text)))
        if not (years or _A_STUDY.search(text) or "et al" in text):
            return []
        cited = dict.fromkeys(finding.record for c in self._shown for finding in c.findings)
        matches = []
        for record in (self._records[record_id] for record_id in cited):
            surname = re.escape(short_name(record).removesuffix(f" {record.year}"))
            fits_year = not years or record.year in years
            if record.authors and fits_year and re.search(rf"\b{surname}\b", text, re.IGNORECASE):
                matches.append(record)
        drugs = {mention.drug for mention in find_drugs(text)}
        on_drug = {f.record for c in self._shown if c.drug in drugs for f in c.findings}
        return [record for record in matches if record.id in on_drug or not drugs]

    def _of_drug(self, text: str) -> list[Record]:
        drugs = self.drugs(text)
        candidates = [candidate for candidate in self._shown if candidate.drug in drugs]
        records = [self._records[record_id] for c in candidates for record_id in _studies(c, text.lower())]
        years = set(map(int, re.findall(r"\b(?:19|20)\d\d\b", text)))
        if not (records := [record for record in records if not years or record.year in years]):
            raise UnclearChange(f"No such study of {listing(drugs, 'or')} counts in this session.")
        return records

    def _of_class(self, text: str, ranked: list[str]) -> list[str]:
        if not (found := find_class(text)):
            return []
        members = [drug for drug in dict.fromkeys(ranked) if in_class(drug, found[0])]
        if not members:
            raise UnclearChange(f"No candidate here belongs to the {found[0].name}.")
        if len(members) > 1 and not text[: found[2]].lower().endswith("s"):
            raise _which(members)
        return members


def _studies(candidate: Candidate, text: str) -> list[str]:
    """Those of the kind that the text names, or else all its papers, or else its registrations."""
    kinds = {kind for word, kind in _STUDY_KINDS.items() if word in text}
    findings = [f for f in candidate.findings if kinds & {f.design, *f.caveats}] or candidate.findings
    if "trial" in text:
        findings = [f for f in findings if f.design not in ("meta_analysis", "review")] or findings
    return list(dict.fromkeys(finding.record for finding in findings)) or candidate.trials


def _resembles(word: str, drug: str) -> bool:
    is_part = any(part.startswith(word) for part in drug.lower().split())
    return is_part or (len(word) > 5 and DamerauLevenshtein.distance(word, drug.lower()) <= 2)


def _which(drugs: list[str]) -> UnclearChange:
    return UnclearChange(f"Do you mean {listing(drugs[:_MOST_CHOICES], 'or')}?", [(d, d) for d in drugs])
