"""A report as replies: the card first, and the files last and together, since an upload can be overtaken."""

import logging
from asyncio import to_thread

from deepboner.bot.messages import File, Reply
from deepboner.bot.services import Services
from deepboner.research.prose import note
from deepboner.research.report.formats import export
from deepboner.research.report.pdf import TypesettingError
from deepboner.research.report.report import Report
from deepboner.research.report.summary import summary

log = logging.getLogger(__name__)


async def result_card(report: Report) -> Reply:
    return Reply(blocks=await to_thread(summary, report), card=True)


async def result_files(services: Services, report: Report) -> list[Reply]:
    files, replies = [], []
    for format in services.report_files:
        if format == "png" and not report.candidates:
            continue
        try:
            made = await to_thread(export, report, format)
        except TypesettingError:
            log.exception("The %s was not made.", format)
            replies.append(
                Reply(blocks=[note(f"I could not make the {format.upper()} file of this report.")])
            )
        else:
            files.append(File(name=made.name, media_type=made.media_type, content=made.content))
    return [*replies, Reply(files=files)] if files else replies
