"""`deepboner serve` and `deepboner worker`."""

from functools import partial
from typing import Annotated

import typer


def serve(
    sessions: Annotated[bool, typer.Option(help="Also run sessions, or leave them to workers.")] = True,
) -> None:
    """Connect to Slack and Discord, and run sessions."""
    from deepboner.adapters.terminal.running import run
    from deepboner.adapters.terminal.service import serve_chat

    run(partial(serve_chat, advances=sessions), service=True)


def worker() -> None:
    """Run sessions only, for a `serve` on the same database."""
    from deepboner.adapters.terminal.running import run
    from deepboner.adapters.terminal.service import work

    run(work, service=True)
