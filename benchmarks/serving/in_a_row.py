"""Many sessions one after another over a tiny corpus: neither memory nor the time of one should grow."""

import asyncio
from statistics import median

from benchmarks.serving.bench import QUESTION, finished, installation, parser, sources_apart, table
from tests.standins.slack import SlackStandIn

_PARTS = 5


async def measure(sessions, side_by_side):
    settings = {"DEEPBONER_MAX_ROUNDS": "1", "DEEPBONER_SOURCES": "pubmed,clinicaltrials"}
    async with (
        sources_apart() as sources,
        SlackStandIn() as slack,
        installation(sources.env, slack.env, settings) as deployment,
    ):
        serve = await deployment.start("serve")
        await _in_a_row(slack, 3)
        rows, each = [], max(1, sessions // _PARTS // side_by_side)
        for part in range(1, _PARTS + 1):
            cpu = serve.cpu_seconds()
            lines = await asyncio.gather(*(_in_a_row(slack, each) for _ in range(side_by_side)))
            seconds = [one for line in lines for one in line]
            size = (deployment.folder / "home" / "deepboner.sqlite").stat().st_size
            rows.append(
                (
                    part * len(seconds),
                    f"{median(seconds):.2f} s",
                    f"{(serve.cpu_seconds() - cpu) / len(seconds):.2f} s",
                    f"{serve.megabytes():.0f} MB",
                    f"{size / 10**6:.1f} MB",
                )
            )
        table(("Sessions so far", "Median time of one", "CPU of one", "Memory", "Database"), *rows)


async def _in_a_row(slack, count):
    seconds = []
    for _ in range(count):
        sent = await slack.mention(QUESTION)
        seconds.append((await finished(slack, sent)).at - sent.at)
    return seconds


if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("--sessions", type=int, default=2000)
    options.add_argument("--side-by-side", type=int, default=1, help="rows at once, to finish sooner")
    asyncio.run(measure(**vars(options.parse_args())))
