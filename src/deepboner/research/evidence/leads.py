"""Drugs that a paper gives, or names as a treatment, without a result that can be read.

They show no benefit. They are kept so that a treatment in use is listed as untested, and searched for,
instead of being missing from the report.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from deepboner.research.evidence.conditions import find_conditions
from deepboner.research.evidence.drugs import Mention, kind_of
from deepboner.research.evidence.paper import Paper
from deepboner.research.evidence.relevance import blamed_drugs
from deepboner.research.evidence.screening import is_instruction
from deepboner.research.evidence.sentences import Sentence
from deepboner.research.evidence.topics import Topic, is_caused, is_other
from deepboner.research.evidence.wording import cue

_STUDIES = ("randomised_trial", "controlled_study", "uncontrolled_study")
_LONGEST_QUOTE = 600
# "Obesity-related hypertension" is not obesity.
_MODIFIES = re.compile(r"-(?:related|associated|induced)")


class Lead(NamedTuple):
    drug: str
    sentence: Sentence
    studied: bool
    """This study gave it to people with the condition. Otherwise the paper only calls it a treatment."""


def leads(paper: Paper, topic: Topic, read: set[str]) -> Iterator[Lead]:
    """One for each drug that is not among those already `read`."""
    if cue("study.not_patients").search(paper.words(paper.sentences[0])):
        return
    done = read | blamed_drugs(paper, topic)
    if topic.standing == "setting":
        done |= paper.titled - paper.background
    is_trial = topic.standing == "main" and paper.study.design in _STUDIES and not paper.study.planned
    # The conclusion says the most about a drug, and then the title.
    for sentence in sorted(paper.sentences, key=lambda part: not paper.concludes(part)):
        mentions = [mention for mention in paper.mentions_in(sentence) if mention.drug not in done]
        if not mentions or sentence.section == "full_text" or not _is_quotable(paper, sentence):
            continue
        for mention in mentions:
            studied = is_trial and mention.drug in paper.tested and mention.drug in paper.studied
            studied = studied and not _is_about_another(paper, topic, sentence)
            if mention.drug not in done and (
                studied or _is_called_treatment(paper, topic, sentence, mention)
            ):
                done.add(mention.drug)
                yield Lead(mention.drug, sentence, studied)


def _is_quotable(paper: Paper, sentence: Sentence) -> bool:
    is_short = len(sentence.text) < _LONGEST_QUOTE
    return (
        is_short
        and not is_instruction(sentence.text)
        and not cue("topics.excludes").search(paper.words(sentence))
    )


def _is_called_treatment(paper: Paper, topic: Topic, sentence: Sentence, mention: Mention) -> bool:
    words = paper.words(sentence)
    if kind_of(mention.drug) == "doubtful" or cue("mentions.to_blame").match(words, mention.end + 1):
        return False
    if not cue("topics.treatment").search(words) and not _surveys_treatment(paper, topic):
        return False
    spans = [
        span
        for span in topic.named_in(sentence.start, sentence.end)
        if not is_caused(paper.folded, span) and not _MODIFIES.match(paper.folded, span[1])
    ]
    at = sentence.start + mention.start
    for start, end in spans:
        if cue("topics.treated").search(paper.folded[max(sentence.start, start - 200) : start]):
            if at < start and re.search(r"\b(?:did|does|do) not\b", paper.folded[at:start]):
                return False
            # "A drug for leukaemia, it causes neuropathy" still names its use.
            return not cue("topics.arose").search(paper.folded, sentence.start, max(at, start))
        if (given := cue("topics.given").match(paper.folded, end + 1)) and 0 < at - given.end() < 80:
            return not find_conditions(paper.text[given.end() : at]) and topic.standing != "setting"
    if topic.standing != "main" or paper.study.design == "laboratory":
        return False
    if paper.study.design == "case_report":
        return bool(cue("topics.course").search(words)) and not _is_about_another(paper, topic, sentence)
    title = paper.words(paper.sentences[0])
    is_on_treatment = cue("topics.treatment").search(title) or cue("topics.reports_help").search(title)
    if not is_on_treatment and not spans:
        return False
    return not cue("topics.arose").search(words) and not _is_about_another(paper, topic, sentence)


def _surveys_treatment(paper: Paper, topic: Topic) -> bool:
    """A review of how the condition is treated, which need not call each drug a treatment."""
    title = paper.sentences[0]
    is_review = paper.study.design == "review" or (paper.study.design == "unknown" and not paper.study.size)
    return (
        is_review
        and not paper.titled
        and bool(topic.named_in(title.start, title.end))
        and bool(cue("topics.treatment").search(paper.words(title)))
    )


def _is_about_another(paper: Paper, topic: Topic, sentence: Sentence) -> bool:
    at = sentence.start
    spans = ((at + found.start, at + found.end) for found in find_conditions(sentence.text))
    return not topic.named_in(at, sentence.end) and any(
        is_other(topic, paper.folded, span, strict=True) for span in spans
    )
