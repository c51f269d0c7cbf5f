"""The check that each sentence of a model must pass before anyone sees it.

It fails closed: a true sentence that is refused costs only style, since its quote takes its place.
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Literal

from deepboner.research.evidence.checks.attribution import by_condition, by_drug
from deepboner.research.evidence.checks.direction import Clause, agrees, clauses, swaps_sides, topic_of
from deepboner.research.evidence.checks.languages import ENGLISH, Language, keys_under
from deepboner.research.evidence.checks.names import drugs_named, strange_word
from deepboner.research.evidence.checks.numbers import borrows_dose, reorders_figures, unsupported_quantity
from deepboner.research.evidence.classes import find_class, in_class
from deepboner.research.evidence.conditions import find_conditions
from deepboner.research.evidence.findings import Direction
from deepboner.research.evidence.screening import is_instruction

Fault = Literal["citation", "form", "identifier", "drug", "name", "number", "direction", "overclaim"]

LONGEST_SENTENCE = 600
# These are wrong even when denied: "not approved", or "no effect in a randomised trial".
_FACTS = (
    "guarded.approved",
    "guarded.safe",
    "guarded.randomised",
    "guarded.meta",
    "guarded.placebo",
    "guarded.death",
)
_PLAIN = str.maketrans("‐‑‒–−’·", "-----'.")
_MARKUP = re.compile(r"[@#*_`|\\{}$^]|<[^\d .=-]|\]\(")
_CAUTION = re.compile(r"\bshould be (?:treated|read|viewed|interpreted) (?:cautiously|with caution)")
_IDENTIFIER = re.compile(
    r"://|\bwww\b|[^\W_]\.[^\W\d_]{2}|\bdot (?:com|org|net)\b"
    r"|\b(?:pmid|pmc|doi|nct|isrctn|pubmed|et al)(?![a-z])"
    r"|\b10\.\d{4,9}/|\d{7}|\[\d+(?:[,-] ?\d+)*\]"
)


@dataclass(frozen=True)
class Evidence:
    """What a sentence may draw on: a quote, and what code knows about it."""

    record: str
    quote: str
    drug: str | None = None
    condition: str = ""
    direction: Direction | None = None
    study: str = ""
    """Design, size and the like, in code's own words."""
    laboratory: bool = False

    @property
    def text(self) -> str:
        return f"{self.quote} ; {self.drug or ''} ; {self.condition} ; {self.study}"


def fault_in(sentence: str, cited: Sequence[Evidence], language: Language = ENGLISH) -> Fault | None:
    """Return why the sentence may not be shown, or None if it may."""
    if not cited:
        return "citation"
    if not 0 < len(sentence) <= LONGEST_SENTENCE:
        return "form"
    sentence = _plain(sentence)
    text = sentence.lower()
    if _IDENTIFIER.search(text):
        return "identifier"
    if _MARKUP.search(text) or is_instruction(sentence) or any(map(_is_unprintable, text)):
        return "form"
    evidence = _plain(" ; ".join(each.text for each in cited))
    if _has_wrong_drug(sentence, cited, evidence, language):
        return "drug"
    if strange_word(sentence, language, evidence) or _has_other_condition(sentence, evidence, language):
        return "name"
    return _fault_in_claims(text, cited, language) or _overclaim(text, cited, evidence.lower(), language)


def states(quote: str, drug: str, direction: Direction) -> bool:
    """Whether a record's own sentence says this of the drug, and nothing to the contrary."""
    said = [clause for clause in clauses(_plain(quote).lower(), ENGLISH) if clause.stance]
    stances = {key for clause in said for key in clause.stance} - {"up", "down"}
    if direction == "no_effect":
        return bool(stances & {"null", "alike"})
    is_comparator = any(drug in clause.comparators for clause in said)
    return not is_comparator and stances == {"good" if direction == "benefit" else "bad"}


def _has_wrong_drug(sentence: str, cited: Sequence[Evidence], evidence: str, language: Language) -> bool:
    """It must name the drug of each finding that it cites, or one drug could borrow another's result."""
    subjects = {each.drug for each in cited if each.drug}
    named = {drug for _, drug in drugs_named(sentence, language)}
    allowed = subjects | _drugs_in(evidence)
    if named - allowed or any(drug.lower() not in sentence.lower() for drug in subjects - named):
        return True
    if (
        not (found := find_class(sentence))
        or sentence[found[1] : found[2]].lower().rstrip("s") in evidence.lower()
    ):
        return False
    return not any(in_class(drug, found[0]) for drug in allowed)


