import os
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from fastmcp import Client
from fastmcp.client.transports import StdioTransport
from fastmcp.exceptions import ToolError

from tests.standins.hpo import share_indexes
from tests.standins.sources.server import StandIn

pytestmark = pytest.mark.slow


@asynccontextmanager
async def connected(services):
    """A real client, and the real command in a process of its own."""
    command = StdioTransport(
        sys.executable, ["-m", "deepboner", "mcp"], env=os.environ | services.env, keep_alive=False
    )
    async with Client(command) as client:

        async def call(tool, progress=None, **arguments):
            return (await client.call_tool(tool, arguments, progress_handler=progress)).structured_content

        yield client, call


async def test_research_reports_progress_and_takes_follow_ups_after_a_restart():
    told = []

    async def progress(done, total, message):
        told.append(message)

    with StandIn() as services:
        async with connected(services) as (_, call):
            result = await call("research", progress, question="What might help fibromyalgia?")
        async with connected(services) as (_, call):
            answer = await call("follow_up", session=result["session"], question="what about duloxetine?")
            exported = await call("follow_up", session=result["session"], question="export ris")
    assert any(message.startswith("Round 1") for message in told)
    assert result["outcome"] == "answered"
    amitriptyline = next(drug for drug in result["candidates"] if drug["drug"] == "amitriptyline")
    assert amitriptyline["findings"][0]["record"] in [record["id"] for record in result["records"]]
    assert "Duloxetine significantly reduced average pain" in answer["answer"]
    assert [text[:2] for text in exported["files"].values()] == ["TY"]


async def test_the_look_ups_give_typed_results():
    share_indexes(Path(os.environ["DEEPBONER_HOME"]))
    with StandIn() as services:
        async with connected(services) as (client, call):
            tools = {tool.name: tool for tool in await client.list_tools()}
            papers = await call("search_literature", query="ivermectin for fibromyalgia")
            profile = await call("drug_profile", drug="Cymbalta")
            trials = await call("drug_profile", drug="memantine", condition="fibromyalgia")
            genes = await call(
                "rank_genes", text="HP:0032588 HP:0007064", observed=["HP:0012171", "HP:0002883"]
            )
    assert set(tools) == {"research", "follow_up", "search_literature", "drug_profile", "rank_genes"}
    assert all(tool.output_schema["properties"] for tool in tools.values())
    assert [(record["id"], record["retracted"]) for record in papers["records"]] == [("pmid:99000009", True)]
    assert (profile["drug"], profile["facts"]["label"]["boxed_warning"][:7]) == ("duloxetine", "WARNING")
    assert [record["trial"]["status"] for record in trials["trials"]] == ["TERMINATED"]
    assert (genes["genes"][0]["gene"], len(genes["observed"])) == ("MECP2", 4)


async def test_bad_input_and_outages_are_errors_that_say_why():
    share_indexes(Path(os.environ["DEEPBONER_HOME"]))
    with StandIn() as services:
        async with connected(services) as (_, call):
            services.fail(None, 403)
            for tool, arguments, reason in [
                ("research", {"question": "Who won the match?"}, "condition, drug or target"),
                ("follow_up", {"session": "nope", "question": "why?"}, "no such session"),
                ("drug_profile", {"drug": "sandwich"}, "generic name"),
                ("rank_genes", {"text": "hello"}, "HPO"),
                ("search_literature", {"query": "gout"}, "No source could be reached"),
            ]:
                with pytest.raises(ToolError, match=reason):
                    await call(tool, **arguments)
            assert (await call("research", question="gout"))["outcome"] == "sources_unavailable"
