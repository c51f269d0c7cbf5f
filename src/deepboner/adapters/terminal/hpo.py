"""`deepboner hpo`: which release of the Human Phenotype Ontology is in use."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from deepboner.bot.settings import Settings

app = typer.Typer(help="Install a release of the Human Phenotype Ontology.", no_args_is_help=True)

_RESTART = "Restart any running bot to use it."


@app.command()
def install(
    folder: Annotated[
        Path | None, typer.Argument(help="Holds hp.obo, phenotype.hpoa and genes_to_phenotype.txt.")
    ] = None,
) -> None:
    """Install the newest release from its publisher, or the one in a folder."""
    import httpx

    from deepboner.adapters.terminal.running import fail, run
    from deepboner.research.genetics.install import download_release, install_release
    from deepboner.research.genetics.release import ReleaseError

    async def fetch(settings: "Settings") -> str:
        if folder:
            return install_release(folder, settings.deepboner_home)
        typer.echo("Downloading about 70 MB.", err=True)
        async with httpx.AsyncClient() as client:
            return await download_release(settings.deepboner_hpo_url, settings.deepboner_home, client)

    try:
        typer.echo(f"Installed HPO {run(fetch)}. {_RESTART}")
    except ReleaseError as error:
        fail(f"{error} The release in use is unchanged.")


@app.command()
def reset() -> None:
    """Go back to the bundled release."""
    from deepboner.adapters.terminal.running import run
    from deepboner.research.genetics.install import reset_release
    from deepboner.research.genetics.ontology import load_ontology

    async def go_back(settings: "Settings") -> str:
        reset_release(settings.deepboner_home)
        return load_ontology(settings.deepboner_home).version

    typer.echo(f"Back on the bundled HPO {run(go_back)}. {_RESTART}")
