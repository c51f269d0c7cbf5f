"""The two sides of the comparison that a clause makes, and what follows for each drug."""

import re
from collections.abc import Iterator, Set
from dataclasses import dataclass, replace

from deepboner.research.evidence.clauses import Clause, Span
from deepboner.research.evidence.drugs import Mention
from deepboner.research.evidence.findings import Caveat, Direction
from deepboner.research.evidence.outcomes import polarity
from deepboner.research.evidence.wording import cue

_TOGETHER = re.compile(
    r"(?: ?\([^()]{0,30}\))?(?: [\d.]+ ?\w+(?:/\w+)?)?"
    r"(?: ?[+/-] ?| plus | (?:combined |in combination )?with )"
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
    background: Set[str] = frozenset()
    """Drugs that every arm took."""


@dataclass(frozen=True)
class Claim:
    drug: str
    direction: Direction
    clause: Clause
    named: bool = True
    comparator: Span | None = None
    caveats: tuple[Caveat, ...] = ()


def within(at: int, span: Span | None) -> bool:
    return span is not None and span[0] <= at < span[1]


def is_about_control(masked: str, clause: Clause) -> bool:
    """Whether the clause speaks of the control arm, and does not just measure against it."""
    found = cue("changes.control").finditer(masked, clause.start, clause.end)
    return any(not within(match.start(), clause.reference) for match in found)


@dataclass(frozen=True)
class Arms:
    text: str
    masked: str
    """The text without its brackets."""
    clause: Clause
    subjects: list[Mention]
    rivals: list[Mention]
    """The drugs that the subjects are measured against."""
    setting: Setting

    @property
    def _words(self) -> str:
        return self.masked[self.clause.start : self.clause.end]

    @property
    def _arms(self) -> str:
        """The words around the control arm."""
        start, end = self._control() or (0, 0)
        return self.masked[max(start - 30, self.clause.verb[0] * (self.clause.verb[0] < start)) : end + 40]

    def claims(self, implied: str | None) -> Iterator[Claim]:
        sign = self._sign()
        about_control = is_about_control(self.masked, self.clause)
        if about_control and not self.subjects:
            # "Relapse was more frequent with placebo than with the drug."
            for drug in dict.fromkeys(rival.drug for rival in self.rivals):
                yield Claim(drug, _direction(sign and -sign), self.clause, comparator=self._control())
        if not self.subjects and implied and self._is_about_treatment(about_control, sign):
            yield replace(self._claim(implied, sign), named=False)
        # A drug on both sides, as in "A plus B against B alone", is not what was tested.
        shared = {rival.drug for rival in self.rivals} | set(self.setting.background)
        for mention in {mention.drug: mention for mention in reversed(self.subjects)}.values():
            if mention.drug not in shared:
                yield self._claim_for(mention, sign, about_control, shared)

    def _claim_for(self, mention: Mention, sign: int | None, about_control: bool, shared: set[str]) -> Claim:
        if re.search(r"\bnot (?:with |by |in |for )?(?:the )?$", self.masked[: mention.start]):
            return self._claim(mention.drug, 0 if sign in (0, 1) else None)
        others = [other for other in self.subjects if other.drug != mention.drug and other.drug not in shared]
        combined = any(self._are_combined(mention, other) for other in others)
        rivalled = bool(others) and not combined
        in_order = not about_control or self._leads(mention)
        if sign and (not in_order or (rivalled and (self.clause.from_figures or " between " in self._words))):
            sign = None
        claim = self._claim(mention.drug, sign, rivalled=rivalled)
        return replace(claim, caveats=(*claim.caveats, "combination")) if combined else claim

    def _claim(self, drug: str, sign: int | None, *, rivalled: bool = False) -> Claim:
        clause, control = self.clause, self._control()
        own = {subject.drug for subject in self.subjects}
        own |= set(self.setting.background)
        rival = next((rival for rival in self.rivals if rival.drug not in own), None)
        is_added = bool(self.rivals) and rival is None
        if rival and not (control and within(control[0], clause.reference)):
            return self._against_active(drug, sign, (rival.start, rival.end))
        if not control and not is_added and (self.setting.head_to_head or (rivalled and sign == 0)):
            return self._against_active(drug, sign, None)
        alone = not control and not cue("changes.between").search(self._words)
        if alone and sign == 1 and cue("changes.baseline").search(self._words):
            return Claim(drug, "benefit", clause, caveats=("within_arm",))
        if sign == 0 and not control and not is_added and not self._denies_effect():
            return Claim(drug, "unclear", clause)
        return Claim(drug, _direction(sign), clause, comparator=control)

    def _against_active(self, drug: str, sign: int | None, rival: Span | None) -> Claim:
        """Matching an active drug is not failing, and losing to one is not harm."""
        matches = self.clause.movement == "alike" and re.search(
            r"effective|efficac|inferior|active|good", self._words
        )
        caveats: tuple[Caveat, ...] = ("active_comparator",)
        # "Both drugs relieved pain" compares each arm with its own start.
        if sign == 1 and not self._compares():
            # Untested, a rise or fall in one arm of several means nothing.
            if self.clause.movement != "better" and not self.clause.significant and "both" not in self._words:
                sign = None
            caveats = (*caveats, "within_arm")
        direction: Direction = "benefit" if sign == 1 or matches else "unclear"
        return Claim(drug, direction, self.clause, comparator=rival, caveats=caveats)

    def _denies_effect(self) -> bool:
        """With no control in sight, whether "no difference" is about the drug, and not its patients."""
        if self.clause.movement == "alike" or self.clause.reference:
            return False
        if re.search(r"equivalent|comparable", self.masked) and cue("changes.trend").search(self._words):
            return False
        if re.search(
            r"(?:unaffected|attenuated|influenced) by|no (?:loss|decline|waning)|regardless|irrespective",
            self._words,
        ):
            return False
        others = re.search(r"\bbetween (?!(?:the )?(?:\w+ ){0,2}(?:groups?|arms?|treatments)\b)", self._words)
        return not others

    def _compares(self) -> bool:
        reference = self.masked[slice(*self.clause.reference)] if self.clause.reference else ""
        by_figures = re.search(r"\b(?:hr|vs|versus|ratio)\b", self.text[self.clause.start : self.clause.end])
        return bool((reference and "baseline" not in reference) or by_figures)

    def _sign(self) -> int | None:
        """1 for better, -1 for worse, 0 for no different, and None when it cannot be told."""
        movement, word = self.clause.movement, self.masked[slice(*self.clause.verb)]
        if self.clause.reference and cue("changes.other_people").match(
            self.masked, self.clause.reference[0] + 1
        ):
            return None
        if movement in ("better", "worse"):
            return 1 if movement == "better" else -1
        if movement == "alike":
            return 0
        wanted = polarity(self._outcome())
        if movement == "same":
            # "Did not worsen it" and "did not raise the risk" say nothing of benefit.
            feared = cue("changes.worse").search(self._words) or (
                wanted <= 0 and cue("changes.up").search(word)
            )
            return (
                None if feared or (re.search(r"adversely|not increase", self._words) and wanted <= 0) else 0
            )
        # What is delayed or prevented is never the good thing: "delayed the ischaemic threshold".
        if wanted > 0 and word.startswith(("delay", "prevent", "slow", "revers", "attenuat", "block")):
            return None
        return (wanted if movement == "up" else -wanted) or None

    def _outcome(self) -> str:
        """The outcome's words, with the condition written as something to have less of."""
        start, end = self.clause.outcome
        phrase = self.masked[start:end]
        for begin, stop in reversed(self.setting.conditions):
            is_population = re.search(
                r"\b(?:with|in) (?:[\w-]+ ){0,2}$", self.masked[start:begin].lstrip(" in")
            )
            # Some conditions are searched for by their cure, such as "smoking cessation".
            is_cure = polarity(self.masked[begin:stop]) > 0
            if start <= begin and stop <= end and not is_population and not is_cure:
                phrase = f"{phrase[: begin - start]}lesion{phrase[stop - start :]}"
        return phrase

    def _control(self) -> Span | None:
        found = cue("changes.control").search(self.text, self.clause.start, self.clause.end)
        found = found or cue("changes.control").search(self.masked)
        return found.span() if found else None

    def _leads(self, mention: Mention) -> bool:
        """With both arms named and no "than", figures are given in the order of the arms."""
        control = self._control()
        return control is not None and mention.start < control[0] and not re.search(r"\bboth\b", self._words)

    def _is_about_treatment(self, about_control: bool, sign: int | None) -> bool:
        words = self._words.lstrip()
        if sign == 0:
            # "Nothing changed in the placebo group" says nothing of the other one.
            if about_control and not re.search(
                r"\b(?:and|or|between|vs|versus|than|compared|both)\b", self._arms
            ):
                return False
            return any(
                cue(f"changes.{name}").search(words)
                for name in ("between", "treated", "control", "primary", "futility")
            )
        reference = self.masked[slice(*self.clause.reference)] if self.clause.reference else ""
        if about_control or cue("changes.treated").search(reference):
            return False
        return bool(cue("changes.treated").search(words) or cue("changes.control").search(reference))

    def _are_combined(self, one: Mention, other: Mention) -> bool:
        first, second = sorted([one, other])
        together = _TOGETHER.fullmatch(self.text, first.end, second.start)
        return bool(together or cue("changes.combination").search(self._words))


def _direction(sign: int | None) -> Direction:
    return "unclear" if sign is None else "benefit" if sign > 0 else "harm" if sign < 0 else "no_effect"
