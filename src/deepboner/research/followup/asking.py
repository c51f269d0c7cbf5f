"""What a follow-up asks, and which drugs it means by "it" or "the first two"."""

import re
from dataclasses import dataclass
from functools import cache
from itertools import groupby

from pydantic import BaseModel

from deepboner.research.agents.question import is_personal, respelt
from deepboner.research.agents.question_words import aspects_in, is_filler, qualifiers_in
from deepboner.research.evidence.classes import find_class, in_class
from deepboner.research.evidence.conditions import find_conditions
from deepboner.research.evidence.drugs import find_drugs
from deepboner.research.evidence.findings import Candidate
from deepboner.research.evidence.records import Record
from deepboner.research.followup.narrowing import Narrowing, narrowing_in
from deepboner.research.plan import Concept, Plan
from deepboner.research.privacy import describes_a_patient, has_identifiers
from deepboner.research.wordlists import rows, words

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_COUNTS = {"two": 2, "three": 3, "four": 4, "five": 5, "2": 2, "3": 3, "4": 4, "5": 5}
_PRONOUN = re.compile(r"\b(?:it|its|it's|they|them|their|that|this|those|these|both)\b", re.IGNORECASE)
_ABBREVIATION = re.compile(r"\b[A-Z][A-Z\d]{1,5}\b")
# "Summarise this for me" is no request for personal advice.
_POLITE = re.compile(r"\b((?:summari[sz]e|explain|list|compare|check|find)\b.{0,60}) for me\b", re.IGNORECASE)
_CITED_BEFORE = re.compile(
    rf"\b(that|this|those|these|{'|'.join(_ORDINALS)}) (?:trials?|stud(?:y|ies)|papers?|meta-analysis)\b",
    re.I,
)
_OF_THE_REGISTRY = ("recruiting", "stopped", "posted", "trials")
_ABOUT_THE_FIELD = (*_OF_THE_REGISTRY, "latest", "failed", "retracted")
_OVERALL = ("grades", "best", "others")
_ALL_DRUGS = re.compile(
    r"\b(?:anything|any (?:drug|of|other)|which (?:drugs?|of|ones?|has|have|is|are)|all of|else|others?)\b",
    re.I,
)


class Context(BaseModel):
    """What the thread last talked about."""

    drugs: list[str] = []
    topic: str | None = None
    records: list[str] = []
    """Those that the last answer cited, in its order."""


@dataclass(frozen=True)
class Asking:
    topic: str | None
    drugs: list[str]
    """Those that it names or points to. Empty when it asks about the field."""
    concepts: list[Concept]
    """Populations, symptoms or other words that an answer must speak of."""
    free_words: bool
    """The concepts are the asker's own words, which no vocabulary gave synonyms for."""
    personal: bool
    notices: list[str]
    narrowing: Narrowing
    assumed: bool
    """The drugs come from the thread's context alone, with no word that points to them."""


def interpret(
    text: str, plan: Plan, shown: list[Candidate], records: dict[str, Record], context: Context
) -> Asking:
    """`shown` is the candidates in the order in which the summary lists them."""
    text, notices = respelt(_spelt_out(_POLITE.sub(r"\1", text), shown, records), conditions=False)
    narrowing = narrowing_in(text, shown, records)
    topic = next((name for name, pattern in _topics() if pattern.search(text)), None)
    named = _named(text, shown)
    if not (narrowing or named):
        narrowing = Narrowing(
            records=_cited_before(text, topic, [r for r in context.records if r in records])
        )
    concepts = _concepts(text, plan)
    if (narrowing and topic in (None, "trials") and not narrowing.records) or (
        topic in _OVERALL and (named or concepts)
    ):
        topic = "study" if narrowing and not narrowing.records else None
    free_words = (
        _free_words(text)
        if topic is None and not (concepts or narrowing or (named and find_class(text)))
        else []
    )
    ranked = [candidate.drug for candidate in shown]
    pointed = [ranked[place] for place in places_in(text, len(ranked))]
    drugs = list(dict.fromkeys(named + pointed))
    refers_back = bool(_PRONOUN.search(text))
    if topic == "compare" and len(drugs) < 2:
        drugs = list(dict.fromkeys([*drugs, *context.drugs, *ranked]))[:2]
    elif topic == "interactions" and len(drugs) == 1 and refers_back:
        drugs = list(dict.fromkeys([*context.drugs[:1], *drugs]))
    elif not (drugs or narrowing.records or topic in _OVERALL or _ALL_DRUGS.search(text)):
        about_field = (topic in _ABOUT_THE_FIELD or bool(narrowing)) and not refers_back
        needs_a_drug = refers_back or (topic is not None and not about_field)
        drugs = [] if about_field else context.drugs or (ranked[:1] if needs_a_drug else [])
    # "And for duloxetine?" asks the last question again.
    if (
        topic is None
        and named
        and not (concepts or free_words)
        and re.match(r"\W*(?:ok\W+)?(?:and|same)\b", text, re.IGNORECASE)
    ):
        topic = context.topic if context.topic not in ("compare", *_OVERALL) else None
    assumed = bool(drugs) and not (named or pointed or refers_back)
    return Asking(
        topic,
        drugs[:5],
        concepts or free_words,
        bool(free_words),
        is_personal(text),
        notices,
        narrowing,
        assumed,
    )


