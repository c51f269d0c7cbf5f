"""`deepboner doctor`."""

from typing import TYPE_CHECKING

import typer

if TYPE_CHECKING:
    from deepboner.bot.settings import Settings


def doctor() -> None:
    """Check the tokens, the model, the database and each source."""
    from deepboner.adapters.terminal.running import run

    raise typer.Exit(run(_examine))


async def _examine(settings: "Settings") -> int:
    import asyncio

    from deepboner.adapters.platforms import chat_platforms
    from deepboner.adapters.terminal.running import BAD_INPUT, NO_SOURCE
    from deepboner.adapters.terminal.screen import printable
    from deepboner.bot.operating.doctor import check_setup, check_sources

    setup, sources = await asyncio.gather(
        check_setup(settings, chat_platforms(settings)), check_sources(settings)
    )
    for check in (*setup, *sources):
        mark = typer.style("ok  ", fg="green") if check.ok else typer.style("FAIL", fg="red", bold=True)
        typer.echo(f"{mark}  {printable(settings.without_secrets(f'{check.name}: {check.detail}'))}")
    if not all(check.ok for check in setup):
        return BAD_INPUT
    if all(check.ok for check in sources):
        return 0
    return 1 if any(check.ok for check in sources) else NO_SOURCE
