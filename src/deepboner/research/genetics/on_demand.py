"""HPO's indexes take 150 MB, so a process loads them only when a question first needs them."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from deepboner.research.genetics.disease_names import catalogue, named
from deepboner.research.genetics.release import PROFILES_INDEX, find_release

if TYPE_CHECKING:
    from deepboner.research.genetics.geneticist import Geneticist

_INDEXING = (
    "import pathlib, sys; from deepboner.research.genetics.geneticist import Geneticist; "
    "Geneticist(pathlib.Path(sys.argv[1])).reader"
)


class Genetics:
    """Both methods may block for seconds: call them off the event loop."""

    def __init__(self, home: Path) -> None:
        self._home = home
        self._loading = Lock()
        self._geneticist: Geneticist | None = None

    def geneticist(self) -> "Geneticist":
        from deepboner.research.genetics.geneticist import Geneticist

        with self._loading:
            if self._geneticist is None:
                self._index()
                self._geneticist = Geneticist(self._home)
            return self._geneticist

    def lookalikes(self, disease: str) -> list[str]:
        if not (self._geneticist or named(disease, catalogue(find_release(self._home)))):
            return []
        return [similar.name for similar in self.geneticist().similar(disease)]

    def _index(self) -> None:
        """In a child, since indexing holds the GIL for seconds and leaves memory that is never given back.

        If the child fails, loading builds the indexes itself or says why it cannot.
        """
        if not (find_release(self._home).indexes / PROFILES_INDEX).exists():
            command = [sys.executable, "-P", "-c", _INDEXING, str(self._home)]
            # On a busy machine, BLAS's threads double the time.
            environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}
            with suppress(OSError):
                subprocess.run(command, env=environment, input=b"", capture_output=True, check=False)