def _has_other_condition(sentence: str, evidence: str, language: Language) -> bool:
    known = {mention.concept.name for mention in find_conditions(evidence)}
    words = topic_of(evidence.lower(), ENGLISH)
    return any(
        mention.concept.name not in known
        and not topic_of(sentence[mention.start : mention.end].lower(), language) <= words
        for mention in find_conditions(sentence)
    )


def _fault_in_claims(text: str, cited: Sequence[Evidence], language: Language) -> Fault | None:
    """Hold what is said of each drug, in each condition, against its own evidence."""
    said = clauses(text, language)
    quotes = {each: clauses(_plain(each.quote).lower(), ENGLISH) for each in cited}
    drugs = {each.drug for each in cited if each.drug}
    studies = len({each.record for each in cited})
    # A passage has no finding to name its drug, so it speaks for the drugs that it or its title names.
    speaks_for = {each: {each.drug} if each.drug else _drugs_in(each.text) for each in cited}
    for drug, on_drug in by_drug(said, drugs or {drug for _, drug in drugs_named(text, language)}).items():
        of_drug = [each for each in cited if drug in speaks_for[each]] or list(cited)
        for condition, part in by_condition(on_drug, {each.condition for each in of_drug}).items():
            own = [each for each in of_drug if condition in (None, each.condition)]
            if _has_wrong_figure("".join(clause.text for clause in part), language, drug, own, studies):
                return "number"
            if not _points_the_same_way(part, {each: quotes[each] for each in own}):
                return "direction"
    quoted = [clause for quote in quotes.values() for clause in quote]
    subjects = drugs or {drug for each in cited for drug in _drugs_in(each.study)}
    return "direction" if swaps_sides(said, quoted, subjects - _comparators_only(quoted, drugs)) else None


def _has_wrong_figure(
    text: str, language: Language, drug: str | None, own: list[Evidence], studies: int
) -> bool:
    evidence = _plain(" ; ".join(each.text for each in own)).lower()
    return (
        unsupported_quantity(text, language, evidence, studies)
        or (drug is not None and borrows_dose(text, language, drug, evidence))
        or (
            len(own) == 1
            and reorders_figures(_less_size(text, own[0]), language, _plain(own[0].quote).lower())
        )
    )


def _drugs_in(evidence: str) -> set[str]:
    return {drug for _, drug in drugs_named(evidence, ENGLISH)}


def _less_size(text: str, evidence: Evidence) -> str:
    """The study's size may be given anywhere in the sentence."""
    size = re.search(r"(\d+) people", evidence.study)
    return re.sub(rf"\b{size[1]}\b(?= [a-z])", "", text, count=1) if size else text


def _comparators_only(quoted: list[Clause], drugs: set[str]) -> set[str]:
    return {drug for clause in quoted for drug in clause.comparators} - drugs


def _points_the_same_way(said: list[Clause], quotes: dict[Evidence, list[Clause]]) -> bool:
    """Each clause needs some finding behind it, and each finding a clause that gives its direction."""

    def fits(some: list[Clause], each: Evidence) -> bool:
        return agrees(
            some, quotes[each], each.direction, topic_of(f"{each.drug} {each.condition}".lower(), ENGLISH)
        )

    if all(fits(said, each) for each in quotes):
        return True
    claims = [clause for clause in said if clause.stance and not clause.borrowed]
    return (
        len(quotes) > 1
        and all(any(fits([clause], each) for each in quotes) for clause in claims)
        and all(each.direction is None or any(fits([clause], each) for clause in claims) for each in quotes)
    )


def _overclaim(text: str, cited: Sequence[Evidence], evidence: str, language: Language) -> Fault | None:
    # To say that a study was not in people, or that nothing is proven, claims less and not more.
    said = clauses(_CAUTION.sub("", text), language)
    advises = any(language.has("advice", c.text) and not (c.is_reservation and not c.subjects) for c in said)
    advises = advises or (bool(language.words("orders").match(text)) and not text.startswith("use of"))
    denied = [clause.text for clause in said if language.has("not", clause.text)]
    asserted = reduce(lambda rest, clause: rest.replace(clause, " "), denied, text)
    guarded = (
        key
        for key in keys_under("guarded")
        if language.has(key, text if key in _FACTS else asserted) and not ENGLISH.has(key, evidence)
    )
    hides_species = any(each.laboratory for each in cited) and not language.has("guarded.laboratory", text)
    return "overclaim" if advises or hides_species or any(guarded) else None


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).translate(_PLAIN).split())


def _is_unprintable(character: str) -> bool:
    """Invisible characters can split a name in two, and pictures say what no check reads."""
    return (
        unicodedata.category(character) in ("Cc", "Cf", "Co", "Cs", "Cn", "Mn", "So")
        and character not in "°®"
    )
