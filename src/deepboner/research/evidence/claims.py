"""What one sentence claims that each of its drugs did for the patient."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from deepboner.research.evidence.clauses import Clause, Span, clauses, for_patient, mask_brackets
from deepboner.research.evidence.drugs import Mention, find_chemicals, generic_name
from deepboner.research.evidence.findings import Caveat, Direction
from deepboner.research.evidence.mentions import was_tested
from deepboner.research.evidence.outcomes import polarity
from deepboner.research.evidence.screening import is_instruction
from deepboner.research.evidence.topics import pattern_of
from deepboner.research.evidence.wording import cue, fold
from deepboner.research.plan import Concept

_TOGETHER = re.compile(
    r"(?: ?\([^()]{0,30}\))?(?: [\d.]+ ?\w+(?:/\w+)?)?(?: ?[+/-] ?| plus | (?:combined |in combination )?with )"
)


@dataclass(frozen=True)
class Setting:
    """What the rest of the record says, which one sentence takes for granted."""

    conditions: tuple[Span, ...] = ()
    """Where the sentence names the condition."""
    implied: str | None = None
    """The only drug tested, which the sentence need not name."""
    head_to_head: bool = False
    """Every arm had an active treatment."""


@dataclass(frozen=True)
class Claim:
    drug: str
    direction: Direction
    clause: Clause
    named: bool = True
    comparator: Span | None = None
    caveats: tuple[Caveat, ...] = ()


def claimed_direction(sentence: str, drug: str, condition: Concept | None = None) -> Direction | None:
    """The direction that a sentence claims for a drug. None when it claims nothing, and unclear when it is split."""
    text = fold(sentence)
    if is_instruction(sentence) or is_aim(text):
        return None
    drug = generic_name(drug) or drug
    mentions = find_chemicals(sentence)
    if all(mention.drug != drug for mention in mentions):
        mentions += [Mention(*match.span(), drug) for match in re.finditer(re.escape(fold(drug)), text)]
    spans = tuple(match.span() for match in pattern_of(condition).finditer(text)) if condition else ()
    directions = {
        claim.direction
        for claim in claims(text, sorted(mentions), Setting(spans))
        if claim.drug == drug and not is_about_safety(text, claim.clause, spans)
    }
    directions = directions - {"unclear"} or directions
    return None if not directions else directions.pop() if len(directions) == 1 else "unclear"


def is_aim(text: str) -> bool:
    return text.endswith("?") or bool(cue("changes.aim").search(text))


def is_about_safety(text: str, clause: Clause, conditions: tuple[Span, ...]) -> bool:
    outcome = text[slice(*clause.outcome)]
    for effect in cue("outcomes.side_effects").finditer(outcome):
        at = clause.outcome[0] + effect.start()
        if not any(start <= at < end for start, end in conditions):
            return True
    words = text[clause.start : clause.end]
    if re.search(r"adverse (?:cardi|clinical|outcome|coronary)", words):
        return False
    # "Safe and effective" is a claim of benefit all the same.
    efficacy = re.search(
        r"effective|efficac|benefi|active|useful|improv(?!\w+ (?:safety|tolera))",
        text[slice(*clause.verb)] + outcome[:12],
    )
    return bool(cue("outcomes.safety").search(words)) and not (efficacy and clause.movement != "same")


def claims(text: str, mentions: list[Mention], setting: Setting) -> Iterator[Claim]:
    """`text` is a folded sentence, and the offsets of `mentions` are in it."""
    masked = mask_brackets(text)
    tested = [mention for mention in mentions if was_tested(text, mention)]
    parts = clauses(text)
    carried: list[Mention] = []
    for clause in parts:
        inside = [mention for mention in tested if clause.start <= mention.start < clause.end]
        spoken = [mention for mention in inside if masked[mention.start] != " "] or inside
        subjects = [mention for mention in spoken if not _within(mention.start, clause.reference)]
        if not spoken and not _names_control(masked, clause):
            subjects = carried
        carried = subjects
        if clause.movement is None:
            continue
        rivals = [mention for mention in mentions if _within(mention.start, clause.reference)]
        arms = _Arms(text, masked, clause, subjects, rivals, setting)
        yield from arms.claims(implied=setting.implied if not mentions else None)


def _within(at: int, span: Span | None) -> bool:
    return span is not None and span[0] <= at < span[1]


def _names_control(masked: str, clause: Clause) -> bool:
    """Whether the clause is about the control arm, and not just measured against it."""
    found = cue("changes.control").finditer(masked, clause.start, clause.end)
    return any(
        not _within(match.start(), clause.reference) and not masked.startswith("-co", match.end())
        for match in found
    )


@dataclass(frozen=True)
class _Arms:
    """The two sides of the comparison that a clause makes."""

    text: str
    masked: str
    clause: Clause
    subjects: list[Mention]
    rivals: list[Mention]
    setting: Setting

    def claims(self, implied: str | None) -> Iterator[Claim]:
        sign = self._sign()
        control_leads = _names_control(self.masked, self.clause)
        if control_leads and not self.subjects:
            # "Relapse was more frequent with placebo than with the drug."
            for drug in dict.fromkeys(rival.drug for rival in self.rivals):
                yield Claim(drug, _direction(sign and -sign), self.clause, comparator=self._control())
        if not self.subjects and implied and self._is_about_treatment(control_leads, sign):
            yield replace(self._claim(implied, sign), named=False)
        # A drug on both sides, as in "A plus B against B alone", is not what was tested.
        shared = {rival.drug for rival in self.rivals}
        for mention in {mention.drug: mention for mention in reversed(self.subjects)}.values():
            if mention.drug not in shared:
                yield self._claim_for(mention, sign, control_leads)

    def _claim_for(self, mention: Mention, sign: int | None, control_leads: bool) -> Claim:
        if re.search(r"\bnot (?:with |by |in |for )?(?:the )?$", self.masked[: mention.start]):
            return self._claim(mention.drug, 0 if sign == 1 else sign if sign == 0 else None)
        if control_leads and sign and not self._leads(mention):
            sign = None
        others = [other for other in self.subjects if other.drug != mention.drug]
        combined = any(self._are_combined(mention, other) for other in others)
        if others and not combined and sign and (self.clause.from_figures or " between " in self.masked):
            sign = None
        claim = self._claim(mention.drug, sign, rivalled=bool(others) and not combined)
        return replace(claim, caveats=(*claim.caveats, "combination")) if combined else claim

    def _claim(self, drug: str, sign: int | None, *, rivalled: bool = False) -> Claim:
        control = self._control()
        rival = next(
            (rival for rival in self.rivals if rival.drug not in {s.drug for s in self.subjects}), None
        )
        active = not control and bool(rival or self.setting.head_to_head or (rivalled and sign == 0))
        words = self.masked[self.clause.start : self.clause.end]
        within = (
            cue("changes.baseline").search(words)
            and not control
            and not rival
            and not cue("changes.between").search(words)
        )
        if within and sign == 1:
            return Claim(drug, "benefit", self.clause, caveats=("within_arm",))
        if not active:
            unclear = (
                self.clause.movement == "alike" and not control and not cue("changes.baseline").search(words)
            )
            return Claim(drug, "unclear" if unclear else _direction(sign), self.clause, comparator=control)
        # Matching an active drug is not failing, and losing to one is not harm.
        matches = self.clause.movement == "alike" and re.search(r"effective|efficac|inferior", words)
        direction: Direction = "benefit" if sign == 1 or matches else "unclear"
        comparator = (rival.start, rival.end) if rival else None
        return Claim(drug, direction, self.clause, comparator=comparator, caveats=("active_comparator",))

    def _sign(self) -> int | None:
        clause = self.clause
        assert clause.movement
        start, end = clause.outcome
        # The condition is itself something to have less of.
        phrase = self.masked[start:end]
        for begin, stop in self.setting.conditions:
            if (
                start <= begin
                and stop <= end
                and not re.search(r"\b(?:with|in) (?:[\w-]+ ){0,2}$", self.masked[start:begin])
            ):
                phrase = (
                    phrase[: begin - start]
                    + "lesion".rjust(stop - begin)[begin - stop :]
                    + phrase[stop - start :]
                )
        sign = polarity(phrase) if clause.movement in ("up", "down") else 0
        return for_patient(clause.movement, sign)

    def _control(self) -> Span | None:
        found = cue("changes.control").search(self.text, self.clause.start, self.clause.end)
        found = found or cue("changes.control").search(self.masked)
        return found.span() if found and not self.text.startswith("-co", found.end()) else None

    def _leads(self, mention: Mention) -> bool:
        """With both arms named and no "than", figures are given in the order of the arms."""
        control = self._control()
        both = re.search(r"\bboth\b", self.masked[self.clause.start : self.clause.end])
        return control is not None and mention.start < control[0] and not both

    def _is_about_treatment(self, control_leads: bool, sign: int | None) -> bool:
        words = self.masked[self.clause.start : self.clause.end].lstrip()
        if sign == 0:
            return bool(
                cue("changes.between").search(words)
                or cue("changes.treated").search(words)
                or self._control()
            )
        reference = self.masked[slice(*self.clause.reference)] if self.clause.reference else ""
        if control_leads or cue("changes.treated").search(reference):
            return False
        return bool(cue("changes.treated").search(words) or cue("changes.control").search(reference))

    def _are_combined(self, one: Mention, other: Mention) -> bool:
        first, second = sorted([one, other])
        if cue("changes.combination").search(self.masked, self.clause.start, self.clause.end):
            return True
        return bool(_TOGETHER.fullmatch(self.text, first.end, second.start))


def _direction(sign: int | None) -> Direction:
    return "unclear" if sign is None else "benefit" if sign > 0 else "harm" if sign < 0 else "no_effect"
