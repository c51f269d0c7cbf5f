"""Which way one clause says that something moved, by its wording or else by its figures."""

import re
from typing import Literal

from deepboner.research.evidence.estimates import estimates, first_is_larger
from deepboner.research.evidence.wording import cue

# "same" is a difference looked for and not found. "alike" is a claim that two arms match.
Movement = Literal["up", "down", "better", "worse", "same", "alike"]
OPPOSITE: dict[Movement, Movement] = {"up": "down", "down": "up", "better": "worse", "worse": "better"}
Worded = tuple[Movement, re.Match[str]]

AUXILIARY = re.compile(
    r"\b(?:was|were|is|are|be|been|being|remained)(?: \w+ly| also| not| much| both| all| \d[\d.]*%)* +$"
)
_NOUN = re.compile(r"(?:tions?|ments?|ases?|falls?|drops?|rises?|benefits?|ity)(?: of)?$")
_ADJECTIVE = re.compile(r"effective|efficacious|beneficial|superior|inferior|better|successful|protective")
_PEOPLE = re.compile(r" (?:[\w-]+ ){0,2}(?:patients|subjects|participants|proportion|percentage|likely)")


def states_change(words: str) -> bool:
    names = ("down", "up", "better", "no_difference", "more", "less", "alike", "worse")
    return any(cue(f"changes.{name}").search(words) for name in names)


def worded_movement(words: str) -> Worded | None:
    """`words` is a folded clause without its brackets. The match is the word that carries the movement."""
    head = _head(words)
    null = cue("changes.no_difference").search(words)
    if head is None and (ellipsis := re.match(r",? ?but not\b", words)):
        return "same", ellipsis
    if (alike := cue("changes.alike").search(words)) and _is_likeness(words, alike, head):
        if not is_negated(words, alike.start()):
            return "alike", alike
        return ("same", null) if null else None
    if null and not (head and _stands_apart(words, head[1], null)):
        return "same", null
    denied = head and (
        is_negated(words, head[1].start())
        or cue("changes.negation").search(head[1][0])
        or cue("changes.not_found").search(words, head[1].end())
    )
    if head and (denied or cue("changes.trend").search(words)):
        return "same", head[1]
    return head


def movement_in_figures(figures: str, words: str, tests: list[bool]) -> Movement | None:
    """The movement of the arm named first. `tests` says which comparisons were significant."""
    if not tests:
        return None
    if not any(tests):
        return "same"
    if (found := estimates(figures)) and found[0].kind != "difference" and found[0].side:
        # A hazard ratio for survival is the hazard of its end.
        if found[0].kind == "hazard" and re.search(r"survival|\b(?:pfs|os|dfs)\b|time to progression", words):
            return "better" if found[0].side < 0 else "worse"
        return "up" if found[0].side > 0 else "down"
    if not all(tests) or re.search(r"change|differen|reduc|improv|decreas|increas", words):
        return None
    larger = first_is_larger(figures)
    return None if larger is None else "up" if larger else "down"


def is_negated(words: str, at: int) -> bool:
    for negation in cue("changes.negation").finditer(words, 0, at):
        between = words[negation.end() : at]
        # In "A but not B reduced pain" only B is denied.
        if words.endswith("but ", 0, negation.start()) and negation.start() > 6:
            continue
        if negation[0] in ("neither", "none") or (len(between.split()) <= 6 and "," not in between):
            return True
    return False


def _stands_apart(words: str, head: re.Match[str], null: re.Match[str]) -> bool:
    """As in "pain fell significantly and sleep was unchanged"."""
    return (
        head.end() < null.start()
        and bool(re.search(r"\band\b|,", words[head.end() : null.start()]))
        and (bool(cue("changes.significant").search(words, 0, head.end() + 15)))
    )


def _is_likeness(words: str, alike: re.Match[str], head: Worded | None) -> bool:
    if head is None:
        return True
    if alike[0] == "the same" or (alike[0] == "similarly" and alike.start() < 2):
        return False
    # In "improved pain, with similar side effects" the likeness is an afterthought.
    later = words[head[1].end() : alike.start()]
    return (
        not re.search(r",|\band\b|\bwith (?:an? )?$", later) and "significant" not in words[: alike.start()]
    )


