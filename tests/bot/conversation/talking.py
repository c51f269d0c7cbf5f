"""A finished session's thread, the files that people attach to it, and all that a database holds."""

import zlib

import sqlalchemy as sa
import typst

from deepboner.bot.conversation.jobs import JOBS
from deepboner.research.state import State

QUESTION = "What existing drugs might help treat fibromyalgia?"
RIS = (
    b"TY  - JOUR\nAU  - Quokka, Q\nPY  - 2025\nTI  - Ketamine for fibromyalgia: a randomised trial\n"
    b"AB  - We randomised 180 adults with fibromyalgia to ketamine or placebo. Ketamine significantly "
    b"reduced pain compared with placebo (p=0.01).\nER  - \n"
)


def manuscript():
    source = (
        "#text(20pt)[Baclofen for fibromyalgia in the Wombat randomised trial]\n\nAbstract\n\n"
        "We randomised 240 adults with fibromyalgia to baclofen or placebo. Baclofen significantly reduced "
        "pain compared with placebo (p=0.002)."
    )
    return typst.compile(source.encode(), ignore_system_fonts=True)


class Thread:
    def __init__(self, bot, chat, place):
        self.bot, self.chat, self.place = bot, chat, place

    @classmethod
    async def ask(cls, bot, chat, question=QUESTION, where="general", **fields):
        thread = cls(bot, chat, await chat.mention(question, where, **fields))
        await bot.settled()
        return thread

    async def say(self, text, **fields):
        """Each of these returns what the bot then posts in the thread."""
        return await self._after(self.chat.send(text, self.place, **fields))

    async def press(self, label, **fields):
        return await self._after(self.chat.press(self.place, label, **fields))

    async def scheduled(self):
        return await self._after(run_jobs(self.bot))

    async def state(self):
        sessions = self.bot.services.sessions
        return await sessions.load(await sessions.at(self.place), State)

    async def _after(self, act):
        before = len(self.chat.texts(self.place))
        await act
        await self.bot.settled()
        return "\n".join(self.chat.texts(self.place)[before:])


async def run_jobs(bot):
    for job in JOBS:
        await job.run(bot.services)


async def everything_stored(database):
    """Every value of every table, DBOS's included, unpacked and in lower case."""

    def read(connection):
        tables = sa.inspect(connection).get_table_names()
        rows = (row for name in tables for row in connection.execute(sa.text(f'SELECT * FROM "{name}"')))
        return [value for row in rows for value in row]

    async with database.read() as connection:
        return "\n".join(map(_unpacked, await connection.run_sync(read))).lower()


def _unpacked(value):
    if not isinstance(value, bytes):
        return str(value)
    try:
        return zlib.decompress(value).decode(errors="replace")
    except zlib.error:
        return value.decode(errors="replace")
