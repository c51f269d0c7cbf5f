"""`deepboner ask`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer


def ask(
    question: Annotated[list[str] | None, typer.Argument(help="In plain words.", metavar="QUESTION")] = None,
    deep: Annotated[bool, typer.Option("--deep", help="Investigate at length.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the report as JSON.")] = False,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Save the report's files here.")] = None,
) -> None:
    """Research a question in the terminal. Ctrl-C stops it with the report so far."""
    from deepboner.adapters.terminal.screen import console, show
    from deepboner.bot.conversation.examples import asks_for_help, examples

    # Bytes that were not text in the shell's encoding arrive as surrogates, which nothing can store.
    text = " ".join(question or []).encode(errors="replace").decode()
    if asks_for_help(text):
        show(console(stderr=as_json), examples())
        raise typer.Exit(2 if as_json else 0)

    from deepboner.adapters.terminal.asking import research
    from deepboner.adapters.terminal.running import run

    raise typer.Exit(run(partial(research, question=text, deep=deep, as_json=as_json, out=out)))
