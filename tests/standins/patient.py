"""One invented patient, with details that must go nowhere."""

from tests.standins import vcf

IDS = "HP:0032588, HP:0007064, HP:0012171, HP:6000950 and HP:0002883"
FINDINGS = (
    "hand apraxia, progressive language deterioration, stereotypical hand wringing, "
    "breath-holding spells and hyperventilation"
)
DESCRIPTION = (
    f"Zofia Quarrington, DOB 14/02/2019, MRN 7731904, a girl from a beekeeping family, has {FINDINGS}."
)
FILES = {
    "quarrington-trio.vcf": vcf.vcf(
        vcf.record("MECP2", "100", at="X:154030912", effect="stop_gained"),
        vcf.record("TTN", "110", at="2:178987654", frequency=0.3),
        samples=vcf.TRIO,
    ),
    "quarrington.ped": vcf.GIRL,
}
PERSONAL = ("zofia", "quarrington", "14/02/2019", "7731904", "beekeeping", "kid-17", "178987654")
"""The last is a variant that the filters drop."""
KEPT_VARIANT = "154030912"


def found_in(content, secrets=PERSONAL):
    text = (content.decode("latin-1") if isinstance(content, bytes) else repr(content)).lower()
    return [secret for secret in secrets if secret in text]
