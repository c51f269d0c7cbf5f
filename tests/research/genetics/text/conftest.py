import pytest

from deepboner.research.genetics.ontology import load_ontology
from deepboner.research.genetics.text.reader import TermReader
from tests.standins.hpo import hpo_home


@pytest.fixture(scope="session")
def reader():
    return TermReader(load_ontology(hpo_home()))
