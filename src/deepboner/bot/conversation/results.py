"""A report as replies: the card first, and the files last and together, since an upload can be overtaken."""

import logging
import re
from asyncio import to_thread
from collections.abc import Iterable

from deepboner.bot.conversation.replies import after_the_run, button, latest_state, plain
from deepboner.bot.messages import Button, File, Reply
from deepboner.bot.store.sessions import Session
from deepboner.bot.turn import Turn
from deepboner.research.prose import note
from deepboner.research.report.assemble import assemble
from deepboner.research.report.formats import Format, export
from deepboner.research.report.pdf import TypesettingError
from deepboner.research.report.report import Report
from deepboner.research.report.summary import summary

log = logging.getLogger(__name__)

_CARD_BUTTONS = {"Dig deeper": "dig deeper", "Sources": "sources", "Export": "export", "Watch": "watch"}
_FORMAT_NAMES: dict[Format, str] = {
    "pdf": "pdf",
    "ris": "ris|endnote|zotero|mendeley",
    "bibtex": "bib ?tex|bib|latex",
    "csv": "csv|excel|xlsx?|spreadsheet",
    "json": "json",
    "md": "md|markdown",
    "png": "png|evidence map",
}
_OFFERED = ("PDF", "RIS", "BibTeX", "CSV", "JSON")


async def result_card(report: Report, session: Session) -> Reply:
    offers = {"Try again": "dig deeper"} if report.outcome == "sources_unavailable" else _CARD_BUTTONS
    buttons = [Button(label=label, command=command, session=session.id) for label, command in offers.items()]
    return Reply(blocks=await to_thread(summary, report), card=True, buttons=buttons)


async def result_files(report: Report, formats: Iterable[Format]) -> list[Reply]:
    files, replies = [], []
    for format in formats:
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


def formats_in(text: str) -> list[Format]:
    return [name for name, words in _FORMAT_NAMES.items() if re.search(rf"\b(?:{words})\b", text, re.I)]


async def send_export(turn: Turn, text: str) -> None:
    formats = formats_in(text)
    if not formats and not re.search(r"\b(?:report|summary)\W*(?:again|please|$)", text, re.IGNORECASE):
        choices = [button(turn, name, f"export {name.lower()}") for name in _OFFERED]
        turn.say(
            plain("I can export pdf, ris, bibtex, csv, json or md. Which would you like?", buttons=choices)
        )
    elif not after_the_run(turn):
        report = await to_thread(assemble, await latest_state(turn))
        if not formats:
            turn.say(await result_card(report, turn.current))
        files = await result_files(report, formats or turn.services.report_files)
        turn.say(*files or ([plain("There is no candidate to draw.")] if formats else []))


def version_buttons(session: Session) -> list[Button]:
    return [Button(label="Updated report", command="report", session=session.id)]
