"""Past sessions, for a page or a message that only the asker sees."""

import re

import sqlalchemy as sa

from deepboner.bot.conversation.phrases import pattern
from deepboner.bot.messages import Person, Reply
from deepboner.bot.platform import Platform
from deepboner.bot.services import Services
from deepboner.bot.store.sessions import Session
from deepboner.bot.store.tables import sessions
from deepboner.bot.turn import Turn
from deepboner.research.agents.question_words import is_filler
from deepboner.research.prose import Block, Span, bullet, code, heading, link, note, paragraph
from deepboner.research.report.wording import shorten

_MOST = 15
# Each costs a request to the platform, to learn whether the asker may see it.
_MOST_EXAMINED = 200
_MOST_WORDS = 6
_REQUEST = re.compile(
    r"history|show|list|give|tell|find|search(?:es|ed)?|past|previous(?:ly)?|earlier|old(?:er)?|prior|recent|other"
    r"|sessions?|questions|reports|threads|queries|investigations|research(?:ed)?|work|ask(?:ed)?|look(?:ed)?"
    r"|before|already|all|my|our|me|us|we|i|see|get|did|have|were|where|into|up"
)


async def answer(turn: Turn, text: str) -> None:
    words = [
        word
        for word in re.findall(r"[^\W_]+", re.sub(r"['’]s\b", "", text.lower()))
        if not (_REQUEST.fullmatch(word) or is_filler(word) or pattern("parts", "closing").fullmatch(word))
    ]
    message = turn.message
    turn.whisper(await history(turn.services, turn.platform, message.place.space, message.sender, words))


async def history(
    services: Services, platform: Platform, space: str, person: Person, words: list[str] | None = None
) -> Reply:
    words, lines = (words or [])[:_MOST_WORDS], list[Block]()
    # A Discord DM belongs to no server.
    here = sessions.c.space.in_((space, "")) if space else sa.true()
    found = await services.sessions.find(
        sessions.c.platform == platform.name,
        here,
        sessions.c.status != "declined",
        sa.or_(~sessions.c.direct, sessions.c.asker_id == person.id),
        *(sessions.c.title.icontains(word, autoescape=True) for word in words),
        limit=_MOST_EXAMINED,
    )
    for session in [] if person.outsider and not services.settings.deepboner_serve_outsiders else found:
        if len(lines) <= _MOST and await platform.can_read(session.place, person):
            lines.append(_line(session, await platform.link(session.place), person))
    nothing = f"No session that you can see mentions “{' '.join(words)}”." if words else "Nothing yet."
    blocks = [heading("Past research"), *(lines[:_MOST] or [paragraph(nothing)])]
    if len(lines) > _MOST or len(found) == _MOST_EXAMINED:
        blocks.append(note("These are the latest. Add words to find older ones: ", code("history gout"), "."))
    return Reply(blocks=blocks)


def _line(session: Session, url: str | None, person: Person) -> Block:
    facts = [f"{session.created.day} {session.created:%b %Y}"]
    facts += [session.asker.name] if session.asker.id != person.id else []
    facts += ["running"] if session.busy else []
    # Where there are no links, the id is what reopens it.
    handle: list[str | Span] = [] if url else [code(session.id), " "]
    return bullet(*handle, link(shorten(session.title, 120), url), f" · {', '.join(facts)}")
