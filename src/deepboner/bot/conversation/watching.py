"""`watch`, `unwatch` and `recheck`, and how a session's watch is described."""

import re
from asyncio import to_thread
from datetime import UTC, datetime

from deepboner.bot.conversation.replies import after_the_run, button, latest_state, plain
from deepboner.bot.conversation.results import version_buttons
from deepboner.bot.messages import Reply
from deepboner.bot.store.watches import WEEK_DAYS, YEAR, Watch, Watches, days_after
from deepboner.bot.turn import Turn
from deepboner.research.changes.rechecking import marks_of, recheck, with_news
from deepboner.research.prose import Block, code, note, paragraph
from deepboner.research.report.wording import count

_MONTH_DAYS = 30
_SCHEDULE = ("until", "recheck_due", "search_days", "search_due")


async def watch(turn: Turn, text: str) -> None:
    if not _can_be_told(turn):
        turn.say(
            plain(
                "I can watch only a chat thread. Here, say ",
                code("recheck"),
                " or ",
                code("dig deeper"),
                " when you come back.",
            )
        )
        return
    watches, now = Watches(turn.services.database), turn.services.clock().timestamp()
    watch = await watches.of(turn.current)
    watch.search_days = _MONTH_DAYS if re.search("month", text, re.IGNORECASE) else WEEK_DAYS
    watch.search_due, watch.until = days_after(now, watch.search_days), now + YEAR
    turn.also(lambda connection: watches.put(connection, watch, *_SCHEDULE))
    other = "weekly" if watch.search_days == _MONTH_DAYS else "monthly"
    buttons = [button(turn, f"Watch {other}", f"watch {other}"), button(turn, "Unwatch", "unwatch")]
    most = (
        "Weekly is the most often that I look. " if re.search(r"daily|\bday\b", text, re.IGNORECASE) else ""
    )
    turn.say(plain(most, _promise(watch), " I will post only when something has changed.", buttons=buttons))


async def unwatch(turn: Turn, _text: str) -> None:
    watches = Watches(turn.services.database)
    watch = await watches.of(turn.current)
    watch.until, watch.search_days, watch.search_due = 0, None, None
    turn.also(lambda connection: watches.put(connection, watch, *_SCHEDULE))
    ended = "I will no longer search again or recheck for retractions here. "
    turn.say(plain(ended, code("watch"), " starts both again."))


async def recheck_now(turn: Turn, _text: str) -> None:
    if after_the_run(turn):
        return
    state = await latest_state(turn)
    marks = await to_thread(marks_of, state)
    fresh = await recheck(turn.services.sources, marks)
    after, blocks = await to_thread(with_news, state, fresh)
    unchecked = fresh.unchecked(marks)
    gap = [paragraph(f"I could not check {count(unchecked, 'record')}.")] if unchecked else []
    if blocks:
        turn.update(after)
        turn.say(Reply(blocks=blocks + gap, buttons=version_buttons(turn.current)))
    elif checked := len(marks) - unchecked:
        turn.say(
            Reply(blocks=[paragraph(f"I checked {count(checked, 'cited record')} and found no news."), *gap])
        )
    else:
        turn.say(Reply(blocks=gap or [paragraph("This report cites no record that I can check.")]))


async def describe(turn: Turn) -> list[Block]:
    if not _can_be_told(turn):
        return []
    watch = await Watches(turn.services.database).of(turn.current)
    if watch.until <= turn.services.clock().timestamp():
        return [note("Not watched: its records are no longer rechecked.")]
    last = f" Last rechecked on {day(watch.checked)}." if watch.checked else ""
    gap = (
        f" The latest recheck could not check {count(watch.unchecked, 'record')}." if watch.unchecked else ""
    )
    failed = " The latest search failed, and will be tried again." if watch.failed_searches else ""
    return [note(_promise(watch), last, gap, failed)]


def day(time: float) -> str:
    date = datetime.fromtimestamp(time, UTC)
    return f"{date.day} {date:%B %Y}"


def _promise(watch: Watch) -> str:
    period = "monthly" if watch.search_days == _MONTH_DAYS else "weekly"
    searches = f"run the searches again {period} and " if watch.search_days else ""
    return f"Until {day(watch.until)} I {searches}recheck the cited records every week."


def _can_be_told(turn: Turn) -> bool:
    """A station whose name has a colon ends with its process, as the terminal's does."""
    return ":" not in turn.station.name
