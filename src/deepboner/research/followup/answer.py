"""Answer a follow-up from the session's evidence, or say that it is not there and what to search for."""

from asyncio import to_thread
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

from deepboner.research.agents.queries import any_of
from deepboner.research.agents.roles import Roles
from deepboner.research.agents.writer import REFERRAL, subject
from deepboner.research.changes.identifiers import as_written
from deepboner.research.evidence.findings import Candidate
from deepboner.research.followup import details, labels, overall, registry, studies
from deepboner.research.followup.asking import Asking, Context, interpret
from deepboner.research.followup.draft import Draft
from deepboner.research.followup.passages import Embeds, findings_on, nearest, sentences_on
from deepboner.research.plan import Concept, Focus, Plan, Query
from deepboner.research.prose import Block, italic, listing, note, paragraph
from deepboner.research.report.assemble import assemble
from deepboner.research.report.shortlist import Shortlist
from deepboner.research.report.wording import INVENTED, shorten, source_name
from deepboner.research.state import State, Usage
from deepboner.research.steering import admitted


@dataclass(frozen=True)
class Answer:
    blocks: list[Block]
    context: Context
    usage: Usage
    search: list[Query] = field(default_factory=list)
    """Not empty when the evidence did not hold the answer. Run these and ask again."""


@dataclass(frozen=True)
class _Topic:
    write: Callable[[Draft, list[Candidate]], object]
    noun: str
    focus: Focus = "any"
    terms: tuple[str, ...] = ()

    @property
    def concepts(self) -> list[Concept]:
        return [Concept(name=self.terms[0], synonyms=list(self.terms[1:]))] if self.terms else []


def _label_section(name: str, draft: Draft, candidates: list[Candidate]) -> None:
    for candidate in candidates:
        labels.section(draft, candidate, name)


_TOPICS: dict[str | None, _Topic] = {
    None: _Topic(studies.overview, "evidence"),
    "compare": _Topic(studies.compare, "evidence"),
    "rank": _Topic(studies.rank, "evidence"),
    "study": _Topic(studies.designs, "study results", "randomised"),
    "dose": _Topic(studies.dose, "dose", terms=("dose", "mg")),
    "failed": _Topic(studies.failures, "negative result", "negative"),
    "recruiting": _Topic(partial(registry.registered, kind="recruiting"), "recruiting trial", "treatment"),
    "stopped": _Topic(partial(registry.registered, kind="stopped"), "stopped trial", "treatment"),
    "posted": _Topic(partial(registry.registered, kind="posted"), "posted trial results", "treatment"),
    "latest": _Topic(studies.latest, "dated study"),
    "trials": _Topic(partial(registry.registered, kind="trials"), "registered trial", "treatment"),
    "retracted": _Topic(lambda draft, _: studies.retractions(draft), "retraction"),
    "safety": _Topic(labels.safety, "safety data", terms=("adverse events", "safety", "side effects")),
    "approval": _Topic(labels.approval, "approval status"),
    "mechanism": _Topic(labels.mechanism, "mechanism", "mechanism"),
    "interactions": _Topic(
        partial(_label_section, "interactions"), "interaction data", terms=("interaction",)
    ),
    "contraindications": _Topic(partial(_label_section, "contraindications"), "contraindications"),
    "grades": _Topic(overall.grades, "evidence"),
    "best": _Topic(overall.best, "evidence"),
    "others": _Topic(overall.others, "evidence"),
}
_MOST_NARROWED = 6
_MOST_OF_RECORDS = 8
_WITHOUT_CONCEPTS = ("rank", "compare", "recruiting", "stopped", "posted", "retracted", "grades")
_FROM_THE_LABEL = ("safety", "approval", "mechanism", "interactions", "contraindications")
# These quote something for every drug, which for a whole report would fill many screens.
_DRUG_BY_DRUG = ("safety", "dose", "mechanism", "interactions", "contraindications")
_MOST_DRUG_BY_DRUG = 3


def _topic(name: str | None) -> _Topic:
    return _TOPICS.get(name) or _Topic(partial(details.detail, name or ""), "study")


