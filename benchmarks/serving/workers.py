"""Throughput of 1, 2 and 4 workers on PostgreSQL, with a model so slow that slots are the limit."""

import asyncio
import time

from benchmarks.serving.bench import (
    QUESTION,
    finished,
    installation,
    parser,
    row,
    sources_apart,
    table,
    without_typesetting,
)
from tests.standins.model import ModelServer
from tests.standins.slack import SlackStandIn

SLOTS = 4
# With no cache, every session pays for its own calls.
SETTINGS = {"DEEPBONER_SLOTS": str(SLOTS), "DEEPBONER_CACHE_MB": "0", "DEEPBONER_MAX_ROUNDS": "1"}


async def measure(workers, waves, latency, server):
    if not server:
        raise SystemExit("This needs a PostgreSQL server: give --server.")
    table(("Workers", "Sessions", "Time", "Sessions a minute", "Against the first"))
    first = None
    for count in workers:
        sessions = count * SLOTS * waves
        seconds = await _time(count, sessions, latency, server)
        rate = 60 * sessions / seconds
        first = first or rate
        row(count, sessions, f"{seconds:.0f} s", f"{rate:.1f}", f"{rate / first:.2f}")


async def _time(workers, sessions, latency, server):
    with ModelServer() as model:
        async with (
            sources_apart() as sources,
            SlackStandIn() as slack,
            installation(
                sources.env, slack.env, model.environment("openai-chat"), SETTINGS, postgres=server
            ) as site,
        ):
            without_typesetting(site)
            await asyncio.gather(
                site.start("serve", "--no-sessions"), *(site.start("worker") for _ in range(workers))
            )
            model.latency = latency
            began = time.monotonic()
            asked = [await slack.mention(QUESTION, by=f"person{number}") for number in range(sessions)]
            return max([(await finished(slack, sent)).at for sent in asked]) - began


if __name__ == "__main__":
    options = parser(__doc__, postgres=True)
    options.add_argument("--workers", type=int, nargs="+", default=[1, 2, 4])
    options.add_argument("--waves", type=int, default=2, help="sessions for each slot")
    options.add_argument("--latency", type=float, default=4, help="seconds for one model call")
    asyncio.run(measure(**vars(options.parse_args())))
