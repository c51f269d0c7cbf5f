"""The hard cap on tokens. Room is held before a request is sent, and settled when it ends."""

import asyncio
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic_ai.exceptions import UnexpectedModelBehavior
from pydantic_ai.messages import ModelMessage, ModelResponse
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.models.wrapper import WrapperModel
from pydantic_ai.settings import ModelSettings

from deepboner.research.agents.model.failures import ModelFailure, was_free
from deepboner.research.state import Usage

FRAMING = 500
"""Tokens allowed for what a provider adds unseen: role markers, and its own instructions on tools."""

_PIECE = re.compile(r"[A-Za-z]{1,5}|\S")


def most_tokens(text: str) -> int:
    """No tokeniser makes more than one token of a byte. The cap rests on this bound, and not on a guess."""
    return len(text.encode(errors="replace"))


def likely_tokens(text: str) -> int:
    """A high guess, for fitting the context window, where a miss costs only a retry."""
    return sum(1 if piece.isascii() else most_tokens(piece) for piece in _PIECE.findall(text))


class Meter:
    """Lets at most `allowance` more tokens be spent, and adds them to `usage`."""

    def __init__(self, usage: Usage, allowance: int, *, payer: str | None = None, keeps: bool = True) -> None:
        self.usage = usage
        self.left = allowance
        self.payer = payer
        """Names one step of one session, so that the step knows its own calls when rerun after a crash."""
        self.paid: set[str] = set()
        """The cache keys whose answers this meter has counted."""
        self.patient = True
        """Whether a failed call is worth another try."""
        self.keeps = keeps
        """Whether answers may be cached. An entry cannot be found again to delete it."""
        self._held = 0
        self._settled = asyncio.Event()

    async def hold(self, tokens: int) -> None:
        """Wait while calls in flight hold the room, since they nearly always give most of it back."""
        while tokens > self.left - self._held:
            if not self._held:
                raise ModelFailure("budget")
            self._settled.clear()
            await self._settled.wait()
        self._held += tokens

    def settle(self, held: int, tokens: int, cost: float | None) -> None:
        self._held -= held
        self.left -= tokens
        self.usage.tokens += tokens
        if cost is not None:
            self.usage.cost = (self.usage.cost or 0) + cost
        self._settled.set()


@dataclass
class Bill:
    tokens: int = 0
    cost: float | None = None


class MeteredModel(WrapperModel):
    """Every request of an agent's run passes here, its retries and the turns after a tool call too."""

    def __init__(self, wrapped: Model, meter: Meter, bill: Bill, *, priced: bool) -> None:
        super().__init__(wrapped)
        self._meter, self._bill, self._priced = meter, bill, priced

    async def request(
        self,
        messages: list[ModelMessage],
        model_settings: ModelSettings | None,
        model_request_parameters: ModelRequestParameters,
    ) -> ModelResponse:
        assert model_settings is not None
        held = most_tokens(_sent(messages, model_request_parameters)) + FRAMING + model_settings["max_tokens"]
        await self._meter.hold(held)
        # A request that is lost or cancelled, or whose answer gives no count, may have used all of it.
        tokens, cost = held, None
        try:
            response = await super().request(messages, model_settings, model_request_parameters)
            if response.usage.input_tokens > 0:
                tokens = response.usage.input_tokens + max(response.usage.output_tokens, 0)
                cost = _price(response) if self._priced else None
        except (AttributeError, TypeError, LookupError, AssertionError) as error:
            # The clients trust a provider's JSON, and break in these ways on a proxy's.
            raise UnexpectedModelBehavior("The response has the wrong shape.") from error
        except BaseException as error:
            tokens = 0 if was_free(error) else held
            raise
        finally:
            self._meter.settle(held, tokens, cost)
            self._bill.tokens += tokens
            if cost is not None:
                self._bill.cost = (self._bill.cost or 0) + cost
        return response


def _sent(messages: Sequence[ModelMessage], parameters: ModelRequestParameters) -> str:
    texts = [part.content for part in parameters.instruction_parts or []]
    for part in (part for message in messages for part in message.parts):
        content = getattr(part, "content", None) or getattr(part, "args", "")
        texts.append(content if isinstance(content, str) else json.dumps(content, default=str))
    for tool in (*parameters.function_tools, *parameters.output_tools):
        texts += [tool.name, tool.description or "", json.dumps(tool.parameters_json_schema)]
    if parameters.output_object:
        texts.append(json.dumps(parameters.output_object.json_schema))
    return "\n".join(texts)


def _price(response: ModelResponse) -> float | None:
    try:
        return float(response.cost().total_price)
    except (LookupError, ValueError):
        return None
