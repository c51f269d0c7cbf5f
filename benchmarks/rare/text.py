"""Text to HPO terms: micro F1 over each text's set of present terms, with exact ids.

The rules were tuned on the errors of one half of the texts. The other half is reported beside the whole.
"""

import hashlib
import json
from pathlib import Path

from deepboner.research.genetics.ontology import load_ontology
from deepboner.research.genetics.text.reader import TermReader

TARGETED = ("gsc", "bc8", "case-reports")
OTHERS = ("id68", "genereviews")


def rows(data: Path, home: Path) -> list[tuple[str, str, str, str]]:
    reader = TermReader(load_ontology(home))
    lines = (data / "rare" / "text-dev.jsonl").read_text(encoding="utf-8").split("\n")
    texts = [json.loads(line) for line in lines if line]
    for text in texts:
        text["found"] = {term.id for term in reader.read(text["text"]) if term.present}
    held_out = [text for text in texts if is_held_out(text["text"])]
    names = " / ".join(TARGETED)
    return [
        (
            f"Text to terms, F1: {names}",
            "FastHPOCR 0.76 / 0.62 / 0.51",
            "0.77 / 0.70 / 0.58",
            _f1s(texts, TARGETED),
        ),
        ("The same, on the half not used for tuning", "", "", _f1s(held_out, TARGETED)),
        (f"Text to terms, F1: {' / '.join(OTHERS)}", "FastHPOCR 0.78 / 0.84", "", _f1s(texts, OTHERS)),
        ("Absent findings read as present", "FastHPOCR 57; fenominal 1", "at most 4", _misread(texts)),
        ("The same, on the half not used for tuning", "", "", _misread(held_out)),
    ]


def is_held_out(text: str) -> bool:
    return hashlib.sha256(text.encode()).digest()[0] % 2 == 1


def _f1s(texts: list[dict], corpora: tuple[str, ...]) -> str:
    return " / ".join(f"{_f1([text for text in texts if text['corpus'] == name]):.3f}" for name in corpora)


def _f1(texts: list[dict]) -> float:
    right = sum(len(text["found"] & set(text["hpo"])) for text in texts)
    return 2 * right / sum(len(text["found"]) + len(set(text["hpo"])) for text in texts)


def _misread(texts: list[dict]) -> str:
    absent = [id in text["found"] for text in texts if text["corpus"] == "bc8" for id in text["negated"]]
    return f"{sum(absent)} of {len(absent)}"
