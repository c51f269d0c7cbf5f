"""A paper's claims about one condition, and the one that speaks for each drug."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from deepboner.research.evidence.claims import Claim, Setting, claims, is_about_safety, is_aim
from deepboner.research.evidence.clauses import Span, mask_brackets
from deepboner.research.evidence.conditions import find_conditions
from deepboner.research.evidence.findings import Caveat, Direction
from deepboner.research.evidence.outcomes import content_words, measures
from deepboner.research.evidence.paper import Paper
from deepboner.research.evidence.sentences import Sentence
from deepboner.research.evidence.topics import Topic, is_caused, is_other, pattern_of
from deepboner.research.evidence.wording import cue

_CONTROLLED = ("randomised_trial", "controlled_study", "meta_analysis")


@dataclass(frozen=True)
class Result:
    sentence: Sentence
    claim: Claim
    outcome: Span | None
    primary: bool
    concluding: bool
    on_aspect: bool
    hedged: bool
    sure: bool = False

    def with_claim(self, direction: Direction | None = None, caveat: Caveat | None = None) -> "Result":
        caveats = (*self.claim.caveats, caveat) if caveat else self.claim.caveats
        return replace(
            self, claim=replace(self.claim, direction=direction or self.claim.direction, caveats=caveats)
        )


def results(paper: Paper, topic: Topic) -> Iterator[Result]:
    if topic.standing == "setting":
        return
    study = paper.study
    implied = paper.tested[0] if len(paper.tested) == 1 and study.design != "review" else None
    head_to_head = study.design in _CONTROLLED and not study.placebo
    primary = _primary_outcome(paper)
    blamed = _blamed(paper, topic)
    for sentence in paper.reported:
        words = paper.words(sentence)
        mentions = paper.mentions_in(sentence)
        if (not mentions and not implied) or (is_aim(words) and not re.search(r"\bp ?[<=]|95%", words)):
            continue
        spans = tuple(
            (a - sentence.start, b - sentence.start) for a, b in topic.named_in(sentence.start, sentence.end)
        )
        for claim in claims(words, mentions, Setting(spans, implied, head_to_head)):
            if claim.drug in paper.background or claim.drug in blamed:
                continue
            if _is_relevant(paper, topic, sentence, claim, spans):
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
    """A study of the drug in people with the condition is worth listing even when its direction cannot be read."""
    in_people = paper.study.species == "human" and paper.study.design not in (
        "review",
        "unknown",
        "case_report",
    )
    named = [result for result in found if result.claim.named and result.outcome]
    if in_people and topic.standing == "main" and named and named[0].claim.drug in paper.tested:
        return max(named, key=_quotability)
    return None


def _quotability(result: Result) -> tuple[bool, ...]:
    """A quote should stand alone: name the drug, and give the main outcome with its figures."""
    claim = result.claim
    return (
        claim.named,
        result.primary,
        result.sentence.section not in ("title", "full_text"),
        "active_comparator" not in claim.caveats,
        bool(claim.comparator and claim.clause.significant and result.outcome),
        not result.hedged,
        result.concluding,
        bool(result.outcome),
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
    result = Result(
        sentence,
        claim,
        _outcome_name(words, clause.outcome),
        primary=not secondary
        and bool(cue("changes.primary").search(own) or (matches_primary and not concluding)),
        concluding=concluding,
        on_aspect=bool(topic.aspect and pattern_of(topic.aspect).search(outcome)),
        hedged=bool(cue("changes.hedge").search(words, clause.start, clause.verb[1])),
    )
    if (cue("study.subgroup").search(words) and not concluding) or cue("study.subgroup").search(own):
        result = result.with_claim(caveat="subgroup")
    if secondary and not cue("changes.primary").search(own):
        result = result.with_claim(caveat="secondary_outcome")
    return result


def _outcome_name(words: str, span: Span) -> Span | None:
    """The words that name the outcome, where it is one that the reader knows."""
    masked = mask_brackets(words)
    named = [match for name in ("good", "bad") for match in cue(f"outcomes.{name}").finditer(masked, *span)]
    if not named:
        return None
    first = min(named, key=lambda match: (match.start(), -match.end()))
    stop = r"(?!(?:the|in|of|and|or|with|on|for|to|a|an|was|were|is|had|at|by|as|than|from|that|their|both|\w+(?:ed|ly|ing))\b)"
    before = re.search(rf"(?:\b{stop}[a-z][\w-]* ){{0,2}}$", masked[span[0] : first.start()])
    after = re.match(
        r"(?: (?:scores?|rates?|intensity|severity|frequency|levels?|growth|scale|volume|size))*",
        masked[first.end() :],
    )
    return first.start() - len(before[0] if before else ""), first.end() + len(after[0] if after else "")


def _primary_outcome(paper: Paper) -> set[str]:
    for sentence in paper.sentences:
        words = paper.words(sentence)
        if "primary" in words and (named := cue("changes.primary").search(words)):
            if defined := re.match(
                r"(?: \w+)? (?:was|were|is|included)(?! not| met) ([^.;,]{4,120})", words[named.end() :]
            ):
                return content_words(re.sub(r"\d+", "", defined[1]))
    return set()


def _blamed(paper: Paper, topic: Topic) -> set[str]:
    """Drugs that the paper says caused the condition."""
    blamed = set()
    for start, end in topic.spans:
        if not is_caused(paper.folded, (start, end)):
            continue
        for mention in paper.mentions:
            before = paper.folded[mention.end : start] if 0 < start - mention.end < 50 else ""
            after = paper.folded[end : mention.start] if 0 < mention.start - end < 60 else ""
            if re.fullmatch(
                r"(?: \(\w+\))?[ -](?:\w+ )?(?:induce[ds]|associated|related|evoked|cause[ds]?) (?:[\w-]+ ){0,2}",
                before,
            ):
                blamed.add(mention.drug)
            if cue("topics.caused_after").match(after, 1) and re.fullmatch(r"(?: [\w()-]+){1,6} ", after):
                if paper.study.design == "case_report" or re.match(
                    r" (?:induced|caused|due|secondary|associated)", after
                ):
                    blamed.add(mention.drug)
    return blamed


def _is_relevant(
    paper: Paper, topic: Topic, sentence: Sentence, claim: Claim, spans: tuple[Span, ...]
) -> bool:
    """Whether the claim is about the condition, and not a side effect, another illness or a laboratory value."""
    words = paper.words(sentence)
    clause = claim.clause
    start, end = clause.outcome
    outcome = mask_brackets(words)[start:end]
    if is_about_safety(words, clause, spans) or cue("outcomes.not_outcomes").search(outcome):
        return False
    own = measures(topic.description, own=True).search(outcome)
    named = any(start <= at < end for at, _ in spans)
    if measures(topic.description, own=False).search(outcome) and not own:
        return False
    if claim.direction == "harm" and not (named or own or cue("outcomes.core").search(outcome)):
        return False
    if paper.study.design in ("review", "unknown") and cue("changes.hedge").search(
        words, clause.start, clause.verb[1]
    ):
        return False
    offset = sentence.start + start
    others = [
        other
        for other in find_conditions(sentence.text[start:end])
        if not other.symptom and is_other(topic, paper.folded, (offset + other.start, offset + other.end))
    ]
    if others and not named and not own:
        return False
    return topic.standing == "main" or named or bool(own and spans)
