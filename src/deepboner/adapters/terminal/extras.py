"""Commands whose libraries are not part of the base install."""

from importlib.util import find_spec

from deepboner.adapters.terminal.running import fail


def require(module: str, *, extra: str) -> None:
    if find_spec(module) is None:
        fail(
            f'This command needs the "{extra}" extra. In the DeepBoner folder, run: pip install ".[{extra}]"'
        )
