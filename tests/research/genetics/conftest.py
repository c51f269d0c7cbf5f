import pytest

from deepboner.research.genetics.geneticist import Geneticist
from tests.standins.hpo import hpo_home


@pytest.fixture(scope="session")
def geneticist():
    return Geneticist(hpo_home())


@pytest.fixture(scope="session")
def rett():
    return "HP:0032588 HP:0007064 HP:0012171 HP:6000950 HP:0002883"
