"""Which way a sentence points, clause by clause, and whether its evidence points the same way."""

import re
from dataclasses import dataclass, replace

from deepboner.research.evidence.checks.languages import ENGLISH, WORD, Language
from deepboner.research.evidence.checks.names import drugs_named, skeleton, stem
from deepboner.research.evidence.findings import Direction

PLACEBO = "placebo"
_ASIDE, _RATING = "aside", "rating"
_OPPOSITE = {"up": "down", "down": "up", "good": "bad", "bad": "good"}
_OF_FINDING: dict[Direction | None, str] = {"benefit": "good", "harm": "bad", "no_effect": "null"}
_NO_CHANGE = frozenset({"null", "alike"})
_VERDICTS = frozenset({"good", "bad"})
_MARK = re.compile(r"[;:,.!?](?= |$)| - |—")
_BRACKETS = re.compile(r"\([^()]{0,300}\)|\[[^][]{0,300}\]")
_NO_NEGATION = re.compile(
    r"\bnot only\b|\bwith (?:or|and) without\b|\bno (?:less|fewer) than\b|(?<=\bmild )(?:or|to) no\b"
)
_UNWANTED_NEXT = re.compile(r"\w+ (?:decline|loss|impairment|disability|failure|deficit)")
_CONTROLLED_AFTER = re.compile(r"\w+-?(?:[ck]ontrol|контрол)")
_CONTROLLED_BEFORE = re.compile(r"\b(?:controll?a[dt][oa]s?|contrôlée?s?) \w+ $")
_FUNCTION_WORD = 5.3


@dataclass(frozen=True)
class Clause:
    text: str
    stance: frozenset[str]
    """Either `null`, or any of `alike`, `up`, `down`, `good` and `bad`."""
    subjects: frozenset[str]
    """The drugs, or the placebo, that it speaks of."""
    comparators: frozenset[str]
    topic: frozenset[str]
    opener: str
    first_subject: str | None
    borrowed: bool = False
    """Its stance is a neighbour's, as "fatigue" has in "reduced pain and fatigue"."""

    @property
    def is_reservation(self) -> bool:
        return self.opener in (_ASIDE, _RATING)


def clauses(text: str, language: Language) -> list[Clause]:
    """`text` is in lower case."""
    plain = _NO_NEGATION.sub(_blank, _BRACKETS.sub(_blank, text))
    cuts = {0: ""} | {
        mark.end(): "" for mark in _MARK.finditer(plain) if not plain.endswith(" vs", 0, mark.start())
    }
    for opener in ("and", "but"):
        cuts |= {match.start(): opener for match in language.words(opener).finditer(plain)}
    starts, drugs = sorted(cuts), drugs_named(plain, language)
    drugs += [
        (match.start(), PLACEBO)
        for match in language.words("placebo").finditer(plain)
        if not _names_a_design(plain, match)
    ]
    found = [
        _clause(
            text[start:end],
            plain[start:end],
            [(at - start, drug) for at, drug in drugs if start <= at < end],
            language,
            cuts[start],
        )
        for start, end in zip(starts, [*starts[1:], len(text)], strict=True)
        if text[start:end].strip()
    ]
    return _with_borrowed_stances(found)


def _names_a_design(text: str, placebo: re.Match[str]) -> bool:
    """In "placebo-controlled" and "controlado con placebo", the placebo is not an arm with a result."""
    before, onward = text[max(placebo.start() - 20, 0) : placebo.start()], text[placebo.start() :]
    return bool(_CONTROLLED_AFTER.match(onward) or _CONTROLLED_BEFORE.search(before))


