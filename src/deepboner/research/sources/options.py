"""The settings of the sources. Each field is the lower-case name of its environment variable."""

import math
import re
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, SecretStr, ValidationInfo, field_validator

SERVICES = ("pubmed", "clinicaltrials", "europepmc", "openfda", "opentargets", "web")
SOURCES = (*SERVICES, "library")
BRAVE_URL = "https://api.search.brave.com/res/v1/web/search"


class SourceOptions(BaseModel):
    # A refused value may be a key, or an address with a password in it.
    model_config = ConfigDict(hide_input_in_errors=True)

    deepboner_sources: str = ",".join(SOURCES)
    """Comma-separated. No other source is contacted."""
    deepboner_pubmed_url: str = "https://eutils.ncbi.nlm.nih.gov/entrez/eutils/"
    deepboner_clinicaltrials_url: str = "https://clinicaltrials.gov/api/v2"
    deepboner_europepmc_url: str = "https://www.ebi.ac.uk/europepmc/webservices/rest/"
    deepboner_openfda_url: str = "https://api.fda.gov/drug/"
    deepboner_opentargets_url: str = "https://api.platform.opentargets.org/api/v4/graphql"
    deepboner_web_url: str = BRAVE_URL
    """Any other address is asked as Brave would be, with or without a key."""
    deepboner_source_rates: str = ""
    """Requests a second, as `pubmed=20,clinicaltrials=5`, for a mirror with limits of its own."""
    deepboner_openfda_daily_limit: int | None = Field(default=None, ge=0)
    """Unset: openFDA's own, which is 1,000 without a key and 120,000 with one."""
    deepboner_source_timeout: float = Field(default=15, gt=0)
    """Seconds that a source may stay silent. A whole answer may take three times as long."""
    ncbi_email: str | None = None
    """Where NCBI can write before it blocks an address."""
    ncbi_api_key: SecretStr | None = None
    openfda_api_key: SecretStr | None = None
    brave_api_key: SecretStr | None = None

    @property
    def source_names(self) -> list[str]:
        return [name for name in SOURCES if name in _names(self.deepboner_sources)]

    @property
    def source_rates(self) -> dict[str, float]:
        return _rates(self.deepboner_source_rates)

    @field_validator("deepboner_sources")
    @classmethod
    def _known_sources(cls, value: str) -> str:
        if unknown := [name for name in _names(value) if name not in SOURCES]:
            raise ValueError(f"there is no source called {unknown[0]!r}; choose from {', '.join(SOURCES)}")
        return ",".join(_names(value) or SOURCES)

    @field_validator("deepboner_source_rates")
    @classmethod
    def _readable_rates(cls, value: str) -> str:
        _rates(value)
        return value

    @field_validator(*(f"deepboner_{name}_url" for name in SERVICES))
    @classmethod
    def _web_address(cls, value: str, info: ValidationInfo) -> str:
        if not (value := value.strip()):
            return str(cls.model_fields[str(info.field_name)].default)
        parts = urlsplit(value)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("it must be an address that starts with http:// or https://")
        return value

    @field_validator("ncbi_api_key", "openfda_api_key", "brave_api_key")
    @classmethod
    def _plain_key(cls, value: SecretStr | None) -> SecretStr | None:
        key = value.get_secret_value().strip() if value else ""
        if not re.fullmatch(r"[!-~]*", key):
            raise ValueError("a key holds no spaces or accented letters; copy it again")
        return SecretStr(key) if key else None


def _names(value: str) -> list[str]:
    return re.findall(r"[^,;\s]+", value.lower())


def _rates(value: str) -> dict[str, float]:
    rates = {}
    for entry in _names("=".join(part.strip() for part in value.split("="))):
        name, _, rate = entry.partition("=")
        if name not in SERVICES or not re.fullmatch(r"\d*\.?\d+", rate) or not 0 < float(rate) < math.inf:
            raise ValueError(f"{entry!r} is not a source with its requests a second, such as pubmed=20")
        rates[name] = float(rate)
    return rates
