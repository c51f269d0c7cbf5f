"""Which way a sentence points, clause by clause, and whether its evidence points the same way."""

import re
from dataclasses import dataclass, replace

from deepboner.research.evidence.checks.languages import ENGLISH, WORD, Language
from deepboner.research.evidence.checks.names import drugs_named, skeleton, stem
from deepboner.research.evidence.findings import Direction

PLACEBO = "placebo"
_OPPOSITE = {"up": "down", "down": "up", "good": "bad", "bad": "good"}
_OF_FINDING: dict[Direction | None, str] = {"benefit": "good", "harm": "bad", "no_effect": "null"}
_MARK = re.compile(r"[;:,.!?](?= |$)| - |—")
_BRACKETS = re.compile(r"\([^()]{0,300}\)|\[[^][]{0,300}\]")
_NO_NEGATION = re.compile(r"\bnot only\b|\bwith (?:or|and) without\b|\bno (?:less|fewer) than\b")
_FUNCTION_WORD = 5.3


@dataclass(frozen=True)
class Clause:
    text: str
    stance: frozenset[str]
    """Either `null`, or any of `up`, `down`, `good` and `bad`."""
    subjects: frozenset[str]
    """The drugs, or the placebo, that it speaks of."""
    comparators: frozenset[str]
    topic: frozenset[str]
    opener: str = ""
    borrowed: bool = False
    """Its stance is a neighbour's, as "fatigue" has in "reduced pain and fatigue"."""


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
        if plain[match.end() : match.end() + 1] != "-"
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


def agrees(
    said: list[Clause], quote: list[Clause], direction: Direction | None, ignore: frozenset[str]
) -> bool:
    """Whether each clause says what the quote says on its topic, and together they keep the finding's direction.

    `ignore` holds the words that any clause may have, such as the condition's name.
    """
    finding = _OF_FINDING.get(direction)
    if not all(_is_supported(clause, quote, finding, ignore) for clause in said if clause.stance):
        return False
    stances = [clause.stance for clause in said if clause.stance]
    if finding is None or (finding == "good" and not stances):
        return True
    # A true side remark must not stand in for the result, nor may a failed trial be cited without its failure.
    quote_shows_it = any(_shows(clause.stance, finding) for clause in quote)
    return any(_shows(stance, finding) for stance in stances) or (bool(stances) and not quote_shows_it)


def swaps_sides(said: list[Clause], quote: list[Clause], drugs: set[str]) -> bool:
    """Whether a result is given to a comparator. `drugs` are those that the cited findings are about."""
    for clause in (clause for clause in said if clause.stance and "null" not in clause.stance):
        alike = [other for other in quote if other.stance & clause.stance]
        if (
            clause.subjects - drugs - {drug for other in alike for drug in other.subjects}
            and not clause.borrowed
        ):
            return True
        if clause.comparators & drugs and not any(other.comparators & drugs for other in alike):
            return True
    return False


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
    for key in ("not", "same", "good", "bad", "up", "down", "than", "placebo", "guarded.people"):
        rest = language.words(key).sub(" ", rest)
    topic = (
        topic_of(rest, language) - topic_of(" ".join(drug for _, drug in drugs), ENGLISH) - {"signi", "stati"}
    )
    return Clause(text, _stance(plain, language), subjects, comparators - subjects, topic, opener)


def _stance(text: str, language: Language) -> frozenset[str]:
    if language.has("not", text) or language.has("same", text):
        return frozenset({"null"})
    cues = sorted((m.start(), m.end(), key) for key in _OPPOSITE for m in language.words(key).finditer(text))
    outcomes = [
        (m.start(), key) for key in ("wanted", "unwanted") for m in language.words(key).finditer(text)
    ]
    stance = set()
    for index, (start, end, key) in enumerate(cues):
        before = cues[index - 1] if index else None
        if before and before[2] in ("up", "down") and start - before[1] <= 1:
            # "Less effective" and "smaller reduction" turn the second word round. "More" leaves it be.
            stance.add(_OPPOSITE[key] if before[2] == "down" else key)
            if key in ("good", "bad"):
                continue
            key = _OPPOSITE[key] if before[2] == "down" else key
        elif key in ("up", "down") and index + 1 < len(cues) and cues[index + 1][0] - end <= 1:
            continue
        stance.add(key)
        near = [
            (abs(at - start) * (1 if at >= start else 2), kind)
            for at, kind in outcomes
            if at != start or language.joins_words
        ]
        if key in ("up", "down") and near:
            stance.add("good" if (min(near)[1] == "wanted") == (key == "up") else "bad")
    return frozenset(stance)


def _with_borrowed_stances(found: list[Clause]) -> list[Clause]:
    result: list[Clause] = []
    for index, clause in enumerate(found):
        if not clause.stance:
            earlier = result[-1].stance if result and clause.opener != "but" else frozenset()
            later = next((other.stance for other in found[index + 1 :] if other.stance), frozenset[str]())
            clause = replace(clause, stance=earlier or later, borrowed=True)
        result.append(clause)
    return result


def _is_supported(clause: Clause, quote: list[Clause], finding: str | None, ignore: frozenset[str]) -> bool:
    topic = clause.topic - ignore
    overlaps = [
        (len(topic & other.topic) / len(topic | (other.topic - ignore) | {""}), other) for other in quote
    ]
    best = max((overlap for overlap, _ in overlaps), default=0)
    if clause.borrowed and (not best or clause.opener != "and"):
        return True
    alike = [other for overlap, other in overlaps if overlap == best and other.stance]
    if any(_follows(clause.stance, other.stance, finding) for other in alike):
        return True
    # The quote is silent on this topic, or gives only figures, so the finding's direction is all there is.
    return (
        not (best and alike)
        and finding in clause.stance
        and _OPPOSITE.get(finding or "") not in clause.stance
    )


def _follows(said: frozenset[str], quoted: frozenset[str], finding: str | None) -> bool:
    if said <= quoted:
        return True
    if "null" in said | quoted or any(_OPPOSITE[key] in quoted and key not in quoted for key in said):
        return False
    verdicts = quoted & {"good", "bad"} or {finding}
    # "Reduced pain" follows from "improved pain", since both are good. "Reduced X" does not follow from it.
    return bool(said & {"good", "bad"}) and (
        said & {"good", "bad"} <= verdicts
        or said - {"good", "bad"} <= quoted
        and bool(said & quoted)
        and finding is None
    )


def _shows(stance: frozenset[str], finding: str) -> bool:
    if finding == "null" or "null" in stance:
        return finding in stance
    return finding in stance or (bool(stance) and _OPPOSITE[finding] not in stance)


def _blank(match: re.Match[str]) -> str:
    return " " * len(match[0])
