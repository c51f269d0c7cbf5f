"""Whether a claim is about the condition, and not a side effect, another illness or a laboratory value."""

import re

from deepboner.research.evidence.arms import Claim, within
from deepboner.research.evidence.claims import is_about_safety
from deepboner.research.evidence.clauses import Span, mask_brackets
from deepboner.research.evidence.conditions import find_conditions
from deepboner.research.evidence.estimates import p_values
from deepboner.research.evidence.outcomes import measures, polarity
from deepboner.research.evidence.paper import Paper
from deepboner.research.evidence.sentences import Sentence
from deepboner.research.evidence.topics import Topic, is_caused, is_other, is_treated, pattern_of
from deepboner.research.evidence.wording import cue

_CAUSES = re.compile(
    r"(?: \(\w+\))?[ -](?:\w+ )?(?:induce[ds]|associated|related|evoked|cause[ds]?) (?:[\w-]+ ){0,2}"
)
_EFFECT_ON = re.compile(
    r"\b(?:effects?|impact|influence) (?:of .{3,120}? )?on "
    r"((?:(?! in | among | of (?:\w+ ){0,2}(?:patients|children|adults))[^:.\n]){3,100})"
)
# A condition named further on than this is a remark, and not the outcome.
_MOST_OUTCOME_CHARACTERS = 90
_TASK = re.compile(
    r"\b(?:in|at) (?:raising|increasing|lowering|suppressing|inhibiting) ((?:(?! in ).){3,80})"
)
_VERDICT = re.compile(
    r"effective(?!ly)|efficac|benefi|superior|inferior|useful|helpful|active|activity|success|futil"
)


def blamed_drugs(paper: Paper, topic: Topic) -> set[str]:
    """Drugs that the paper says caused the condition."""
    blamed = set()
    title = paper.sentences[0]
    words = paper.words(title)
    reports_harm = cue("topics.reports_harm").search(words) and not cue("topics.reports_help").search(words)
    compares_harm = cue("topics.incidence_with").search(words)
    ends = (end for start, end in topic.spans if start == title.start)
    arose_after = any(paper.folded.startswith((" after ", " following "), end) for end in ends)
    if (reports_harm or compares_harm or (arose_after and paper.study.design != "randomised_trial")) and any(
        not is_treated(paper.folded, span) for span in topic.named_in(title.start, title.end)
    ):
        blamed |= {mention.drug for mention in paper.mentions_in(title)}
    for start, end in (span for span in topic.spans if is_caused(paper.folded, span)):
        for mention in paper.mentions_between(start - 50, end + 60):
            if (mention.end < start and _CAUSES.fullmatch(paper.folded, mention.end, start)) or (
                mention.start > end and _is_put_down_to(paper, paper.folded[end : mention.start])
            ):
                blamed.add(mention.drug)
    return blamed


def _is_put_down_to(paper: Paper, between: str) -> bool:
    if not cue("topics.caused_after").match(between, 1) or not re.fullmatch(r"(?: [\w()-]+){1,7} ", between):
        return False
    # In a trial, "pain after ketamine" is the outcome.
    return paper.study.design == "case_report" or bool(
        re.search(r"induced|caused|due|secondary|associated", between)
    )


def is_side_study(paper: Paper, topic: Topic) -> bool:
    """A study of safety, or one with a title such as "Effect of the drug on platelet size"."""
    if paper.study.species != "human":
        return False
    title = paper.sentences[0]
    words = paper.words(title)
    rest = re.sub(r"(?:adverse|side)[ -](?:\w+ ){0,2}(?:effects?|outcomes?)", "", words)
    if cue("study.about_safety").search(words) and not cue("study.about_efficacy").search(rest):
        return True
    aim = _EFFECT_ON.search(paper.folded, title.start, title.end)
    if aim is None or topic.named_in(*aim.span(1)):
        return False
    return not (
        polarity(aim[1])
        or measures(topic.description, own=True).search(aim[1])
        or cue("outcomes.general_outcomes").search(aim[1])
        or (topic.aspect and pattern_of(topic.aspect).search(aim[1]))
    )


