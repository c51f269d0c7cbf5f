"""Small invented VCFs, annotated as VEP would."""

TRIO = ("kid-17", "mum-17", "dad-17")
PED = b"fam\tkid-17\tdad-17\tmum-17\t%d\t2\nfam\tmum-17\t0\t0\t2\t1\nfam\tdad-17\t0\t0\t1\t1\n"
GIRL, BOY = PED % 2, PED % 1
CSQ = (
    '##INFO=<ID=CSQ,Number=.,Type=String,Description="Consequence annotations from Ensembl VEP. '
    'Format: Allele|Consequence|SYMBOL|HGVSp|gnomADe_AF|CLIN_SIG">'
)
CALLS = {"0": "0/0:30,0:30:90", "1": "0/1:15,15:30:90", "2": "1/1:0,30:30:90", ".": "./.:.:.:."}


def record(gene, copies="1", *, at="1:5000000", effect="missense_variant", frequency=0.00001, clinvar=""):
    """`copies` has a character for each sample, or is a list of whole calls."""
    chromosome, position = at.split(":")
    info = f"AF=0.5;CSQ=T|{effect}|{gene}|p.Arg1Trp|{frequency}|{clinvar}"
    calls = [CALLS.get(call, call) for call in copies]
    return "\t".join([chromosome, position, ".", "C", "T", "500", "PASS", info, "GT:AD:DP:GQ:PS", *calls])


def vcf(*records, samples=TRIO[:1], header=(CSQ,)):
    columns = "\t".join(["#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", "FORMAT", *samples])
    lines = ["##fileformat=VCFv4.2", "##contig=<ID=chr1,length=248956422>", *header, columns, *records]
    return "\n".join([*lines, ""]).encode()