def agrees(
    said: list[Clause], quote: list[Clause], direction: Direction | None, ignore: frozenset[str]
) -> bool:
    """Whether each clause says what the quote says on its topic, and the finding's direction is kept.

    `ignore` holds the words that any clause may have, such as the condition's name.
    """
    finding = _OF_FINDING.get(direction)
    claims = [clause for clause in said if clause.stance]
    if not all(_is_supported(clause, quote, finding, ignore) for clause in claims):
        return False
    if finding is None or any(_shows(clause.stance, finding) for clause in claims):
        return True
    if finding == "good" and not claims:
        # With no result beside it, a reservation is a denial: "there is no evidence for it".
        return not any(clause.opener == _ASIDE for clause in said)
    # A true side remark must not stand in for the result, nor a failed trial be cited without its failure.
    if any(_shows(clause.stance, finding) for clause in quote):
        return False
    # The quote gives the direction only in figures, so the sentence has to stay close to it.
    quoted, repeated = (frozenset().union(*(clause.topic for clause in each)) for each in (quote, said))
    return 2 * len(quoted & repeated - ignore) > len(quoted - ignore)


def swaps_sides(said: list[Clause], quote: list[Clause], drugs: set[str]) -> bool:
    """Whether a result is given to a comparator. `drugs` are those that the cited findings are about."""
    for clause in (clause for clause in said if clause.stance - _NO_CHANGE):
        alike = [o for o in quote if o.stance & clause.stance and (clause.borrowed or not o.borrowed)]
        if not clause.borrowed and clause.subjects - drugs - {d for other in alike for d in other.subjects}:
            return True
        if clause.comparators & drugs and not any(other.comparators & drugs for other in alike):
            return True
    # Figures are given in the order of the arms, so the placebo may come first only if it did in the quote.
    claims_a_change = any(clause.stance - _NO_CHANGE for clause in said)
    return claims_a_change and _placebo_leads(said) and not _placebo_leads(quote)


def _placebo_leads(found: list[Clause]) -> bool:
    return next((clause.first_subject for clause in found if clause.subjects), None) == PLACEBO


def topic_of(text: str, language: Language) -> frozenset[str]:
    """The words that carry content, cut short so that "fatigue" and "fatiga" are one."""
    words = (word for word in WORD.findall(text) if len(word) > 2 and word.isalpha())
    return frozenset(skeleton(stem(word))[:5] for word in words if language.commonness(word) < _FUNCTION_WORD)


def _clause(text: str, plain: str, drugs: list[tuple[int, str]], language: Language, opener: str) -> Clause:
    than = language.words("than").search(plain)
    # "Compared with placebo naltrexone reduced pain" has one comparator, and then its subject.
    opens_with_it = than is not None and not plain[: than.start()].strip()
    after = [drug for at, drug in sorted(drugs) if than and at >= than.start()]
    comparators = frozenset(after[:1] if opens_with_it else after)
    subjects = frozenset(
        drug for at, drug in drugs if drug not in comparators or (than and at < than.start())
    )
    rest = plain
    for key in ("not", "same", "good", "bad", "up", "down", "than", "placebo", "filler", "guarded.people"):
        rest = language.words(key).sub(" ", rest)
    topic = topic_of(rest, language) - topic_of(" ".join(drug for _, drug in drugs), ENGLISH)
    first = next((drug for _, drug in sorted(drugs) if drug in subjects), None)
    if _weighs_evidence(plain, language):
        rates = any(language.has(f"guarded.{grade}", plain) for grade in ("strong", "moderate"))
        kind = _RATING if rates and not (than or language.has("not", plain)) else _ASIDE
        return Clause(text, frozenset(), subjects, frozenset(), frozenset(), kind, first)
    return Clause(text, _stance(plain, language), subjects, comparators - subjects, topic, opener, first)


def _weighs_evidence(text: str, language: Language) -> bool:
    """As in "it has not been replicated" and "larger trials are needed", which claim nothing of the drug."""
    results = ("good", "bad", "unwanted", "effect")
    return language.has("reservation", text) and not any(language.has(key, text) for key in results)


