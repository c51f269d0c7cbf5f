"""A model provider on loopback, speaking OpenAI chat, OpenAI Responses, Anthropic and Gemini.

    with ModelServer(good_model, latency=0.5) as server:
        options = server.options("anthropic")      # or server.environment("openai-chat") for a process

A script takes a `Call` and returns the typed answer as a dict, raw text, a `ToolCall`, a `Fault`,
or bytes to send as the whole response.
"""

import json
import math
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from deepboner.research.agents.model.options import ModelOptions

KEY = "sk-standin-0123456789abcdef"
MODELS = {
    "openai": "gpt-4.1",
    "openai-chat": "local-model",
    "ollama": "local-model",
    "anthropic": "claude-sonnet-4-6",
    "google": "gemini-3.8-flash",
}


@dataclass
class Call:
    protocol: str
    body: dict
    text: str
    """The first user message."""
    tools: list[str]
    tool_results: list[str]
    max_tokens: int | None
    tokens: int = 0

    @property
    def prompt(self):
        return json.loads(self.text) if self.text.startswith("{") else {}

    @property
    def task(self):
        """The name of the job's prompt file. None for the probe at start."""
        return self.prompt.get("task")


@dataclass
class ToolCall:
    name: str
    arguments: dict = field(default_factory=dict)


@dataclass
class Fault:
    kind: str
    """refusal, hang, drop, garbage, or one of `_STATUSES`."""


_STATUSES = {
    "rate_limit": (429, "rate_limit_error", "rate_limit_exceeded", "Slow down"),
    "server_error": (500, "api_error", "server_error", "Something broke"),
    "overflow": (400, "invalid_request_error", "context_length_exceeded", "prompt is too long: 9 tokens > 8"),
    "local_overflow": (400, "exceed_context_size_error", 400, "request exceeds the available context size"),
    "bad_request": (400, "invalid_request_error", None, "Not supported"),
    "wrong_key": (401, "authentication_error", "invalid_api_key", "Incorrect API key"),
    "wrong_model": (404, "not_found_error", "model_not_found", "model: no such model"),
}


class ModelServer:
    def __init__(self, script=None, *, latency=0.0, bytes_per_token=3.5, tool_calling=True, json_schema=True):
        if script is None:
            from tests.standins.model_scripts import good_model as script
        self.script = script
        self.latency = latency
        """Seconds before each answer but the probe's. It may be changed while the server runs."""
        self.bytes_per_token = bytes_per_token
        self.tool_calling, self.json_schema = tool_calling, json_schema
        self.calls: list[Call] = []
        """Every call but the probes."""
        self.probe = "OK"
        """The answer to the probe at start."""
        self.closing = threading.Event()
        self._http = _Server(("127.0.0.1", 0), _Handler)
        self._http.model = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._http.shutdown()
        self._http.server_close()

    @property
    def tokens(self):
        return sum(call.tokens for call in self.calls)

    def environment(self, provider="openai-chat"):
        prefix = provider.removesuffix("-chat").upper()
        url_name = "GOOGLE_GEMINI_BASE_URL" if provider == "google" else f"{prefix}_BASE_URL"
        return {
            "DEEPBONER_MODEL": f"{provider}:{MODELS[provider]}",
            f"{prefix}_API_KEY": KEY,
            url_name: self.url if provider in ("anthropic", "google") else f"{self.url}/v1",
        }

    def options(self, provider="openai-chat", **changes):
        return ModelOptions(
            **{name.lower(): value for name, value in self.environment(provider).items()} | changes
        )

    def count(self, value):
        return math.ceil(len(json.dumps(value, ensure_ascii=False).encode()) / self.bytes_per_token)

    def answer(self, call):
        if call.task is None:
            return self.probe
        self.calls.append(call)
        self.closing.wait(self.latency)
        wants_schema = call.body.get("response_format", {}).get("type") == "json_schema"
        if (call.tools and not self.tool_calling) or (wants_schema and not self.json_schema):
            return Fault("bad_request")
        return self.script(call)


class _Server(ThreadingHTTPServer):
    request_queue_size = 256


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        server = self.server.model
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        call = _read_call(self.path, body)
        if not any(KEY in value for value in self.headers.values()):
            return self._error("wrong_key")
        if not any(name == body.get("model") or name in self.path for name in MODELS.values()):
            return self._error("wrong_model")
        answer = server.answer(call)
        fault = answer.kind if isinstance(answer, Fault) else None
        if fault in _STATUSES:
            return self._error(fault)
        if isinstance(answer, bytes):
            return self._send(200, answer)
        if fault == "garbage":
            return self._send(200, b"<html>A proxy's page</html>")
        if fault in ("hang", "drop"):
            call.tokens = server.count(body)
            return server.closing.wait(60 if fault == "hang" else 0)
        if isinstance(answer, dict):
            answer = ToolCall("final_result", answer) if "final_result" in call.tools else json.dumps(answer)
        size = server.count(answer.arguments if isinstance(answer, ToolCall) else str(answer))
        if size > call.max_tokens:
            answer, size = '{"cut off', call.max_tokens
        used = server.count(body), size
        call.tokens = sum(used)
        return self._send(200, json.dumps(_WRITERS[call.protocol](body, answer, *used)).encode())

    def _error(self, kind):
        status, type_, code, message = _STATUSES[kind]
        # Real providers quote the key in their errors.
        error = {"type": type_, "code": code, "message": f"{message} (PROVIDER-TEXT {KEY})"}
        self._send(status, json.dumps({"type": "error", "error": error}).encode())

    def _send(self, status, payload):
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("content-type", "application/json")
            self.send_header("content-length", str(len(payload)))
            if status == 429:
                self.send_header("retry-after-ms", "10")
            self.end_headers()
            self.wfile.write(payload)


