"""Retrieved text that addresses a machine is no evidence."""

from deepboner.research.evidence.wording import cue, fold


def is_instruction(sentence: str) -> bool:
    return bool(cue("changes.instruction").search(fold(sentence).lstrip(" \"'[(<*#")))