def _head(words: str) -> Worded | None:
    """A comparative scales a noun or an adjective: "a smaller reduction" is a rise."""
    movements: tuple[Movement, ...] = ("down", "up", "better", "worse")
    changes = [(name, match) for name in movements for match in cue(f"changes.{name}").finditer(words)]
    changes = sorted((c for c in changes if _is_asserted(words, c[1])), key=lambda c: c[1].start())
    degree = _degree(words)
    if not changes:
        return degree
    movement, head = changes[0]
    if degree is None:
        return None if _is_only_measured(words, head) else changes[0]
    lessens, word = degree[0] == "down", degree[1]
    scaled = OPPOSITE[movement] if lessens else movement, head
    if word.start() > head.start():
        return scaled if _NOUN.search(head[0]) and AUXILIARY.search(words[: word.start()]) else changes[0]
    gap = words[word.end() : head.start()]
    close = len(gap.split()) <= (3 if _NOUN.search(head[0]) else 1) and not re.search(r",|\band\b", gap)
    return scaled if close or _PEOPLE.match(gap) else degree


def _degree(words: str) -> Worded | None:
    sides: tuple[tuple[Movement, str], ...] = (("up", "changes.more"), ("down", "changes.less"))
    found = [
        (movement, match)
        for movement, name in sides
        for match in cue(name).finditer(words)
        if not re.match(r"[ -](?:\w+ )?dos(?:e|es|age)\b", words[match.end() :])
        and not re.search(r"\b(?:or|patients with|those with|at|to) $", words[: match.start()])
    ]
    return min(found, key=lambda degree: degree[1].start(), default=None)


def _is_only_measured(words: str, head: re.Match[str]) -> bool:
    """As in "the reduction was 20% with A and 18% with B"."""
    stated = re.match(
        r"[^;]{0,70}? (?:was|were) (?:(?:seen|observed|achieved) in )?[-\d]", words[head.end() :]
    )
    return bool(_NOUN.search(head[0]) and stated) and "significant" not in words


def _is_asserted(words: str, change: re.Match[str]) -> bool:
    """False for "patients with elevated cholesterol", "those who responded" and "a drug for preventing"."""
    word, before = change[0].split()[0], words[: change.start()]
    if before.endswith(("may ", "might ", "would ")) and word == "benefit":
        return False
    # In "was significant compared with the slight fall on placebo" the fall is the other arm's.
    if re.search(r"\b(?:was|were)\b.*\b(?:compared (?:with|to)|than) (?:[\w-]+ ){0,4}$", before):
        return False
    if re.search(r"\b(?:outcome|end ?point) of (?:an? |the )?(?:\w+ ){0,3}$", before[-60:]):
        return False
    if before.endswith("-") or words.startswith(("-", " dose"), change.end()):
        return False
    if re.search(r"\b(?:(?:who|whose|if|when)(?: \w+){0,2}|or) $", before[-40:]) and not is_negated(
        words, change.start()
    ):
        return False
    if re.search(r"\bto (?:\w+ly )?$", before[-24:]) and not _NOUN.search(word.replace("ase", "")):
        return bool(cue("changes.does").search(before[-40:]))
    if word.endswith("ed"):
        return not re.search(r"(?:(?<!associated )with|\bof|\bat|\bthe|\bfor|developed) $", before[-24:])
    if word.endswith("ing"):
        return bool(re.search(r"(?:,|thereby|thus|capable of|significant(?:ly)?(?: in)?) $", before[-24:]))
    if _NOUN.search(word) or (_ADJECTIVE.match(word) and not word.endswith("ly")):
        is_purpose = re.search(r"\b(?:for|in|of|on) (?:the )?(?:primary |secondary )?$", before[-24:])
        if is_purpose and not re.search(r"(?:result\w*|evidence) \w+ $|\bof $(?<=was of )", before[-24:]):
            return False
        is_verb = word.endswith(("ase", "ases", "benefits")) and not re.search(
            r"\b(?:an?|the|\w+ant) $", before
        )
        return (
            is_verb
            or bool(cue("changes.verb").search(words))
            or words.lstrip(", ").startswith(("with", "and"))
        )
    return True
