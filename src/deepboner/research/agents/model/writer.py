"""The writer: the summary, each drug's synthesis and follow-up answers, over numbered evidence."""

import re
from asyncio import to_thread
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel

from deepboner.research.agents.model.calls import Job
from deepboner.research.agents.model.support import Claim, shown, verified
from deepboner.research.agents.model.translator import language_of
from deepboner.research.agents.model.turn import Turn, evidence_of, studies_of
from deepboner.research.evidence.checks.languages import ENGLISH, language_named
from deepboner.research.evidence.findings import Candidate, Passage
from deepboner.research.evidence.verification import Evidence
from deepboner.research.state import Statement

_MOST_DRUGS = 6
_MOST_SUMMARY = 4
_MOST_SYNTHESIS = 12
_LONGEST_QUESTION = 600
# The rest is kept for the second check, which reads the same evidence again.
_SHARE_OF_REPORT = 0.65
_SHARE_OF_ANSWER = 0.75
# What a summary must cite of a drug, if it speaks of it at all.
_SIDES = {
    "strong": ["for"],
    "moderate": ["for"],
    "weak": ["for"],
    "mixed": ["for", "against"],
    "against": ["against"],
}
_CITATION_MARK = re.compile(r" ?\[\d{1,2}(?:, ?\d{1,2}){0,9}\]")


class Sentence(BaseModel):
    text: str
    cites: list[int]


class Draft(BaseModel):
    summary: list[Sentence]
    synthesis: list[Sentence]


class Reply(BaseModel):
    sentences: list[Sentence]


JOB = Job(Path(__file__).with_name("writer.md"), Draft, max_output=1_500)
ANSWER_JOB = Job(Path(__file__).with_name("answer.md"), Reply, max_output=350)


async def write(turn: Turn, candidates: list[Candidate]) -> list[Statement]:
    """Without a verified sentence nothing is returned, and the report is the built-in one."""
    leaders = _leaders(turn, candidates)
    if not (evidence := await to_thread(_evidence, turn, leaders)):
        return []
    language = language_named(turn.plan.language) or ENGLISH
    asked = {"language": language.name, "question": turn.subject}
    draft, given = await turn.caller.ask_about(
        JOB,
        list(evidence),
        lambda some: {**asked, "findings": _numbered(some)},
        turn.meter,
        share=_SHARE_OF_REPORT,
    )
    summary, synthesis = (
        _claims(draft.summary[:_MOST_SUMMARY], given),
        _claims(draft.synthesis[:_MOST_SYNTHESIS], given),
    )
    if not (passed := await verified(turn, summary + synthesis, language)):
        return []
    summary = [claim for claim in summary if claim in passed]
    statements = (
        [_statement(claim) for claim in summary] if _is_fair(turn, summary, leaders, evidence) else []
    )
    told = {each for claim in synthesis if claim in passed for each in claim.cited}
    for claim in synthesis:
        if claim in passed:
            statements.append(_in_dossier(_statement(claim), evidence[claim.cited[0]]))
        elif untold := next((each for each in claim.cited if each not in told), None):
            told.add(untold)
            quoted = Statement(text=f"“{untold.quote}”", records=[untold.record])
            statements.append(_in_dossier(quoted, evidence[untold]))
    turn.contributed = any(statement.by == "model" for statement in statements)
    return statements if turn.contributed else []


async def answer(turn: Turn, question: str, passages: list[Passage]) -> list[Statement]:
    evidence = await to_thread(
        lambda: [_of_passage(turn, each) for each in passages if turn.may_show(each.record)]
    )
    if not evidence:
        return []
    language = await to_thread(language_of, question, turn.plan)
    asked = {
        "language": language.name,
        "question": (await to_thread(turn.typed_text, question))[:_LONGEST_QUESTION],
    }
    reply, given = await turn.caller.ask_about(
        ANSWER_JOB,
        evidence,
        lambda some: {**asked, "passages": _numbered(some)},
        turn.meter,
        share=_SHARE_OF_ANSWER,
    )
    passed = await verified(turn, _claims(reply.sentences[:_MOST_SUMMARY], given), language)
    turn.contributed = bool(passed)
    return [_statement(claim) for claim in passed]


