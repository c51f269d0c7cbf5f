"""The acknowledgement, the first reply and the memory of an idle `serve`, on Slack and Discord together."""

import asyncio
from statistics import median

from benchmarks.serving.bench import QUESTION, finished, installation, parser, sources_apart, table
from tests.standins.discord import DiscordStandIn
from tests.standins.slack import SlackStandIn


async def measure(questions, data):
    async with (
        sources_apart(data) as sources,
        SlackStandIn() as slack,
        DiscordStandIn() as discord,
        installation(sources.env, slack.env, discord.env) as deployment,
    ):
        serve = await deployment.start("serve")
        await asyncio.sleep(2)
        at_start, rows = serve.megabytes(), []
        for chat in (slack, discord):
            acks, replies = zip(*[await _ask(chat) for _ in range(questions)], strict=True)
            rows += [_row(f"{chat.name}: ack", acks, 100), _row(f"{chat.name}: first reply", replies, 1000)]
        await asyncio.sleep(2)
        table(
            ("Measure", "Median", "Worst", "Target"),
            *rows,
            ("idle memory at start", "", f"{at_start:.0f} MB", "400 MB"),
            (f"idle memory after {2 * questions} sessions", "", f"{serve.megabytes():.0f} MB", "400 MB"),
        )


async def _ask(chat):
    sent = await chat.command(QUESTION)
    ack = await chat.acked(sent)
    await finished(chat, sent)
    return ack, chat.messages(sent.thread)[0].at - sent.at


def _row(name, seconds, target):
    return name, f"{median(seconds) * 1000:.0f} ms", f"{max(seconds) * 1000:.0f} ms", f"{target} ms"


if __name__ == "__main__":
    options = parser(__doc__, data=True)
    options.add_argument("--questions", type=int, default=5, help="on each platform")
    asyncio.run(measure(**vars(options.parse_args())))
