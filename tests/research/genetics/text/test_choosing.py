from deepboner.research.agents.model.calls import open_caller
from deepboner.research.agents.model.meter import Meter
from deepboner.research.genetics.text.choosing import read_with_model
from deepboner.research.state import Usage
from tests.standins.model import Fault, ModelServer

TEXT = "Ada Okafor has ataxia. Her tongue seems far too big for Ada. No tremor."
ATAXIA, TREMOR, MACROGLOSSIA, SEIZURE = "HP:0001251", "HP:0001337", "HP:0000158", "HP:0001250"


class NoWrites:
    async def get(self, key):
        return None

    async def put(self, key, value, *, seconds):
        raise AssertionError("An answer about a patient was cached.")


def choosing(*choices):
    return lambda call: {"terms": [{"id": id, "present": p, "words": words} for id, p, words in choices]}


async def read(reader, server, *, hosted=False, **changes):
    caller = await open_caller(server.options(**changes), cache=NoWrites())
    caller.hosted = hosted
    return await read_with_model(TEXT, reader, caller, Meter(Usage(), 50_000))


async def test_the_model_chooses_among_looked_up_terms_and_no_name_is_kept(reader):
    script = choosing(
        (ATAXIA, True, "Ada Okafor has ataxia"),
        (MACROGLOSSIA, True, "tongue seems far too big for Ada"),
        (TREMOR, False, "No tremor"),
    )
    with ModelServer(script, latency=0) as server:
        reading = await read(reader, server)
    assert [(term.name, term.present, term.words) for term in reading.terms] == [
        ("Ataxia", True, "ataxia"),
        ("Macroglossia", True, "tongue … big"),
        ("Tremor", False, "tremor"),
    ]
    assert reading.notice is None


async def test_invented_unoffered_and_unquoted_choices_are_left_out(reader):
    script = choosing(
        (ATAXIA, True, "ataxia"),
        ("HP:9999999", True, "ataxia"),
        (SEIZURE, True, "tremor"),
        (TREMOR, True, "a coarse tremor"),
        (MACROGLOSSIA, True, "Okafor"),
    )
    with ModelServer(script, latency=0) as server:
        reading = await read(reader, server)
    assert [term.id for term in reading.terms] == [ATAXIA]
    assert "Left out 4" in reading.notice


async def test_a_failing_or_empty_answer_gives_the_built_in_reading_and_says_so(reader):
    for script in (lambda call: Fault("bad_request"), choosing()):
        with ModelServer(script, latency=0) as server:
            reading = await read(reader, server)
        assert reading.terms == reader.read(TEXT) != []
        assert reading.notice


async def test_a_hosted_model_sees_the_description_only_when_the_operator_allows(reader):
    with ModelServer(choosing((ATAXIA, True, "ataxia")), latency=0) as server:
        assert (await read(reader, server, hosted=True)).terms == reader.read(TEXT)
        assert server.calls == []
        await read(reader, server, hosted=True, deepboner_send_patients_to_model=True)
        assert server.calls[0].prompt["description"] == TEXT
