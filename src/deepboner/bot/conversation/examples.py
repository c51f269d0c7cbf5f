"""The help message. It imports little, so that the terminal can show it at once."""

import re

from deepboner.research.prose import Block, bold, bullet, code, note, paragraph

QUESTIONS = (
    "What existing drugs might help treat long COVID fatigue?",
    "Is there evidence for metformin in Alzheimer's disease?",
    "Which diabetes drugs have been tried in Parkinson's disease?",
)
_HELP = re.compile(r"(?:help(?: me)?|examples?|usage|hi|hello|hey|what can you do)?", re.IGNORECASE)


def asks_for_help(text: str) -> bool:
    return bool(_HELP.fullmatch(text.strip(" \t\r\n/-?!.,:")))


def examples() -> list[Block]:
    return [
        paragraph(bold("Ask me which existing drugs might help a condition."), " For example:"),
        *(bullet(question) for question in QUESTIONS),
        paragraph("Begin with ", code("deep"), " for a longer investigation."),
        paragraph(
            "In the thread, ask a follow-up such as “what about duloxetine?”, or say ", code("stop"), "."
        ),
        note("Every claim stands on a quoted sentence. This is research support, not medical advice."),
    ]
