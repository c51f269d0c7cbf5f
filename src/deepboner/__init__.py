"""A research colleague whose every claim stands on a quoted sentence. See `ask` and `rank_genes`."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from deepboner.adapters.notebook import CaseError, Research, UnclearQuestion, ask, rank_genes

__all__ = ["CaseError", "Research", "UnclearQuestion", "ask", "rank_genes"]


def __getattr__(name: str) -> object:
    # Loaded on first use, because every command imports this package and most need none of it.
    if name in __all__:
        return getattr(import_module("deepboner.adapters.notebook"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
