"""One finished session on the invented corpus, researched once for all the tests that begin after it."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from functools import cache

from deepboner.research.engine import Engine
from tests.standins.sources.server import StandIn

QUESTION = "What existing drugs might help treat fibromyalgia?"


def finished_state():
    return _researched().model_copy(deep=True)


@cache
def _researched():
    async def research():
        with StandIn() as standin:
            async with standin.sources() as sources:
                return await Engine(sources).run(QUESTION)

    # The caller may already be in an event loop.
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, research()).result()
