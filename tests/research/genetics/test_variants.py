import gzip
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deepboner.research.genetics.case import Case
from deepboner.research.genetics.errors import CaseError
from deepboner.research.genetics.output.summary import summary
from deepboner.research.genetics.variants import filtering
from deepboner.research.prose import plain_text
from tests.standins.vcf import BOY, CSQ, GIRL, TRIO, record, vcf

MARFAN = "HP:0001166 HP:0001083 HP:0002616"
ON_X, SECOND = "chrX:50000000", "1:5000100"


@pytest.fixture
def variants(geneticist):
    def variants(content, ped=None, terms=MARFAN):
        files = [("a.vcf", content), *([("a.ped", ped)] if ped else [])]
        return geneticist.result(geneticist.open(terms, files)).variants

    return variants


@pytest.mark.parametrize(
    ("records", "ped", "mode", "conflict"),
    [
        ([record("FBN1", "100")], GIRL, "de novo", ""),
        ([record("FBN1", "10.")], GIRL, "dominant", ""),
        ([record("FBN1", ["1", "0", "0/0:26,4:30:40"])], GIRL, "dominant", ""),
        ([record("FBN1", "110")], GIRL, "dominant", "the mother has it"),
        ([record("FBN1", "110")], GIRL.replace(b"0\t2\t1", b"0\t2\t2"), "dominant", ""),
        ([record("CBS", "211")], GIRL, "homozygous", ""),
        ([record("CBS", "210")], GIRL, "homozygous", "the father is no carrier"),
        ([record("CBS", "221")], GIRL, "homozygous", "the mother has no normal copy"),
        ([record("CBS", "110"), record("CBS", "101", at=SECOND)], GIRL, "compound heterozygous", ""),
        ([record("CBS", "110"), record("CBS", "110", at=SECOND)], GIRL, "compound heterozygous", "both come"),
        ([record("CBS", "110")], GIRL, "single recessive allele", "recessive"),
        ([record("DMD", "210", at=ON_X)], BOY, "X-linked", ""),
        (
            [record("DMD", ["1:0,30:30:90", "1", "1:0,30:30:90"], at=ON_X)],
            BOY,
            "X-linked",
            "the father has it",
        ),
        ([record("MECP2", "100", at=ON_X)], GIRL, "de novo", ""),
        ([record("MT-ND1", ["0/1:900,100:1000:90", "1", "0"], at="chrM:3460")], BOY, "mitochondrial", ""),
    ],
)
def test_modes_of_inheritance(variants, records, ped, mode, conflict):
    [candidate] = variants(vcf(*records, samples=TRIO), ped).candidates
    assert (candidate.mode, len(candidate.variants)) == (mode, len(records))
    assert conflict in " ".join(candidate.conflicts)
    assert bool(candidate.conflicts) == bool(conflict)


def test_reads_that_phase_a_pair_decide_it(variants):
    def pair(second):
        calls = ([f"{genotype}:15,15:30:90:77"] for genotype in ("0|1", second))
        return variants(vcf(record("CBS", next(calls)), record("CBS", next(calls), at=SECOND))).candidates[0]

    assert pair("1|0").remarks == ["in trans by phasing"]
    assert "phased together" in pair("0|1").conflicts[0]


def test_a_healthy_sibling_with_the_genotype_is_a_conflict(variants):
    ped = GIRL + b"fam\tsib\tdad-17\tmum-17\t1\t1\n"
    [candidate] = variants(vcf(record("CBS", "2112"), samples=(*TRIO, "sib")), ped).candidates
    assert candidate.conflicts == ["an unaffected relative has the same genotype"]


def test_each_filter_counts_what_it_removes(variants):
    result = variants(
        vcf(
            record("FBN1", effect="stop_gained&splice_region_variant"),
            record("CBS", at=SECOND, effect="intron_variant", frequency=0.03, clinvar="pathogenic"),
            record("TGFBR1", frequency=0.2),
            record("TGFBR2", effect="synonymous_variant"),
            record("SMAD3", clinvar="benign&likely_benign"),
            record("TGFB2", ["0/1:29,1:30:90"]),
            record("TGFB3", ["0/1:3,3:6:90"]),
            record("SKI").replace("PASS", "LowQual"),
            record("LOX", "0"),
            record("FBN2", frequency=0.01, at="5:100"),
        )
    )
    assert [candidate.gene for candidate in result.candidates] == ["FBN1", "CBS"]
    assert result.candidates[0].variants[0].why == [
        "stop gained",
        "frequency 0.001%",
        "heterozygous",
        "depth 30",
        "GQ 90",
    ]
    assert sorted(result.dropped.values()) == [1, 1, 1, 1, 3]
    assert (result.assembly, result.records, result.kept) == ("GRCh38", 10, 3)


