"""A paper's claims about one condition."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from deepboner.research.evidence.arms import Claim, Setting, within
from deepboner.research.evidence.claims import claims, is_aim
from deepboner.research.evidence.clauses import Span, mask_brackets
from deepboner.research.evidence.estimates import effect_span
from deepboner.research.evidence.findings import Caveat, Direction
from deepboner.research.evidence.outcomes import content_words, measures
from deepboner.research.evidence.paper import Paper
from deepboner.research.evidence.relevance import (
    blamed_drugs,
    is_beside_the_point,
    is_relevant,
    is_side_study,
)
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
    is_aside = is_side_study(paper, topic) or is_beside_the_point(paper, topic)
    for sentence in paper.reported if eligible else []:
        words = paper.words(sentence)
        mentions = paper.mentions_in(sentence)
        if (not mentions and not implied) or is_aim(words):
            continue
        named = topic.named_in(sentence.start, sentence.end)
        spans = tuple((start - sentence.start, end - sentence.start) for start, end in named)
        for claim in claims(words, mentions, Setting(spans, implied, paper.head_to_head, paper.background)):
            if claim.drug in eligible and is_relevant(paper, topic, sentence, claim, spans):
                result = _result(paper, topic, sentence, claim, primary)
                is_main = result.primary and topic.standing != "main" and not is_side_study(paper, topic)
                yield result.with_claim(caveat="secondary_outcome") if is_aside and not is_main else result


def _result(paper: Paper, topic: Topic, sentence: Sentence, claim: Claim, primary: set[str]) -> Result:
    words = paper.words(sentence)
    clause = claim.clause
    own = words[clause.start : clause.end]
    outcome = words[slice(*clause.outcome)]
    asked = pattern_of(topic.aspect).search(words, *clause.outcome) if topic.aspect else None
    name = _outcome_name(words, clause.outcome)
    secondary = bool(cue("changes.secondary").search(own))
    concluding = paper.concludes(sentence) or sentence.section == "title"
    matches_primary = bool(primary) and len(primary & content_words(outcome)) >= min(
        len(primary), max(2, len(primary) // 2)
    )
    is_futile = claim.direction == "no_effect" and cue("changes.futility").search(own)
    is_marker = paper.study.species == "human" and cue("outcomes.markers").search(outcome)
    names_it = topic.named_in(sentence.start + clause.outcome[0], sentence.start + clause.outcome[1])
    result = Result(
        sentence,
        claim,
        asked.span() if asked and not within(asked.start(), name) else name,
        primary=not secondary
        and bool(cue("changes.primary").search(own) or is_futile or (matches_primary and not concluding)),
        concluding=concluding,
        direct=bool(
            names_it
            or measures(topic.description, own=True).search(outcome)
            or cue("outcomes.core").search(outcome)
        ),
        on_aspect=bool(asked),
        hedged=bool(cue("changes.hedge").search(words, clause.start, clause.verb[1])),
        has_figures=effect_span(own) is not None,
    )
    if (cue("study.subgroup").search(words) and not concluding) or cue("study.subgroup").search(own):
        result = result.with_claim(caveat="subgroup")
    if (secondary and not cue("changes.primary").search(own)) or is_marker:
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
    before = re.search(rf"(?:(?<![\w-]){stop}[a-z][\w-]* ){{0,2}}$", masked[span[0] : first.start()])
    after = re.match(
        r"(?: (?:scores?|rates?|intensity|severity|frequency|levels?|growth|scale|volume|size))*",
        masked[first.end() :],
    )
    end = first.end() + len(after[0] if after else "")
    if " " in first[0] and (filler := cue("outcomes.not_in_name").match(masked, first.start())):
        return filler.end() + 1, end
    return first.start() - len(before[0] if before else ""), end


def _primary_outcome(paper: Paper) -> set[str]:
    """The words of the outcome that the paper calls its main one."""
    for named in cue("changes.primary").finditer(paper.folded):
        if defined := _DEFINED_AS.match(paper.folded, named.end()):
            return content_words(re.sub(r"\d+", "", defined[1]))
    return set()
