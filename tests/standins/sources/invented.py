"""A small corpus about fibromyalgia. The drugs are real; every study, id, figure and label is made up."""

from tests.standins.sources.corpus import Corpus, study

RCT = ["Journal Article", "Randomized Controlled Trial"]


def invented_corpus():
    return Corpus(_papers(), _trials(), _drugs(), _targets(), _diseases(), _pages())


def paper(number, year, title, *sections, **fields):
    """Paper 1 has the PMID 99000001."""
    return {
        "pmid": str(99_000_000 + number),
        "title": title,
        "abstract": "\n".join(sections),
        "year": year,
        "journal": "Journal of Invented Results",
        "authors": [["Example", "Sample", "Instance", "Specimen"][number % 4], "Placeholder"],
        "doi": f"10.5555/invented.{number}",
        **fields,
    }


def _preprint(number, year, title, *sections, **fields):
    entry = paper(900 + number, year, title, *sections, journal="InventedRxiv", **fields)
    del entry["pmid"]
    return entry | {"ppr": f"PPR{9_900_000 + number}", "publication_types": ["Preprint"]}


def _papers():
    amitriptyline = (
        "Amitriptyline at bedtime for fibromyalgia: a randomised placebo-controlled trial.",
        "METHODS: We randomly assigned 164 adults with fibromyalgia to amitriptyline 25 mg daily or placebo "
        "for 12 weeks. The primary outcome was pain intensity.",
        "RESULTS: Amitriptyline significantly reduced pain compared with placebo (mean difference -1.0, 95% "
        "CI -1.6 to -0.4; p=0.002). Dry mouth was more common with amitriptyline.",
        "CONCLUSIONS: Amitriptyline improved pain and sleep in patients with fibromyalgia.",
    )
    return [
        paper(
            1,
            2019,
            "Pregabalin for fibromyalgia pain: a randomised, double-blind, placebo-controlled trial.",
            "METHODS: We randomly assigned 520 adults with fibromyalgia to pregabalin 300 mg daily or "
            "placebo for 14 weeks. The primary outcome was the mean pain score.",
            "RESULTS: Pregabalin significantly reduced pain compared with placebo (mean difference -0.9, "
            "95% CI -1.3 to -0.5; p<0.001). Dizziness was the most common adverse event with pregabalin.",
            "CONCLUSIONS: Pregabalin is an effective treatment for pain in fibromyalgia.",
            publication_types=RCT,
            mesh=["Humans", "Fibromyalgia", "Pregabalin"],
            nct="NCT99000001",
            pmcid="PMC99000001",
            results="At week 14, pain had fallen by 2.1 points with pregabalin and by 1.2 with placebo.",
        ),
        paper(
            2,
            2021,
            "A second randomized trial of pregabalin in fibromyalgia.",
            "In this double-blind trial, 410 patients with fibromyalgia were randomized to pregabalin 450 "
            "mg daily or placebo. Pain improved significantly more with pregabalin than with placebo "
            "(p=0.001). Fatigue did not differ between the groups.",
        ),
        paper(
            3,
            2023,
            "Pregabalin in fibromyalgia: a systematic review and meta-analysis of randomised trials.",
            "METHODS: We pooled six randomised placebo-controlled trials with 2,480 patients with "
            "fibromyalgia.",
            "RESULTS: Pregabalin significantly reduced pain compared with placebo (standardised mean "
            "difference -0.31, 95% CI -0.40 to -0.22).",
            publication_types=["Meta-Analysis", "Systematic Review"],
        ),
        paper(
            4,
            2020,
            "Duloxetine in adults with fibromyalgia: a randomised controlled trial.",
            "METHODS: A total of 354 adults with fibromyalgia were randomised to duloxetine 60 mg daily or "
            "placebo for 12 weeks. The primary outcome was average pain.",
            "RESULTS: Duloxetine significantly reduced average pain compared with placebo (p<0.001). Nausea "
            "was reported by 21% of patients taking duloxetine.",
            "CONCLUSIONS: Duloxetine, a serotonin and noradrenaline reuptake inhibitor, relieved "
            "fibromyalgia pain.",
            publication_types=RCT,
        ),
        paper(5, 2015, *amitriptyline, publication_types=RCT),
        paper(
            6,
            2022,
            "Celecoxib for fibromyalgia: a randomised, double-blind, placebo-controlled trial.",
            "METHODS: We randomly assigned 386 adults with fibromyalgia to celecoxib 200 mg twice daily or "
            "placebo for 12 weeks. The primary outcome was pain intensity.",
            "RESULTS: Celecoxib did not reduce pain compared with placebo (mean difference -0.1, 95% CI "
            "-0.4 to 0.2; p=0.52).",
            "CONCLUSIONS: Celecoxib was no better than placebo for fibromyalgia.",
            publication_types=RCT,
        ),
        paper(
            7,
            2018,
            "Low-dose naltrexone for fibromyalgia: an open-label pilot study.",
            "In this open-label pilot study, 14 women with fibromyalgia took naltrexone 4.5 mg daily for "
            "eight weeks. Naltrexone reduced pain and fatigue from baseline (p=0.03). Naltrexone may act by "
            "blocking TLR4 on microglia, which dampens neuroinflammation.",
        ),
        paper(
            8,
            2021,
            "Metformin reverses hyperalgesia in a mouse model of fibromyalgia.",
            "Mice with reserpine-induced fibromyalgia received metformin or saline for ten days. Metformin "
            "significantly reduced mechanical hyperalgesia in these mice. Metformin activated AMPK and "
            "thereby inhibited the mTOR pathway in the spinal cord.",
            mesh=["Animals", "Mice", "Fibromyalgia", "Metformin"],
        ),
        paper(
            9,
            2020,
            "Ivermectin for fibromyalgia: a randomised placebo-controlled trial.",
            "We randomised 600 patients with fibromyalgia to ivermectin or placebo. Ivermectin "
            "significantly reduced pain compared with placebo (p<0.001).",
            publication_types=RCT,
            retracted=True,
        ),
        paper(
            10,
            2017,
            "Gabapentin in children and adolescents with juvenile fibromyalgia: a retrospective cohort "
            "study.",
            "We reviewed the charts of 46 children and adolescents with juvenile fibromyalgia who were "
            "treated with gabapentin. Gabapentin was associated with significantly lower pain scores at six "
            "months.",
            mesh=["Humans", "Child", "Adolescent", "Fibromyalgia"],
        ),
        paper(
            11,
            2016,
            "Morning cortisol and sleep in women with fibromyalgia.",
            "Antidepressants such as fluoxetine are often prescribed for fibromyalgia. We measured cortisol "
            "in 80 women, and excluded those taking prednisone. Cortisol levels were unrelated to sleep "
            "quality.",
        ),
        paper(
            12,
            2019,
            "Colchicine for acute gout: a randomised placebo-controlled trial.",
            "We randomly assigned 240 patients with acute gout to colchicine or placebo. Colchicine "
            "significantly reduced joint pain compared with placebo (p<0.001).",
            publication_types=RCT,
        ),
        paper(
            13,
            2022,
            "Metformin in polycystic ovary syndrome: a randomised placebo-controlled trial.",
            "We randomly assigned 210 women with polycystic ovary syndrome to metformin or placebo. "
            "Metformin significantly improved the ovulation rate compared with placebo (p=0.004).",
            publication_types=RCT,
        ),
        _preprint(1, 2014, *amitriptyline, preprint_of="99000005"),
        _preprint(
            2,
            2026,
            "Melatonin for sleep and pain in fibromyalgia: a randomised pilot trial.",
            "METHODS: In this pilot trial, 30 adults with fibromyalgia were randomised to melatonin or "
            "placebo.",
            "RESULTS: Melatonin significantly improved sleep quality compared with placebo (p=0.04).",
        ),
    ]