def test_tier_one_comes_first_and_a_conflict_buries_nothing(variants):
    harmful = {"effect": "stop_gained", "clinvar": "pathogenic"}
    records = [record("NOVEL1", "100", **harmful), record("OPA1", "100", **harmful), record("FBN1", "110")]
    candidates = variants(vcf(*records, record("FBN2", "100"), samples=TRIO), GIRL).candidates
    assert [c.gene for c in candidates] == ["FBN2", "FBN1", "OPA1", "NOVEL1"]
    assert [c.phenotype and c.phenotype.tier for c in candidates] == [1, 1, 2, None]
    assert candidates[1].conflicts


def test_a_stored_case_is_ranked_again_without_its_files(geneticist, rett):
    content = gzip.compress(vcf(record("FBN1", "100"), record("MECP2", "100", at=ON_X), samples=TRIO))
    case = geneticist.open(f"Jane Roe has {MARFAN}", [("roe.vcf.gz", content), ("roe.ped", GIRL)])
    stored = case.model_dump_json()
    assert not any(secret in stored.lower() for secret in ("roe", "jane", "-17"))
    case = Case.model_validate_json(stored)
    assert geneticist.result(case).variants.candidates[0].gene == "FBN1"
    case = geneticist.add(geneticist.remove(case, MARFAN), rett)
    assert geneticist.result(case).variants.candidates[0].gene == "MECP2"


@pytest.mark.parametrize(
    ("declaration", "annotation"),
    [
        (CSQ, "CSQ=-|intron_variant|CBS|||,TT|frameshift_variant|FBN1|||"),
        (
            "##INFO=<ID=ANN,Description=\"Functional annotations: 'Allele | Annotation | Gene_Name' \">",
            "ANN=C|stop_gained|CBS,CTT|frameshift_variant|FBN1",
        ),
        (
            '##INFO=<ID=BCSQ,Description="Format: Consequence|gene|transcript|biotype|strand|'
            'amino_acid_change|dna_change">',
            "BCSQ=frameshift|CBS|t|protein_coding|+|1A|9CT>C,*frameshift|FBN1|t|protein_coding|+|1A|9CT>CTT,@5",
        ),
    ],
)
def test_annotations_and_frequencies_are_matched_to_their_allele(variants, declaration, annotation):
    line = f"1\t9\t.\tCT\tC,CTT\t.\t.\tGNOMADAF=0.4,0.0001;{annotation}\tGT\t0/2"
    [candidate] = variants(vcf(line, header=[declaration, "##INFO=<ID=GNOMADAF,Number=A,>"])).candidates
    [variant] = candidate.variants
    assert (variant.gene, variant.alt, variant.consequence, variant.frequency) == (
        "FBN1",
        "CTT",
        "frameshift",
        0.0001,
    )


@pytest.mark.parametrize(
    ("value", "verdict"),
    [
        ("5", "pathogenic"),
        ("5|2", "conflicting"),
        ("Conflicting_classifications_of_pathogenicity", "conflicting"),
    ],
)
def test_clinvar_as_codes_or_words(variants, value, verdict):
    content = vcf(record("FBN1").replace("AF=0.5", f"CLNSIG={value}"), header=[CSQ, "##INFO=<ID=CLNSIG,>"])
    assert variants(content).candidates[0].variants[0].clinvar == verdict


def test_missing_frequencies_are_named_and_not_taken_as_rare(geneticist):
    content = vcf(record("FBN1", frequency=""), header=[CSQ, "##INFO=<ID=AF,Number=A,>"])
    text = plain_text(summary(geneticist.result(geneticist.open(MARFAN, [("a.vcf", content)]))))
    assert "no population frequencies" in text
    assert "frequency unknown" in text


def test_without_a_ped_no_sample_is_taken_for_the_patient(variants):
    result = variants(vcf(record("FBN1", "010"), samples=TRIO))
    assert result.candidates[0].mode == "not checked"
    assert "in sample column 2" in result.candidates[0].variants[0].why
    assert "no PED file" in result.notices[0]


