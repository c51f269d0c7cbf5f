"""Which drugs a registered trial tests for which condition, and what its posted results show."""

import re
from functools import lru_cache

from deepboner.research.evidence.conditions import find_conditions
from deepboner.research.evidence.drugs import find_drugs
from deepboner.research.evidence.estimates import p_values
from deepboner.research.evidence.findings import Direction, Finding
from deepboner.research.evidence.mentions import CODE, code_name, is_code
from deepboner.research.evidence.outcomes import polarity
from deepboner.research.evidence.records import Record, TrialResult
from deepboner.research.evidence.study import describe_study
from deepboner.research.evidence.topics import names_condition, pattern_of
from deepboner.research.evidence.wording import cue, fold
from deepboner.research.plan import Concept, Plan

_DUMMY = re.compile(r"placebo|sham|dummy|vehicle")
_TRACER = re.compile(r"\b(?:18 ?f|f[ -]?18|11 ?c|c[ -]?11|123 ?i|99m ?tc|68 ?ga|14 ?c|pet|tracer)\b")


def tested_drugs(record: Record) -> list[str]:
    """The drugs that a trial lists as more than a comparator."""
    trial = record.trial
    if trial is None or not trial.interventional:
        return []
    names = [name for name in trial.interventions if name not in trial.comparators]
    drugs = list(dict.fromkeys(drug for name in names for drug in _drugs_named(name)))
    # Beside another antiviral, ritonavir only raises its level.
    if sum(drug.endswith("vir") for drug in drugs) > 1:
        drugs = [drug for drug in drugs if drug != "ritonavir"]
    # A code listed beside a generic name is most often its other name.
    return [drug for drug in drugs if not CODE.fullmatch(drug)] or drugs[:1]


@lru_cache(maxsize=8192)
def _drugs_named(intervention: str) -> tuple[str, ...]:
    folded = fold(intervention)
    if _TRACER.search(folded) or (
        _DUMMY.search(folded) and not re.search(r" (?:or|vs\.?|versus) |[+/;]", folded)
    ):
        return ()
    drugs = [mention.drug for mention in find_drugs(intervention)]
    return tuple(drugs or [code_name(code[0]) for code in CODE.finditer(intervention) if is_code(code)])


def trial_condition(record: Record, plan: Plan) -> Concept | None:
    """The first of the plan's conditions that the trial is registered for, or with none the trial's own."""
    conditions = record.trial.conditions if record.trial else []
    if plan.condition is None:
        return next((concept for name in conditions if (concept := _concept_of(name))), None)
    # Many trials register a wider condition, such as COVID-19, and name the narrower one in their title.
    names = [
        *conditions,
        *map(_uninverted, conditions),
        record.title,
    ]
    asked = [plan.condition, *plan.similar]
    return next((concept for concept in asked if any(names_condition(name, concept) for name in names)), None)


@lru_cache(maxsize=4096)
def _concept_of(name: str) -> Concept | None:
    return next((found.concept for found in find_conditions(_uninverted(name))), None)


def _uninverted(name: str) -> str:
    """The registry often writes a condition as MeSH does: "Diabetes Mellitus, Type 2"."""
    return " ".join(reversed(name.split(", ")))


def posted_findings(record: Record, plan: Plan) -> list[Finding]:
    posted = (
        [result for result in record.trial.results if result.passage in record.text] if record.trial else []
    )
    posted = [result for result in posted if not _is_about_safety(fold(result.outcome))]
    condition = trial_condition(record, plan) if posted else None
    if condition is None:
        return []
    if aspect := plan.aspect:
        posted = [result for result in posted if pattern_of(aspect).search(fold(result.outcome))] or posted
    study = describe_study(record)
    drugs = tested_drugs(record)
    findings = []
    for drug in drugs:
        read = [(_direction(result, drug, alone=len(drugs) == 1), result) for result in posted]
        direction, result = next((pair for pair in read if pair[0] != "unclear"), read[0])
        if {other for other, _ in read} - {direction, "unclear"}:
            direction = "unclear"
        control = next(
            (group for group in result.groups if _is_control(group) and group in record.text), None
        )
        finding = Finding(
            record=record.id,
            drug=drug,
            condition=condition.name,
            quote=result.passage,
            direction=direction,
            sure=direction != "unclear",
            outcome=result.outcome if result.outcome in record.text else None,
            comparator=control,
            design=study.design,
            species="human",
            size=study.size,
            caveats=["combination"] if len(drugs) > 1 and direction != "unclear" else [],
        )
        findings.append(finding)
    return findings


def _is_about_safety(outcome: str) -> bool:
    return bool(cue("outcomes.safety").search(outcome) or cue("outcomes.not_outcomes").search(outcome))


def _is_control(group: str) -> bool:
    return bool(re.search(r"placebo|sham|vehicle|usual care|no (?:treatment|intervention)", fold(group)))


def _direction(result: TrialResult, drug: str, *, alone: bool) -> Direction:
    """Only a test of the drug's arms against one inactive arm can be read."""
    controls = [
        value
        for group, value in result.groups.items()
        if _is_control(group) and drug not in _drugs_named(group)
    ]
    arms = {group: value for group, value in result.groups.items() if not _is_control(group)}
    stated = (result.p_value or "").strip()
    tests = p_values(f"p{stated}" if stated.startswith(tuple("<>=≤≥")) else f"p={stated}")
    all_have_it = all(alone or drug in _drugs_named(group) for group in arms)
    if len(controls) != 1 or not arms or not tests or not all_have_it:
        return "unclear"
    if not tests[0]:
        # With several doses, the one p-value may belong to the weakest.
        return "no_effect" if len(arms) == 1 else "unclear"
    outcome = fold(result.outcome)
    sides = {(value > controls[0]) - (value < controls[0]) for value in arms.values()}
    # A "reduction in pain" may be posted with either sign.
    if len(sides) > 1 or any(cue(f"changes.{name}").search(outcome) for name in ("down", "better", "up")):
        return "unclear"
    sign = sides.pop() * polarity(outcome)
    return "benefit" if sign > 0 else "harm" if sign < 0 else "unclear"
