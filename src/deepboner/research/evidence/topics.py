"""Whether a record is about treating a condition, or only about people who have it."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from deepboner.research.evidence.clauses import Span
from deepboner.research.evidence.conditions import ConditionMention, find_conditions
from deepboner.research.evidence.outcomes import measures
from deepboner.research.evidence.sentences import Sentence
from deepboner.research.evidence.wording import cue, fold, key_of
from deepboner.research.plan import Concept

# "main": every result of the record is about the condition.
# "passing": only a clause that names the condition, or a measure of it, as its outcome.
# "setting": the participants have it, and something else was treated.
Standing = Literal["main", "passing", "setting"]

_ABBREVIATION = re.compile(
    r"(?: (?:syndrome|disease|disorder|mellitus|infection))? ?\(([A-Z][A-Za-z0-9/-]{1,7})[);,]"
)
# People with a condition may be named by an adjective.
_ADJECTIVES = {
    "ession": r"ess(?:ion|ed(?= (?:\w+ )?(?:\w*patients|subjects|adults|adolescents|women|elderly)))",
    "lepsy": "lep(?:sy|tics?)",
    "thma": "thma(?:tics?)?",
}


@dataclass(frozen=True)
class Topic:
    concept: Concept
    spans: tuple[Span, ...]
    """Where the record's text names the condition."""
    standing: Standing
    aspect: Concept | None = None

    @property
    def description(self) -> str:
        """The names that decide which measures belong to the question."""
        return fold(" ".join([*self.concept.terms[:3], *(self.aspect.terms if self.aspect else [])]))

    def named_in(self, start: int, end: int) -> list[Span]:
        return [span for span in self.spans if start <= span[0] < end]


def pattern_of(concept: Concept) -> re.Pattern[str]:
    """Matches any name of the concept in folded text."""
    return _pattern(tuple(concept.terms))


@lru_cache(maxsize=512)
def _pattern(terms: tuple[str, ...]) -> re.Pattern[str]:
    keys = {key_of(re.sub(r"['’]s\b", "", term)) for term in terms}
    forms = [
        r"(?:'?s)?[ ,/-]{1,2}".join(map(_spelling, key.split()))
        for key in sorted(keys, key=len, reverse=True)
        if key
    ]
    return re.compile(rf"(?<![a-z0-9])(?:{'|'.join(forms) or '(?!)'})(?:'?s|y)?(?![a-z0-9])")


def _spelling(word: str) -> str:
    if len(word) < 5:
        return {"2": "(?:2|ii)", "1": "(?:1|i)"}.get(word, word)
    for noun, forms in _ADJECTIVES.items():
        if word.endswith(noun):
            return word.removesuffix(noun) + forms
    word = re.sub(r"[ao]?e(?=[a-z]{2})", "[ao]?e", word.removesuffix("s")).replace("tumor", "tumou?r")
    # "Schizophrenic patients" have schizophrenia.
    return re.sub(r"(?:ia|ic|\[ao\]\?ete|ete)$", lambda end: "et(?:e|ic)" if "t" in end[0] else "i[ac]", word)


def names_condition(text: str, concept: Concept) -> bool:
    return _names_condition(text, tuple(concept.terms))


@lru_cache(maxsize=8192)
def _names_condition(text: str, terms: tuple[str, ...]) -> bool:
    return bool(_pattern(terms).search(fold(text))) or any(
        found.concept.name == terms[0] for found in find_conditions(text)
    )


def find_topic(
    text: str, parts: list[Sentence], concept: Concept, aspect: Concept | None = None
) -> Topic | None:
    """None when the record never names the condition as something that its subjects have."""
    folded = fold(text)
    lead = parts[0]
    in_lead = [
        ConditionMention(lead.start + found.start, lead.start + found.end, found.concept, found.symptom)
        for found in find_conditions(lead.text)
    ]
    spans = {match.span() for match in pattern_of(concept).finditer(folded)}
    spans |= {(found.start, found.end) for found in in_lead if found.concept.name == concept.name}
    for short in {match[1] for _, end in spans if (match := _ABBREVIATION.match(text, end))}:
        spans |= {match.span() for match in re.finditer(rf"\b{re.escape(short)}\b", text)}
    kept = tuple(sorted(span for span in spans if not _is_denied(folded, span)))
    if not kept:
        return None
    topic = Topic(concept, kept, "main", aspect)
    # A title that names a complication, and not the condition, is about the complication.
    strict = not topic.named_in(lead.start, lead.end)
    others = [found for found in in_lead if is_other(topic, folded, (found.start, found.end), strict=strict)]
    return Topic(concept, kept, _standing(topic, folded, parts, others), aspect)


def is_other(topic: Topic, folded: str, span: Span, *, strict: bool = False) -> bool:
    """Whether a condition named here is neither the topic, nor a symptom, measure or wider name of it."""
    name = folded[slice(*span)]
    if any(start <= span[1] + 1 and span[0] <= end + 1 for start, end in topic.spans) or _is_denied(
        folded, span
    ):
        return False
    return not (
        cue("outcomes.general_symptoms").fullmatch(name)
        or cue("topics.no_illness").fullmatch(name)
        or (not strict and measures(topic.description, own=True).search(name))
        or (topic.aspect and pattern_of(topic.aspect).search(name))
        or any(set(key_of(name).split()) <= set(key_of(term).split()) for term in topic.concept.terms)
    )


