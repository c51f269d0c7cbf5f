import numpy as np
import pytest

from deepboner.bot.library.search import Library
from deepboner.bot.library.shelf import Shelf
from deepboner.bot.settings import Settings
from deepboner.bot.store.database import open_database
from deepboner.research.evidence.records import Record
from deepboner.research.library.embedder import DIMENSIONS, Embedder
from deepboner.research.plan import Concept, Query

pytestmark = pytest.mark.usefixtures("each_database")


class HeartEmbedder:
    """Knows one meaning: whether a text is about the heart."""

    def embed(self, texts):
        about_heart = [any(word in text.lower() for word in ("heart", "cardiac")) for text in texts]
        return np.eye(DIMENSIONS, dtype=np.float32)[[int(about) for about in about_heart]]


def record(id, title, **fields):
    return Record(id=id, source="library", title=title, **fields)


def about(condition, *synonyms, drug=None, **fields):
    return Query(
        condition=Concept(name=condition, synonyms=synonyms), drug=drug and Concept(name=drug), **fields
    )


RECORDS = [
    record("lib:a", "Alphazine blocks TNF-α in Sjögren’s syndrome", year=2015),
    record("lib:b", "Betamab in patients with heart failure", year=2022),
    record("lib:c", "A manuscript", full_text="Alphazine eased migraines in COVID-19.", private=True),
    record("lib:d", "Gammanib when cardiac pumping is too weak", year=2010),
]


@pytest.fixture
async def database():
    async with open_database(Settings().database) as database:
        yield database


@pytest.fixture
async def shelf(database):
    shelf = Shelf(database)
    await shelf.add("lab.ris", RECORDS)
    return shelf


@pytest.fixture
def library(database, tmp_path):
    """With an empty model cache."""
    return Library(database, Embedder(cache=tmp_path))


async def ids(library, query, known=frozenset()):
    return [record.id for record in (await library.search(query, known)).records]


@pytest.mark.usefixtures("shelf")
async def test_keywords_match_whatever_the_spelling(library):
    assert await ids(library, about("Sjogren syndrome", drug="TNF alpha")) == ["lib:a"]
    assert await ids(library, about("migraine", drug="COVID-19")) == ["lib:c"]
    assert set(await ids(library, about("migraine", "heart failure"))) == {"lib:b", "lib:c"}
    assert await ids(library, about("heart failure", drug="alphazine")) == []
    assert await ids(library, about("Sjögren's syndrome", "migraine", since=2020)) == ["lib:c"]
    assert await ids(library, about("migraine"), known={"lib:c"}) == []


@pytest.mark.usefixtures("shelf")
@pytest.mark.parametrize(
    "term", ['gout" OR "heart', "heart* NOT (gout", "gout':* | heart", "\x00", "keywords: NEAR"]
)
async def test_a_term_is_never_read_as_query_syntax(library, term):
    assert await ids(library, about(term)) == []


@pytest.mark.usefixtures("shelf")
async def test_without_the_model_the_log_says_keywords_only(library):
    (search,) = (await library.search(about("heart failure"), set())).searches
    assert (search.source, search.query, search.hits) == ("library", '("heart failure")', 1)
    assert "keyword only" in search.note


async def test_an_empty_library_is_not_in_the_log(library):
    assert (await library.search(about("gout"), set())).searches == []


async def test_meaning_finds_what_keywords_miss_and_follows_later_imports(database, shelf):
    library = Library(database, HeartEmbedder())
    assert [size async for size in shelf.embed(HeartEmbedder())] == [4]
    assert await ids(library, about("heart failure")) == ["lib:b", "lib:d"]
    assert await ids(library, about("heart failure", since=2020)) == ["lib:b"]
    assert (await library.search(about("heart failure"), set())).searches[0].note is None

    await shelf.add("more.ris", [record("lib:e", "Cardiac output")])
    assert "Part of the lab library" in (await library.search(about("heart failure"), set())).searches[0].note
    assert [size async for size in shelf.embed(HeartEmbedder())] == [1]
    await shelf.remove("lib:d")
    assert await ids(library, about("heart failure")) == ["lib:b", "lib:e"]


@pytest.mark.download
async def test_the_real_model_finds_a_paraphrase(database, shelf):
    embedder = Embedder()
    assert embedder.available(), "Download the model first: import any file with `deepboner library add`."
    await shelf.add("more.ris", [record("lib:e", "Aspirin after a heart attack")])
    assert sum([size async for size in shelf.embed(embedder)]) == 5
    found = await ids(Library(database, embedder), about("myocardial infarction", drug="aspirin"))
    assert found == ["lib:e"]


async def test_importing_twice_changes_nothing(shelf):
    assert await shelf.add("copy.ris", RECORDS + RECORDS) == {"unchanged": 8}
    assert await shelf.files() == {"lab.ris": 4}
    assert await shelf.records("lab.ris") == RECORDS


async def test_two_exports_of_one_paper_merge_and_a_retraction_stays(database, library):
    shelf = Shelf(database)
    bare = record("lib:x", "A trial", doi="10.5555/x", standing="retracted")
    full = record("pmid:7", "A trial", doi="10.5555/X", abstract="It eased gout.")
    assert await shelf.add("a.bib", [bare]) == {"added": 1}
    assert await shelf.add("b.nbib", [full]) == {"updated": 1}
    assert await shelf.add("a.bib", [bare, full]) == {"unchanged": 2}
    (found,) = (await library.search(about("gout"), set())).records
    assert (found.id, found.retracted) == ("pmid:7", True)


async def test_a_removed_manuscript_leaves_no_word_in_the_file(database, shelf, library):
    assert await shelf.remove("lab.ris") == 4
    assert await ids(library, about("migraine")) == []
    if database.is_sqlite:
        assert b"lphazin" not in b"".join(
            path.read_bytes() for path in database.path.parent.glob("*.sqlite*")
        )
        assert b"lphazin" not in database.path.read_bytes()