def test_past_the_limit_the_mildest_go_and_the_reader_is_told(variants, monkeypatch):
    monkeypatch.setattr(filtering, "MAX_KEPT", 2)
    result = variants(
        vcf(record("NOVEL1"), record("SKI"), record("LOX"), record("FBN1", effect="stop_gained"))
    )
    assert [candidate.gene for candidate in result.candidates] == ["FBN1", "SKI"]
    assert "may be missing" in result.notices[0]


@pytest.mark.parametrize(
    ("content", "ped", "message"),
    [
        (vcf(record("FBN1"), header=()), None, "no gene annotation"),
        (vcf(record("FBN1").replace("CSQ", "X")), None, "no record has that annotation"),
        (vcf(), None, "no variants"),
        (vcf(record("FBN1"))[:-40], None, "Line 5 .* cut short"),
        (gzip.compress(vcf(record("FBN1")))[:-12], None, "damaged or cut short"),
        (gzip.compress(b"#" * 6_000_000), None, "longer than"),
        (vcf(record("FBN1"), samples=["other"]), GIRL, "No individual"),
        (vcf(record("FBN1")), b"f kid-17 0 0 2 1", "none .* as affected"),
        (vcf(record("FBN1")), GIRL + b"fam sib 0 0", "Line 4 of the PED"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_vcf_that_cannot_be_used_is_refused_with_the_cause(variants, content, ped, message):
    with pytest.raises(CaseError, match=message):
        variants(content, ped)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.integers(0, 130), st.integers(0, 6), st.text("0129.,:;|/&=\t-²nae", max_size=5))
def test_a_damaged_record_is_read_or_refused(geneticist, start, length, damage):
    line = record("FBN1")
    with suppress(CaseError):
        case = geneticist.open(files=[("a.vcf", vcf(line[:start] + damage + line[start + length :]))])
        assert Case.model_validate_json(case.model_dump_json()) == case


@pytest.mark.data
@pytest.mark.parametrize(
    ("names", "records", "assembly", "annotator", "has_frequencies"),
    [
        (["scout-trio.vcf.gz", "scout-trio.ped"], 680, "GRCh37", "VEP", True),
        (["giab-trio.vcf.gz", "giab-trio.ped"], 9940, "GRCh37", "bcftools csq", False),
        (["hcc1395-vep.vcf.gz"], 76, None, "VEP", True),
        (["scout-vep113.vcf"], 1, "GRCh38", "VEP", True),
        (["snpeff-chr22.vcf"], 20, "GRCh37", "SnpEff", False),
    ],
)
def test_real_vcfs(geneticist, data, names, records, assembly, annotator, has_frequencies):
    case = geneticist.open(MARFAN, [(name, data / "rare" / "vcf" / name) for name in names])
    found = geneticist.result(case).variants
    assert (found.records, found.assembly, found.annotator) == (records, assembly, annotator)
    assert found.has_frequencies == has_frequencies
    assert found.candidates or records == 1
    # Nearly everyone has this allele, which an old ClinVar entry calls likely pathogenic.
    assert "MT:15326 A>G" not in [variant.locus for variant in case.shortlist.variants]


def test_a_ped_file_gives_the_same_result_before_with_or_after_its_vcf(geneticist):
    records = [record("FBN1", "100"), record("CBS", "211", at=SECOND), record("TTN", "011", at="2:100")]
    trio, ped = ("a.vcf", vcf(*records, samples=TRIO)), ("a.ped", GIRL)
    together = geneticist.open(MARFAN, [trio, ped])
    for first, second in ((trio, ped), (ped, trio)):
        stored = geneticist.open(MARFAN, [first]).model_dump_json()
        assert "kid-17" not in stored
        assert geneticist.extend(Case.model_validate_json(stored), files=[second]) == together
    with pytest.raises(CaseError, match="together"):
        geneticist.extend(together, files=[ped])


def test_a_change_is_quoted_on_the_best_known_transcript(variants):
    header = CSQ.replace("gnomADe_AF|CLIN_SIG", "TSL|CANONICAL")
    entries = [f"T|stop_gained|FBN1|p.Arg{n}Ter|{rest}" for n, rest in enumerate(("5|", "1|", "2|YES"), 1)]
    for known, change in ((2, "p.Arg2Ter"), (3, "p.Arg3Ter")):
        line = f"1\t5\t.\tC\tT\t500\tPASS\tCSQ={','.join(entries[:known])}\tGT\t0/1"
        assert variants(vcf(line, header=[header])).candidates[0].variants[0].change == change
