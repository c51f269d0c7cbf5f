"""A case's result as replies: its card and its files."""

import logging
import re
from asyncio import to_thread

from deepboner.bot.conversation.replies import button, plain
from deepboner.bot.conversation.results import formats_in
from deepboner.bot.messages import File, Reply
from deepboner.bot.turn import Turn
from deepboner.research.genetics.case import CaseResult
from deepboner.research.genetics.matches import GeneMatch
from deepboner.research.genetics.output.exports import CaseFormat, export_case, formats_for
from deepboner.research.genetics.output.summary import summary
from deepboner.research.prose import note
from deepboner.research.report.pdf import TypesettingError

log = logging.getLogger(__name__)

_OFFERED: dict[CaseFormat, str] = {
    "pdf": "PDF",
    "csv": "Genes CSV",
    "variants": "Variants CSV",
    "phenopacket": "Phenopacket",
}


def leaders(result: CaseResult) -> list[GeneMatch]:
    """In the order of the summary, which puts genes with a suspect variant first."""
    suspects = [c.phenotype for c in result.variants.candidates if c.phenotype] if result.variants else []
    return list({match.gene: match for match in [*suspects, *result.genes]}.values())


def card(turn: Turn, result: CaseResult) -> Reply:
    if not (ranked := leaders(result)):
        return Reply(blocks=summary(result))
    offers = {
        f"Treatments for {ranked[0].gene}": f"treatments for {ranked[0].gene}",
        **{_OFFERED[format]: f"export {format}" for format in _OFFERED if format in formats_for(result)},
    }
    buttons = [button(turn, label, command) for label, command in offers.items()]
    return Reply(blocks=summary(result), buttons=buttons, card=True)


async def files(turn: Turn, result: CaseResult, formats: list[CaseFormat]) -> list[Reply]:
    made, replies = [], []
    for format in formats:
        try:
            export = await to_thread(export_case, result, format, turn.services.clock())
        except TypesettingError:
            log.exception("A case's PDF was not made.")
            replies.append(
                Reply(blocks=[note("I could not make the PDF, so here is the report as Markdown.")])
            )
            export = await to_thread(export_case, result, "md", turn.services.clock())
        made.append(File(name=export.name, media_type=export.media_type, content=export.content))
    return [*replies, Reply(files=made)]


async def send_export(turn: Turn, result: CaseResult, text: str) -> None:
    available, wanted = formats_for(result), _formats_in(text.lower())
    if result.error:
        turn.say(plain(result.error))
    elif wanted and set(wanted) <= set(available):
        turn.say(*await files(turn, result, wanted))
    else:
        lacking = "This case has no variants. " if "variants" in wanted else ""
        choices = [button(turn, _OFFERED[f], f"export {f}") for f in _OFFERED if f in available]
        turn.say(plain(lacking, "Which file would you like? There are json and md too.", buttons=choices))


def _formats_in(text: str) -> list[CaseFormat]:
    named = formats_in(text)
    of_variants, is_packet = "variant" in text, "phenopacket" in text
    wanted: dict[CaseFormat, bool] = {
        "pdf": "pdf" in named or (not named and bool(re.search(r"\breport\b", text))),
        "md": "md" in named,
        "csv": ("csv" in named and not of_variants) or ("gene" in text and set(named) <= {"csv"}),
        "variants": of_variants and set(named) <= {"csv"},
        "phenopacket": is_packet,
        "json": "json" in named and not is_packet,
    }
    return [format for format, is_wanted in wanted.items() if is_wanted]
