import json

import pytest

from deepboner.research.agents.model.calls import open_caller
from deepboner.research.agents.model.meter import Meter
from deepboner.research.cache import MemoryCache
from deepboner.research.genetics.case import Case
from deepboner.research.genetics.model.explaining import explain
from deepboner.research.genetics.model.reading import extend_with_model
from deepboner.research.state import Usage
from tests.standins.model import Fault, ModelServer, ToolCall
from tests.standins.vcf import record, vcf

SOUND = "Hand apraxia and stereotypical hand wringing fit Rett syndrome, which is X-linked dominant."
DESCRIPTION = (
    "Jane Roe has hand apraxia, stereotypical hand wringing, breath-holding spells and a small head."
)


def writer(reasoning, ids=("HP:0032588",)):
    def script(call):
        if call.task == "phenotypes":
            return {"terms": [{"id": "HP:0032588", "present": True, "words": "hand apraxia"}]}
        if not call.tool_results and "ranking" not in call.prompt:
            return ToolCall("rank_genes")
        invented = {"gene": "BRCA1", "hpo_ids": list(ids), "reasoning": SOUND}
        return {"genes": [invented, {"gene": "MECP2", "hpo_ids": list(ids), "reasoning": reasoning}]}

    return script


async def explained(geneticist, rett, script):
    before = geneticist.result(geneticist.open(rett))
    with ModelServer(script) as server:
        caller = await open_caller(server.options("openai-chat"), cache=MemoryCache())
        after = await explain(before, geneticist, caller, Meter(Usage(), 50_000))
    unchanged = [[(g.gene, g.rank, g.hpo_ids) for g in result.genes] for result in (before, after)]
    assert unchanged[0] == unchanged[1]
    return after, server.calls


async def test_the_model_calls_the_ranking_and_words_the_reasoning(geneticist, rett):
    result, calls = await explained(geneticist, rett, writer(SOUND))
    assert (result.genes[0].reasoning, result.genes[0].reasoned_by) == (SOUND, "model")
    assert "MECP2" in calls[-1].tool_results[0]


@pytest.mark.parametrize(
    "script",
    [
        writer(SOUND, ids=["HP:6000950"]),
        writer("Hand apraxia and HP:0001250 fit Rett syndrome."),
        writer("Hand apraxia and breath-holding spells fit Rett syndrome."),
        writer("Hand apraxia fits Rett syndrome, and there are no seizures."),
        writer("Hand apraxia fits Rett syndrome, which is autosomal recessive."),
        writer("Hand apraxia fits, but this gene should rank second."),
        writer("Hand apraxia fits FOXG1 better."),
        writer("Hand apraxia fits Angelman syndrome."),
        writer("Hand apraxia fits, see https://example.org/rett."),
        lambda call: Fault("refusal"),
    ],
)
async def test_reasoning_beyond_the_matches_is_replaced_and_the_reader_told(geneticist, rett, script):
    result, _ = await explained(geneticist, rett, script)
    assert result.genes[0].reasoned_by == "code"
    assert result.genes[0].reasoning.startswith("Matches 4 of 5")
    assert result.notices


async def test_a_server_without_tools_gets_the_ranking_in_the_prompt(geneticist, rett):
    result, _ = await explained(
        geneticist,
        rett,
        lambda call: Fault("bad_request") if "rank_genes" in call.tools else writer(SOUND)(call),
    )
    assert result.genes[0].reasoned_by == "model"


@pytest.mark.parametrize("is_hosted", [True, False])
async def test_only_terms_genes_and_diseases_reach_a_hosted_model(geneticist, is_hosted):
    files = [("roe.vcf", vcf(record("MECP2", at="X:154030912")))]
    meter = Meter(Usage(), 50_000)
    with ModelServer(writer(SOUND)) as server:
        caller = await open_caller(server.options("openai-chat"), cache=MemoryCache())
        caller.hosted = is_hosted
        case = await extend_with_model(geneticist, Case(), DESCRIPTION, files, caller, meter)
        await explain(geneticist.result(case), geneticist, caller, meter)
    sent = json.dumps([call.body for call in server.calls])
    assert "Hand apraxia" in sent
    assert not any(secret in sent for secret in ("154030912", "kid-17", "roe.vcf"))
    assert ("Jane" in sent, "small head" in sent) == (not is_hosted, not is_hosted)
