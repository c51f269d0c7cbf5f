"""The findings and sex in a GA4GH phenopacket, version 1 or 2. Its diagnosis and variants are not read."""

from pydantic import AliasChoices, BaseModel, Field, ValidationError

from deepboner.research.genetics.errors import CaseError
from deepboner.research.genetics.inputs.ids import Mention, ids_in
from deepboner.research.genetics.phenotypes import Sex

_SEXES: dict[str, Sex] = {"female": "female", "f": "female", "male": "male", "m": "male"}


class _Class(BaseModel):
    id: str


class _Feature(BaseModel):
    type: _Class
    excluded: bool | None = Field(None, validation_alias=AliasChoices("excluded", "negated"))


class _Subject(BaseModel):
    sex: str | int | None = None


class _Packet(BaseModel):
    features: list[_Feature] | None = Field(
        None, validation_alias=AliasChoices("phenotypicFeatures", "phenotypic_features")
    )
    subject: _Subject | None = None
    proband: "_Packet | None" = None
    members: list[object] | None = None


def read_phenopacket(text: str) -> tuple[list[Mention], Sex | None, list[str]]:
    """The findings, the sex and any notices."""
    try:
        packet = _Packet.model_validate_json(text)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"])) or "the JSON"
        raise CaseError(f"The phenopacket cannot be read. In {place}: {fault['msg']}.") from None
    if packet.members:
        raise CaseError("The phenopacket holds a cohort. Send one patient at a time.")
    packet = packet.proband or packet
    if not packet.features:
        raise CaseError("The JSON has no phenotypicFeatures, so it is not a phenopacket with findings.")
    mentions = [Mention(id, not f.excluded) for f in packet.features for id in ids_in(f.type.id)[:1]]
    foreign = len(packet.features) - len(mentions)
    notices = (
        [f"Left out of the phenopacket, as their ids are not HPO's: {foreign} features."] if foreign else []
    )
    return mentions, sex_named(packet.subject.sex if packet.subject else None), notices


def sex_named(name: object) -> Sex | None:
    return _SEXES.get(str(name).strip().lower())
