import asyncio
import logging

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel

from deepboner.research.agents.model.calls import Caller, Job, open_caller
from deepboner.research.agents.model.failures import ModelFailure
from deepboner.research.agents.model.meter import Meter, likely_tokens, most_tokens
from deepboner.research.agents.model.options import ModelOptions, ModelSetupError
from deepboner.research.agents.model.providers import build_model
from deepboner.research.cache import MemoryCache
from deepboner.research.state import Usage
from tests.standins.model import KEY, MODELS, Fault, ModelServer, ToolCall


class Colour(BaseModel):
    name: str


@pytest.fixture
def job(tmp_path):
    (tmp_path / "colour.md").write_text("Name a colour.")
    return Job(tmp_path / "colour.md", Colour, max_output=50)


def red(call):
    return {"name": "red"}


async def no_wait(seconds):
    pass


async def connect(server, provider="openai-chat", **changes):
    return await open_caller(server.options(provider, **changes), cache=MemoryCache(), sleep=no_wait)


def meter(allowance=50_000, payer=None):
    return Meter(Usage(), allowance, payer=payer)


@pytest.mark.parametrize("provider", MODELS)
async def test_each_provider_gives_a_typed_answer_that_is_counted_and_paid_for_once(provider, job):
    with ModelServer(red) as server:
        caller, spent = await connect(server, provider), meter()
        assert [await caller.ask(job, {}, spent) for _ in range(2)] == [Colour(name="red")] * 2
    assert len(server.calls) == 1
    assert spent.usage.tokens == server.tokens > 0
    assert (spent.usage.cost is None) == (provider in ("openai-chat", "ollama"))


@pytest.mark.parametrize("provider", ["openai", "openai-chat", "anthropic"])
async def test_a_wrong_key_or_name_fails_at_start_and_says_which(provider):
    variable = f"{provider.removesuffix('-chat')}_api_key"
    with ModelServer(red) as server:
        with pytest.raises(ModelSetupError, match=variable.upper()) as wrong_key:
            await connect(server, provider, **{variable: "sk-wrong"})
        with pytest.raises(ModelSetupError, match="DEEPBONER_MODEL"):
            await connect(server, provider, deepboner_model=f"{provider}:no-such-model")
    assert "sk-" not in str(wrong_key.value)


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({"deepboner_model": "gpt-4.1"}, "provider and a model"),
        ({"deepboner_model": "test"}, "provider and a model"),
        ({"deepboner_model": "antropic:claude"}, "provider and a model"),
        ({"deepboner_model": "anthropic:claude-sonnet-4-6"}, "ANTHROPIC_API_KEY"),
        ({"deepboner_model": "openai:gpt-4.1", "openai_api_key": "“sk-1”"}, "Copy it again"),
        ({"deepboner_model": "ollama:x", "ollama_base_url": "localhost:11434"}, "http://"),
    ],
)
def test_wrong_settings_are_named(options, advice):
    with pytest.raises(ModelSetupError, match=advice):
        build_model(ModelOptions(**options))


async def test_a_gateway_that_rejects_the_plainest_request_fails_at_start():
    with ModelServer(red) as server:
        server.probe = Fault("bad_request")
        with pytest.raises(ModelSetupError, match="DEEPBONER_MODEL") as refusal:
            await connect(server)
        server.probe = Fault("server_error")
        assert (await connect(server)).trouble == "The model could not be reached."
    assert KEY not in str(refusal.value)


FAULTS = [
    (Fault("rate_limit"), "rate_limit", 3),
    (Fault("server_error"), "unreachable", 3),
    (Fault("drop"), "unreachable", 3),
    (Fault("refusal"), "refused", 2),
    (Fault("overflow"), "overflow", 1),
    (Fault("local_overflow"), "overflow", 1),
    (Fault("wrong_key"), "key", 1),
    (Fault("garbage"), "unreachable", 3),
    ("Certainly! Red.", "malformed", 2),
    ({"colour": 3}, "malformed", 2),
]


@pytest.mark.parametrize("provider", ["openai", "openai-chat", "anthropic"])
async def test_a_fault_is_retried_within_bounds_and_counted(provider, job, caplog):
    caplog.set_level(logging.INFO)
    with ModelServer() as server:
        caller = await connect(server, provider)
        for answer, cause, calls in FAULTS:
            server.script, server.calls, spent = lambda call, answer=answer: answer, [], meter()
            with pytest.raises(ModelFailure) as failure:
                await caller.ask(job, {}, spent)
            assert (failure.value.cause, len(server.calls)) == (cause, calls), answer
            assert spent.usage.tokens >= server.tokens
            assert not any(secret in failure.value.notice + caplog.text for secret in (KEY, "PROVIDER-TEXT"))
        for body in (b"{}", b'{"choices": [], "content": [7], "output": [7]}'):
            server.script = lambda call, body=body: body
            with pytest.raises(ModelFailure):
                await caller.ask(job, {"text": "half a character: \ud83d"}, meter())


