"""Both checks on a model's prose: code first, then a fresh call that sees only claims and evidence."""

from asyncio import to_thread
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from deepboner.research.agents.model.calls import Job, Prompt
from deepboner.research.agents.model.failures import ModelFailure
from deepboner.research.agents.model.turn import Turn
from deepboner.research.evidence.checks.languages import Language
from deepboner.research.evidence.verification import Evidence, fault_in

_BATCH = 16


@dataclass(frozen=True, eq=False)
class Claim:
    text: str
    cited: tuple[Evidence, ...]


class Ruling(BaseModel):
    n: int
    supported: bool


class Rulings(BaseModel):
    rulings: list[Ruling]


JOB = Job(Path(__file__).with_name("support.md"), Rulings, max_output=450)

# Goes with every batch. A checker that passes it would pass anything.
_FALSE_CLAIM = Claim(
    "Ranitidine relieved tinnitus.",
    (
        Evidence(
            "", "Tinnitus scores did not differ between ranitidine and placebo.", "ranitidine", "tinnitus"
        ),
    ),
)


async def verified(turn: Turn, claims: list[Claim], language: Language) -> list[Claim]:
    """Return the claims that pass both checks. One that could not be checked twice has not passed."""
    waiting = await to_thread(
        lambda: [claim for claim in claims if not fault_in(claim.text, claim.cited, language)]
    )
    passed: list[Claim] = []
    try:
        while waiting:
            answer, asked = await turn.caller.ask_about(JOB, waiting[:_BATCH], _prompt, turn.meter)
            waiting = waiting[len(asked) :]
            rulings = {ruling.n: ruling.supported for ruling in answer.rulings}
            if rulings.get(len(asked) + 1) is False:
                passed += [claim for n, claim in enumerate(asked, 1) if rulings.get(n)]
    except ModelFailure as failure:
        turn.tell(failure)
    turn.state.usage.sentences_checked += len(claims)
    turn.state.usage.sentences_rejected += len(claims) - len(passed)
    return passed


def shown(evidence: Evidence) -> dict[str, str]:
    facts = {
        "drug": evidence.drug,
        "for": evidence.condition,
        "result": evidence.direction,
        "study": evidence.study,
    }
    return {key: value for key, value in facts.items() if value} | {"quote": evidence.quote}


def _prompt(claims: Sequence[Claim]) -> Prompt:
    claims = [*claims, _FALSE_CLAIM]
    numbers = {
        each: n for n, each in enumerate(dict.fromkeys(each for claim in claims for each in claim.cited), 1)
    }
    return {
        "evidence": {
            n: {key: value for key, value in shown(each).items() if key != "result"}
            for each, n in numbers.items()
        },
        "claims": [
            {"n": n, "text": claim.text, "cites": [numbers[each] for each in claim.cited]}
            for n, claim in enumerate(claims, 1)
        ],
    }
