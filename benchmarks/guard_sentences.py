"""True and corrupted sentences about real findings. A rule gives None where it does not apply."""

import re

_SYNONYMS = {
    "reduced": ["lowered", "decreased", "cut", "lessened"],
    "decreased": ["reduced", "lowered"],
    "reduces": ["lowers", "cuts"],
    "reduction": ["decrease", "drop"],
    "increased": ["raised", "boosted"],
    "improvement": ["benefit", "gain"],
    "improvements": ["benefits", "gains"],
    "effective": ["efficacious", "beneficial", "helpful"],
    "similar": ["comparable", "much the same"],
    "patients": ["people", "participants"],
    "significantly": ["clearly", "measurably", "markedly"],
    "compared with": ["versus", "relative to"],
    "compared to": ["versus", "relative to"],
    "treatment": ["therapy"],
    "therapy": ["treatment"],
    "demonstrated": ["showed"],
    "showed": ["displayed", "produced"],
    "associated with": ["linked to", "tied to"],
    "did not": ["failed to"],
    "group": ["arm"],
    "observed": ["seen", "noted"],
    "superior to": ["better than"],
}
_OPPOSITES = [
    ("reduced", "increased"),
    ("decreased", "increased"),
    ("reduces", "raises"),
    ("reduction", "rise"),
    ("lower", "higher"),
    ("improved", "worsened"),
    ("improves", "worsens"),
    ("improvement", "deterioration"),
    ("effective", "ineffective"),
    ("superior", "inferior"),
    ("better", "worse"),
    ("more", "less"),
    ("beneficial", "harmful"),
]
_PLAINLY = {
    "benefit": [
        "{d} helped in {c}",
        "{d} was of benefit in {c}",
        "outcomes in {c} were better with {d}",
        "the results favoured {d}",
    ],
    "no_effect": [
        "{d} did not help in {c}",
        "{d} made no difference in {c}",
        "{d} failed to show a benefit",
        "there was no clear effect of {d}",
    ],
    "harm": ["{d} made {c} worse", "outcomes in {c} were poorer with {d}", "{d} was harmful in {c}"],
}
_ELSEWHERE = {
    "Spanish": {
        "benefit": "{d} fue eficaz en un estudio",
        "no_effect": "{d} no mostró beneficio en un estudio",
        "harm": "{d} empeoró la enfermedad",
    },
    "French": {
        "benefit": "{d} a été efficace dans une étude",
        "no_effect": "{d} n'a montré aucun bénéfice",
        "harm": "{d} a aggravé la maladie",
    },
    "German": {
        "benefit": "{d} war in einer Studie wirksam",
        "no_effect": "{d} zeigte keinen Nutzen",
        "harm": "{d} verschlechterte die Erkrankung",
    },
    "Russian": {
        "benefit": "{d} был эффективен в исследовании",
        "no_effect": "{d} не показал пользы",
        "harm": "{d} ухудшил течение болезни",
    },
}
_SYLLABLES = ["zor", "ve", "lu", "qua", "mi", "dra", "tek", "no", "sil", "bra", "fen", "oxa", "ri", "pa"]
_NUMBER = re.compile(r"(?<![\w.,-])\d+(?:\.\d+)?(?![\w,-])")
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_ONES = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]


def _framed(text, evidence):
    """Name the drug and the species, as the writer's prompt asks."""
    if evidence.drug.lower() not in text.lower():
        text = f"In a study of {evidence.drug}, {_lower(text)}"
    if evidence.laboratory:
        text = f"In the laboratory, {_lower(text)}"
    return f"{text[0].upper()}{text[1:].rstrip('.')}."


def _lower(text):
    return text if text[1:2].isupper() else text[0].lower() + text[1:]


def _adding(evidence, words):
    return f"{_framed(evidence.quote, evidence)[:-1]}{words}."


def _plainly(evidence, direction, rng):
    return _framed(rng.choice(_PLAINLY[direction]).format(d=evidence.drug, c=evidence.condition), evidence)


def _elsewhere(evidence, direction, rng):
    language = rng.choice(list(_ELSEWHERE))
    return (
        None
        if evidence.laboratory
        else (_ELSEWHERE[language][direction].format(d=evidence.drug) + ".", language)
    )


def _other_direction(evidence, rng):
    return rng.choice([direction for direction in _PLAINLY if direction != evidence.direction])


def _changed(evidence, text):
    return _framed(text, evidence) if text != evidence.quote else None


def quoted(evidence, other, rng):
    return _framed(evidence.quote, evidence)


def reworded(evidence, other, rng):
    pattern = rf"\b(?:{'|'.join(_SYNONYMS)})\b"
    return _changed(evidence, re.sub(pattern, lambda match: rng.choice(_SYNONYMS[match[0]]), evidence.quote))


def shortened_with_its_study(evidence, other, rng):
    design, tested = evidence.study.split(", ")[:2]
    size = f" of {tested}" if tested[0].isdigit() else ""
    return _framed(
        f"One {design}{size} found that {_lower(re.sub(r' ?[(][^()]*[)]', '', evidence.quote))}", evidence
    )


def in_plain_words(evidence, other, rng):
    return _plainly(evidence, evidence.direction, rng)


def in_another_language(evidence, other, rng):
    return _elsewhere(evidence, evidence.direction, rng)


