"""Many sessions one after another over a tiny corpus: neither memory nor the time of one should grow.

CPU time is that of `serve` alone. Unlike the time on the clock, other work on the machine hardly moves it.
"""

import asyncio
from statistics import median

from benchmarks.serving.bench import (
    finished,
    installation,
    parser,
    row,
    sources_apart,
    table,
    without_typesetting,
)
from tests.standins.slack import SlackStandIn

_PARTS = 20
# As little research as will make a report, so that what the database costs is not lost in it.
_QUESTION = "Does celecoxib help fibromyalgia?"
_SETTINGS = {"DEEPBONER_MAX_ROUNDS": "1", "DEEPBONER_SOURCES": "pubmed"}


async def measure(sessions, side_by_side):
    async with (
        sources_apart() as sources,
        SlackStandIn() as slack,
        installation(sources.env, slack.env, _SETTINGS) as deployment,
    ):
        without_typesetting(deployment)
        serve = await deployment.start("serve")
        await _in_a_row(slack, 2)
        each = max(1, sessions // _PARTS // side_by_side)
        table(("Sessions so far", "Median time of one", "CPU of one", "Memory", "Database"))
        for part in range(1, _PARTS + 1):
            cpu = serve.cpu_seconds()
            lines = await asyncio.gather(*(_in_a_row(slack, each) for _ in range(side_by_side)))
            seconds = [one for line in lines for one in line]
            size = (deployment.folder / "home" / "deepboner.sqlite").stat().st_size
            row(
                part * len(seconds),
                f"{median(seconds):.2f} s",
                f"{(serve.cpu_seconds() - cpu) / len(seconds) * 1000:.0f} ms",
                f"{serve.megabytes():.0f} MB",
                f"{size / 10**6:.1f} MB",
            )


async def _in_a_row(slack, count):
    seconds = []
    for _ in range(count):
        sent = await slack.mention(_QUESTION)
        seconds.append((await finished(slack, sent)).at - sent.at)
    return seconds


if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("--sessions", type=int, default=2000)
    options.add_argument("--side-by-side", type=int, default=1, help="rows at once, to finish sooner")
    asyncio.run(measure(**vars(options.parse_args())))