def treated_conditions(parts: list[Sentence]) -> list[Concept]:
    """The condition that the title says was treated, for a question that names none."""
    lead = parts[0]
    folded = fold(lead.text)
    found = [
        mention
        for mention in find_conditions(lead.text)
        if not _is_denied(folded, (mention.start, mention.end))
        and not is_caused(folded, (mention.start, mention.end))
        and not cue("topics.vague").fullmatch(folded[mention.start : mention.end])
        and not cue("topics.known_for").search(folded[: mention.start])
    ]
    found.sort(
        key=lambda mention: (
            bool(cue("outcomes.general_symptoms").fullmatch(folded[mention.start : mention.end])),
            _is_population(folded, (mention.start, mention.end)),
        )
    )
    return [_narrowest(mention.concept, parts) for mention in found[:1]]


def _narrowest(concept: Concept, parts: list[Sentence]) -> Concept:
    """A title may say "diabetes" where the abstract speaks of one type alone."""
    words = set(key_of(concept.name).split())
    named = {found.concept.name: found.concept for part in parts[:12] for found in find_conditions(part.text)}
    narrower = [other for name, other in named.items() if words < set(key_of(name).split())]
    return narrower[0] if len(narrower) == 1 else concept


def is_caused(folded: str, span: Span) -> bool:
    """As in "drug-induced hepatitis" and "hepatitis due to"."""
    return bool(
        cue("topics.caused_before").search(folded[max(0, span[0] - 50) : span[0]])
        or cue("topics.caused_after").match(folded, span[1] + 1)
    )


def is_treated(folded: str, span: Span) -> bool:
    """As in "approved for the treatment of" and "in patients with"."""
    before = folded[max(0, span[0] - 90) : span[0]].rpartition(". ")[2]
    return bool(cue("topics.treated").search(before) or cue("topics.enrolled").search(before))


def is_prevented(folded: str, span: Span) -> bool:
    """As in "lowered the risk of" the condition, but not of its return."""
    if cue("topics.prevented_after").match(folded, span[1] + 1):
        return True
    before = folded[max(0, span[0] - 70) : span[0]]
    return bool(cue("topics.prevented").search(before)) and not cue("topics.returns").match(
        folded, span[1] + 1
    )


def _is_denied(folded: str, span: Span) -> bool:
    # "Respiratory depression" is not depression.
    longer = cue("topics.homonyms").search(folded, max(0, span[0] - 24), span[1])
    if longer and longer.start() < span[0]:
        return True
    if cue("topics.homonyms_after").match(folded, span[1] + 1):
        return True
    return bool(cue("topics.denied").search(folded[max(0, span[0] - 45) : span[0]]))


def _is_population(folded: str, span: Span) -> bool:
    return bool(
        cue("topics.population_before").search(folded[max(0, span[0] - 70) : span[0]])
        or cue("topics.population_after").match(folded, span[1] + 1)
    )


def _standing(topic: Topic, folded: str, parts: list[Sentence], others: list[ConditionMention]) -> Standing:
    lead = parts[0]
    here = topic.named_in(lead.start, lead.end)
    beside = [(other.start, other.end) for other in others if _is_listed_with(folded, other, here)]
    foreign = measures(topic.description, own=False).finditer(folded, lead.start, lead.end)
    rivals = [(other.start, other.end) for other in others] + [match.span() for match in foreign]
    rivals = [span for span in rivals if not any(a <= span[0] < b for a, b in [*beside, *here])]
    procedure = cue("topics.procedure").search(folded, lead.start, lead.end)
    if not here:
        return "passing" if rivals or procedure or not _is_throughout(topic, folded, parts) else "main"
    objects = [span for span in here if not _is_population(folded, span)]
    # A title names what was treated first, and whom it was treated in after.
    comes_first = objects and (not rivals or objects[0] < min(rivals) or is_treated(folded, objects[0]))
    if comes_first or not (rivals or procedure):
        return "main"
    treats_other = procedure or any(not _is_population(folded, span) for span in rivals)
    treats_own = measures(topic.description, own=True).search(folded, lead.start, min(here)[0])
    return "setting" if treats_other and not treats_own else "passing"


def _is_throughout(topic: Topic, folded: str, parts: list[Sentence]) -> bool:
    """For a title that names no condition: the participants have this one, or the abstract keeps to it."""
    early = [span for span in topic.spans if span[0] < parts[min(len(parts) - 1, 3)].end]
    enrolled = any(cue("topics.enrolled").search(folded[max(0, start - 70) : start]) for start, _ in early)
    return bool(early) and (len(topic.spans) > 2 or enrolled)


def _is_listed_with(folded: str, other: ConditionMention, here: list[Span]) -> bool:
    """As in "schizophrenia or schizoaffective disorder"."""
    gaps = (folded[min(end, other.end) : max(start, other.start)] for start, end in here)
    return any(re.fullmatch(r",? (?:or|and|and/or) (?:[\w-]+ )?|/|, ", gap) for gap in gaps)
