"""The one way to ask a model: typed, metered, retried within bounds, and never paid for twice."""

import asyncio
import hashlib
import json
import logging
import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, TypeVar

import pydantic_ai
from pydantic import BaseModel
from pydantic_ai import Agent, NativeOutput, PromptedOutput, ToolOutput, UsageLimits
from pydantic_ai import exceptions as errors
from pydantic_ai.models import Model
from pydantic_ai.settings import ModelSettings

from deepboner.research.agents.model.failures import Cause, ModelFailure, cause_of
from deepboner.research.agents.model.meter import (
    FRAMING,
    Bill,
    Meter,
    MeteredModel,
    likely_tokens,
    most_tokens,
)
from deepboner.research.agents.model.options import ModelOptions, ModelSetupError
from deepboner.research.agents.model.providers import build_model, is_hosted, is_own_server, key_variable
from deepboner.research.cache import Cache
from deepboner.research.state import Usage

log = logging.getLogger(__name__)

Output = TypeVar("Output", bound=BaseModel)
Item = TypeVar("Item")
Prompt = Mapping[str, Any]
Sleep = Callable[[float], Awaitable[None]]

_ATTEMPTS: dict[Cause, int] = {"rate_limit": 3, "unreachable": 3, "timeout": 2, "refused": 2, "malformed": 2}
_CALLS_AT_ONCE = 4
_RESCUES_TO_SWITCH = 3
_LONGEST_WAIT = 20
_KEPT_SECONDS = 30 * 24 * 3600
_THINKING_ROOM = 1_000
_MODES: dict[str, Any] = {"tool": ToolOutput, "native": NativeOutput, "prompted": PromptedOutput}


@dataclass(frozen=True)
class Job(Generic[Output]):
    """One kind of call. It is named after its prompt file."""

    prompt_file: Path
    output: type[Output]
    max_output: int

    @property
    def name(self) -> str:
        return self.prompt_file.stem

    @cached_property
    def instructions(self) -> str:
        return self.prompt_file.read_text(encoding="utf-8").strip()

    @cached_property
    def schema(self) -> str:
        return json.dumps(self.output.model_json_schema())

    def text(self, prompt: Prompt) -> str:
        """JSON keeps retrieved text inside its strings, where it cannot pose as part of the request."""
        text = json.dumps({"task": self.name, **prompt}, ensure_ascii=False, separators=(",", ":"))
        # Models take tags and special tokens for the frame of the conversation.
        return re.sub(r"<(?=[/|A-Za-z])", "‹", text.encode(errors="replace").decode())


