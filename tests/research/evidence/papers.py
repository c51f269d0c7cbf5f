"""Invented abstracts, and the candidates that they give."""

from itertools import count

from deepboner.research.evidence.conditions import condition_concept
from deepboner.research.evidence.grading import grade
from deepboner.research.evidence.reading import read
from deepboner.research.evidence.records import Record, Trial
from deepboner.research.plan import Plan

_numbers = count(1)

HELPED = "{Drug} reduced pain more than placebo (difference -1.1, 95% CI -1.6 to -0.6)."
FAILED = "Pain did not differ between {drug} and placebo (difference -0.1, 95% CI -0.6 to 0.4)."
HARMED = "{Drug} increased pain compared with placebo (difference 1.1, 95% CI 0.6 to 1.6)."


def asking(condition="fibromyalgia", **fields):
    return Plan(condition=condition_concept(condition), **fields)


def paper(title, *lines, **fields):
    fields.setdefault("id", f"pmid:{next(_numbers)}")
    return Record(source="pubmed", title=title, abstract="\n".join(lines), **fields)


def trial(drug, size, result=HELPED, condition="fibromyalgia", **fields):
    return paper(
        f"{drug.capitalize()} for {condition}: a randomised trial",
        f"METHODS: We randomly assigned {size} adults with {condition} to {drug} 50 mg daily or placebo.",
        "RESULTS: " + result.format(drug=drug, Drug=drug.capitalize()),
        **fields,
    )


def case_report(drug):
    return paper(
        f"Fibromyalgia treated with {drug}: a case report",
        f"A 44-year-old woman with fibromyalgia was given {drug}. Her pain improved markedly with {drug}.",
    )


def in_mice(drug):
    return paper(
        f"{drug.capitalize()} in a mouse model of fibromyalgia",
        f"Mice were given {drug} for a week. {drug.capitalize()} reduced hyperalgesia compared with vehicle.",
    )


def meta_analysis(
    drug, of="randomised trials", says="reduced pain compared with placebo (SMD -0.4, 95% CI -0.6 to -0.2)"
):
    return paper(
        f"{drug.capitalize()} for fibromyalgia: a meta-analysis",
        f"METHODS: We pooled nine {of} with 2,140 patients.",
        f"RESULTS: {drug.capitalize()} {says}.",
    )


def registration(*interventions, conditions=("Fibromyalgia",), abstract="", title="A study", **fields):
    fields.setdefault("status", "RECRUITING")
    return Record(
        id=f"nct:NCT{next(_numbers):08}",
        kind="trial",
        source="clinicaltrials",
        title=title,
        abstract=abstract,
        trial=Trial(conditions=list(conditions), interventions=list(interventions), **fields),
    )


def candidates(*records, plan=None, facts=None):
    plan = plan or asking()
    readings = [read(record, plan) for record in records]
    findings = [finding for reading in readings for finding in reading.findings]
    safety = {}
    for reading in readings:
        for drug, passages in reading.safety.items():
            safety.setdefault(drug, []).extend(passages)
    return grade(plan, findings, {record.id: record for record in records}, facts or {}, safety)


def grades(*records, **options):
    return {candidate.drug: candidate.grade for candidate in candidates(*records, **options)}


def directions(record, plan=None):
    return {finding.drug: finding.direction for finding in read(record, plan or asking()).findings}
