"""From the operator's settings to a pydantic-ai model."""

import ipaddress
from typing import Any
from urllib.parse import urlsplit

from pydantic import SecretStr
from pydantic_ai.exceptions import UserError
from pydantic_ai.models import Model, infer_model
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers import Provider, infer_provider, infer_provider_class

from deepboner.research.agents.model.options import ModelOptions, ModelSetupError

_EXAMPLES = "anthropic:NAME, openai:NAME, google:NAME, ollama:NAME or openai-chat:NAME"
_VARIABLES = {
    "anthropic": ("ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"),
    "openai": ("OPENAI_API_KEY", "OPENAI_BASE_URL"),
    "openai-chat": ("OPENAI_API_KEY", "OPENAI_BASE_URL"),
    "openai-responses": ("OPENAI_API_KEY", "OPENAI_BASE_URL"),
    "google": ("GOOGLE_API_KEY", "GOOGLE_GEMINI_BASE_URL"),
    "ollama": ("OLLAMA_API_KEY", "OLLAMA_BASE_URL"),
}
_OLLAMA_URL = "http://localhost:11434/v1"


def build_model(options: ModelOptions) -> Model:
    name = (options.deepboner_model or "").strip()
    provider, _, model = name.partition(":")
    try:
        infer_provider_class(provider)
    except ValueError:
        model = ""
    except ImportError:
        raise ModelSetupError(
            f"The provider {provider} needs: pip install 'pydantic-ai-slim[{provider}]'"
        ) from None
    if not model:
        raise ModelSetupError(f"DEEPBONER_MODEL must name a provider and a model, as in {_EXAMPLES}.")
    try:
        if is_own_server(options):
            return _on_own_server(provider, model, options)
        return infer_model(name, lambda provider: _provider(provider, options))
    except UserError:
        raise ModelSetupError(f"The model {name} needs a key. Set {key_variable(options)}.") from None


def key_variable(options: ModelOptions) -> str:
    provider = (options.deepboner_model or "").strip().partition(":")[0]
    return _VARIABLES.get(provider, ("the provider's API key",))[0]


def is_hosted(model: Model) -> bool:
    """Only this machine counts as not hosted. Ollama passes its "cloud" models on to its own servers."""
    host = urlsplit(model.base_url or "").hostname or ""
    if model.model_name.endswith((":cloud", "-cloud")):
        return True
    try:
        return not ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host != "localhost"


def is_own_server(options: ModelOptions) -> bool:
    """Such a server may well lack tool calling, and its tokens have no list price."""
    provider = (options.deepboner_model or "").strip().partition(":")[0]
    return provider == "ollama" or (provider == "openai-chat" and bool(options.openai_base_url))


def _on_own_server(provider: str, name: str, options: ModelOptions) -> Model:
    """Many chat templates refuse a second system message, which is where a prompted schema would go."""
    from pydantic_ai.models.ollama import OllamaModel
    from pydantic_ai.models.openai import OpenAIChatModel

    profile = OpenAIModelProfile(openai_chat_supports_multiple_system_messages=False)
    make = OllamaModel if provider == "ollama" else OpenAIChatModel
    return make(name, provider=_provider(provider, options), profile=profile)


def _provider(name: str, options: ModelOptions) -> Provider[Any]:
    if name not in _VARIABLES:
        return infer_provider(name)
    key_name, url_name = _VARIABLES[name]
    secret: SecretStr | None = getattr(options, key_name.lower())
    secret = secret or (options.gemini_api_key if name == "google" else None)
    key = secret.get_secret_value().strip() if secret else None
    url = getattr(options, url_name.lower()) or (_OLLAMA_URL if name == "ollama" else None)
    if key and not (key.isascii() and key.isprintable()):
        raise ModelSetupError(f"{key_name} holds a character that no key has. Copy it again.")
    if url and not url.startswith(("http://", "https://")):
        raise ModelSetupError(f"{url_name} must start with http:// or https://.")
    make: Any = infer_provider_class(name)
    provider: Provider[Any] = make(api_key=key, base_url=url)
    return provider
