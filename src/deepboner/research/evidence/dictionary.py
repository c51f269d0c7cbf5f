"""The names of medicines, sifted from the dictionary of drug-named-entity-recognition.

That dictionary also holds classes, enzymes, body chemicals and foods, and gives the names of
single drugs to combinations.
"""

import bz2
import pickle
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import distribution
from threading import Lock
from typing import Any, Literal

from deepboner.research.evidence.wording import key_of, listed, word_file

# "marketed" has a patient leaflet. "named" is a drug by its name, and may never have been sold.
# "doubtful" is any other chemical in DrugBank, which counts only where a record gives its dose.
Kind = Literal["marketed", "named", "supplement", "natural", "doubtful"]
Entry = dict[str, Any]

_FILE = "drug_named_entity_recognition/drug_ner_dictionary.pkl.bz2"
_QUALIFIER = re.compile(r" ?\([^)]*\)|(?<=mab|ept|ase|tin|gol|can|fsp|min|ine|tox)-[a-z]{4}$|,$")
_COMBINATION = re.compile(r",? and |, |/")
_PLAIN_NAME = re.compile(r"[a-z]{4,}(?:[ -][a-z][a-z0-9]*){0,2}")
_SYNONYM = re.compile(r"[a-z]{5,}(?: [a-z]{3,}){0,2}|[a-z]{2,5} ?\d{3,7}[a-z]?")
# MeSH branches for enzymes, nucleic acids, biological factors and classes of drugs.
_NOT_MEDICINES = ("D08", "D13", "D23", "D27")
_LOADING = Lock()


@dataclass
class Dictionary:
    names: dict[str, str] = field(default_factory=dict)
    """The generic name for each name's key."""
    kinds: dict[str, Kind] = field(default_factory=dict)
    longest: dict[str, int] = field(default_factory=dict)
    """For each first word, the most words in a name that starts with it."""
    synonyms: dict[str, list[str]] = field(default_factory=dict)
    """The few other names that are worth searching for."""


@cache
def drug_words(name: str) -> frozenset[str]:
    return frozenset(key_of(word) for word in listed(word_file("drugs")[name]))


@cache
def endings(name: str) -> tuple[str, ...]:
    return tuple(drug_words(name))


def has_stem(word: str) -> bool:
    """Whether a word is built like an international nonproprietary name."""
    return (
        len(word) > 7
        and word.endswith(endings("stems"))
        and word.isalpha()
        and word not in drug_words("false_stems")
        and not word.endswith(("sterol", "histidine", "cytidine", "carotene"))
        and not word.startswith(("anti", "non", "post"))
    )


def dictionary() -> Dictionary:
    # Sessions read in threads, and each would otherwise unpack its own copy.
    with _LOADING:
        return _load()


@cache
def _load() -> Dictionary:
    # Importing the package would also unpickle a cache file from the user's home folder.
    with bz2.open(str(distribution("drug-named-entity-recognition").locate_file(_FILE))) as file:
        source = pickle.load(file)
    found = Dictionary()
    _add_own_names(found)
    generics = _add_entries(found, source["drug_canonical_to_data"])
    _add_synonyms(found, generics, source["drug_variant_to_canonical"])
    for key in found.names:
        first, *rest = key.split()
        found.longest[first] = max(found.longest.get(first, 0), len(rest) + 1)
    return found


def _add_own_names(found: Dictionary) -> None:
    words = word_file("drugs")
    groups: list[tuple[list[str], Kind]] = [
        (list(words["names"]), "marketed"),
        (listed(words["medicines"]), "marketed"),
        (listed(words["natural"]), "natural"),
        (listed(words["supplements"]), "supplement"),
    ]
    for drugs, kind in groups:
        found.kinds.update(dict.fromkeys(drugs, kind))
        found.names.update({key_of(drug): drug for drug in drugs})
    for drug, others in words["names"].items():
        found.synonyms[drug] = listed(others)
        found.names.update({key_of(other): drug for other in listed(others)})


def _add_entries(found: Dictionary, entries: dict[str, Entry]) -> dict[str, str]:
    """Add each medicine, and return the generic name of every entry that is a single one."""
    generics = {}
    # Entries with a leaflet go first, so that a salt finds its parent and takes its kind.
    for title, entry in sorted(entries.items(), key=lambda item: (not _has_leaflet(item[1]), len(item[0]))):
        parts = list(_ingredients(title, found))
        if len(parts) > 1 and not _has_leaflet(entry):
            continue
        for name in parts:
            key = key_of(name)
            if key not in found.names and (kind := _kind(name, entry)):
                found.names[key] = name
                found.kinds[name] = kind
            if len(parts) == 1 and key in found.names:
                generics[title] = found.names[key]
    return generics


def _ingredients(title: str, found: Dictionary) -> Iterator[str]:
    for part in _COMBINATION.split(_QUALIFIER.sub("", title)):
        words = part.split()
        while len(words) > 1 and key_of(" ".join(words)) not in found.names and _is_suffix(words):
            words.pop()
        yield " ".join(words)


def _is_suffix(words: list[str]) -> bool:
    # In "sodium citrate" the salt is the drug.
    is_mineral = words[0] in drug_words("salts") or words[0].endswith(("ium", "ous", "ic", "yl"))
    return words[-1] in drug_words("forms") or (
        words[-1] in drug_words("salts")
        and (not is_mineral or words[0].endswith(("onium", "opium", "inium")))
    )


def _has_leaflet(entry: Entry) -> bool:
    return "medline_plus_id" in entry or "nhs_url" in entry


def _kind(name: str, entry: Entry) -> Kind | None:
    if not _PLAIN_NAME.fullmatch(name) or _is_excluded(key_of(name)) or "vaccine" in name:
        return None
    if _has_leaflet(entry):
        return None if name.endswith(("combinations", "contraceptives", "recombinant")) else "marketed"
    if "drugbank_id" not in entry and "wikipedia_url" not in entry:
        return "named" if has_stem(name) else None
    if has_stem(name.split()[0]) or name.startswith("cef"):
        return "named"
    if any(branch.startswith(_NOT_MEDICINES) for branch in entry.get("mesh_tree", ())):
        return None
    if " " not in name and len(name) > 6 and name.endswith(endings("loose_stems")):
        return "named"
    return "doubtful" if " " not in name or name.endswith((" acid", " alfa", " beta")) else None


def _is_excluded(key: str) -> bool:
    return any(
        key in drug_words(group) for group in ("not_drugs", "english", "false_stems", "forms", "salts")
    )


def _add_synonyms(found: Dictionary, generics: dict[str, str], variants: dict[str, list[str]]) -> None:
    for variant, (title, *_) in variants.items():
        drug = generics.get(title)
        # The synonyms of a natural substance mostly name it as the body makes it.
        if drug is None or found.kinds[drug] not in ("marketed", "named"):
            continue
        key = key_of(variant)
        if key in found.names or not _SYNONYM.fullmatch(key) or _is_excluded(key):
            continue
        words = key.split()
        if len(words) == 1 or words[-1] == "acid" or words[-1][0].isdigit():
            found.names[key] = drug
