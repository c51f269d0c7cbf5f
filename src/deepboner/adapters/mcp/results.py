"""What the tools return, cut to a size that fits an assistant's context."""

from pydantic import BaseModel, Field

from deepboner.research.evidence.findings import Candidate, Finding, Grade
from deepboner.research.evidence.records import Record
from deepboner.research.plan import Search
from deepboner.research.report.markdown import markdown
from deepboner.research.report.report import Report
from deepboner.research.report.summary import summary
from deepboner.research.state import Outcome, Round, Usage

_MOST_CANDIDATES = 15
_MOST_FINDINGS = 3
_MOST_TRIALS = 5


class Reference(BaseModel):
    id: str
    title: str
    year: int | None
    doi: str | None
    url: str | None
    retracted: bool


class GradedDrug(BaseModel):
    drug: str
    condition: str
    grade: Grade
    reason: str
    approved_for_condition: bool | None
    indirect: str | None
    findings: list[Finding] = Field(description="The best studies, each with a verbatim quote.")
    trials: list[str]


class Research(BaseModel):
    session: str = Field(description="Pass this to follow_up.")
    question: str
    outcome: Outcome
    summary: str = Field(
        description="The answer in Markdown, with linked citations and any source that failed."
    )
    candidates: list[GradedDrug] = Field(
        description=f"The best {_MOST_CANDIDATES}, and every drug that failed."
    )
    candidates_left_out: int
    records: list[Reference] = Field(description="The records that the candidates cite.")
    rounds: list[Round]
    searches: list[Search]
    usage: Usage


class Answer(BaseModel):
    session: str
    answer: str = Field(description="Markdown, with quotes and linked citations.")
    files: dict[str, str] = Field(description="The text of each file that was asked for, by name.")


def research_result(session: str, report: Report) -> Research:
    kept = [
        c for place, c in enumerate(report.candidates) if place < _MOST_CANDIDATES or c.grade == "against"
    ]
    drugs = [_graded(candidate) for candidate in kept]
    cited = {id for drug in drugs for id in (*drug.trials, *(finding.record for finding in drug.findings))}
    return Research(
        session=session,
        question=report.question,
        outcome=report.outcome,
        summary=markdown(summary(report)),
        candidates=drugs,
        candidates_left_out=len(report.candidates) - len(kept),
        records=[_reference(record) for record in report.records if record.id in cited],
        rounds=report.rounds,
        searches=report.searches,
        usage=report.usage,
    )


def _graded(candidate: Candidate) -> GradedDrug:
    cut = {"findings": candidate.findings[:_MOST_FINDINGS], "trials": candidate.trials[:_MOST_TRIALS]}
    return GradedDrug.model_validate(candidate.model_copy(update=cut), from_attributes=True)


def _reference(record: Record) -> Reference:
    return Reference.model_validate(record, from_attributes=True)
