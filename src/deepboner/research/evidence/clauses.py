"""What each clause of a sentence says changed, which way, and against what."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from deepboner.research.evidence.estimates import estimates, first_is_larger, significance
from deepboner.research.evidence.outcomes import polarity
from deepboner.research.evidence.wording import cue

# "same" is a difference looked for and not found. "alike" is a claim that two arms match.
Movement = Literal["up", "down", "better", "worse", "same", "alike"]
Span = tuple[int, int]

OPPOSITE: dict[Movement, Movement] = {"up": "down", "down": "up", "better": "worse", "worse": "better"}
# No sentence of a paper is this long. Longer ones are tables or lists that lost their layout.
LONGEST_SENTENCE = 1200

_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_CONTRAST = re.compile(
    r";|:(?= [a-z])|,? \b(?:but(?! also)|whereas|while|whilst|although|though|however|yet|despite|without|except)\b"
    r"|,(?= (?:with no|suggesting|indicating|which))"
)
_JOINT = re.compile(r",? and\b|,(?= )")
_CONCESSION = re.compile(r"\s*(?:although|though|while|whereas|despite)\b[^,]*,")
_AUXILIARY = re.compile(
    r"\b(?:was|were|is|are|be|been|being|remained)(?: \w+ly| also| not| much| \d[\d.]*%)* $"
)
_NO_OBJECT = re.compile(
    r"\s*(?:\w+ly )?(?:$|[,.]|(?:by|from|to|with|after|at|during|over|than|compared|more|less|among|for the|versus|"
    r"following|when|and|between)\b|in (?:the |both |all )?(?:[\w-]+ ){0,3}(?:groups?|arms?|patients|subjects)\b)"
)
_NOUN = re.compile(r"(?:tions?|ments?|ases?|falls?|drops?|rises?|benefits?|effective|efficacious|ing)$")
_AFTER_OUTCOME = re.compile(
    r" (?:than|compared|versus|vs|relative to|when|after|among|following|between|via|through|by|"
    r"in (?:[\w-]+ ){0,4}(?:patients|subjects|women|men|children|adults|people|individuals|groups?|arms?|mice|rats))\b"
)


@dataclass(frozen=True)
class Clause:
    """Offsets are in the sentence."""

    start: int
    end: int
    movement: Movement | None
    verb: Span
    outcome: Span
    outcome_first: bool
    """The outcome stands before the verb, as in "pain was lower"."""
    reference: Span | None
    """The arm that the movement is measured against."""
    significant: bool | None
    from_figures: bool = False
    """No word states the movement, so it is that of the arm named first."""


def mask_brackets(text: str) -> str:
    for _ in range(2):
        text = _BRACKETS.sub(lambda match: " " * len(match[0]), text)
    return text


def clauses(text: str) -> list[Clause]:
    """Read a folded sentence."""
    if len(text) > LONGEST_SENTENCE:
        return []
    masked = mask_brackets(text)
    return [_read(text, masked, start, end) for start, end in _spans(masked)]


def for_patient(movement: Movement, outcome_polarity: int) -> int | None:
    """1 for better, -1 for worse, 0 for no different, and None when it cannot be told."""
    if movement in ("up", "down"):
        return (outcome_polarity if movement == "up" else -outcome_polarity) or None
    return {"better": 1, "worse": -1}.get(movement, 0)


def _spans(masked: str) -> Iterator[Span]:
    cuts = {match.start() for match in _CONTRAST.finditer(masked)}
    if concession := _CONCESSION.match(masked):
        cuts.add(concession.end())
    start = 0
    for end in [*sorted(cuts), len(masked)]:
        # In "A but not B reduced pain" the verb is still to come.
        if masked.startswith((" but not", ", but not"), end) and not _states_change(masked[start:end]):
            continue
        for joint in _JOINT.finditer(masked, start, end):
            if _starts_clause(masked[joint.end() : end]) and _is_clause(masked[start : joint.start()]):
                yield start, joint.start()
                start = joint.start()
        if end > start:
            yield start, end
        start = end


def _states_change(text: str) -> bool:
    names = ("down", "up", "better", "no_difference", "more", "less", "alike", "worse")
    return any(cue(f"changes.{name}").search(text) for name in names)


def _is_clause(text: str) -> bool:
    return bool(cue("changes.verb").search(text)) and _states_change(text)


def _starts_clause(text: str) -> bool:
    head = _JOINT.split(text, maxsplit=1)[0]
    return (
        len(head.split()) > 1
        and _states_change(head)
        and not head.lstrip().startswith(("compared", "as ", "than"))
    )


def _read(text: str, masked: str, start: int, end: int) -> Clause:
    words, figures = masked[start:end], text[start:end]
    tests = significance(figures)
    movement, verb = _worded_movement(words)
    from_figures = movement is None
    if movement is None:
        movement = _movement_in_figures(figures, words, tests)
    elif tests and not any(tests) and movement in OPPOSITE:
        movement = "same"
    significant = any(tests) if tests else True if cue("changes.significant").search(words) else None
    outcome, first = _outcome(words, verb) if verb[1] else ((0, len(words)), False)
    reference = _reference(words, verb)

    def shifted(span: Span) -> Span:
        return start + span[0], start + span[1]

    return Clause(
        start,
        end,
        movement,
        shifted(verb),
        shifted(outcome),
        first,
        shifted(reference) if reference else None,
        significant if movement in OPPOSITE else None,
        from_figures,
    )


def _worded_movement(words: str) -> tuple[Movement | None, Span]:
    head, movement = _head(words)
    if re.match(r",? ?but not\b", words) and head is None:
        return "same", (0, words.index("not") + 3)
    null = cue("changes.no_difference").search(words)
    alike = cue("changes.alike").search(words)
    if (
        alike
        and alike[0] in ("similarly", "the same")
        and head
        and (alike.start() < 2 or alike[0] == "the same")
    ):
        alike = None
    if alike and (head is None or not cue("changes.significant").search(words[: alike.start()])):
        negated = _is_negated(words, alike.start())
        return (None, (0, 0)) if negated and not null else ("alike", alike.span())
    if null:
        return "same", null.span()
    if head is None:
        return None, (0, 0)
    if _is_negated(words, head.start()) or cue("changes.trend").search(words):
        return "same", head.span()
    return movement, head.span()


def _is_negated(words: str, at: int) -> bool:
    for negation in cue("changes.negation").finditer(words, 0, at):
        between = words[negation.end() : at]
        if negation[0] in ("neither", "none") or (len(between.split()) <= 5 and "," not in between):
            return True
    return False


def _head(words: str) -> tuple[re.Match[str] | None, Movement | None]:
    """The word that carries the change. A comparative scales a noun: "a smaller reduction" is a rise."""
    movements: tuple[Movement, ...] = ("down", "up", "better", "worse")
    changes = [(match, name) for name in movements for match in cue(f"changes.{name}").finditer(words)]
    changes.sort(key=lambda change: change[0].start())
    changes = [change for change in changes if not _is_attribute(words, change[0])]
    more, less = cue("changes.more").search(words), cue("changes.less").search(words)
    degree = min((match for match in (more, less) if match), key=lambda match: match.start(), default=None)
    if degree and re.match(r" (?:\w+ )?dos(?:e|es|age)\b", words[degree.end() :]):
        degree = None
    if not changes:
        return degree, "up" if degree is more else "down"
    head, movement = changes[0]
    if degree is None:
        return head, movement
    gap = (
        words[degree.end() : head.start()]
        if degree.start() < head.start()
        else words[head.end() : degree.start()]
    )
    if _NOUN.search(head[0]) and (degree.start() > head.start() or len(gap.split()) <= 3):
        scaled = degree.start() < head.start() or _AUXILIARY.search(words[: degree.start()])
        return head, OPPOSITE[movement] if degree is less and scaled else movement
    if degree.start() < head.start() and len(gap.split()) > 1:
        counts_people = re.match(
            r" (?:\w+ )?(?:patients|subjects|participants|proportion|percentage|likely)", gap
        )
        if not counts_people:
            return degree, "up" if degree is more else "down"
        return head, OPPOSITE[movement] if degree is less else movement
    return head, OPPOSITE[movement] if degree is less and not gap.strip() else movement


def _is_attribute(words: str, change: re.Match[str]) -> bool:
    """As in "patients with elevated cholesterol" and "lipid-lowering drugs", where nothing changed."""
    before = words[max(0, change.start() - 24) : change.start()]
    if before.endswith("-") or words.startswith(("-", " dose"), change.end()):
        return True
    return change[0].endswith("ed") and bool(re.search(r"(?:(?<!associated )with|\bof|\bat|\bthe) $", before))


def _movement_in_figures(figures: str, words: str, tests: list[bool]) -> Movement | None:
    if not tests:
        return None
    if not any(tests):
        return "same"
    if (found := estimates(figures)) and found[0].kind != "difference" and found[0].side:
        # A hazard ratio for survival is the hazard of its end.
        if found[0].kind == "hazard" and re.search(r"survival|\b(?:pfs|os|dfs)\b|time to progression", words):
            return "better" if found[0].side < 0 else "worse"
        return "up" if found[0].side > 0 else "down"
    larger = first_is_larger(figures) if all(tests) and "change" not in words else None
    return None if larger is None else "up" if larger else "down"


def _outcome(words: str, verb: Span) -> tuple[Span, bool]:
    before = words[: verb[0]]
    passive = _AUXILIARY.search(before)
    describes_drug = re.search(
        r"effective|efficacious|superior|inferior|benefi|useful|associated", words[slice(*verb)]
    )
    if not describes_drug and (passive or _NO_OBJECT.match(words, verb[1])) and before.strip(" ,;"):
        return (0, passive.start() if passive else verb[0]), True
    # In "pain reduction" the outcome is the word before.
    if words[slice(*verb)].endswith(("tion", "ment")) and not words.startswith((" in", " of"), verb[1]):
        if polarity(" ".join(before.split()[-2:])):
            return (0, verb[0]), True
    stop = _AFTER_OUTCOME.search(words, verb[1])
    if stop and not words[verb[1] : stop.start()].strip():
        return (verb[1], len(words)), False
    return (verb[1], stop.start() if stop else len(words)), False


def _reference(words: str, verb: Span) -> Span | None:
    for marker in cue("changes.reference").finditer(words):
        end = len(words)
        if marker.end() <= verb[0]:
            comma = words.find(",", marker.end(), verb[0])
            end = comma if comma > 0 else verb[0]
        if not re.match(r"\.? *[-\d.]+ ?%? *(?:$|[,.;])", words[marker.end() : end]):
            return marker.end(), end
    return None
