"""What each clause of a sentence says changed, which way, and against what."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from deepboner.research.evidence.estimates import significance
from deepboner.research.evidence.movements import (
    AUXILIARY,
    OPPOSITE,
    Movement,
    movement_in_figures,
    states_change,
    worded_movement,
)
from deepboner.research.evidence.outcomes import polarity
from deepboner.research.evidence.wording import cue

Span = tuple[int, int]

# No sentence of a paper is this long. Longer ones are tables or lists that lost their layout.
LONGEST_SENTENCE = 1200

_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_CONTRAST = re.compile(
    r";|,? \b(?:but(?! also)|whereas|while|whilst|although|though|however|(?<=, )yet|despite|except)\b"
    r"|,? without (?=\w+ing|an?y? |significant|serious|increas|major)"
    r"|,(?= (?:with no|suggesting|indicating))"
)
_JOINT = re.compile(r",? and\b|,(?= )")
_CONCESSION = re.compile(r"(?:[\w ]{0,20}, )?(?:although|though|while|whereas|despite)\b[^,]*,")
_NO_OBJECT = re.compile(
    r"\s*(?:\w+ly )?(?:$|[,.]|in (?:the |both |all )?(?:[\w-]+ ){0,3}(?:groups?|arms?|patients|subjects)\b|"
    r"(?:by|from|to|with|after|at|during|over|than|compared|more|less|among|for the|versus|following|under|"
    r"when|and|between)\b)"
)
_AFTER_OUTCOME = re.compile(
    r" (?:than|compared|versus|vs|relative to|when|after|among|following|between|via|through|by|in "
    r"(?:[\w-]+ ){0,4}(?:patients|subjects|women|men|children|adults|people|individuals|"
    r"groups?|arms?|mice|rats))\b"
)
_OF_THE_DRUG = re.compile(r"effective|efficac|superior|inferior|benefi|useful|associated|successful")


@dataclass(frozen=True)
class Clause:
    """Offsets are in the sentence."""

    start: int
    end: int
    movement: Movement | None
    verb: Span
    outcome: Span
    reference: Span | None
    """The arm that the movement is measured against."""
    significant: bool
    from_figures: bool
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
    found: list[Clause] = []
    for start, end in _spans(masked):
        # "Pain was lower, but the difference was not significant" is one result.
        if found and found[-1].movement and cue("changes.retraction").match(masked[start:end].lstrip(",; ")):
            found[-1] = replace(found[-1], end=end, movement="same", significant=False)
        else:
            found.append(_read(text, masked, start, end))
    return found


def _spans(masked: str) -> Iterator[Span]:
    cuts = {match.start() for match in _CONTRAST.finditer(masked)}
    if concession := _CONCESSION.match(masked):
        cuts.add(concession.end())
    start = 0
    for end in [*sorted(cuts), len(masked)]:
        # In "A but not B reduced pain" the verb is still to come.
        if masked.startswith((" but not", ", but not"), end) and not states_change(masked[start:end]):
            continue
        for joint in _JOINT.finditer(masked, start, end):
            if _starts_clause(masked[joint.end() : end]) and _is_clause(masked[start : joint.start()]):
                yield start, joint.start()
                start = joint.start()
        if end > start:
            yield start, end
        start = end


def _is_clause(words: str) -> bool:
    return bool(cue("changes.verb").search(words)) and states_change(words)


def _starts_clause(words: str) -> bool:
    head = _JOINT.split(words, maxsplit=1)[0].strip()
    return " " in head and not head.startswith(("compared", "as ", "than")) and states_change(head)


def _read(text: str, masked: str, start: int, end: int) -> Clause:
    words, figures = masked[start:end], text[start:end]
    tests = significance(figures)
    worded = worded_movement(words)
    movement = worded[0] if worded else movement_in_figures(figures, words, tests)
    if movement in OPPOSITE and tests and not any(tests):
        movement = "same"
    verb = worded[1].span() if worded else (0, 0)
    reference = _reference(words, verb)

    def shifted(span: Span) -> Span:
        return start + span[0], start + span[1]

    return Clause(
        start,
        end,
        movement,
        shifted(verb),
        shifted(_outcome(words, verb) if worded else (0, len(words))),
        shifted(reference) if reference else None,
        significant=movement in OPPOSITE and (any(tests) or bool(cue("changes.significant").search(words))),
        from_figures=worded is None,
    )


def _outcome(words: str, verb: Span) -> Span:
    before, word = words[: verb[0]], words[slice(*verb)]
    passive = AUXILIARY.search(before)
    is_intransitive = passive or _NO_OBJECT.match(words, verb[1])
    if is_intransitive and not _OF_THE_DRUG.search(word) and not re.search(r"\bthere\b", before):
        # "Did not differ between groups in pain" names its outcome last.
        later = re.search(r"\b(?:in|on|for|regarding|(?:respect|regard) to|terms of) ", words[verb[1] :])
        if polarity(before) or not (later and polarity(words[verb[1] + later.end() :])):
            return 0, passive.start() if passive else verb[0]
    # In "pain reduction" the outcome is the word before.
    is_noun = word.endswith(("tion", "ment")) and not words.startswith((" in", " of"), verb[1])
    if is_noun and polarity(" ".join(before.split()[-2:])):
        return 0, verb[0]
    stop = _AFTER_OUTCOME.search(words, verb[1])
    if stop and len(words[verb[1] : stop.start()].strip()) > 12 * bool(_OF_THE_DRUG.search(word)):
        return verb[1], stop.start()
    return verb[1], len(words)


def _reference(words: str, verb: Span) -> Span | None:
    for marker in cue("changes.reference").finditer(words):
        end = len(words)
        if marker.end() <= verb[0]:
            comma = words.find(",", marker.end(), verb[0])
            end = comma if comma > 0 else verb[0]
        if not re.match(r"\.? *[-\d.]+ ?%? *(?:$|[,.;](?!\d))", words[marker.end() : end]):
            return marker.end(), end
    return None
