"""A paper's claims about one condition, and the one that speaks for each drug."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from deepboner.research.evidence.arms import Claim, Setting
from deepboner.research.evidence.claims import claims, is_aim
from deepboner.research.evidence.clauses import Span, mask_brackets
from deepboner.research.evidence.estimates import effect_span
from deepboner.research.evidence.findings import Caveat, Direction
from deepboner.research.evidence.outcomes import content_words, measures
from deepboner.research.evidence.paper import Paper
from deepboner.research.evidence.relevance import blamed_drugs, is_relevant, is_side_study
from deepboner.research.evidence.sentences import Sentence
from deepboner.research.evidence.topics import Topic, pattern_of
from deepboner.research.evidence.wording import cue

_DEFINED_AS = re.compile(r"(?: \w+)?(?: (?:was|were|is|included)|:)(?! not| met) ([^.;,]{4,120})")


@dataclass(frozen=True)
class Result:
    sentence: Sentence
    claim: Claim
    outcome: Span | None
    primary: bool
    concluding: bool
    direct: bool
    """The outcome is the condition itself, a measure of it, or one that matters in any condition."""
    on_aspect: bool
    hedged: bool
    has_figures: bool
    sure: bool = False

    def with_claim(self, direction: Direction | None = None, caveat: Caveat | None = None) -> "Result":
        caveats = (*self.claim.caveats, caveat) if caveat else self.claim.caveats
        return replace(
            self, claim=replace(self.claim, direction=direction or self.claim.direction, caveats=caveats)
        )


def results(paper: Paper, topic: Topic) -> Iterator[Result]:
    if topic.standing == "setting" or paper.study.planned:
        return
    is_sole = len(paper.tested) == 1 and (paper.titled or not paper.record.title)
    implied = paper.tested[0] if is_sole and paper.study.design != "review" else None
    eligible = paper.studied - blamed_drugs(paper, topic)
    primary = _primary_outcome(paper)
    for sentence in paper.reported if eligible else []:
        words = paper.words(sentence)
        mentions = paper.mentions_in(sentence)
        if (not mentions and not implied) or is_aim(words):
            continue
        named = topic.named_in(sentence.start, sentence.end)
        spans = tuple((start - sentence.start, end - sentence.start) for start, end in named)
        for claim in claims(words, mentions, Setting(spans, implied, paper.head_to_head, paper.background)):
            if claim.drug in eligible and is_relevant(paper, topic, sentence, claim, spans):
                yield _result(paper, topic, sentence, claim, primary)


def decisive(paper: Paper, topic: Topic, found: list[Result]) -> Result | None:
    """The main outcome decides, then the authors' conclusion, then the other results if they agree."""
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
    directions = [result.claim.direction for result in deciding]
    direction = directions[0]
    if len(set(directions)) > 1 and not _outweighs(deciding, direction):
        return max(deciding, key=_quotability).with_claim("unclear")
    # One measure that stayed the same does not speak for a paper whose title reports a benefit.
    is_stray = (
        direction == "no_effect" and deciding is pool and not any(r.primary or r.concluding for r in pool)
    )
    if is_stray and cue("changes.better").search(paper.words(paper.sentences[0])):
        return deciding[0].with_claim("unclear")
    agreeing = [result for result in pool if result.claim.direction == direction]
    best = max(agreeing, key=_quotability)
    if direction == "benefit" and any(r.primary and r.claim.direction == "no_effect" for r in found):
        best = best.with_claim(caveat="secondary_outcome")
    confirmed = best.claim.clause.significant or best.primary or len(agreeing) > 1
    return replace(best, sure=bool(confirmed) and not best.hedged and len(agreeing) == len(clear))


def _outweighs(deciding: list[Result], direction: Direction) -> bool:
    """Authors put their main result first, and a drug that helps seldom moves every measure."""
    agreeing = sum(result.claim.direction == direction for result in deciding)
    directions = {result.claim.direction for result in deciding}
    if "harm" in directions:
        return "benefit" not in directions
    return 2 * agreeing > len(deciding) or (direction == "benefit" and 2 * agreeing == len(deciding))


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


def _result(paper: Paper, topic: Topic, sentence: Sentence, claim: Claim, primary: set[str]) -> Result:
    words = paper.words(sentence)
    clause = claim.clause
    own = words[clause.start : clause.end]
    outcome = words[slice(*clause.outcome)]
    secondary = bool(cue("changes.secondary").search(own))
    concluding = paper.concludes(sentence) or sentence.section == "title"
    matches_primary = bool(primary) and len(primary & content_words(outcome)) >= min(
        len(primary), max(2, len(primary) // 2)
    )
    is_marker = paper.study.species == "human" and cue("outcomes.markers").search(outcome)
    is_side_issue = is_marker or is_side_study(paper, topic)
    names_it = topic.named_in(sentence.start + clause.outcome[0], sentence.start + clause.outcome[1])
    result = Result(
        sentence,
        claim,
        _outcome_name(words, clause.outcome),
        primary=not secondary
        and bool(cue("changes.primary").search(own) or (matches_primary and not concluding)),
        concluding=concluding,
        direct=bool(
            names_it
            or measures(topic.description, own=True).search(outcome)
            or cue("outcomes.core").search(outcome)
        ),
        on_aspect=bool(topic.aspect and pattern_of(topic.aspect).search(outcome)),
        hedged=bool(cue("changes.hedge").search(words, clause.start, clause.verb[1])),
        has_figures=effect_span(own) is not None,
    )
    if (cue("study.subgroup").search(words) and not concluding) or cue("study.subgroup").search(own):
        result = result.with_claim(caveat="subgroup")
    if (secondary and not cue("changes.primary").search(own)) or is_side_issue:
        result = result.with_claim(caveat="secondary_outcome")
    pooled_hedge = result.hedged and paper.study.design == "meta_analysis"
    if pooled_hedge or cue("study.low_certainty").search(words):
        result = result.with_claim(caveat="low_certainty")
    return result


def _outcome_name(words: str, span: Span) -> Span | None:
    """The words that name the outcome, where it is one that the reader knows."""
    masked = mask_brackets(words)
    named = [match for name in ("good", "bad") for match in cue(f"outcomes.{name}").finditer(masked, *span)]
    named = [match for match in named if not cue("outcomes.vague").fullmatch(match[0])]
    if not named:
        return None
    first = min(named, key=lambda match: (match.start(), -match.end()))
    stop = rf"(?!{cue('outcomes.not_in_name').pattern})"
    before = re.search(rf"(?:\b{stop}[a-z][\w-]* ){{0,2}}$", masked[span[0] : first.start()])
    after = re.match(
        r"(?: (?:scores?|rates?|intensity|severity|frequency|levels?|growth|scale|volume|size))*",
        masked[first.end() :],
    )
    return first.start() - len(before[0] if before else ""), first.end() + len(after[0] if after else "")


def _primary_outcome(paper: Paper) -> set[str]:
    """The words of the outcome that the paper calls its main one."""
    for named in cue("changes.primary").finditer(paper.folded):
        if defined := _DEFINED_AS.match(paper.folded, named.end()):
            return content_words(re.sub(r"\d+", "", defined[1]))
    return set()
