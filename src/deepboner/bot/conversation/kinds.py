"""The kinds of session, each with the function that takes its next step."""

from collections.abc import Awaitable, Callable

from deepboner.bot.conversation import intents, research
from deepboner.bot.services import Services
from deepboner.bot.step import Step
from deepboner.bot.store.sessions import Session
from deepboner.research.agents.question import EXAMPLE, understand
from deepboner.research.privacy import without_identifiers

KINDS: dict[str, Callable[[Services, Session], Awaitable[Step]]] = {research.KIND: research.advance}


def warm_up() -> None:
    """Load the vocabularies at start, so that the first asker does not wait for them."""
    understand(without_identifiers(EXAMPLE))
    intents.warm_up()