def _stance(text: str, language: Language) -> frozenset[str]:
    if language.has("not", text):
        return frozenset({"alike" if language.has("bad", text) else "null"})
    if language.has("same", text):
        return frozenset({"alike", "good"} if language.has("good", text) else {"alike"})
    outcomes = [
        (m.start(), key) for key in ("wanted", "unwanted") for m in language.words(key).finditer(text)
    ]
    # The last noun decides: functional decline is unwanted.
    outcomes = [(at, kind) for at, kind in outcomes if not _UNWANTED_NEXT.match(text, at)]
    stance = set()
    for start, key in _cues(text, language):
        stance.add(key)
        # The outcome is most often the next one named. Only a compound holds its own: Schmerzreduktion.
        near = [
            (at - start if at >= start else 2 * (start - at), kind)
            for at, kind in outcomes
            if at != start or language.joins_words
        ]
        if key in ("up", "down") and near:
            stance.add("good" if (min(near)[1] == "wanted") == (key == "up") else "bad")
    return frozenset(stance)


def _cues(text: str, language: Language) -> list[tuple[int, str]]:
    """In "less effective" and "reduced pain less than", the word of degree turns the other round."""
    found = sorted((m.start(), m.end(), key) for key in _OPPOSITE for m in language.words(key).finditer(text))
    cues: list[tuple[int, str]] = []
    degree, degree_ends = "", -2
    for start, end, key in found:
        if start - degree_ends <= 1 and start > cues[-1][0]:
            cues[-1] = (start, _OPPOSITE[key] if degree == "down" else key)
        elif cues and text[start:end] in ("more", "less") and text.startswith(" than", end):
            cues[-1] = (cues[-1][0], _OPPOSITE[cues[-1][1]] if key == "down" else cues[-1][1])
        elif not (cues and text[start:end] == "decline"):
            cues.append((start, key))
        degree, degree_ends = key, end if key in ("up", "down") else -2
    return cues


def _with_borrowed_stances(found: list[Clause]) -> list[Clause]:
    result: list[Clause] = []
    for index, clause in enumerate(found):
        if not clause.stance and not clause.is_reservation:
            earlier = result[-1].stance if result and clause.opener != "but" else frozenset()
            later = next((other.stance for other in found[index + 1 :] if other.stance), frozenset[str]())
            clause = replace(clause, stance=earlier or later, borrowed=True)
        result.append(clause)
    return result


def _is_supported(clause: Clause, quote: list[Clause], finding: str | None, ignore: frozenset[str]) -> bool:
    topic = clause.topic - ignore
    overlaps = [
        (len(topic & other.topic) / (len(topic | other.topic - ignore) + 1), other) for other in quote
    ]
    best = max((overlap for overlap, _ in overlaps), default=0)
    if clause.borrowed and (not best or clause.opener != "and"):
        return True
    on_topic = [other for overlap, other in overlaps if overlap == best and other.stance]
    if any(_follows(clause.stance, other.stance, finding) for other in on_topic):
        return True
    # The quote is silent on this topic, or gives only figures, so the finding's direction is all there is.
    stance = clause.stance | {"null"} if clause.stance == {"alike"} else clause.stance
    return not (best and on_topic) and finding in stance and _OPPOSITE.get(finding or "") not in stance


def _follows(said: frozenset[str], quoted: frozenset[str], finding: str | None) -> bool:
    if said <= quoted:
        return True
    if said <= _NO_CHANGE and quoted <= _NO_CHANGE:
        # As good as an active treatment is not the same as no effect.
        return finding != "good" or "alike" in said
    if "null" in said | quoted or "alike" in said or any(_OPPOSITE[key] in quoted for key in said - quoted):
        return False
    verdicts = said & _VERDICTS
    # "Reduced pain" follows from "improved pain", since both are good. "Reduced X" does not follow from it.
    same_movement = finding is None and bool(said & quoted) and said - verdicts <= quoted
    return same_movement or (bool(verdicts) and verdicts <= (quoted & _VERDICTS or {finding}))


def _shows(stance: frozenset[str], finding: str) -> bool:
    if finding == "null":
        return bool(stance & _NO_CHANGE)
    if stance <= _NO_CHANGE:
        return finding == "good" and "alike" in stance
    return finding in stance or _OPPOSITE[finding] not in stance


def _blank(match: re.Match[str]) -> str:
    return " " * len(match[0])
