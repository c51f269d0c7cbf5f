"""HPO's indexes take 150 MB, so a process loads them only when a question first needs them."""

from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from deepboner.research.genetics.geneticist import Geneticist


class Genetics:
    """Both methods may block for seconds: call them off the event loop."""

    def __init__(self, home: Path) -> None:
        self._home = home
        self._loading = Lock()
        self._geneticist: Geneticist | None = None

    def geneticist(self) -> "Geneticist":
        from deepboner.research.genetics.geneticist import Geneticist

        with self._loading:
            self._geneticist = self._geneticist or Geneticist(self._home)
            return self._geneticist

    def lookalikes(self, disease: str) -> list[str]:
        return [similar.name for similar in self.geneticist().similar(disease)]
