"""What one sentence claims that each of its drugs did for the patient."""

import re
from collections.abc import Iterator

from deepboner.research.evidence.arms import Arms, Claim, Setting, is_about_control, within
from deepboner.research.evidence.clauses import Clause, Span, clauses, mask_brackets
from deepboner.research.evidence.drugs import Mention, find_chemicals, generic_name
from deepboner.research.evidence.findings import Direction
from deepboner.research.evidence.mentions import was_tested
from deepboner.research.evidence.outcomes import polarity
from deepboner.research.evidence.screening import is_instruction
from deepboner.research.evidence.topics import pattern_of
from deepboner.research.evidence.wording import cue, fold
from deepboner.research.plan import Concept


def claimed_direction(sentence: str, drug: str, condition: Concept | None = None) -> Direction | None:
    """None when the sentence claims nothing for the drug, and unclear when it claims two things."""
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
    """A question, a plan or a method. A sentence with a test of significance reports a result."""
    return text.endswith("?") or (
        bool(cue("changes.aim").search(text)) and not re.search(r"\bp ?[<=>] ?0?\.\d+ ?\)|95% ?ci,? \d", text)
    )


def is_about_safety(text: str, clause: Clause, conditions: tuple[Span, ...]) -> bool:
    for effect in cue("outcomes.side_effects").finditer(text, *clause.outcome):
        if not any(within(effect.start(), span) for span in conditions):
            return True
    words = mask_brackets(text)[clause.start : clause.end]
    # In "drowsiness was common, but resolved" the outcome stands in the clause before.
    if (
        not polarity(words)
        and not conditions
        and cue("outcomes.side_effects").search(text, 0, clause.verb[0])
    ):
        return True
    if re.search(r"adverse (?:cardi|clinical|outcome|coronary)", words):
        return False
    if not cue("outcomes.safety").search(words):
        return False
    # "Safe and effective" is a claim of benefit all the same, and so is "relieved pain and was tolerated".
    if re.search(r"effective|efficac|active|useful", text[slice(*clause.verb)]):
        return False
    before = text[clause.start : clause.verb[0]]
    named = re.split(r",| and | with ", text[slice(*clause.outcome)])[0]
    return clause.movement == "same" or bool(cue("outcomes.safety").search(f"{before} {named}"))


def claims(text: str, mentions: list[Mention], setting: Setting) -> Iterator[Claim]:
    """`text` is a folded sentence, and the offsets of `mentions` are in it."""
    masked = mask_brackets(text)
    tested = [mention for mention in mentions if was_tested(text, mention)]
    carried: list[Mention] = []
    for clause in clauses(text):
        inside = [mention for mention in tested if clause.start <= mention.start < clause.end]
        spoken = [mention for mention in inside if masked[mention.start] != " "]
        spoken = spoken or ([] if setting.head_to_head else inside)
        subjects = [mention for mention in spoken if _acts(text, masked, clause, mention)]
        if not subjects and not is_about_control(masked, clause) and _continues(masked, clause):
            subjects = carried
        carried = subjects
        if clause.movement:
            named = {mention.drug for mention in mentions if clause.start <= mention.start < clause.end}
            # Bare figures cannot be told apart when a drug that is not a subject has some of them.
            if (
                clause.from_figures
                and named - {subject.drug for subject in subjects} - set(setting.background)
                and not clause.reference
            ):
                continue
            rivals = [mention for mention in mentions if within(mention.start, clause.reference)]
            arms = Arms(text, masked, clause, subjects, rivals, setting)
            yield from arms.claims(implied=None if mentions else setting.implied)


def _acts(text: str, masked: str, clause: Clause, mention: Mention) -> bool:
    """False for the comparator, and for a drug that is acted on, as in "enhanced the effect of morphine"."""
    if within(mention.start, clause.reference):
        return False
    if clause.from_figures:
        return True
    if masked[mention.start] == " ":
        # In brackets it labels a figure, as in "(20% with the drug)", or is an example of the subject.
        labels_figure = re.search(r"\d", text[max(0, mention.start - 15) : mention.end + 15])
        return bool(labels_figure) or (
            mention.start < clause.verb[0] and not within(mention.start, clause.outcome)
        )
    if mention.start < clause.verb[0]:
        if re.fullmatch(r"favou?r\w*|in favou?r of", masked[slice(*clause.verb)]):
            return False
        if re.search(r"\b(?:of which|whose|only)\b.*,|, only\b", masked[mention.end : clause.verb[0]]):
            return False
        return not re.search(
            r"\b(?:doses?|amount|intake|clearance) of $", masked[: mention.start]
        ) or not within(mention.start, clause.outcome)
    return bool(cue("changes.agent").search(masked[clause.verb[1] : mention.start]))


def _continues(masked: str, clause: Clause) -> bool:
    """Whether a clause with no drug of its own may still speak of the one before."""
    subject = masked[clause.start : clause.verb[0]]
    return clause.outcome[0] == clause.start or len(subject.split()) <= 6 or clause.from_figures
