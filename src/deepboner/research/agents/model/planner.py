"""The planner: the model puts the question in plain English, and the vocabularies read that."""

from asyncio import to_thread
from pathlib import Path

from pydantic import BaseModel

from deepboner.research.agents.model.calls import Job
from deepboner.research.agents.model.meter import Bill
from deepboner.research.agents.model.proposals import Proposal, confirmed, in_vocabulary
from deepboner.research.agents.model.turn import Turn
from deepboner.research.agents.queries import first_queries
from deepboner.research.agents.question import understand
from deepboner.research.agents.roles import UnclearQuestion
from deepboner.research.agents.writer import subject
from deepboner.research.evidence.checks.languages import ENGLISH, WORD, Language, language_named
from deepboner.research.evidence.checks.names import drugs_named, skeleton
from deepboner.research.evidence.checks.terms import confirmed_drug
from deepboner.research.evidence.conditions import condition_concept, find_conditions
from deepboner.research.evidence.drugs import find_drugs
from deepboner.research.plan import Plan, Query

_MOST_SEARCHES = 3
_EVERYDAY_WORD = 3.3
_IN_ENGLISH = (
    "The answer is in English, because I cannot check a model's sentences in the question's language."
)


class Understanding(BaseModel):
    language: str
    english: str
    searches: list[Proposal] = []


JOB = Job(Path(__file__).with_name("planner.md"), Understanding, max_output=350)


async def plan(turn: Turn, built_in: Plan | None) -> tuple[Plan, list[Query]] | None:
    """`built_in` is None when the vocabularies alone made nothing of the question."""
    question = await to_thread(turn.typed_text, turn.state.question)
    prompt = {"question": question}
    key, bill = turn.caller.key(JOB, prompt), Bill()
    if kept := await turn.caller.recall(key, turn.meter):
        answer = Understanding.model_validate(kept)
    else:
        answer = await turn.caller.ask(JOB, prompt, turn.meter, remember=False, bill=bill)
        # A translation is the question itself, which must not outlive its session in the cache.
        if built_in and language_named(answer.language) == ENGLISH:
            searches = await to_thread(in_vocabulary, answer.searches)
            impersonal = Understanding(language=ENGLISH.name, english="", searches=searches)
            await turn.caller.remember(key, impersonal.model_dump(), turn.meter, bill)
    return await to_thread(_checked, turn, question, answer, built_in)


def _checked(
    turn: Turn, question: str, answer: Understanding, built_in: Plan | None
) -> tuple[Plan, list[Query]] | None:
    language = language_named(answer.language)
    foreign = language.fits_better_than(ENGLISH, question) if language else _looks_foreign(question)
    # An English question that the vocabularies understand is not the model's to reinterpret.
    reworded = _reworded(turn, question, answer.english, language) if foreign or built_in is None else None
    if (plan := reworded or built_in) is None:
        return None
    if reworded:
        reworded.personal = reworded.personal or bool(built_in and built_in.personal)
        turn.state.notices[:] = [
            f"With the model's help, I read the question as being about {subject(plan)}."
        ]
    if foreign and language:
        plan.language = language.name
    elif foreign:
        turn.state.notices.append(_IN_ENGLISH)
    searches = confirmed(turn, plan, answer.searches, _MOST_SEARCHES)
    turn.contributed = bool(reworded or searches or (foreign and language))
    return plan, [*first_queries(plan), *searches.values()]


def _reworded(turn: Turn, question: str, english: str, language: Language | None) -> Plan | None:
    try:
        plan, _ = understand(english)
    except UnclearQuestion:
        return None
    typed = {skeleton(word) for word in WORD.findall(question)}

    def was_typed(name: str) -> bool:
        return {skeleton(word) for word in WORD.findall(name)} <= typed

    named = {drug for _, drug in drugs_named(question, language or ENGLISH)}
    plan.qualifiers = [each for each in plan.qualifiers if "-" not in each.name or was_typed(each.name)]
    if (
        (plan.condition and not (condition_concept(plan.condition.name) or was_typed(plan.condition.name)))
        or (plan.target and not was_typed(plan.target.name))
        # In a script that code cannot spell out, the vocabulary alone has to vouch for a drug.
        or not all(drug in named or (language is None and confirmed_drug(drug)) for drug in plan.drugs)
    ):
        turn.refuse()
        return None
    return plan


def _looks_foreign(question: str) -> bool:
    medical = [(m.start, m.end) for m in find_conditions(question, typed=True)]
    medical += [(m.start, m.end) for m in find_drugs(question)]
    words = [
        word[0] for word in WORD.finditer(question) if not any(a <= word.start() < b for a, b in medical)
    ]
    return 2 * sum(ENGLISH.commonness(word) < _EVERYDAY_WORD for word in words) > len(words)