def is_beside_the_point(paper: Paper, topic: Topic) -> bool:
    """A study in people whose title is about another illness, one side symptom, or no test of a drug."""
    title = paper.sentences[0]
    if paper.study.species != "human" or not paper.record.title:
        return False
    words = paper.words(title)
    if cue("study.not_efficacy").search(words) and not re.search(r"efficacy|(?<!cost.)effective", words):
        return True
    is_trial = paper.study.design == "randomised_trial"
    if is_trial and not paper.titled and not cue("study.tests_something").search(words):
        return True
    if not topic.named_in(title.start, title.end):
        return topic.standing != "main" and not measures(topic.description, own=True).search(words)
    # A syndrome consists of its symptoms, so none of them is a side matter.
    if any("syndrome" in term.lower() for term in topic.concept.terms):
        return False
    return any(
        symptom[0][:6] not in topic.description
        and not measures(topic.description, own=True).search(symptom[0])
        for symptom in cue("outcomes.side_symptoms").finditer(paper.folded, title.start, title.end)
    )


def is_relevant(
    paper: Paper, topic: Topic, sentence: Sentence, claim: Claim, spans: tuple[Span, ...]
) -> bool:
    """`spans` are where the sentence names the condition."""
    words, clause = paper.words(sentence), claim.clause
    masked = mask_brackets(words)
    outcome = masked[slice(*clause.outcome)]
    if is_about_safety(words, clause, spans) or cue("outcomes.not_outcomes").search(outcome):
        return False
    if topic.standing != "main" and _is_side_effect_here(masked, claim, spans):
        return False
    if any(
        cue(f"changes.{who}").search(masked, clause.start, clause.end)
        for who in ("at_start", "in_the_healthy")
    ):
        return False
    own = bool(measures(topic.description, own=True).search(outcome))
    named = any(within(start, clause.outcome) for start, _ in spans)
    if not own and measures(topic.description, own=False).search(
        outcome if topic.standing == "main" else masked
    ):
        return False
    # A symptom may belong to the condition, but its staying the same does not show that a drug failed.
    symptoms = claim.direction == "no_effect"
    if (
        not own
        and not named
        and _names_other_condition(paper, topic, sentence, clause.outcome, symptoms=symptoms)
    ):
        return False
    is_remark = not spans and paper.study.design in ("laboratory", "review", "unknown")
    if is_remark and _names_other_condition(paper, topic, sentence, (clause.outcome[1], clause.end)):
        return False
    if claim.direction == "harm" and not (
        any(p_values(words) or [True]) and _shows_harm(paper, masked, claim, named or own)
    ):
        return False
    return _is_of_condition(paper, topic, masked, claim, spans)


def _is_side_effect_here(masked: str, claim: Claim, spans: tuple[Span, ...]) -> bool:
    """In a paper on something else, less of the condition is mostly less of a side effect."""
    clause = claim.clause
    if cue("outcomes.causes_less").search(masked, clause.start, clause.end):
        return True
    is_common = any(cue("outcomes.side_effects").fullmatch(masked, *span) for span in spans)
    is_rarer = masked[slice(*clause.verb)] in ("less", "fewer", "lower")
    return is_rarer and (is_common or bool(cue("outcomes.safety").search(masked)))


def _is_of_condition(paper: Paper, topic: Topic, masked: str, claim: Claim, spans: tuple[Span, ...]) -> bool:
    """How plainly the outcome must name the condition depends on what the paper is about."""
    clause, study = claim.clause, paper.study
    outcome = masked[slice(*clause.outcome)]
    own = bool(measures(topic.description, own=True).search(outcome))
    named = any(within(start, clause.outcome) for start, _ in spans)
    # "More effective in raising gastric pH" is a verdict on that alone.
    if (task := _TASK.search(masked, *clause.outcome)) and not own and not polarity(task[1]):
        return any(within(start, task.span(1)) for start, _ in spans) and topic.standing == "main"
    if study.design == "review" or (study.design == "unknown" and not study.size):
        return _is_stated_by_review(paper, topic, masked, claim, spans)
    if topic.standing != "main":
        near = any(0 <= start - clause.outcome[0] < _MOST_OUTCOME_CHARACTERS for start, _ in spans)
        return (named and near) or (own and bool(spans))
    if is_side_study(paper, topic):
        efficacy = (
            "efficac" in masked[clause.start : clause.end] or "effective" in masked[slice(*clause.verb)]
        )
        # The primary outcome of a side study is the side issue.
        return own or efficacy or bool(cue("outcomes.core").search(outcome.replace("primary", "")))
    return named or own or _is_implied(paper, topic, masked, claim, spans)