async def test_a_call_that_times_out_is_charged_in_full(job):
    with ModelServer(lambda call: Fault("hang")) as server:
        caller, spent = await connect(server, deepboner_model_timeout=0.2), meter()
        with pytest.raises(ModelFailure, match="in time"):
            await caller.ask(job, {}, spent)
    assert spent.usage.tokens > max(server.tokens, 2 * job.max_output)


async def test_one_429_is_not_a_failure(job):
    answers = iter([Fault("rate_limit"), {"name": "red"}])
    with ModelServer(lambda call: next(answers)) as server:
        assert (await (await connect(server)).ask(job, {}, meter())).name == "red"


@pytest.mark.parametrize("provider", ["openai-chat", "anthropic"])
async def test_parallel_calls_keep_the_cap_even_at_a_token_a_byte(provider, job):
    with ModelServer(red, bytes_per_token=1) as server:
        caller, spent = await connect(server, provider), meter(9_000)
        asks = (caller.ask(job, {"n": n, "text": "線維筋痛症🧬" * 60}, spent) for n in range(12))
        answers = await asyncio.gather(*asks, return_exceptions=True)
    assert {getattr(answer, "cause", "answered") for answer in answers} == {"answered", "budget"}
    assert 6_000 < server.tokens == spent.usage.tokens <= 9_000


async def test_a_step_rerun_after_a_crash_counts_what_it_had_paid(job):
    with ModelServer(red) as server:
        caller = await connect(server)
        meters = meter(payer="step"), meter(payer="step"), meter(payer="another session")
        for spent in meters * 2:
            await caller.ask(job, {}, spent)
    assert [spent.usage.tokens for spent in meters] == [server.tokens, server.tokens, 0]


async def test_a_server_with_neither_tools_nor_schemas_is_asked_in_the_prompt(job):
    with ModelServer(red, tool_calling=False, json_schema=False) as server:
        caller = await connect(server)
        assert [(await caller.ask(job, {"n": n}, meter())).name for n in range(2)] == ["red", "red"]
    assert len(server.calls) == 3


@pytest.mark.parametrize("provider", ["openai-chat", "anthropic"])
async def test_a_server_that_ignores_tools_and_schemas_is_asked_in_the_prompt(provider, job):
    def goes_by_the_prompt(call):
        told = call.body.get("system") or call.body["messages"][0]["content"]
        return 'Here it is:\n```json\n{"name": "red"}\n```' if "properties" in str(told) else "Red."

    with ModelServer(goes_by_the_prompt) as server:
        caller = await connect(server, provider)
        assert [(await caller.ask(job, {"n": n}, meter())).name for n in range(5)] == ["red"] * 5
    assert len(server.calls) == 3 * 2 + 2


async def test_an_overflow_is_retried_with_less(job):
    with ModelServer(lambda call: Fault("overflow") if len(call.prompt["all"]) > 2 else red(call)) as server:
        caller = await connect(server)
        _, asked = await caller.ask_about(job, list("abcdefgh"), lambda some: {"all": some}, meter())
    assert asked == ["a", "b"]


@pytest.mark.parametrize("provider", ["openai", "openai-chat", "anthropic"])
async def test_the_turn_after_a_tool_call_is_metered_too(provider, job):
    def favourite() -> str:
        return "teal"

    def script(call):
        return {"name": call.tool_results[0]} if call.tool_results else ToolCall("favourite")

    with ModelServer(script) as server:
        caller, spent = await connect(server, provider), meter()
        assert (await caller.ask(job, {}, spent, tools=[favourite])).name == "teal"
    assert (len(server.calls), spent.usage.tokens) == (2, server.tokens)


@pytest.mark.parametrize(
    ("name", "url", "hosted"),
    [
        ("ollama:llama3", "http://localhost:11434/v1", False),
        ("ollama:llama3", "http://[::1]:11434/v1", False),
        ("ollama:gpt-oss:120b-cloud", "http://localhost:11434/v1", True),
        ("ollama:llama3", "http://localhost.example/v1", True),
        ("ollama:llama3", "https://lab.example/v1", True),
    ],
)
def test_only_a_model_on_this_machine_may_read_private_text_by_default(name, url, hosted):
    options = ModelOptions(deepboner_model=name, ollama_base_url=url)
    caller = Caller(build_model(options), options, MemoryCache())
    assert caller.may_read_pdfs == caller.may_read_patients == (not hosted)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.text())
def test_the_guess_never_passes_the_bound(text):
    assert likely_tokens(text) <= most_tokens(text)
