"""The help message. It imports little, so that the terminal can show it at once."""

import re
from collections.abc import Mapping

from deepboner.research.prose import Block, bold, bullet, code, note, paragraph

QUESTIONS = (
    "What existing drugs might help treat long COVID fatigue?",
    "Is there evidence for metformin in Alzheimer's disease?",
    "Which diabetes drugs have been tried in Parkinson's disease?",
)
_STEERING = {
    "The search": ("stop", "status", "dig deeper into naltrexone", "sources"),
    "The evidence": ("exclude pregabalin", "correct PMID 12345678 to no effect", "add NCT01234567", "undo"),
    "Limits": ("only RCTs", "humans only", "since 2020"),
    "Files": ("report", "export ris", "export csv"),
    "Later": ("watch monthly", "unwatch", "recheck", "history gout", "forget"),
    "Another question": ("new: what might help gout?",),
}
_IN_A_CASE = {
    "Terms": ("add ataxia", "remove hypotonia", "no seizures", "sex: female", "undo", "terms"),
    "The ranking": ("why MECP2?", "what should I look for next?", "differential", "top 20", "variants"),
    "Files": ("export pdf", "export csv", "export phenopacket"),
    "Next": ("treatments for MECP2", "genes: another patient's findings", "forget"),
}
_HELP = re.compile(r"(?:help(?: me)?|examples?|usage|hi|hello|hey|what can you do)?", re.IGNORECASE)


def asks_for_help(text: str) -> bool:
    return bool(_HELP.fullmatch(text.strip(" \t\r\n/-?!.,:")))


def examples() -> list[Block]:
    return [
        paragraph(bold("Ask me which existing drugs might help a condition."), " For example:"),
        *(bullet(question) for question in QUESTIONS),
        paragraph("Begin with ", code("deep"), " for a longer investigation."),
        paragraph(
            "For a rare-disease case, begin with ",
            code("genes"),
            " and describe the findings or give HPO ids.",
        ),
        paragraph(
            "In the thread, ask a follow-up such as “what about duloxetine?”, or say ",
            code("help"),
            " to see how to steer. ",
            code("history"),
            " finds past research.",
        ),
        note("Every claim stands on a quoted sentence. This is research support, not medical advice."),
    ]


def thread_examples() -> list[Block]:
    return [
        paragraph(bold("Ask a follow-up, or steer in plain words."), " For example:"),
        bullet("“what dose did they use?”, “is any trial recruiting?”, “compare the first two”"),
        *_commands(_STEERING),
        note("You can also attach a PDF or RIS file. In a channel, mention me if I miss something."),
    ]


def case_examples() -> list[Block]:
    return [
        paragraph(bold("Correct the case, or ask about it, in plain words."), " For example:"),
        *_commands(_IN_A_CASE),
        note("You can also attach a term list, a phenopacket, or an annotated VCF together with its PED."),
    ]


def _commands(by_purpose: Mapping[str, tuple[str, ...]]) -> list[Block]:
    return [
        bullet(f"{purpose}: ", *[part for command in commands for part in (", ", code(command))][1:])
        for purpose, commands in by_purpose.items()
    ]