def _is_stated_by_review(
    paper: Paper, topic: Topic, masked: str, claim: Claim, spans: tuple[Span, ...]
) -> bool:
    clause = claim.clause
    if cue("changes.hedge").search(masked, 0, clause.verb[1]):
        return False
    if any(within(start, clause.outcome) for start, _ in spans):
        return True
    own = measures(topic.description, own=True).search(masked, *clause.outcome)
    in_clause = any(clause.start <= start < clause.end for start, _ in spans)
    # A review of one drug goes through its uses: "is effective in the treatment of" each.
    treats = any(clause.verb[0] < span[0] < clause.end and is_treated(masked, span) for span in spans)
    if treats and _is_verdict(masked, claim):
        return True
    return (
        topic.standing == "main"
        and bool(own or _is_verdict(masked, claim))
        and (in_clause or _is_focused(paper, topic))
    )


def _is_implied(paper: Paper, topic: Topic, masked: str, claim: Claim, spans: tuple[Span, ...]) -> bool:
    """In a study of the condition, whether an outcome that does not name it is an outcome of it."""
    clause, title = claim.clause, paper.sentences[0]
    outcome = masked[slice(*clause.outcome)]
    verdict = _is_verdict(masked, claim)
    if paper.record.title and not spans and not topic.named_in(title.start, title.end):
        return verdict or bool(cue("outcomes.core").search(outcome) or cue("changes.primary").search(masked))
    if polarity(outcome):
        return True
    if paper.study.design in ("laboratory", "case_report"):
        return claim.direction == "benefit" and (bool(spans) or (not verdict and claim.drug in paper.titled))
    if masked.endswith("effectively", 0, clause.verb[1]):
        return bool(polarity(masked))
    return verdict or _is_general(outcome, claim)


def _is_verdict(masked: str, claim: Claim) -> bool:
    """As in "was effective", which judges the drug and names no outcome."""
    clause = claim.clause
    return bool(
        _VERDICT.search(masked, *clause.verb) or _VERDICT.match(masked[slice(*clause.outcome)].strip())
    )


def _is_focused(paper: Paper, topic: Topic) -> bool:
    """A review speaks of many things, unless its title names this condition and no other."""
    title = paper.sentences[0]
    return bool(topic.named_in(title.start, title.end)) and not _names_other_condition(
        paper, topic, title, (0, len(title.text))
    )


def _is_general(outcome: str, claim: Claim) -> bool:
    """An unknown outcome counts when it is the trial's own, or is said to have improved."""
    if claim.clause.movement == "better" and len(outcome.strip(" .,")) > 2:
        return True
    return bool(
        re.search(r"primary|outcomes?|end ?points?|scores?|scale|measures?|clinical|placebo|groups", outcome)
    ) or (len(outcome.strip(" .,")) < 3)


def _shows_harm(paper: Paper, masked: str, claim: Claim, is_condition: bool) -> bool:
    """A wrong `harm` is costly, so it needs the condition itself, and a test or plain words."""
    clause = claim.clause
    if cue("changes.better").search(paper.words(paper.sentences[0])) and clause.movement != "worse":
        return False
    if cue("outcomes.good").search(masked, *clause.outcome) and clause.movement == "up":
        return False
    is_core = is_condition or cue("outcomes.core").search(masked, *clause.outcome)
    is_plain = (
        len(masked[slice(*clause.outcome)].split()) <= 10 and "ratio" not in masked[slice(*clause.outcome)]
    )
    return (
        bool(is_core)
        and is_plain
        and (clause.significant or clause.movement == "worse" or claim.comparator is not None)
    )


def _names_other_condition(
    paper: Paper, topic: Topic, sentence: Sentence, span: Span, *, symptoms: bool = False
) -> bool:
    offset = sentence.start + span[0]
    return any(
        (symptoms or not other.symptom)
        and is_other(topic, paper.folded, (offset + other.start, offset + other.end))
        for other in find_conditions(sentence.text[slice(*span)])
    )