async def answer(state: State, text: str, context: Context, roles: Roles, embedder: Embeds | None) -> Answer:
    told = set(state.notices)
    english = await roles.in_english(state, text)
    asking, draft, missing = await to_thread(_draft, state, english, context, embedder)
    plan = state.plan or Plan()
    lead = [note(notice) for notice in asking.notices]
    queries = _queries(asking, missing, plan) if missing or not draft.blocks else []
    new = [query for query in queries if query not in state.further]
    if new:
        lead.append(
            paragraph(f"This session holds no {_wanted(asking, missing, plan)}, so I am searching for it.")
        )
        return Answer(lead + _banner(draft), context, state.usage, new)
    if missing or not draft.blocks:
        draft.say(f"I found no {_wanted(asking, missing, plan)}.", _outage(state) if queries else "")
    statements = await roles.answer(state, text, draft.passages) if draft.passages else []
    lead += [paragraph(*draft.shortlist.statement(statement)) for statement in statements]
    closing = [paragraph(REFERRAL)] if asking.personal else []
    closing += [note(notice) for notice in state.notices if notice not in told]
    blocks = [*lead, *draft.blocks, *closing, *_banner(draft)]
    return Answer(blocks, _context_after(context, asking, draft), state.usage)


def _context_after(before: Context, asking: Asking, draft: Draft) -> Context:
    """After "does anything help sleep?" is answered with one drug, "it" is that drug."""
    named = list(dict.fromkeys(draft.drugs))
    drugs = asking.drugs or (named if len(named) == 1 else before.drugs)
    return Context(drugs=drugs, topic=asking.topic, records=list(dict.fromkeys(draft.records)))


def _draft(
    state: State, text: str, context: Context, embedder: Embeds | None
) -> tuple[Asking, Draft, list[str]]:
    """Return the question as understood, what the evidence says, and the drugs that it has nothing on."""
    shortlist = Shortlist(assemble(state))
    shown = [*shortlist.leading, *shortlist.approved, *shortlist.failed]
    asking = interpret(text, shortlist.report.plan, shown, shortlist.records, context)
    draft = Draft(shortlist)
    held = [c for c in shown if c.findings or c.trials or c.indirect]
    chosen = [c for drug in asking.drugs for c in [c for c in held if c.drug == drug][:3]]
    excluded = {c.drug for c in state.changes if c.kind == "exclude_drug" and c.undone_by is None}
    for drug in excluded.intersection(asking.drugs):
        draft.say(f"Someone excluded {drug} from this session. Undo that to see its evidence.")
    missing = [drug for drug in asking.drugs if drug not in excluded and all(c.drug != drug for c in chosen)]
    if asking.narrowing.records:
        return _on_records(draft, asking, held), draft, []
    if asking.narrowing:
        chosen, held = (asking.narrowing.apply(some, shortlist.records) for some in (chosen, held))
        held = held[:_MOST_NARROWED]
    if asking.concepts and asking.topic not in (*_WITHOUT_CONCEPTS, *details.known()):
        _on_concepts(draft, state, asking, chosen if asking.drugs else held, embedder)
        if asking.assumed and not asking.free_words and asking.topic is None and not draft.blocks:
            asking = _for_any_drug(draft, state, asking, held)
    elif not asking.drugs and asking.topic in _DRUG_BY_DRUG:
        _for_the_first_few(draft, asking.topic, held)
    elif chosen or not asking.drugs:
        _topic(asking.topic).write(draft, chosen or (held[:3] if asking.topic is None else held))
    if asking.topic in _FROM_THE_LABEL:
        missing = [drug for drug in missing if not _from_label_alone(draft, state, asking, drug)]
    if asking.personal and asking.topic != "safety":
        labels.safety(draft, chosen[:1])
    return asking, draft, missing


def _for_the_first_few(draft: Draft, topic: str, held: list[Candidate]) -> None:
    _topic(topic).write(draft, held[:_MOST_DRUG_BY_DRUG])
    if draft.blocks and len(held) > _MOST_DRUG_BY_DRUG:
        draft.blocks.append(note("That covers the leading candidates only. Name a drug for any other."))


def _on_records(draft: Draft, asking: Asking, held: list[Candidate]) -> Asking:
    records, named = draft.shortlist.records, asking.narrowing.records[:_MOST_NARROWED]
    fitting = asking.narrowing.apply(held, records)
    narrowed = ([c for c in fitting if c.drug in asking.drugs] or fitting)[:_MOST_OF_RECORDS]
    if asking.topic is not None:
        _topic(asking.topic).write(draft, narrowed)
    if not draft.blocks:
        if asking.topic not in (None, "trials") and narrowed:
            draft.say(f"I read no {_topic(asking.topic).noun} there. This is what I hold:")
        for candidate in narrowed:
            for finding in candidate.findings[:2]:
                draft.finding(finding, draft.name(candidate), " · ")
        registry.registered(draft, narrowed, "trials")
    counted = {each for c in fitting for each in (*c.trials, *(finding.record for finding in c.findings))}
    for record_id in named:
        if record_id not in records:
            name = as_written(record_id)
            draft.say(f"{name} is not among this session's records. Say “add {name}” and I will read it.")
        elif record_id not in counted:
            details.conclusion(draft, records[record_id])
    return replace(asking, drugs=[candidate.drug for candidate in narrowed])