def _trials():
    def trial(number, drug, **fields):
        return study(
            f"NCT9900000{number}", f"{drug} for Fibromyalgia", ["Fibromyalgia"], [drug, "Placebo"], **fields
        )

    results = ("Change in Mean Pain Score", {"Pregabalin": -2.1, "Placebo": -1.2}, "<0.001")
    return [
        trial(
            1,
            "Pregabalin",
            phases=["PHASE3"],
            enrollment=520,
            started="2016-03",
            completed="2018-06",
            papers=["99000001"],
            results=results,
        ),
        trial(2, "Naltrexone", status="RECRUITING", enrollment=120, started="2026-02-01"),
        trial(
            3,
            "Memantine",
            status="TERMINATED",
            enrollment=18,
            started="2020-01",
            why_stopped="Too few patients enrolled",
        ),
        trial(4, "Tizanidine", enrollment=90, started="2011-05", completed="2013-09"),
    ]


def _drugs():
    def drug(name, indications, events=None, salt="", **sections):
        label = {"indications_and_usage": f"1 INDICATIONS AND USAGE {indications}", **sections}
        entry = {"name": name, "ingredients": [f"{name} {salt}".strip()], "approved": True, "labels": [label]}
        return entry | ({"events": events} if events else {})

    suicidality = (
        "WARNING: SUICIDAL THOUGHTS. Young people who take this drug may think of suicide more often."
    )
    return [
        drug(
            "pregabalin",
            "Pregabalin is indicated for fibromyalgia and for nerve pain after shingles.",
            {"Drug ineffective": 900, "Dizziness": 700, "Somnolence": 500},
            contraindications="Do not give it to patients who are allergic to pregabalin.",
            warnings_and_cautions="It may cause dizziness, and swelling of the throat.",
            drug_interactions="With opioids, breathing may slow.",
            mechanism_of_action="12.1 Mechanism of Action Pregabalin binds to a subunit of calcium channels.",
        ),
        drug(
            "duloxetine",
            "Duloxetine is indicated for major depressive disorder and fibromyalgia.",
            {"Nausea": 800},
            "hydrochloride",
            boxed_warning=suicidality,
            drug_interactions="Do not combine it with monoamine oxidase inhibitors.",
        ),
        drug(
            "amitriptyline",
            "It is indicated for depression.",
            None,
            "hydrochloride",
            boxed_warning=suicidality,
        ),
        drug(
            "celecoxib",
            "It is indicated for osteoarthritis.",
            boxed_warning="WARNING: HEART ATTACK AND STROKE.",
        ),
        drug(
            "naltrexone",
            "Naltrexone is indicated for alcohol dependence.",
            {"Nausea": 300, "Insomnia": 120},
            "hydrochloride",
            contraindications="Do not give it to patients who take opioids.",
        ),
        drug(
            "metformin",
            "It is indicated for type 2 diabetes mellitus.",
            None,
            "hydrochloride",
            boxed_warning="WARNING: LACTIC ACIDOSIS.",
        ),
        drug("colchicine", "Colchicine is indicated for flares of gout."),
        *(
            {"name": name, "approved": True}
            for name in ("gabapentin", "ivermectin", "memantine", "tizanidine")
        ),
        {
            "name": "rofecoxib",
            "approved": True,
            "withdrawn": {"country": "Worldwide", "year": 2004, "toxicityClass": "Cardiotoxicity"},
        },
    ]


