"""Past sessions, for a page that only the asker sees."""

from deepboner.bot.messages import Person, Reply
from deepboner.bot.platform import Platform
from deepboner.bot.services import Services
from deepboner.bot.store.tables import sessions
from deepboner.research.prose import bullet, heading, link, paragraph
from deepboner.research.report.wording import shorten

_MOST = 15


async def history(services: Services, platform: Platform, space: str, person: Person) -> Reply:
    own = await services.sessions.find(
        sessions.c.platform == platform.name,
        sessions.c.space == space,
        sessions.c.asker_id == person.id,
        sessions.c.status != "declined",
        limit=_MOST,
    )
    lines = [
        bullet(
            link(shorten(session.title, 120), await platform.link(session.place)),
            f" {session.created:%d %b %Y}",
        )
        for session in own
        if await platform.can_read(session.place, person)
    ]
    return Reply(blocks=[heading("Your research"), *(lines or [paragraph("Nothing yet.")])])