def _cited_before(text: str, topic: str | None, cited: list[str]) -> tuple[str, ...]:
    """The records meant by "that paper", "the second trial" or "those studies"."""
    if not (found := _CITED_BEFORE.search(text)):
        return ()
    if topic in _OF_THE_REGISTRY:
        cited = [record for record in cited if record.startswith("nct:")]
    word = found[1].lower()
    if word in ("those", "these"):
        return tuple(cited)
    place = _ORDINALS.index(word) if word in _ORDINALS else 0
    return tuple(cited[place : place + 1])


def _spelt_out(text: str, shown: list[Candidate], records: dict[str, Record]) -> str:
    """Replace "LDN" by the drug that the session's records define it as, or that its initials fit."""

    def drug_for(short: re.Match[str]) -> str:
        definition = re.compile(rf"\({re.escape(short[0])}\)")
        for candidate in shown:
            for record_id in (*(finding.record for finding in candidate.findings), *candidate.trials):
                written = records[record_id].text
                if found := definition.search(written):
                    before = written[max(0, found.start() - 60) : found.start()].rstrip()
                    if drugs := [m.drug for m in find_drugs(before) if m.end == len(before)]:
                        return drugs[0]
        low_dose = {c.drug for c in shown if short[0] == f"LD{c.drug[0].upper()}"}
        return low_dose.pop() if len(low_dose) == 1 else short[0]

    return _ABBREVIATION.sub(drug_for, text, count=5)


def _named(text: str, shown: list[Candidate]) -> list[str]:
    drugs = [mention.drug for mention in find_drugs(text)]
    if not drugs and (found := find_class(text)):
        drugs = [candidate.drug for candidate in shown if in_class(candidate.drug, found[0])][:3]
    return drugs


def places_in(text: str, count: int) -> list[int]:
    text = text.lower()
    if several := re.search(rf"\b(?:first|top|best|leading) ({'|'.join(_COUNTS)})\b", text):
        places = list(range(_COUNTS[several[1]]))
    else:
        ordinal = rf"\b({'|'.join(_ORDINALS)})\b(?![ -](?:line|trimester|generation|round|trial|study|paper))"
        places = [_ORDINALS.index(word) for word in re.findall(ordinal, text)]
        places += [
            int(a or b) - 1
            for a, b in re.findall(r"(?:#|\bnumber |\bno\. ?)(\d{1,2})\b|\b(\d)(?:st|nd|rd|th)\b", text)
        ]
        places += [0] if re.search(r"\b(?:top|best|leading) (?:one|drug|candidate)\b", text) else []
    return [place for place in places if 0 <= place < count]


def _concepts(text: str, plan: Plan) -> list[Concept]:
    own = plan.condition.name if plan.condition else None
    concepts = qualifiers_in(text) + aspects_in(text)
    terms = {term.lower() for concept in concepts for term in concept.terms}
    conditions = find_conditions(text, typed=True)
    others = (m.concept for m in conditions if text[m.start : m.end].lower() not in terms)
    concepts += [c for c in others if own not in c.terms and not any(p.search(c.name) for _, p in _topics())]
    return concepts[:3]


def _free_words(text: str) -> list[Concept]:
    """The phrases that are left when drugs, conditions, names and the words of any question are taken out."""
    if found := find_class(text):
        return [found[0]]
    # Whatever is left of a patient's description could identify them, and these words may be searched for.
    if describes_a_patient(text) or has_identifiers(text):
        return []
    spans = [(m.start, m.end) for m in find_conditions(text, typed=True)]
    for start, end in spans + [(m.start, m.end) for m in find_drugs(text)]:
        text = text[:start] + "," * (end - start) + text[end:]
    tokens = re.findall(r"[^\W_][\w'’-]*|\S", text.lower())
    phrases = [list(run) for is_subject, run in groupby(tokens, _is_subject) if is_subject]
    return [Concept(name=" ".join(phrase[:3])) for phrase in phrases[:2]]


def _is_subject(word: str) -> bool:
    is_word = len(word) > 2 and word[0].isalpha() and not re.search("['’]", word)
    return is_word and not is_filler(word) and word not in words(__file__, "chatter.txt")


@cache
def _topics() -> list[tuple[str, re.Pattern[str]]]:
    return [
        (name, re.compile("|".join(parts), re.IGNORECASE)) for name, *parts in rows(__file__, "topics.txt")
    ]