def _targets():
    modulator, inhibitor = "Voltage-gated calcium channel modulator", "Serotonin transporter inhibitor"
    return [
        {
            "symbol": "CACNA2D1",
            "name": "calcium channel subunit alpha2delta 1",
            "drugs": dict.fromkeys(["pregabalin", "gabapentin", "mirogabalin"], modulator),
        },
        {
            "symbol": "SLC6A4",
            "name": "solute carrier family 6 member 4",
            "synonyms": ["serotonin transporter"],
            "drugs": dict.fromkeys(["duloxetine", "amitriptyline"], inhibitor),
        },
        {
            "symbol": "OPRM1",
            "name": "opioid receptor mu 1",
            "drugs": {"naltrexone": "Mu opioid receptor antagonist"},
        },
        {
            "symbol": "PTGS2",
            "name": "cyclooxygenase 2",
            "synonyms": ["COX-2"],
            "drugs": dict.fromkeys(["celecoxib", "rofecoxib"], "Cyclooxygenase-2 inhibitor"),
        },
    ]


def _diseases():
    return [
        {"name": "fibromyalgia", "targets": {"CACNA2D1": 0.61, "SLC6A4": 0.58, "OPRM1": 0.33}},
        # No paper names it, so a question about it has to widen.
        {"name": "erythromelalgia", "targets": {"CACNA2D1": 0.42}, "similar": ["fibromyalgia"]},
    ]


def _pages():
    return [
        {
            "url": "https://example.org/fibromyalgia-news",
            "title": "What is new in fibromyalgia",
            "description": "Some clinics now try <strong>memantine</strong> &amp; naltrexone.",
        }
    ]
