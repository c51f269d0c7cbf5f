"""Which of a paper's results speaks for a drug."""

import re
from dataclasses import replace

from deepboner.research.evidence.clauses import mask_brackets
from deepboner.research.evidence.findings import Direction
from deepboner.research.evidence.movements import worded_movement
from deepboner.research.evidence.paper import Paper
from deepboner.research.evidence.results import Result
from deepboner.research.evidence.topics import Topic
from deepboner.research.evidence.wording import cue


def decisive(paper: Paper, topic: Topic, found: list[Result]) -> Result | None:
    """The main outcome decides, then the authors' conclusion, then the other results if they agree."""
    missed_main = any(r.primary and r.claim.direction == "no_effect" for r in found)
    found = [result for result in found if result.on_aspect and result.claim.direction != "unclear"] or found
    clear = [result for result in found if result.claim.direction != "unclear"]
    if not clear:
        return _inconclusive(paper, topic, found)
    whole = [
        result
        for result in clear
        if not {"subgroup", "within_arm", "secondary_outcome"} & set(result.claim.caveats)
    ]
    pool = whole or clear
    tiers = ([r for r in pool if r.primary], [r for r in pool if r.concluding], pool)
    deciding = next(tier for tier in tiers if tier)
    if deciding is tiers[1] and _is_afterthought(deciding, pool):
        deciding = pool
    directions = [result.claim.direction for result in deciding]
    direction = directions[0]
    if len(set(directions)) > 1 and not _outweighs(deciding, direction):
        return max(deciding, key=_quotability).with_claim("unclear")
    agreeing = [result for result in pool if result.claim.direction == direction]
    best = _with_figures(max(agreeing, key=_quotability), agreeing)
    if direction != "benefit" and not _shows_failure(paper, agreeing, clear):
        return best.with_claim("unclear")
    if direction == "benefit" and _is_condemned(paper, best.claim.drug):
        return best.with_claim("unclear")
    if direction == "benefit" and missed_main:
        best = best.with_claim(caveat="secondary_outcome")
    if (
        direction == "benefit"
        and paper.study.design == "randomised_trial"
        and all(map(_is_surmise, agreeing))
    ):
        best = best.with_claim(caveat="low_certainty")
    confirmed = best.claim.clause.significant or best.primary or len(agreeing) > 1
    return replace(best, sure=bool(confirmed) and not best.hedged and len(agreeing) == len(clear))


def _outweighs(deciding: list[Result], direction: Direction) -> bool:
    """Authors put their main result first, and a drug that helps seldom moves every measure."""
    agreeing = sum(result.claim.direction == direction for result in deciding)
    directions = {result.claim.direction for result in deciding}
    if "harm" in directions:
        return "benefit" not in directions
    first = deciding[0]
    breaks_tie = direction == "benefit" and (
        first.claim.clause.significant or first.concluding or first.direct
    )
    return 2 * agreeing > len(deciding) or (breaks_tie and 2 * agreeing == len(deciding))


def _inconclusive(paper: Paper, topic: Topic, found: list[Result]) -> Result | None:
    """A study of the drug in people with the condition is worth listing even with no direction."""
    in_people = paper.study.species == "human" and paper.study.design not in (
        "review",
        "unknown",
        "case_report",
    )
    named = [result for result in found if result.claim.named and (result.outcome or result.concluding)]
    if in_people and topic.standing == "main" and named and named[0].claim.drug in paper.tested:
        return max(named, key=lambda result: (result.primary, result.concluding))
    return None


def _quotability(result: Result) -> tuple[bool, ...]:
    """A quote should stand alone: name the drug, and give the main outcome with its figures."""
    claim = result.claim
    tested = claim.clause.significant or claim.direction == "no_effect"
    return (
        claim.named,
        result.primary,
        result.sentence.section not in ("title", "full_text"),
        "active_comparator" not in claim.caveats,
        result.direct or result.concluding,
        bool(claim.comparator and tested and result.outcome and result.has_figures),
        result.concluding,
        not result.hedged,
        bool(result.outcome),
        tested,
    )


def _with_figures(best: Result, agreeing: list[Result]) -> Result:
    """A conclusion gives way to the sentence that states the same result with its effect size."""
    if best.has_figures or best.outcome is None:
        return best
    stated = (
        r for r in agreeing if r.has_figures and r.claim.named and r.claim.caveats == best.claim.caveats
    )
    return next((result for result in stated if _outcome(result) == _outcome(best)), best)


def _outcome(result: Result) -> str:
    return result.sentence.text[slice(*result.outcome)].lower() if result.outcome else ""


def _is_surmise(result: Result) -> bool:
    """As in "may be useful", with no test."""
    words = result.sentence.text[result.claim.clause.start : result.claim.clause.verb[1]]
    return bool(re.search(r"\b(?:may|might|could)\b", words)) and not result.claim.clause.significant


def _is_afterthought(concluding: list[Result], pool: list[Result]) -> bool:
    """An abstract may end on a lesser measure that did not move, after tested benefits on the condition."""
    shown = [r for r in pool if r.claim.direction == "benefit" and r.direct and r.claim.clause.significant]
    return len(shown) > len(concluding) and all(r.claim.direction == "no_effect" for r in concluding)


def _is_condemned(paper: Paper, drug: str) -> bool:
    """As in the title "Aspirin impairs recovery"."""
    title = paper.sentences[0]
    named = (mention for mention in paper.mentions_in(title) if mention.drug == drug)
    return any(cue("changes.condemns").match(paper.words(title), mention.end + 1) for mention in named)


def _shows_failure(paper: Paper, failed: list[Result], clear: list[Result]) -> bool:
    """Most papers report some measure that did not move, so a failure must be the paper's own message."""
    helped = [r for r in clear if r.claim.direction == "benefit" and not r.claim.caveats]
    if any(r.primary for r in failed):
        is_plain = any(r.concluding or cue("changes.primary").search(paper.words(r.sentence)) for r in failed)
        return is_plain or not any(r.concluding and not r.hedged for r in helped)
    if any(r.claim.clause.significant for r in helped):
        return False
    if any(r.concluding or r.claim.direction == "harm" for r in failed):
        return True
    framing = (part for part in paper.reported if part.section == "title" or paper.concludes(part))
    if helped or any(_reports_gain(paper.words(part)) for part in framing):
        return False
    tested = (r for r in failed if r.outcome and r.has_figures and not r.claim.caveats)
    return any(r.direct or r.on_aspect for r in failed) or (paper.study.placebo and any(tested))


def _reports_gain(words: str) -> bool:
    moved = worded_movement(mask_brackets(words))
    if moved is None or moved[0] in ("same", "worse") or cue("study.subgroup").search(words):
        return False
    return moved[0] == "better" or not cue("outcomes.safety").search(words)
