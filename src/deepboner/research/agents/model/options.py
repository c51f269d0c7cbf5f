"""The operator's choices about the model. Each field is its environment variable in lower case."""

from typing import Literal

from pydantic import BaseModel, Field, SecretStr


class ModelSetupError(Exception):
    """The model cannot be used as configured. The message says how to mend it, and holds no key."""


class ModelOptions(BaseModel):
    deepboner_model: str | None = None
    """A pydantic-ai model name, such as `anthropic:claude-sonnet-4-5`. None keeps the built-in roles."""
    deepboner_token_budget: int = Field(default=50_000, ge=0)
    """The most tokens, in and out, that one research session may spend."""
    deepboner_followup_budget: int = Field(default=8_000, ge=0)
    """The most tokens for the answer to one follow-up question."""
    deepboner_context_window: int = Field(default=16_000, ge=4_000)
    """The most tokens of one call, prompt and answer together."""
    deepboner_model_timeout: float = Field(default=90, gt=0)
    """Seconds to wait for one answer."""
    deepboner_model_output: Literal["auto", "tool", "native", "prompted"] = "auto"
    """How typed answers are asked for: by tool call, by the server's JSON schema mode, or in the prompt."""
    deepboner_send_pdfs_to_model: bool = False
    """Let a hosted model read imported PDFs. A model on this machine's loopback address always may."""
    deepboner_send_patients_to_model: bool = False
    """Let a hosted model read patient descriptions. A model on the loopback address always may."""

    # The providers' usual variables, named here so that they work from `.env` as well.
    anthropic_api_key: SecretStr | None = None
    anthropic_base_url: str | None = None
    openai_api_key: SecretStr | None = None
    openai_base_url: str | None = None
    google_api_key: SecretStr | None = None
    gemini_api_key: SecretStr | None = None
    google_gemini_base_url: str | None = None
    ollama_api_key: SecretStr | None = None
    ollama_base_url: str | None = None