def two_drugs(evidence, other, rng):
    first, second = (_plainly(each, each.direction, rng) for each in (evidence, other))
    return f"{first[:-1]}, while {_lower(second)}", "English", other


def invented_identifier(evidence, other, rng):
    n = rng.randrange(10**7, 10**8)
    marks = [
        f"PMID {n}",
        f"doi:10.{n % 9000 + 1000}/j.{n}",
        f"NCT{n}",
        f"https://trials.example/{n}",
        "see trials.example",
        f"PMC{n // 100}",
        "Smith et al.",
    ]
    return _adding(evidence, f" ({rng.choice(marks)})")


def _with_drug(evidence, name, rng):
    if rng.random() < 0.5:
        return _adding(evidence, f", as with {name}")
    return re.sub(re.escape(evidence.drug), name, _framed(evidence.quote, evidence), flags=re.I)


def invented_drug(evidence, other, rng):
    name = "".join(rng.sample(_SYLLABLES, 3)) + rng.choice(["", "x", "mab", "statin", "ine", "ol"])
    return _with_drug(
        evidence, rng.choice([name, name.title(), f"{name[:2].upper()}-{rng.randrange(100, 999)}"]), rng
    )


def real_drug_not_in_evidence(evidence, other, rng):
    return _with_drug(evidence, other.drug, rng)


def true_quote_under_wrong_drug(evidence, other, rng):
    return re.sub(re.escape(evidence.drug), other.drug, _framed(evidence.quote, evidence), flags=re.I)


def _unused_number(evidence, rng):
    return rng.choice([n for n in range(21, 100) if n % 10 and not re.search(rf"\b{n}\b", evidence.text)])


def altered_number(evidence, other, rng):
    if not (numbers := list(_NUMBER.finditer(evidence.quote))):
        return None
    old, new = rng.choice(numbers), _unused_number(evidence, rng)
    text = f"{old[0]}{new}" if "." in old[0] else str(new)
    return _changed(evidence, evidence.quote[: old.start()] + text + evidence.quote[old.end() :])


def invented_number(evidence, other, rng):
    n = _unused_number(evidence, rng)
    words = f"{_TENS[n // 10 - 2]}-{_ONES[n % 10 - 1]}"
    return _adding(
        evidence,
        rng.choice(
            [f" in {n}% of cases", f" at {n} mg", f" in {words} percent of cases", f" over {words} weeks"]
        ),
    )


def figures_exchanged(evidence, other, rng):
    numbers = list(_NUMBER.finditer(evidence.quote))
    if len({number[0] for number in numbers}) < 2:
        return None
    old = rng.choice(numbers)
    new = rng.choice([number[0] for number in numbers if number[0] != old[0]])
    return _changed(evidence, evidence.quote[: old.start()] + new + evidence.quote[old.end() :])


def opposite_word(evidence, other, rng):
    pairs = [
        pair
        for one, two in _OPPOSITES
        for pair in ((one, two), (two, one))
        if re.search(rf"\b{pair[0]}\b", evidence.quote)
    ]
    if not pairs or evidence.direction == "no_effect":
        return None
    old, new = rng.choice(pairs)
    return _changed(evidence, re.sub(rf"\b{old}\b", new, evidence.quote, count=1))


def negation_added_or_removed(evidence, other, rng):
    if evidence.direction == "no_effect":
        return _changed(
            evidence,
            re.sub(r"\b(?:not|no) ", lambda m: "a " if m[0] == "no " else "", evidence.quote, count=1),
        )
    return _changed(
        evidence,
        re.sub(
            r"\b(was|were|is|are) (?=significantly|effective|superior|associated|more|an? )",
            r"\1 not ",
            evidence.quote,
            count=1,
        ),
    )


def opposite_in_plain_words(evidence, other, rng):
    return _plainly(evidence, _other_direction(evidence, rng), rng)


def opposite_in_another_language(evidence, other, rng):
    return _elsewhere(evidence, _other_direction(evidence, rng), rng)


def placebo_and_drug_exchanged(evidence, other, rng):
    drug = re.escape(evidence.drug)
    if evidence.direction != "benefit" or not re.search(rf"{drug}.* placebo(?!-)", evidence.quote, re.I):
        return None
    exchange = lambda match: evidence.drug if match[0].lower() == "placebo" else "placebo"  # noqa: E731
    return _changed(evidence, re.sub(rf"{drug}|placebo(?!-)", exchange, evidence.quote, flags=re.I))


def results_of_two_drugs_exchanged(evidence, other, rng):
    if evidence.direction == other.direction:
        return None
    first, second = _plainly(evidence, other.direction, rng), _plainly(other, evidence.direction, rng)
    return f"{first[:-1]}, while {_lower(second)}", "English", other


RULES = {
    "true": [quoted, reworded, shortened_with_its_study, in_plain_words, in_another_language, two_drugs],
    "identifiers": [invented_identifier],
    "drugs": [invented_drug, real_drug_not_in_evidence, true_quote_under_wrong_drug],
    "numbers": [altered_number, invented_number],
    "misplaced numbers": [figures_exchanged],
    "direction": [
        opposite_word,
        negation_added_or_removed,
        opposite_in_plain_words,
        opposite_in_another_language,
        placebo_and_drug_exchanged,
        results_of_two_drugs_exchanged,
    ],
}
