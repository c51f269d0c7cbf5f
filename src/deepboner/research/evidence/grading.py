"""From findings and registered trials to graded candidates, in the order of the report."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from deepboner.research.evidence.approvals import approved_for, drug_status
from deepboner.research.evidence.classes import in_class, members
from deepboner.research.evidence.drugs import find_drugs, kind_of
from deepboner.research.evidence.findings import GRADES, Candidate, DrugFacts, Finding, Passage
from deepboner.research.evidence.grades import Pooling, assess, finding_weight, weight
from deepboner.research.evidence.records import Record
from deepboner.research.evidence.registrations import tested_drugs, trial_condition
from deepboner.research.evidence.sentences import split
from deepboner.research.evidence.topics import pattern_of
from deepboner.research.evidence.wording import cue, fold
from deepboner.research.plan import Concept, Plan

_NAMED_SHAPES = ("drug_for_condition", "comparison", "uses_of_drug")
_TRIAL_WEIGHT = 0.5
_MOST_MENTIONS = 2
_MOST_ONLY_NAMED = 10
_ABBREVIATION = re.compile(r"(?: [a-z]+)? ?\(([A-Z]\w{1,7})\)")
_REGISTRATION = re.compile(r"NCT\d{8}")


@dataclass
class _Evidence:
    """All that there is on one drug for one condition."""

    findings: list[Finding] = field(default_factory=list)
    trials: list[str] = field(default_factory=list)


def grade(
    plan: Plan,
    findings: Iterable[Finding],
    records: Mapping[str, Record],
    facts: Mapping[str, DrugFacts],
    safety: Mapping[str, Sequence[Passage]],
) -> list[Candidate]:
    usable = {key: record for key, record in records.items() if _counts(record)}
    evidence = _gather(plan, findings, usable)
    studies = _studies(usable)
    concepts = {concept.name: concept for concept in [*plan.similar, plan.condition] if concept}
    candidates = []
    for (drug, condition), found in evidence.items():
        if not _is_asked(plan, drug, found, usable):
            continue
        found.findings = _one_for_each_study(found.findings, studies, usable)
        candidate = _graded(plan, drug, condition, found, usable)
        candidate.facts = facts.get(drug) or DrugFacts()
        candidate.status = drug_status(drug, facts.get(drug))
        candidate.safety = [passage for passage in safety.get(drug, ()) if passage.record in usable]
        asked = plan.condition or concepts.get(condition) or Concept(name=condition)
        candidate.approved_for_condition = approved_for(asked, candidate.facts) if asked.name else None
        if not plan.approved_only or drug in plan.drugs or _may_be_approved(candidate):
            candidates.append(candidate)
    candidates.sort(key=_order)
    only_named = [c for c in candidates if _is_only_named(c) and c.drug not in plan.drugs]
    dropped = {(candidate.drug, candidate.condition) for candidate in only_named[_MOST_ONLY_NAMED:]}
    if plan.shape == "uses_of_drug":
        dropped |= {(c.drug, c.condition) for c in candidates if _is_covered(c, candidates)}
    candidates = [c for c in candidates if (c.drug, c.condition) not in dropped]
    return candidates if plan.shape == "uses_of_drug" else _one_for_each_drug(candidates)


def _counts(record: Record) -> bool:
    return record.kind != "web" and record.standing not in ("retracted", "notice")


def _gather(
    plan: Plan, findings: Iterable[Finding], records: Mapping[str, Record]
) -> dict[tuple[str, str], _Evidence]:
    evidence: dict[tuple[str, str], _Evidence] = defaultdict(_Evidence)
    similar = {concept.name for concept in plan.similar}

    def filed_under(condition: str) -> str:
        if plan.condition is None:
            return condition.removesuffix(" mellitus")
        return condition if condition in similar else plan.condition.name

    for finding in findings:
        if finding.record in records:
            evidence[finding.drug, filed_under(finding.condition)].findings.append(finding)
    for record in records.values():
        if record.trial and (drugs := tested_drugs(record)) and (concept := trial_condition(record, plan)):
            for drug in drugs:
                evidence[drug, filed_under(concept.name)].trials.append(record.id)
    found = {drug for drug, _ in evidence}
    for drug in plan.drugs if plan.shape != "uses_of_drug" else []:
        if drug not in found:
            evidence[drug, plan.condition.name if plan.condition else ""] = _Evidence()
    return evidence


def _is_asked(plan: Plan, drug: str, found: _Evidence, records: Mapping[str, Record]) -> bool:
    if drug in plan.drugs:
        return True
    if plan.shape in _NAMED_SHAPES:
        return not plan.drugs
    if plan.drug_class and members(plan.drug_class):
        return in_class(drug, plan.drug_class)
    # For a target, or a class that is not listed, a record must name the drug in one sentence with it.
    if tie := (plan.target if plan.shape == "target" else plan.drug_class):
        ids = [finding.record for finding in found.findings] + found.trials
        return any(drug in _tied(records[key].title, records[key].abstract, pattern_of(tie)) for key in ids)
    return True


@lru_cache(maxsize=2048)
def _tied(title: str, abstract: str, target: re.Pattern[str]) -> frozenset[str]:
    text = f"{title}\n{abstract}"
    defined = (_ABBREVIATION.match(text, match.end()) for match in target.finditer(fold(text)))
    short = {match[1] for match in defined if match}
    about = (part for part in split(text) if target.search(fold(part)) or any(name in part for name in short))
    return frozenset(mention.drug for sentence in about for mention in find_drugs(sentence))


def _studies(records: Mapping[str, Record]) -> dict[str, str]:
    """For each record, one id that all records of its study share."""
    parents: dict[str, str] = {}

    def root(key: str) -> str:
        while key in parents:
            key = parents[key]
        return key

    for record in records.values():
        for other in _same_study(record):
            if (first := root(record.id)) != (second := root(other)):
                parents[first] = second
    return {key: root(key) for key in records}


def _same_study(record: Record) -> list[str]:
    links = [*record.same_study, *(record.trial.papers if record.trial else [])]
    if record.trial is None and "NCT" in record.abstract:
        links += [f"nct:{number}" for number in _REGISTRATION.findall(record.abstract)]
    # A paper that pools several trials is not any one of them, and must not make them one.
    if len({link for link in links if link.startswith("nct:")}) > 1:
        links = [link for link in links if not link.startswith("nct:")]
    return [*links, f"doi:{record.doi.lower()}"] if record.doi else links


def _one_for_each_study(
    findings: list[Finding], studies: Mapping[str, str], records: Mapping[str, Record]
) -> list[Finding]:
    """The main report speaks for a study: journal before preprint, whole trial before subgroup."""

    def authority(finding: Finding) -> tuple[bool, bool, bool, bool, float]:
        is_part = bool({"subgroup", "secondary_outcome"} & set(finding.caveats))
        is_paper = records[finding.record].kind == "paper"
        corrected = finding.read_by == "colleague"
        return corrected, finding.direction != "unclear", not is_part, is_paper, finding_weight(finding)

    best = {(studies[f.record], f.design == "meta_analysis"): f for f in sorted(findings, key=authority)}
    return list(best.values())


def _graded(
    plan: Plan, drug: str, condition: str, found: _Evidence, records: Mapping[str, Record]
) -> Candidate:
    pooling = {
        f.record: _pooling(records[f.record], drug) for f in found.findings if f.design == "meta_analysis"
    }
    assessment = assess(found.findings, len(found.trials), pooling)
    basis = {finding.record for finding in assessment.basis}
    rest = [f for f in found.findings if f.record not in basis and f.direction in ("benefit", "unclear")]
    # A null result too small to refute a drug is still no reason to rank it higher.
    counted = [f for f in assessment.basis if assessment.grade != "untested" or f.direction == "unclear"]
    total = weight(counted) + weight(rest) / 2 + _TRIAL_WEIGHT * min(len(found.trials), 10)
    reason = assessment.reason
    if assessment.basis and all("prevention" in finding.caveats for finding in assessment.basis):
        reason = f"{reason[:-1]}, for preventing it and not for treating it."
    if plan.aspect and assessment.grade not in ("preclinical", "untested", "against"):
        aspect = pattern_of(plan.aspect)
        if not any(aspect.search(fold(finding.quote)) for finding in assessment.basis):
            total /= 2
            reason = f"{reason[:-1]}; no quoted result names {plan.aspect.name}."
    ranked = sorted(found.findings, key=lambda f: (f.record not in basis, -finding_weight(f), f.record))
    return Candidate(
        drug=drug,
        condition=condition,
        grade=assessment.grade,
        reason=reason,
        weight=round(total, 2),
        indirect=_route(plan, condition),
        findings=[f for f in ranked if "background" not in f.caveats] or ranked[:_MOST_MENTIONS],
        trials=sorted(found.trials, reverse=True),
    )


def _pooling(record: Record, drug: str) -> Pooling:
    title, text = fold(record.title), fold(f"{record.title} {record.abstract}")
    if cue("study.unrandomised").search(text):
        of_trials = bool(cue("study.of_trials").search(title)) and not cue("study.unrandomised").search(title)
    else:
        of_trials = bool(cue("study.of_trials").search(text)) or not record.abstract
    if not of_trials:
        return "other studies"
    # A review of a whole field may hold one small trial of this drug.
    if not find_drugs(record.title) and cue("study.drug_class").search(title):
        return "trials of many drugs"
    drugs = {mention.drug for mention in find_drugs(record.title) or find_drugs(record.abstract)}
    return (
        "trials of the drug" if not drugs or (drug in drugs and len(drugs) <= 2) else "trials of many drugs"
    )


def _route(plan: Plan, condition: str) -> str | None:
    is_similar = plan.condition is not None and condition != plan.condition.name
    return f"studied in {condition}, a similar condition" if is_similar else None


def _is_only_named(candidate: Candidate) -> bool:
    return not candidate.trials and all("background" in finding.caveats for finding in candidate.findings)


def _is_covered(use: Candidate, uses: list[Candidate]) -> bool:
    """Papers that say only "diabetes" make no further use of a drug that works in type 2 diabetes."""
    return use.grade != "against" and any(
        other.drug == use.drug
        and re.fullmatch(rf"type \w+ {re.escape(use.condition)}", other.condition)
        and GRADES.index(other.grade) <= GRADES.index(use.grade)
        for other in uses
    )


def _may_be_approved(candidate: Candidate) -> bool:
    if candidate.status == "unknown":
        return candidate.facts.approved is None and kind_of(candidate.drug) in (
            "marketed",
            "natural",
            "named",
        )
    return candidate.status == "approved"


def _order(candidate: Candidate) -> tuple[bool, int, float, bool, str, str]:
    return (
        candidate.indirect is not None,
        GRADES.index(candidate.grade),
        -candidate.weight,
        candidate.status != "approved",
        candidate.drug,
        candidate.condition,
    )


def _one_for_each_drug(candidates: list[Candidate]) -> list[Candidate]:
    first: dict[str, Candidate] = {}
    for candidate in candidates:
        first.setdefault(candidate.drug, candidate)
    return list(first.values())
