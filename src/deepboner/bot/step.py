"""What one step of a session, of whatever kind, hands back to be committed."""

from dataclasses import dataclass, field
from typing import Literal

from pydantic import BaseModel

from deepboner.bot.messages import Reply


@dataclass
class Step:
    state: BaseModel | None = None
    """None keeps the stored one."""
    replies: list[Reply] = field(default_factory=list)
    then: Literal["running", "idle", "declined"] = "running"
    """`running` asks for another step."""
    scrub: bool = False
    """The state that this one replaces held something private, so wipe it from the database's log too."""
