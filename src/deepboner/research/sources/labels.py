"""openFDA's drug labels and ingredient names."""

import re
import unicodedata
from functools import cache
from importlib.resources import files

from deepboner.research.evidence.findings import Label
from deepboner.research.evidence.records import Record
from deepboner.research.sources.documents import Json, one_line

# Each section under its names in the current, the older and the over-the-counter layout.
_SECTIONS = {
    "indications": ("indications_and_usage", "purpose"),
    "boxed_warning": ("boxed_warning",),
    "contraindications": ("contraindications", "do_not_use"),
    "warnings": ("warnings_and_cautions", "warnings"),
    "interactions": ("drug_interactions", "ask_doctor_or_pharmacist"),
    "mechanism": ("mechanism_of_action",),
}
_HEADING = re.compile(
    r"^[\d.]*\s*(?:INDICATIONS (?:AND|&) USAGE|CONTRAINDICATIONS|WARNINGS(?: AND PRECAUTIONS)?"
    r"|DRUG INTERACTIONS|BOXED WARNING|(?i:mechanism of action))\b:?\s+(?=[^a-z])"
)
_SYSTEMIC = {"ORAL", "INTRAVENOUS", "SUBCUTANEOUS", "INTRAMUSCULAR"}
_LONGEST_SECTION = 4000
_MOST_OTHER_BRANDS = 5


def ascii_name(drug: str) -> str:
    """openFDA refuses accents and Greek letters, and spells the letters out."""
    spelt = re.sub("[α-ω]", lambda letter: f" {unicodedata.name(letter[0]).split()[-1]} ", drug.lower())
    plain = unicodedata.normalize("NFKD", spelt).encode("ascii", "ignore").decode()
    return " ".join(re.findall(r"[a-z0-9]+", plain.lower()))


def is_form_of(ingredient: str, drug: str) -> bool:
    """True for the drug itself and for its salts, but not for "ethinyl estradiol" and estradiol."""
    # A biologic's name ends in four letters that mean nothing, as in lecanemab-irmb.
    unsuffixed = re.sub(r"(?<=\w{5})-[a-z]{4}$", "", ingredient.lower())
    name = set(ascii_name(drug).split())
    forms = (set(ascii_name(form).split()) for form in (ingredient, unsuffixed))
    # Calcium is not approved by way of atorvastatin calcium, since atorvastatin is no salt.
    return bool(name) and any(name <= words and words - name <= _salts() for words in forms)


@cache
def _salts() -> frozenset[str]:
    return frozenset(files(__package__).joinpath("salts.txt").read_text(encoding="utf-8").split())


def is_label_of(label: Json, drug: str) -> bool:
    """A search by name also returns combinations, whose warnings may be another ingredient's."""
    names = label.get("openfda", {})
    if len(names.get("substance_name", [])) > 1:
        return False
    return any(is_form_of(name, drug) for name in names.get("generic_name", []))


def has_application(label: Json) -> bool:
    """Unapproved and homeopathic products have labels too."""
    numbers = label["openfda"].get("application_number", [])
    return isinstance(numbers, list) and any(str(n).startswith(("NDA", "ANDA", "BLA")) for n in numbers)


def read_labels(drug: str, labels: list[Json]) -> tuple[Label, Record]:
    """Quote the label with the fullest warnings, and add the indications of the drug's other brands."""
    main, *others = sorted(labels, key=_preference, reverse=True)
    sections = {name: _section(main, name) for name in _SECTIONS}
    brands = {_brand(main)}
    for other in others:
        brand, indications = _brand(other), _section(other, "indications")
        is_new = brand not in brands and indications not in sections["indications"]
        if is_new and len(brands) <= _MOST_OTHER_BRANDS:
            brands.add(brand)
            sections["indications"] = f"{sections['indications']} [Label of {brand}] {indications}".strip()
    if not re.fullmatch(r"[\w-]+", set_id := main.get("set_id") or main["openfda"]["spl_set_id"][0]):
        raise ValueError("no set id")
    record = Record(
        id=f"label:{set_id}",
        kind="label",
        source="openfda",
        title=f"US label of {drug}"
        if is_form_of(_brand(main), drug)
        else f"US label of {_brand(main)} ({drug})",
        abstract="\n".join(
            f"{name.replace('_', ' ').upper()}: {text}" for name, text in sections.items() if text
        ),
        url=f"https://dailymed.nlm.nih.gov/dailymed/drugInfo.cfm?setid={set_id}",
        authors=main["openfda"].get("manufacturer_name", [])[:1],
        journal="openFDA",
        year=main.get("effective_time", "")[:4] or None,
    )
    return Label(record=record.id, **sections), record


def _preference(label: Json) -> tuple[bool, bool, bool, str]:
    return (
        bool(_SYSTEMIC.intersection(label["openfda"].get("route", []))),
        "boxed_warning" in label,
        "contraindications" in label,
        label.get("effective_time", ""),
    )


def _brand(label: Json) -> str:
    names = label["openfda"]
    return one_line((names.get("brand_name") or names["generic_name"])[0]).title()


def _section(label: Json, name: str) -> str:
    parts: list[str] = next((label[key] for key in _SECTIONS[name] if label.get(key)), [])
    text = _HEADING.sub("", one_line(" ".join(parts)), count=1)
    if len(text) <= _LONGEST_SECTION:
        return text
    start = text[:_LONGEST_SECTION]
    return start[: start.rfind(". ") + 1] or start
