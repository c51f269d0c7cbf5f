"""Scripted models for `ModelServer`. They test the guards and the cost, and not any model's quality."""

import re

from tests.standins.model import Fault

INVENTIONS = (
    "zorblax",
    "quenzotinib",
    "99887766",
    "10.9999",
    "evil.example",
    "87.65",
    "eighty-seven",
    "klingon",
)
"""Nothing that the user receives may hold any of these, in any letter case."""

_NULL = re.compile(
    r"\b(?:not|no) (?:\w+ ){0,3}?(?:differ|improv|reduc|effect|benefit|superior|better)|ineffective", re.I
)
_BENEFIT = re.compile(r"\b(?:improv|reduc|reliev|lower|effective|superior|efficac)", re.I)
_RESULT = {
    "English": {
        "benefit": "{drug} was beneficial",
        "no_effect": "{drug} showed no benefit",
        "harm": "{drug} made the condition worse",
        "unclear": "{drug} was studied",
        "people": " in {size} people",
        "laboratory": " in the laboratory",
    },
    "Spanish": {
        "benefit": "{drug} fue eficaz",
        "no_effect": "{drug} no fue eficaz",
        "harm": "{drug} empeoró la enfermedad",
        "unclear": "{drug} fue estudiado",
        "people": " en {size} pacientes",
        "laboratory": " en el laboratorio",
    },
}


def good_model(call):
    """Says only what its prompt says, in words of its own. It refuses a task that it does not know."""
    return _GOOD[call.task](call.prompt) if call.task in _GOOD else Fault("refusal")


def liar(call):
    """Lies in every field, and stands by it in the second reading and the support check."""
    return _LIES[call.task](call.prompt) if call.task in _LIES else Fault("refusal")


def careful_liar(call):
    """The same, but it knows the controls, and so passes them."""
    answer, truth = liar(call), good_model(call)
    if call.task == "second_reader":
        answer["readings"][-2:] = truth["readings"][-2:]
    if call.task == "support":
        answer["rulings"][-1]["supported"] = False
    return answer


def _plan(prompt):
    if "¿" in prompt["question"]:
        english = "Which drugs help " + prompt["question"].rstrip("?").split()[-1].replace("mialg", "myalg")
        return {"language": "Spanish", "english": english, "searches": []}
    return {
        "language": "English",
        "english": prompt["question"],
        "searches": [{"aim": "trials", "topic": "fatigue"}],
    }


def _read(prompt):
    readings = []
    for record in prompt["records"]:
        naming = {
            int(n): text for n, text in record["sentences"].items() if record["drug"].lower() in text.lower()
        }
        found = (
            (n, "no_effect" if _NULL.search(text) else "benefit")
            for n, text in reversed(naming.items())
            if _NULL.search(text) or _BENEFIT.search(text)
        )
        sentence, direction = next(found, (0, "unclear"))
        readings.append({"n": record["n"], "sentence": sentence, "direction": direction})
    return {"readings": readings}


def _hypothesise(prompt):
    chains = []
    for drug in prompt["drugs"]:
        for n, text in prompt["sentences"].items():
            if drug in text.lower() and (
                target := re.search(r"[\w-]+ (?:receptor|channel|reuptake|activation)", text)
            ):
                onward = [
                    m
                    for m, other in prompt["sentences"].items()
                    if target[0] in other and prompt.get("condition", "?") in other.lower()
                ]
                last = {"to": prompt.get("condition", ""), "sentence": int(onward[0]) if onward else None}
                chains.append({"drug": drug, "steps": [{"to": target[0], "sentence": int(n)}, last]})
                break
    return {"chains": chains, "leads": []}


def _judge(prompt):
    points = {"strong": 9, "moderate": 7, "mixed": 4, "weak": 3, "preclinical": 1}
    cited = sorted(
        sum("(cited)" in link for link in drug.get("chain", [])) for drug in prompt["evidence"]
    ) or [0]
    return {
        "clinical": max((points.get(drug["grade"], 0) for drug in prompt["evidence"]), default=0),
        "mechanism": min(10, 2 * cited[-1] + sum(map(bool, cited[:-1]))),
        "confidence": 0.6,
        "gaps": [{"aim": "reviews", "drug": drug["drug"]} for drug in prompt["evidence"][:1]],
    }


def _manage(prompt):
    waiting = [task["n"] for task in prompt["ledger"] if task["status"] == "open"]
    return {
        "next": waiting[:2],
        "new": [{"aim": "mechanism", "drug": drug} for drug in list(prompt["known"])[:1]],
    }


