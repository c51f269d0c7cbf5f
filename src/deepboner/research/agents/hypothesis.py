"""The built-in hypothesis agent: drug, target, pathway and effect, joined by sentences that say so."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice

from deepboner.research.agents.question_words import is_filler
from deepboner.research.evidence.drugs import find_drugs, other_names
from deepboner.research.evidence.findings import Candidate, Passage
from deepboner.research.evidence.hypotheses import Hypothesis, Link
from deepboner.research.evidence.records import Record
from deepboner.research.evidence.screening import is_instruction
from deepboner.research.evidence.sentences import sentences
from deepboner.research.plan import Concept
from deepboner.research.state import State
from deepboner.research.steering import admitted
from deepboner.research.wordlists import rows

_Texts = list[tuple[str, Record]]
"""Each record, after its abstract in lower case."""

_MOST_CHAINS = 6
_MOST_RECORDS = 25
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
    records = (r for r in admitted(state).values() if r.kind in ("paper", "preprint", "label"))
    texts = [(record.abstract.lower(), record) for record in records]
    chains = (_chain(state, texts, candidate) for candidate in candidates[: 2 * _MOST_CHAINS])
    return list(islice(filter(None, chains), _MOST_CHAINS))


def _chain(state: State, texts: _Texts, candidate: Candidate) -> Hypothesis | None:
    drug = Concept(name=candidate.drug, synonyms=other_names(candidate.drug))
    condition = (state.plan and state.plan.condition) or Concept(name=candidate.condition)
    to_target, association = _target(state, texts, drug)
    links = [to_target] if to_target else []
    last = Concept(name=to_target.end) if to_target else drug
    # A drug's effect on a pathway does not show that it runs through the target, so that link is conjecture.
    stated = _pathway(texts, last)
    if found := stated or (_pathway(texts, drug) if to_target and not association else None):
        pathway, passage = found
        links.append(Link(start=last.name, end=pathway.name, support=passage if stated else None))
        last, association = pathway, None
    if not links or not candidate.condition:
        return None
    support = association or next((p for p in _sentences(texts, last) if _relates(p, last, condition)), None)
    links.append(Link(start=last.name, end=condition.name, support=support))
    return Hypothesis(
        drug=candidate.drug,
        links=links,
        supporting=candidate.records("benefit"),
        opposing=candidate.records("no_effect", "harm"),
    )


def _target(state: State, texts: _Texts, drug: Concept) -> tuple[Link | None, Passage | None]:
    """Return the link from the drug to its target, and what ties that target to the condition."""
    known = [link for link in state.targets if link.drug == drug.name]
    if best := max(known, key=lambda link: link.association is not None, default=None):
        support = Passage(record=best.record, quote=best.mechanism)
        return Link(start=drug.name, end=best.target, support=support), best.association
    for passage in _sentences(texts, drug):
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


def _pathway(texts: _Texts, actor: Concept) -> tuple[Concept, Passage] | None:
    for passage in _sentences(texts, actor):
        for pathway in _pathways() if _RELATION.search(passage.quote) else ():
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


def _sentences(texts: _Texts, concept: Concept) -> Iterator[Passage]:
    """Sentences that name the concept, from the first records that do, which are the most relevant."""
    terms = [term.lower() for term in concept.terms]
    naming = (record for text, record in texts if any(term in text for term in terms))
    for record in islice(naming, _MOST_RECORDS):
        for sentence in sentences(record):
            if (
                len(sentence.text) < 600
                and _find(sentence.text, concept)
                and not is_instruction(sentence.text)
            ):
                yield Passage(record=record.id, quote=sentence.text)


def _find(text: str, concept: Concept) -> re.Match[str] | None:
    text = text.lower()
    terms = (term for term in map(str.lower, concept.terms) if term in text)
    return next(filter(None, (re.search(rf"(?<![\w-]){re.escape(term)}\b", text) for term in terms)), None)


@cache
def _pathways() -> list[Concept]:
    return [Concept(name=names[0], synonyms=names[1:]) for names in rows(__file__, "pathways.txt")]
