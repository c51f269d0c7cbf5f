"""The built-in hypothesis agent: drug, target, pathway and effect, joined by sentences that say so."""

import re
from collections.abc import Iterator
from functools import cache

from deepboner.research.agents.question import is_filler
from deepboner.research.evidence.drugs import find_drugs, other_names
from deepboner.research.evidence.findings import Candidate, Passage
from deepboner.research.evidence.hypotheses import Hypothesis, Link
from deepboner.research.followup.passages import quotable
from deepboner.research.plan import Concept
from deepboner.research.state import State
from deepboner.research.steering import admitted
from deepboner.research.wordlists import rows

_MOST_CHAINS = 6
# "naltrexone, an opioid receptor antagonist" and "metformin is an activator of AMPK"
_APPOSITION = re.compile(
    r"(?: \([\w-]{2,12}\))?(?:,| is| \() ?(?:an?|the) (?P<kind>(?:[\w()/αβγδμκ-]+,? ){0,7}?)"
    r"(?:inhibitor|antagonist|agonist|blocker|modulator|activator|ligand)\b"
    r"(?: (?:of|at) (?:the |both )?(?P<of>[\w/αβγδμκ-]+(?: (?:receptors?|channels?|kinases?|\d\w*))?))?"
)
_ADJECTIVES = re.compile(
    r"^(?:(?:novel|new|newer|potent|selective|specific|highly|oral|orally|active|administered|available|and"
    r"|(?:non-?|un)?competitive|(?:ir)?reversible|small[- ]molecule|long-acting|once-\w+|\w+-generation"
    r"|partial|dual|pure|first-in-class|investigational|well-known|widely|used|approved|full|direct"
    r"|non-?selective|balanced),? )+"
)
_RELATION = re.compile(
    r"\b(?:inhibit|reduc|increas|regulat|mediat|modulat|promot|suppress|activat|attenuat|contribut|driv|underl|involv"
    r"|implicat|caus|lead|led\b|induc|restor|role|associated|linked|characteri[sz]ed|hallmark)",
    re.IGNORECASE,
)
_NEW_CLAUSE = re.compile(r"[;:]|\b(?:whereas|while|but|although|however|patients)\b", re.IGNORECASE)
_DOUBT = re.compile(
    r"\b(?:not|no|neither|whether|unknown|unclear|aim\w*|hypothes\w*|investigat\w*|assess\w*|evaluat\w*|examin\w*)\b",
    re.IGNORECASE,
)


def hypothesise(state: State, candidates: list[Candidate]) -> list[Hypothesis]:
    chains = (_chain(state, candidate) for candidate in candidates[: 2 * _MOST_CHAINS])
    return [chain for chain in chains if chain][:_MOST_CHAINS]


def _chain(state: State, candidate: Candidate) -> Hypothesis | None:
    drug = Concept(name=candidate.drug, synonyms=other_names(candidate.drug))
    condition = (state.plan and state.plan.condition) or Concept(name=candidate.condition)
    to_target, association = _target(state, candidate, drug)
    links = [to_target] if to_target else []
    last = Concept(name=to_target.end) if to_target else drug
    # A drug's effect on a pathway does not show that it runs through the target, so that link is conjecture.
    stated = _pathway(state, last)
    if found := stated or (_pathway(state, drug) if to_target and not association else None):
        pathway, passage = found
        links.append(Link(start=last.name, end=pathway.name, support=passage if stated else None))
        last, association = pathway, None
    if not links or not candidate.condition:
        return None
    support = association or next((p for p in _sentences(state, last) if _relates(p, last, condition)), None)
    links.append(Link(start=last.name, end=condition.name, support=support))
    return Hypothesis(
        drug=candidate.drug,
        links=links,
        supporting=candidate.records("benefit"),
        opposing=candidate.records("no_effect", "harm"),
    )


def _target(state: State, candidate: Candidate, drug: Concept) -> tuple[Link | None, Passage | None]:
    """Return the link from the drug to its target, and what ties that target to the condition."""
    known = [link for link in state.targets if link.drug == candidate.drug]
    if best := max(known, key=lambda link: link.association is not None, default=None):
        support = Passage(record=best.record, quote=best.mechanism)
        return Link(start=drug.name, end=best.target, support=support), best.association
    for passage in _sentences(state, drug):
        for mention in find_drugs(passage.quote):
            if mention.drug == drug.name and (match := _APPOSITION.match(passage.quote, mention.end)):
                target = (match["of"] or _ADJECTIVES.sub("", match["kind"])).strip(" ,")
                if _is_target(target):
                    return Link(start=drug.name, end=target, support=passage), None
    return None, None


def _is_target(phrase: str) -> bool:
    words = phrase.split()
    is_whole = phrase.count("(") == phrase.count(")") and "," not in phrase
    return (
        len(phrase) > 2 and len(words) < 6 and is_whole and not any(is_filler(w) for w in words if w != "and")
    )


def _pathway(state: State, actor: Concept) -> tuple[Concept, Passage] | None:
    for passage in _sentences(state, actor):
        for pathway in _pathways():
            if _relates(passage, actor, pathway) and not _find(actor.name, pathway):
                return pathway, passage
    return None


def _relates(passage: Passage, one: Concept, other: Concept) -> bool:
    """The sentence joins the two by a verb of cause or association, without denial or doubt."""
    first, second = _find(passage.quote, one), _find(passage.quote, other)
    if not (first and second) or _DOUBT.search(passage.quote):
        return False
    between = passage.quote[min(first.end(), second.end()) : max(first.start(), second.start())]
    return len(between) < 90 and bool(_RELATION.search(between)) and not _NEW_CLAUSE.search(between)


def _sentences(state: State, concept: Concept) -> Iterator[Passage]:
    terms = [term.lower() for term in concept.terms]
    for record in admitted(state).values():
        text = record.abstract.lower()
        if record.kind in ("paper", "preprint", "label") and any(term in text for term in terms):
            for _, text in quotable(record):
                if _find(text, concept):
                    yield Passage(record=record.id, quote=text)


def _find(text: str, concept: Concept) -> re.Match[str] | None:
    text = text.lower()
    terms = (term for term in map(str.lower, concept.terms) if term in text)
    return next(filter(None, (re.search(rf"(?<![\w-]){re.escape(term)}\b", text) for term in terms)), None)


@cache
def _pathways() -> list[Concept]:
    return [Concept(name=names[0], synonyms=names[1:]) for names in rows(__file__, "pathways.txt")]
