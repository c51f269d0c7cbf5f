"""Whether a message opens a case. A question about drugs that merely mentions a gene does not."""

import re
from asyncio import to_thread
from dataclasses import dataclass

from deepboner.bot.conversation.cases.uploads import is_patient_file
from deepboner.bot.conversation.cases.wording import pattern
from deepboner.bot.messages import Incoming
from deepboner.research.evidence.conditions import find_conditions
from deepboner.research.evidence.drugs import find_drugs
from deepboner.research.genetics.inputs.ids import ids_in
from deepboner.research.genetics.on_demand import Genetics
from deepboner.research.privacy import describes_a_patient

KIND = "case"

_ENOUGH_TO_TELL = 20_000
_TERM_LISTS = (".txt", ".csv", ".tsv", ".json")


@dataclass(frozen=True)
class Opening:
    description: str
    here: bool = False
    """The asker chose the channel."""


def by_keyword(message: Incoming) -> Opening | None:
    text = message.text.strip()
    if not (keyword := pattern("opening", "keyword").match(text)):
        return None
    rest = text[keyword.end() :]
    start = rest[:_ENOUGH_TO_TELL]
    # "Genes involved in ALS: are any druggable?"
    is_of_drugs = pattern("opening", "asks_for_drugs").search(start) and not describes_a_patient(start)
    if is_of_drugs and message.kind != "command" and ":" not in keyword[0] and not ids_in(start):
        return None
    here = pattern("opening", "here").match(rest)
    return Opening(rest[here.end() :], here=True) if here else Opening(rest)


def brings_a_case(message: Incoming) -> bool:
    """HPO ids, or files that only a case can use."""
    text = message.text[:_ENOUGH_TO_TELL]
    is_of_drugs = pattern("opening", "asks_for_drugs").search(text) and not _asks_for_genes(text)
    if any(map(is_patient_file, message.uploads)) or (
        ids_in(text) and not (is_of_drugs and _has_subject(text))
    ):
        return True
    lists = [upload.name.lower() for upload in message.uploads if upload.name.lower().endswith(_TERM_LISTS)]
    # PubMed's exports are text files too.
    is_unexplained = not text.strip() and any(not name.endswith(".txt") for name in lists)
    return is_unexplained or bool(lists and pattern("opening", "asks_for_genes").search(text))


def _has_subject(text: str) -> bool:
    """It names a condition that can be researched as it stands, without a diagnosis first."""
    return any(not mention.symptom for mention in find_conditions(text, typed=True))


async def describes_a_case(message: Incoming, genetics: Genetics) -> bool:
    """It asks for genes or a diagnosis, and names findings to go by."""
    text = message.text.replace("’", "'")
    text = text if len(text) <= _ENOUGH_TO_TELL else f"{text[:_ENOUGH_TO_TELL]}\n{text[-500:]}"
    asked = [sentence for sentence in re.split(r"(?<=[.?!])\s|\n", text) if _asks_for_genes(sentence)]
    if not asked:
        return False
    is_of_a_patient = describes_a_patient(text) or bool(pattern("opening", "introduces").match(text))
    if not is_of_a_patient and (
        pattern("opening", "asks_for_drugs").search(text) or find_drugs(" ".join(asked))
    ):
        return False
    terms = await to_thread(lambda: genetics.geneticist().reader.read(text))
    return len(terms) >= (1 if is_of_a_patient else 2)


def _asks_for_genes(sentence: str) -> bool:
    genes = pattern("opening", "asks_for_genes").search(sentence)
    drugs = pattern("opening", "asks_for_drugs").search(sentence)
    return genes is not None and (drugs is None or genes.end() <= drugs.start())
