"""Reading one record: at most one finding for each drug and condition, and what it says of side effects."""

from dataclasses import dataclass, field

from deepboner.research.evidence.claims import is_aim
from deepboner.research.evidence.estimates import effect_span, estimates
from deepboner.research.evidence.findings import Caveat, Finding, Passage
from deepboner.research.evidence.leads import Lead, leads
from deepboner.research.evidence.paper import Paper
from deepboner.research.evidence.records import Record
from deepboner.research.evidence.registrations import posted_findings
from deepboner.research.evidence.results import Result, results
from deepboner.research.evidence.topics import Topic, find_topic, is_prevented, treated_conditions
from deepboner.research.evidence.verdicts import decisive
from deepboner.research.evidence.wording import cue
from deepboner.research.plan import Plan

_MOST_SAFETY_PASSAGES = 2


@dataclass
class Reading:
    findings: list[Finding] = field(default_factory=list)
    safety: dict[str, list[Passage]] = field(default_factory=dict)


def read(record: Record, plan: Plan) -> Reading:
    """Read for the plan's condition and those like it, or with none for the one that the record treats."""
    if record.kind in ("label", "database", "web") or record.standing in ("retracted", "notice"):
        return Reading()
    if record.trial:
        return Reading(posted_findings(record, plan))
    paper = Paper(record)
    if not paper.sentences or not paper.mentions:
        return Reading()
    concepts = [plan.condition, *plan.similar] if plan.condition else treated_conditions(paper.sentences)
    for concept in concepts:
        topic = find_topic(paper.text, paper.sentences, concept, plan.aspect)
        if topic and (findings := _findings(paper, topic)):
            studied = {finding.drug for finding in findings if "background" not in finding.caveats}
            return Reading(findings, _safety(paper, studied))
    return Reading()


def _findings(paper: Paper, topic: Topic) -> list[Finding]:
    by_drug: dict[str, list[Result]] = {}
    for result in results(paper, topic):
        by_drug.setdefault(result.claim.drug, []).append(result)
    chosen = (decisive(paper, topic, found) for found in by_drug.values())
    findings = [_finding(paper, topic, result) for result in chosen if result]
    unread = leads(paper, topic, {finding.drug for finding in findings})
    return findings + [_without_result(paper, topic, lead) for lead in unread]


def _without_result(paper: Paper, topic: Topic, lead: Lead) -> Finding:
    finding = Finding(
        record=paper.record.id,
        drug=lead.drug,
        condition=topic.concept.name,
        quote=lead.sentence.text,
        direction="unclear",
    )
    study = paper.study
    if not lead.studied:
        # The paper's own design and size say nothing about a drug that it only names.
        return finding.model_copy(
            update={"caveats": ["background"], "design": "review" if study.design == "review" else "unknown"}
        )
    caveats = [*study.caveats, *(["active_comparator"] if paper.head_to_head else [])]
    described = {"design": study.design, "species": study.species, "size": study.size, "caveats": caveats}
    return finding.model_copy(update={**described, "dose": paper.dose(lead.drug)})


def _finding(paper: Paper, topic: Topic, result: Result) -> Finding:
    claim, quote, study = result.claim, result.sentence.text, paper.study
    clause = claim.clause
    words = paper.words(result.sentence)
    # Of several effect sizes, an outcome's own is the first after its name.
    start = (
        result.outcome[0]
        if result.outcome and estimates(words[result.outcome[0] : clause.end])
        else clause.start
    )
    effect = effect_span(words[start : clause.end])
    caveats: list[Caveat] = [*study.caveats, *claim.caveats]
    named = (
        span
        for part in (paper.sentences[0], result.sentence)
        for span in topic.named_in(part.start, part.end)
    )
    if study.species == "human" and any(is_prevented(paper.folded, span) for span in named):
        caveats.append("prevention")
    # A review moves between people and animals from one sentence to the next.
    names_animals = cue("study.animal").search(words) and not cue("study.people").search(words)
    of_animals = study.design in ("review", "unknown") and names_animals
    return Finding(
        record=paper.record.id,
        drug=claim.drug,
        condition=topic.concept.name,
        quote=quote,
        direction=claim.direction,
        sure=result.sure,
        outcome=quote[slice(*result.outcome)] if result.outcome else None,
        comparator=quote[slice(*claim.comparator)] if claim.comparator else _placebo(paper, caveats),
        dose=paper.dose(claim.drug),
        effect=quote[start + effect[0] : start + effect[1]] if effect else None,
        design=study.design,
        species="animal" if of_animals else study.species,
        size=None if study.design == "meta_analysis" and len(paper.studied) > 2 else study.size,
        caveats=list(dict.fromkeys(caveats)),
    )


def _placebo(paper: Paper, caveats: list[Caveat]) -> str | None:
    at = paper.folded.find("placebo")
    controlled = paper.study.design in ("randomised_trial", "controlled_study") and paper.study.placebo
    if at < 0 or not controlled or {"active_comparator", "within_arm"} & set(caveats):
        return None
    return paper.text[at : at + len("placebo")]


def _safety(paper: Paper, drugs: set[str]) -> dict[str, list[Passage]]:
    if paper.study.species != "human" or not drugs:
        return {}
    found: dict[str, list[Passage]] = {}
    for sentence in paper.reported:
        words = paper.words(sentence)
        if sentence.section == "title" or not cue("outcomes.safety_report").search(words) or is_aim(words):
            continue
        named = {mention.drug for mention in paper.mentions_in(sentence)}
        for drug in sorted(drugs & (named or (set(paper.tested) if len(paper.tested) == 1 else set()))):
            found.setdefault(drug, []).append(Passage(record=paper.record.id, quote=sentence.text))
    # A sentence that names the side effects tells more than "was well tolerated".
    return {
        drug: sorted(passages, key=lambda p: not cue("outcomes.side_effects").search(p.quote))[
            :_MOST_SAFETY_PASSAGES
        ]
        for drug, passages in found.items()
    }