def _leaders(turn: Turn, candidates: list[Candidate]) -> list[Candidate]:
    """Repurposing candidates lead, and the drugs that failed are never left out."""
    direct = [candidate for candidate in candidates if studies_of(candidate) and not candidate.indirect]
    if not turn.plan.approved_only and not (turn.plan.drugs and turn.plan.condition):
        direct.sort(
            key=lambda c: (c.grade == "against", bool(c.approved_for_condition) or c.status == "withdrawn")
        )
    elif turn.plan.approved_only:
        direct.sort(key=lambda c: (c.grade == "against", c.status != "approved"))
    failed = [candidate for candidate in direct[_MOST_DRUGS:] if candidate.grade == "against"]
    # A prompt that does not fit is cut from its end, so one of them stands early.
    return [*direct[:2], *failed[:1], *direct[2:_MOST_DRUGS], *failed[1:2]]


def _evidence(turn: Turn, leaders: list[Candidate]) -> dict[Evidence, Candidate]:
    """Each drug's best study, then the best that disagrees with it, or else its second best."""
    evidence: dict[Evidence, Candidate] = {}
    for candidate in leaders:
        if findings := [finding for finding in studies_of(candidate)[:8] if turn.may_show(finding.record)]:
            others = sorted(
                findings[1:], key=lambda f: (f.direction == "unclear", f.direction == findings[0].direction)
            )
            evidence |= {evidence_of(finding, candidate): candidate for finding in [findings[0], *others[:1]]}
    return evidence


def _is_fair(
    turn: Turn, summary: list[Claim], leaders: list[Candidate], owners: dict[Evidence, Candidate]
) -> bool:
    """True sentences can still mislead, by leaving out the leader or one side of a disagreement."""
    cited = [each for claim in summary for each in claim.cited]
    needed = leaders[: len(turn.plan.drugs)] if turn.plan.shape == "comparison" else leaders[:1]
    for candidate in leaders:
        directions = {each.direction for each in cited if owners[each] is candidate}
        has_side = {"for": "benefit" in directions, "against": bool(directions & {"no_effect", "harm"})}
        if not directions and candidate in needed:
            return False
        if directions and not all(has_side[side] for side in _SIDES.get(candidate.grade, ())):
            return False
    return True


def _of_passage(turn: Turn, passage: Passage) -> Evidence:
    findings = [finding for finding in turn.state.findings if finding.record == passage.record]
    study = [turn.records[passage.record].title, *(evidence_of(finding).study for finding in findings[:1])]
    condition = turn.plan.condition.name if turn.plan.condition and findings else ""
    laboratory = any(evidence_of(finding).laboratory for finding in findings)
    return Evidence(passage.record, passage.quote, None, condition, None, "; ".join(study), laboratory)


def _numbered(evidence: Sequence[Evidence]) -> list[dict[str, object]]:
    return [{"n": n, **shown(each)} for n, each in enumerate(evidence, 1)]


def _claims(sentences: list[Sentence], given: Sequence[Evidence]) -> list[Claim]:
    """A sentence that cites a number it was not given is left with no evidence, and so fails."""
    claims = {}
    for sentence in sentences:
        known = all(0 < n <= len(given) for n in sentence.cites)
        text = " ".join(_CITATION_MARK.sub("", sentence.text).split())
        claims[text] = Claim(
            text, tuple(given[n - 1] for n in dict.fromkeys(sentence.cites)) if known else ()
        )
    return list(claims.values())


def _statement(claim: Claim) -> Statement:
    records = list(dict.fromkeys(each.record for each in claim.cited))
    return Statement(text=claim.text, records=records, by="model")


def _in_dossier(statement: Statement, candidate: Candidate) -> Statement:
    return statement.model_copy(update={"drug": candidate.drug, "condition": candidate.condition})
