"""`kill -9` at random moments, while sources and both platforms fail at random too.

A question counts once the platform has it (a Slack mention, which Slack sends again) or the bot has
acknowledged it (a Discord command). Every thread also gets a follow-up, often while the bot is down.
"""

import asyncio
import random
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field

from benchmarks.serving.bench import QUESTION, installation, parser, table
from tests.standins.discord import DiscordStandIn
from tests.standins.memory import until
from tests.standins.slack import SlackStandIn
from tests.standins.sources.server import StandIn

FOLLOW_UP = "what about duloxetine?"
FAULT_RATE = 0.1
_MOST_UNFINISHED = 4
_DURING_START = 0.1


@dataclass(eq=False)
class Asked:
    chat: object
    sent: object
    mark: str
    followed_up: bool = False

    def openings(self):
        return [m for m in self.chat.log if m.author == "DeepBoner" and self.mark in m.text and not m.card]

    def answers(self):
        messages = self.chat.messages(self.sent.thread) if self.sent.thread else []
        files = next((at for at, message in enumerate(messages) if message.files), len(messages))
        return [message for message in messages[files + 1 :] if "duloxetine" in message.text.lower()]

    def doubles(self):
        messages = self.chat.messages(self.sent.thread) if self.sent.thread else []
        kinds = Counter(_kind(message) for message in messages)
        return sum(kinds.values()) - len(kinds) + max(0, len(self.openings()) - 1)

    def in_order(self):
        kinds = [_kind(message) for message in self.chat.messages(self.sent.thread)]
        rounds = [f"Round {n + 1}" for n in range(sum(kind.startswith("Round") for kind in kinds))]
        found = [kind for kind in kinds if kind in (*rounds, "card", "files")]
        if found != [*rounds, "card", "files"]:
            print("Out of order:", self.chat.name, [kind[:30] for kind in kinds])
        return found == [*rounds, "card", "files"]


@dataclass
class Tally:
    sessions: int
    messages: int
    lost: list = field(repr=False)
    doubled: int
    out_of_order: int
    logs: str = field(repr=False)


async def run(kills, *, seed=0, postgres=None, patience=180):
    chance = random.Random(seed)
    # With no cache, every session really searches.
    settings = {"DEEPBONER_CACHE_MB": "0"}
    with StandIn(latency=0.03, fault_rate=FAULT_RATE) as sources:
        async with (
            SlackStandIn() as slack,
            DiscordStandIn() as discord,
            installation(sources.env, slack.env, discord.env, settings, postgres=postgres) as deployment,
        ):
            for chat in (slack, discord):
                chat.chaos(FAULT_RATE, seed)
            people = People(slack, discord, chance)
            async with asyncio.TaskGroup() as group:
                following = group.create_task(people.follow_up())
                await _kill(
                    deployment,
                    people,
                    kills,
                    ["serve", "worker"] if postgres else ["serve"],
                    lambda: len(sources.requests) + 4 * (len(slack.log) + len(discord.log)),
                )
                await people.settle(patience)
                following.cancel()
            done = [one for one in people.asked if one.answers()]
            return Tally(
                sessions=len(people.asked),
                messages=sum(m.author == "DeepBoner" for chat in (slack, discord) for m in chat.log),
                lost=[
                    (one.chat.name, one.mark, one.sent.thread and one.chat.text(one.sent.thread))
                    for one in people.asked
                    if one not in done
                ],
                doubled=sum(one.doubles() for one in people.asked),
                out_of_order=sum(not one.in_order() for one in done),
                logs="".join(process.log for process in deployment.processes),
            )


async def _kill(deployment, people, kills, roles, activity):
    """Moments are drawn by work done and not by the clock, so that a slow machine is tried as hard."""
    chance = people.chance
    running = {role: await deployment.start(role, ready=False) for role in roles}
    for _ in range(kills):
        victim = chance.choice(roles)
        if chance.random() < _DURING_START:
            await asyncio.sleep(chance.uniform(0, 4))
        else:
            for process in running.values():
                await process.logged("Ready")
            # Sessions that are killed again and again pause. Let them end, so that kills hit live work.
            with suppress(AssertionError):
                await until(people.have_room)
            enough = activity() + chance.randint(1, 40)
            for _ in range(chance.randint(1, 2)):
                await people.ask()
            with suppress(AssertionError):
                await until(lambda enough=enough: activity() >= enough, patience=10)
            await asyncio.sleep(chance.choice([0, chance.uniform(0, 0.3)]))
        await running[victim].kill()
        running[victim] = await deployment.start(victim, ready=False)


class People:
    def __init__(self, slack, discord, chance):
        self.chance = chance
        self._chats = (slack, discord)
        self._sent = []

    @property
    def asked(self):
        return [one for one in self._sent if one.sent.message or one.sent.ack_seconds is not None]

    def have_room(self):
        return sum(not one.answers() for one in self.asked) < _MOST_UNFINISHED

    async def ask(self):
        chat, mark = self._chats[len(self._sent) % 2], f"({len(self._sent)})"
        send = chat.mention if chat.name == "slack" else chat.command
        self._sent.append(
            Asked(chat, await send(f"{QUESTION} {mark}", by=f"person{len(self._sent) % 5}"), mark)
        )

    async def follow_up(self):
        while True:
            await asyncio.sleep(0.5)
            for one in self.asked:
                if not one.followed_up and one.openings() and random.random() < 0.3:
                    try:
                        thread = await one.chat.thread_of(one.sent, containing=one.mark, patience=0)
                    except AssertionError:
                        continue  # The opening is there, and its thread not yet.
                    one.followed_up = True
                    await one.chat.reply(thread, FOLLOW_UP, by="bob")

    async def settle(self, patience):
        for _ in range(patience):
            await asyncio.sleep(1)
            if all(one.answers() for one in self.asked):
                break
        # A double would come just after the message that it repeats.
        await asyncio.sleep(3)


def _kind(message):
    if message.files or message.card:
        return "files" if message.files else "card"
    return numbered[0] if (numbered := re.match(r"Round \d+", message.text)) else message.text


async def main(kills, seed, database, server):
    rows = []
    for name in database or (["sqlite", "postgres"] if server else ["sqlite"]):
        if name == "postgres" and not server:
            raise SystemExit("PostgreSQL needs --server.")
        tally = await run(kills, seed=seed, postgres=server if name == "postgres" else None)
        for lost in tally.lost:
            print("Lost:", *lost)
        print(
            *Counter(re.findall(r'"level": "error".*?"message": ("[^"]*".{0,600})', tally.logs)).items(),
            sep="\n",
        )
        rows.append(
            (name, kills, tally.sessions, tally.messages, len(tally.lost), tally.doubled, tally.out_of_order)
        )
    table(("Database", "Kills", "Sessions", "Messages", "Lost", "Doubled", "Out of order"), *rows)


if __name__ == "__main__":
    options = parser(__doc__, postgres=True)
    options.add_argument("--kills", type=int, default=100, help="on each database; a kill takes about 6 s")
    options.add_argument("--seed", type=int, default=0)
    options.add_argument("--database", choices=["sqlite", "postgres"], action="append")
    asyncio.run(main(**vars(options.parse_args())))