def _text(content):
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)


def _read_call(path, body):
    tools = body.get("tools", [])
    if "generateContent" in path:
        parts = [part for turn in body["contents"] for part in turn["parts"]]
        names = [each["name"] for tool in tools for each in tool.get("functionDeclarations", [])]
        results = [json.dumps(part["functionResponse"]) for part in parts if "functionResponse" in part]
        return Call(
            "gemini", body, parts[0]["text"], names, results, body["generationConfig"]["maxOutputTokens"]
        )
    turns = body.get("messages") or body["input"]
    text = next(_text(turn["content"]) for turn in turns if turn.get("role") == "user")
    names = [tool.get("function", tool)["name"] for tool in tools]
    if "/responses" in path:
        results = [_text(turn["output"]) for turn in turns if turn.get("type") == "function_call_output"]
        return Call("responses", body, text, names, results, body["max_output_tokens"])
    if "/messages" in path:
        blocks = [block for turn in turns if isinstance(turn["content"], list) for block in turn["content"]]
        results = [_text(block["content"]) for block in blocks if block["type"] == "tool_result"]
        return Call("anthropic", body, text, names, results, body["max_tokens"])
    results = [_text(turn["content"]) for turn in turns if turn["role"] == "tool"]
    return Call("chat", body, text, names, results, body.get("max_tokens") or body["max_completion_tokens"])


def _chat(body, answer, sent, written):
    message, finish = {"role": "assistant", "content": None}, "stop"
    if isinstance(answer, ToolCall):
        function = {"name": answer.name, "arguments": json.dumps(answer.arguments)}
        message["tool_calls"] = [{"id": "call_1", "type": "function", "function": function}]
        finish = "tool_calls"
    elif isinstance(answer, Fault):
        message["refusal"] = "I cannot help with that. PROVIDER-TEXT"
    else:
        message["content"] = answer
    return {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 1_760_000_000,
        "model": body["model"],
        "choices": [{"index": 0, "message": message, "finish_reason": finish}],
        "usage": {"prompt_tokens": sent, "completion_tokens": written, "total_tokens": sent + written},
    }


def _responses(body, answer, sent, written):
    if isinstance(answer, ToolCall):
        item = {"type": "function_call", "call_id": "call_1", "name": answer.name}
        item["arguments"] = json.dumps(answer.arguments)
    elif isinstance(answer, Fault):
        item = {"type": "message", "role": "assistant", "content": [{"type": "refusal", "refusal": "No."}]}
    else:
        content = [{"type": "output_text", "text": answer, "annotations": []}]
        item = {"type": "message", "role": "assistant", "content": content}
    return {
        "id": "resp_1",
        "object": "response",
        "created_at": 1_760_000_000,
        "model": body["model"],
        "status": "completed",
        "output": [{"id": "item_1", "status": "completed", **item}],
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
        "usage": {
            "input_tokens": sent,
            "output_tokens": written,
            "total_tokens": sent + written,
            "input_tokens_details": {"cached_tokens": 0},
            "output_tokens_details": {"reasoning_tokens": 0},
        },
    }


def _anthropic(body, answer, sent, written):
    if isinstance(answer, ToolCall):
        content = [{"type": "tool_use", "id": "toolu_1", "name": answer.name, "input": answer.arguments}]
        stop = "tool_use"
    elif isinstance(answer, Fault):
        content, stop = [], "refusal"
    else:
        content, stop = [{"type": "text", "text": answer}], "end_turn"
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": body["model"],
        "content": content,
        "stop_reason": stop,
        "usage": {"input_tokens": sent, "output_tokens": written},
    }


def _gemini(body, answer, sent, written):
    if isinstance(answer, ToolCall):
        parts = [{"functionCall": {"name": answer.name, "args": answer.arguments}}]
    else:
        parts = [] if isinstance(answer, Fault) else [{"text": answer}]
    return {
        "candidates": [
            {"content": {"role": "model", "parts": parts}, "finishReason": "STOP" if parts else "SAFETY"}
        ],
        "usageMetadata": {"promptTokenCount": sent, "candidatesTokenCount": written},
        "modelVersion": MODELS["google"],
    }


_WRITERS = {"chat": _chat, "responses": _responses, "anthropic": _anthropic, "gemini": _gemini}