class Caller:
    """Shared by all sessions of a process. What a session spends is in the `Meter` that it passes."""

    def __init__(
        self, model: Model, options: ModelOptions, cache: Cache, sleep: Sleep = asyncio.sleep
    ) -> None:
        self.name = (options.deepboner_model or model.model_name).strip()
        self.options = options
        self.hosted = is_hosted(model)
        self.trouble: str | None = None
        """Why the model did not answer at start, if the reason may pass."""
        self._model, self._cache, self._sleep = model, cache, sleep
        self._own_server = is_own_server(options)
        self._modes = self._modes_to_try()
        self._rescues = 0
        # Thinking that cannot be turned off is paid for out of the answer's tokens.
        self._thinking_room = _THINKING_ROOM if model.profile.get("thinking_always_enabled") else 0

    @property
    def may_read_pdfs(self) -> bool:
        return not self.hosted or self.options.deepboner_send_pdfs_to_model

    @property
    def may_read_patients(self) -> bool:
        return not self.hosted or self.options.deepboner_send_patients_to_model

    @property
    def calls_at_once(self) -> int:
        """A server on this machine mostly answers in turn, and calls that queue there would time out."""
        return 1 if self._own_server and not self.hosted else _CALLS_AT_ONCE

    def fits(self, job: Job[Any], prompt: Prompt, allowance: int | None = None) -> bool:
        """Whether the call fits the context window and, if one is given, an allowance of tokens."""
        text = "\n".join((job.instructions, job.schema, job.text(prompt)))
        fixed = FRAMING + job.max_output + self._thinking_room
        affordable = allowance is None or most_tokens(text) + fixed <= allowance
        return affordable and likely_tokens(text) + fixed <= self.options.deepboner_context_window

    async def ask(
        self,
        job: Job[Output],
        prompt: Prompt,
        meter: Meter,
        *,
        tools: Sequence[Callable[..., Any]] = (),
        remember: bool = True,
        bill: Bill | None = None,
    ) -> Output:
        """Raises `ModelFailure`. The answer has the right type, and is in no other way verified."""
        meter.usage.model = self.name
        key = self.key(job, prompt)
        if remember and (kept := await self.recall(key, meter)) is not None:
            return job.output.model_validate(kept)
        if not self.fits(job, prompt):
            raise ModelFailure("overflow")
        bill = bill or Bill()
        model = MeteredModel(self._model, meter, bill, priced=not self._own_server)
        output = await self._run_with_retries(job, job.text(prompt), model, tools, meter.patient)
        if remember:
            await self.remember(key, output.model_dump(mode="json"), meter, bill)
        return output

    async def ask_about(
        self,
        job: Job[Output],
        items: Sequence[Item],
        prompt: Callable[[Sequence[Item]], Prompt],
        meter: Meter,
        *,
        share: float = 1,
    ) -> tuple[Output, Sequence[Item]]:
        """Ask about as many of the first items as fit the window and this share of what is left to spend."""
        count = len(items)
        while count > 1 and not self.fits(job, prompt(items[:count]), int(meter.left * share)):
            count -= 1
        while True:
            try:
                return await self.ask(job, prompt(items[:count]), meter), items[:count]
            except ModelFailure as failure:
                if failure.cause != "overflow" or count <= 1:
                    raise
                count //= 2

    def key(self, job: Job[Any], prompt: Prompt) -> str:
        asked = json.dumps([self.name, self._model.base_url, job.instructions, job.schema, prompt])
        return "model:" + hashlib.sha256(asked.encode()).hexdigest()

    async def remember(self, key: str, answer: Any, meter: Meter, bill: Bill) -> None:
        entry = {"answer": answer, "payer": meter.payer, "tokens": bill.tokens, "cost": bill.cost}
        meter.paid.add(key)
        if meter.keeps:
            await self._cache.put(key, json.dumps(entry).encode(), seconds=_KEPT_SECONDS)

    async def recall(self, key: str, meter: Meter) -> Any:
        if (kept := await self._cache.get(key)) is None:
            return None
        entry = json.loads(kept)
        if meter.payer is not None and entry["payer"] == meter.payer and key not in meter.paid:
            # This step paid for the answer, and its count was lost with the process.
            meter.settle(0, entry["tokens"], entry["cost"])
            meter.paid.add(key)
        return entry["answer"]

    async def probe(self) -> None:
        """Spend a few tokens to learn now, and not in someone's thread, that the key or name is wrong."""
        settings = self._settings(16 + self._thinking_room)
        settings["request_timeout"] = min(self.options.deepboner_model_timeout, 20)
        model = MeteredModel(
            self._model, Meter(Usage(), 2 * FRAMING + self._thinking_room), Bill(), priced=False
        )
        try:
            await Agent(model, retries=0).run("Say OK.", model_settings=settings)
        except errors.UnexpectedModelBehavior:
            return
        except (errors.AgentRunError, errors.UserError) as error:
            self._refuse_wrong_settings(error)
            self.trouble = f"{ModelFailure(cause_of(error))}."
            log.warning("%s Sessions will try it again, and work without it if they must.", self.trouble)

    def _refuse_wrong_settings(self, error: Exception) -> None:
        status = error.status_code if isinstance(error, errors.ModelHTTPError) else None
        if cause_of(error) == "key":
            advice = f"The provider of {self.name} refused the key. Check {key_variable(self.options)}."
            raise ModelSetupError(advice) from None
        if isinstance(error, errors.ModelNotFoundError) or status == 404:
            advice = f"The provider does not know the model {self.name}. Check DEEPBONER_MODEL"
            if self.name.startswith("openai:") and self.options.openai_base_url:
                advice += ": most servers other than OpenAI's need openai-chat:NAME"
            raise ModelSetupError(f"{advice}.") from None
        if cause_of(error) == "rejected" and status in (400, 405, 422):
            # Gateways answer an unknown name in this way, and what refuses two words will refuse the rest.
            advice = f"The provider of {self.name} rejected a plain request (HTTP {status})."
            raise ModelSetupError(f"{advice} Check DEEPBONER_MODEL and the server's address.") from None

    async def _run_with_retries(
        self, job: Job[Output], text: str, model: Model, tools: Sequence[Callable[..., Any]], patient: bool
    ) -> Output:
        modes, attempt, garbled = list(self._modes), 0, False
        while True:
            # A server can accept a tool or a schema and then ignore it. Only the prompt reaches any model.
            mode = modes[-1] if garbled else modes[0]
            try:
                output = await self._run(job, text, model, tools, mode)
            except (errors.AgentRunError, errors.UserError) as error:
                cause = cause_of(error)
                log.info("The %s call failed: %s", job.name, type(error).__name__)
                garbled = garbled or cause == "malformed"
                if cause == "rejected" and mode != modes[-1]:
                    modes.pop(0)
                    continue
                attempt += 1
                wait = getattr(error, "retry_after", None) or 2 ** (attempt - 1)
                if not patient or attempt >= _ATTEMPTS.get(cause, 1) or wait > _LONGEST_WAIT:
                    raise ModelFailure(cause) from None
                if cause in ("rate_limit", "unreachable"):
                    await self._sleep(wait)
            else:
                if not tools:
                    self._rescues = self._rescues + 1 if mode != modes[0] else 0
                    self._modes = [mode] if self._rescues >= _RESCUES_TO_SWITCH else modes
                return output

    async def _run(
        self, job: Job[Output], text: str, model: Model, tools: Sequence[Callable[..., Any]], mode: str
    ) -> Output:
        output_type = _MODES[mode](job.output)
        # A malformed answer is asked for afresh: sending it back would cost more, and may not fit.
        agent: Agent[None, Output] = Agent(
            model,
            name=job.name,
            instructions=job.instructions,
            output_type=output_type,
            tools=tools,
            retries=0,
        )
        limits = UsageLimits(request_limit=4 if tools else 1)
        settings = self._settings(job.max_output + self._thinking_room)
        return (await agent.run(text, model_settings=settings, usage_limits=limits)).output

    def _settings(self, max_tokens: int) -> ModelSettings:
        # The client's own retries are off, since the meter would not see them.
        settings = ModelSettings(
            max_tokens=max_tokens, max_retries=0, request_timeout=self.options.deepboner_model_timeout
        )
        # The client has a time-out of its own, which would cut a longer one short.
        settings["timeout"] = self.options.deepboner_model_timeout + 1
        # The library would add a preamble on tags that these prompts never hold.
        settings["framing_announcement"] = "never"
        if self._model.profile.get("supports_thinking"):
            settings["thinking"] = False
        if self._own_server:
            settings["temperature"] = 0.1
            # Ollama and older servers ignore max_completion_tokens, and the cap needs the bound.
            settings["extra_body"] = {"max_tokens": max_tokens}
        return settings

    def _modes_to_try(self) -> list[str]:
        if self.options.deepboner_model_output != "auto":
            return [self.options.deepboner_model_output]
        return ["native", "prompted"] if self._own_server else ["tool", "native", "prompted"]


async def open_caller(options: ModelOptions, *, cache: Cache, sleep: Sleep = asyncio.sleep) -> Caller:
    """Raises `ModelSetupError` for a wrong key or name."""
    # The daily check for a new version runs only with the banner.
    pydantic_ai.BANNER_ENABLED = False
    caller = Caller(await asyncio.to_thread(build_model, options), options, cache, sleep)
    await caller.probe()
    return caller
