"""A conversation and a kind of session that only count, for tests of the machinery under them."""

import asyncio
from collections import defaultdict

from pydantic import BaseModel

from deepboner.bot.messages import File, Reply
from deepboner.bot.step import Step
from deepboner.research.prose import paragraph


class Count(BaseModel):
    name: str
    done: int = 0


def reply(text):
    return Reply(blocks=[paragraph(text)])


class Counting:
    """A message outside a session starts one, which says 1, 2 and 3. `steps` lists each step begun."""

    def __init__(self, monkeypatch):
        from deepboner.bot.conversation.kinds import KINDS

        monkeypatch.setitem(KINDS, "counting", self._advance)
        monkeypatch.setattr("deepboner.bot.running.turns.respond", self._respond)
        monkeypatch.setattr("deepboner.bot.running.desk.is_for_bot", lambda message, _: "?" in message.text)
        self.steps = []
        self.failing = set()
        self._gates = defaultdict(asyncio.Event)
        self._held = set()

    def hold(self, name, step=1):
        self._held.add((name, step))

    def release(self, name, step=1):
        self._gates[name, step].set()

    async def _advance(self, services, session):
        count = await services.sessions.load(session, Count)
        count.done += 1
        self.steps.append(step := (count.name, count.done))
        if step in self._held:
            await self._gates[step].wait()
        if count.name in self.failing:
            raise ValueError(f"Cannot count {count.name}")
        return Step(count, [reply(str(count.done))], "idle" if count.done >= 3 else "running")

    async def _respond(self, turn):
        text = turn.message.text
        if text in self.failing and turn.session:
            raise ValueError(f"Cannot answer {text}")
        if turn.session is None:
            await turn.start("counting", text, reply(text), Count(name=text))
        elif text == "rename":
            turn.update((await turn.load(Count)).model_copy(update={"name": "renamed"}))
        elif text == "again":
            turn.resume()
        elif text == "forget":
            turn.forget()
            turn.say(reply("forgotten"))
        elif text == "file":
            turn.say(
                Reply(files=[File(name="a.md", media_type="text/markdown", content=b"First.\n\nSecond.")])
            )
        elif text.endswith("?") and turn.session.busy:
            turn.later()
        else:
            turn.say(reply(f"re: {text}"))
