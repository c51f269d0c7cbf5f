"""`deepboner genes`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer


def genes(
    text: Annotated[
        list[str] | None, typer.Argument(metavar="[TEXT]", help="Prose, HPO ids or both.")
    ] = None,
    file: Annotated[
        list[Path] | None,
        typer.Option(help="A description, term list, phenopacket, annotated VCF or PED. May be repeated."),
    ] = None,
    top: Annotated[
        int | None, typer.Option(min=1, help="How many genes. [default: 30; 10 on screen]")
    ] = None,
    json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
    batch: Annotated[
        Path | None, typer.Option(help="Rank each line of a JSON Lines file; - is standard input.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="Write the report and exports to this folder.")] = None,
) -> None:
    """Rank genes, and variants, by a patient's findings."""
    from deepboner.adapters.terminal.cases import rank_batch, rank_case
    from deepboner.adapters.terminal.running import fail, run
    from deepboner.research.genetics.errors import CaseError
    from deepboner.research.genetics.release import ReleaseError

    if batch and (text or file or out):
        fail("--batch takes no TEXT, --file or --out.")
    if not (batch or text or file):
        fail('Give findings or HPO ids, as in: deepboner genes "seizures, ataxia, HP:0000252", or --file.')
    try:
        if batch:
            run(partial(rank_batch, path=batch, top=top))
        else:
            run(partial(rank_case, text=" ".join(text or []), paths=file or [], top=top, json=json, out=out))
    except (CaseError, ReleaseError) as error:
        fail(str(error))
    except BrokenPipeError:
        raise
    except OSError as error:
        fail(f"{error.filename}: {error.strerror}.")