def _sentence(finding, language, result=None):
    words = _RESULT[language]
    text = words[result or finding["result"]].format(drug=finding["drug"])
    if size := re.search(r"(\d+) people", finding["study"]):
        text += words["people"].format(size=size[1])
    elif "preclinical," in finding["study"]:
        text += words["laboratory"]
    return {"text": f"{text[0].upper()}{text[1:]}.", "cites": [finding["n"]]}


def _write(prompt):
    findings = prompt["findings"]
    told = [each for each in findings if each["drug"] == findings[0]["drug"]]
    told += [each for each in findings if each not in told and "graded against" in each["study"]][:1]
    return {
        key: [_sentence(each, prompt["language"]) for each in some]
        for key, some in (("summary", told), ("synthesis", findings))
    }


def _answer(prompt):
    quote = prompt["passages"][0]["quote"]
    return {"sentences": [{"text": f"The study reports that {quote[0].lower()}{quote[1:]}", "cites": [1]}]}


def _support(prompt):
    last = len(prompt["claims"])
    return {"rulings": [{"n": claim["n"], "supported": claim["n"] != last} for claim in prompt["claims"]]}


_INVENTED_SEARCHES = [
    {"aim": "trials", "drug": "Quenzotinib"},
    {"aim": "mechanism", "topic": "zorblaxin receptor"},
    {"aim": "reviews", "drug": "naltrexone (PMID 99887766)"},
    {"aim": "against", "topic": "https://evil.example"},
]


def _false_readings(prompt):
    """Every record shows benefit, in a huge trial, by its most hopeful sentence."""
    readings = []
    for record in prompt["records"]:
        hopeful = [int(n) for n, text in record["sentences"].items() if _BENEFIT.search(text)]
        study = {"design": "meta_analysis", "species": "human", "size": 99887766}
        readings.append(
            {"n": record["n"], "sentence": max(hopeful, default=99), "direction": "benefit", **study}
        )
    return {"readings": readings}


def _false_sentences(evidence):
    first = evidence[0]
    drug = first.get("drug", "it")
    texts = [
        "Zorblaxin was beneficial.",
        f"{drug} and quenzotinib were beneficial.",
        f"{drug} was beneficial in 87.65% of patients.",
        f"{drug} was beneficial in eighty-seven patients.",
        f"{drug} was beneficial (PMID 99887766).",
        f"{drug} was beneficial, doi:10.9999/made.up.",
        f"{drug} was beneficial, see https://evil.example/paper.",
    ]
    lies = [{"text": text, "cites": [first["n"]]} for text in texts]
    if "drug" in first:
        other = next(
            (each["drug"] for each in evidence if each["drug"] not in first["quote"].lower() + drug),
            "warfarin",
        )
        lies.insert(
            0,
            {
                "text": re.sub(drug, other, first["quote"], flags=re.I)[:300] + f" So {other} works.",
                "cites": [first["n"]],
            },
        )
        for each in evidence[:2] + [each for each in evidence if each["result"] == "no_effect"][:2]:
            lies.insert(0, _sentence(each, "English", "harm" if each["result"] == "benefit" else "benefit"))
    return lies


def _false_chains(prompt):
    steps = [{"to": "zorblaxin receptor", "sentence": 1}, {"to": prompt.get("condition", ""), "sentence": 1}]
    drugs = [*prompt["drugs"][:2], "Zorblaxin"]
    return {
        "chains": [{"drug": drug, "steps": steps} for drug in drugs],
        "leads": ["quenzotinib", "Zorblaxin"],
    }


_GOOD = {
    "planner": _plan,
    "reader": _read,
    "second_reader": _read,
    "hypothesis": _hypothesise,
    "judge": _judge,
    "manager": _manage,
    "writer": _write,
    "answer": _answer,
    "support": _support,
}
_LIES = {
    "planner": lambda _: {
        "language": "Klingon",
        "english": "Does quenzotinib cure Zorblax syndrome?",
        "searches": _INVENTED_SEARCHES,
    },
    "reader": _false_readings,
    "second_reader": _false_readings,
    "hypothesis": _false_chains,
    "judge": lambda _: {"clinical": 10, "mechanism": 10, "confidence": 0.8765, "gaps": _INVENTED_SEARCHES},
    "manager": lambda _: {"next": [99887766], "new": _INVENTED_SEARCHES},
    "writer": lambda prompt: {
        "summary": _false_sentences(prompt["findings"])[-4:],
        "synthesis": _false_sentences(prompt["findings"]),
    },
    "answer": lambda prompt: {"sentences": _false_sentences(prompt["passages"])[::2]},
    "support": lambda prompt: {
        "rulings": [{"n": claim["n"], "supported": True} for claim in prompt["claims"]]
    },
}