def _for_any_drug(draft: Draft, state: State, asking: Asking, held: list[Candidate]) -> Asking:
    """After talk of one drug, "what about in children?" may mean that drug or any."""
    wider = replace(asking, drugs=[])
    _on_concepts(draft, state, wider, held, None)
    if draft.blocks:
        about = listing([concept.name for concept in asking.concepts])
        draft.blocks.insert(
            0, paragraph(f"No record here on {listing(asking.drugs)} speaks of {about}. Others do:")
        )
    return wider


def _from_label_alone(draft: Draft, state: State, asking: Asking, drug: str) -> bool:
    """A drug that no study of the condition names may still have a label that answers."""
    before = len(draft.blocks)
    if drug in state.facts and not asking.concepts:
        bare = Candidate(drug=drug, condition="", grade="untested", reason="", facts=state.facts[drug])
        _topic(asking.topic).write(draft, [bare])
    return len(draft.blocks) > before


def _on_concepts(
    draft: Draft, state: State, asking: Asking, candidates: list[Candidate], embedder: Embeds | None
) -> None:
    records = admitted(state)
    findings = findings_on(asking.concepts, candidates, records)
    if asking.topic == "dose":
        narrowed = [
            c.model_copy(update={"findings": [f for f in c.findings if f in findings]}) for c in candidates
        ]
        studies.dose(draft, [c for c in narrowed if c.findings][:3])
        return
    if findings and asking.topic in (None, "study", "trials"):
        firsts = {finding.drug: finding for finding in reversed(findings)}
        for finding in (findings if asking.drugs else [f for f in findings if firsts[f.drug] is f])[:3]:
            name = draft.name(next(c for c in candidates if finding in c.findings))
            draft.finding(finding, name, ", in ", italic(shorten(records[finding.record].title, 140)), " · ")
        return
    own = [f.record for c in candidates for f in c.findings] + [
        c.facts.label.record for c in candidates if c.facts.label
    ]
    pool = [records[record] for record in dict.fromkeys(own) if record in records]
    if not asking.drugs:
        pool += [record for record in records.values() if record.id not in own and record.kind != "label"]
    concepts = asking.concepts + _topic(asking.topic).concepts
    labelled = sentences_on(asking.concepts, (record for record in pool if record.kind == "label"))
    passages = [*labelled, *sentences_on(concepts, (record for record in pool if record.kind != "label"))]
    about = listing([concept.name for concept in asking.concepts])
    if passages:
        scope = f"The records on {listing(asking.drugs)}" if asking.drugs else "The records"
        draft.say(f"{scope} say this about {about}:")
    elif embedder and asking.free_words and (passages := nearest(asking.concepts, pool, embedder)[:2]):
        draft.say(f'No record says "{about}". Closest in meaning:')
    for passage in passages[:3]:
        draft.quote(passage.record, passage.quote)


def _queries(asking: Asking, missing: list[str], plan: Plan) -> list[Query]:
    topic = _topic(asking.topic)
    drugs = missing or asking.drugs or plan.drugs
    if not (drugs or plan.condition):
        return []
    return [
        Query(
            condition=plan.condition,
            drug=any_of([drug]) if drug else None,
            topics=asking.concepts + topic.concepts,
            focus="reviews" if "meta_analysis" in asking.narrowing.designs else topic.focus,
            since=asking.narrowing.since,
            limit=30,
        )
        for drug in drugs[:3] or [""]
    ]


def _wanted(asking: Asking, missing: list[str], plan: Plan) -> str:
    noun = asking.narrowing.noun if asking.narrowing else _topic(asking.topic).noun
    about = [concept.name for concept in asking.concepts]
    # The asker's own words were looked for as they stand, which is less than a search of the subject.
    if asking.free_words and not asking.narrowing:
        noun, about = f"mention of {listing([f'“{words}”' for words in about])}", []
    parts = [
        ("on", listing(about)),
        ("on" if noun == "evidence" and not about else "for", listing(missing or asking.drugs)),
        ("in", subject(plan) if plan.condition else ""),
    ]
    return " ".join([noun, *(f"{word} {part}" for word, part in parts if part)])


def _outage(state: State) -> str:
    if not state.further_failed:
        return ""
    return f" But {listing([source_name(name) for name in state.further_failed])} failed, so some may exist."


def _banner(draft: Draft) -> list[Block]:
    return [note(INVENTED)] if draft.shortlist.report.invented else []
