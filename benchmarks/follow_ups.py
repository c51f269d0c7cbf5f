"""How long a follow-up and `stop` take with no model: from the message's arrival to its delivered answer.

The whole bot runs on SQLite, with real abstracts behind the sources' stand-in.
"""

import argparse
import asyncio
import os
import statistics
import tempfile
import time
from functools import partial
from pathlib import Path

from deepboner.bot.conversation.kinds import warm_up
from deepboner.bot.local import open_local_bot
from deepboner.bot.settings import Settings
from tests.standins.memory import MemoryPlatform, until
from tests.standins.sources.corpus import Corpus
from tests.standins.sources.server import StandIn

QUESTIONS = (
    "What existing drugs might help treat fibromyalgia?",
    "What existing drugs might help treat long COVID fatigue?",
    "deep What existing drugs might help treat breast cancer?",
)
STOP_AFTER = (0, 0.2, 0.5, 1, 2)
FOLLOW_UPS = (
    "tell me about the first one",
    "what dose did they use?",
    "and its side effects?",
    "how long did the trials last?",
    "is any trial recruiting?",
    "compare the first two",
    "why is it ranked third?",
    "what about in children?",
    "what didn't work?",
    "any RCTs?",
    "did it affect appetite?",
    "did people feel better overall, day to day?",
)


async def time_follow_ups(bot, chat, question):
    thread = await chat.mention(question)
    await bot.settled()
    seconds = []
    for text in FOLLOW_UPS:
        before, started = len(chat.posts), time.perf_counter()
        await chat.mention(text, thread)
        await bot.settled()
        if "I am searching" not in chat.posts[before].text:
            seconds.append((time.perf_counter() - started, text))
    slowest, text = max(seconds)
    print(
        f"{question}\n  {len(seconds)} of {len(FOLLOW_UPS)} from stored evidence: "
        f"median {statistics.median(s for s, _ in seconds):.2f} s, slowest {slowest:.2f} s ({text})"
    )


async def time_stops(bot, chat, question):
    """Stop a run at several moments, so that searching, reading and judging are each interrupted."""
    seconds = []
    for delay in STOP_AFTER:
        thread = await chat.mention(question)
        await until(partial(chat.posted, thread))
        await asyncio.sleep(delay)
        if not chat.cards(thread):
            started, cpu = time.perf_counter(), time.process_time()
            await chat.mention("stop", thread)
            await until(partial(chat.cards, thread))
            seconds.append((time.perf_counter() - started, time.process_time() - cpu))
        await bot.settled()
    slowest, cpu = map(max, zip((0, 0), *seconds, strict=True))
    print(f"  stop, in {len(seconds)} runs: slowest {slowest:.2f} s, and at most {cpu:.2f} s of CPU")


async def measure(data):
    with StandIn(Corpus.from_data(data), latency=0.1) as sources, tempfile.TemporaryDirectory() as home:
        addresses = {name.lower(): value for name, value in sources.env.items()}
        settings = Settings(**addresses, deepboner_home=home, database_url=None, deepboner_model=None)
        warm_up()
        async with open_local_bot(settings, chat := MemoryPlatform(), report_files=()) as bot:
            bot.services.embedder.embed(["fatigue"])  # As `serve` does when it starts.
            for question in QUESTIONS:
                await time_follow_ups(bot, chat, question)
                await time_stops(bot, chat, question)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    default = os.environ.get("DEEPBONER_TEST_DATA")
    parser.add_argument("--data", type=Path, default=default, required=not default)
    asyncio.run(measure(parser.parse_args().data))
