import json
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest
from typer.testing import CliRunner

from deepboner.adapters.terminal.cli import app
from tests.standins.hpo import share_indexes
from tests.standins.vcf import GIRL, TRIO, record, vcf

RETT = "HP:0032588 HP:0007064 HP:0012171 HP:6000950 HP:0002883"
TERMS = {"0000118": "Phenotypic abnormality", **{f"990000{n}": f"Invented sign {n}" for n in range(1, 6)}}
ANNOTATIONS = [
    ("1", "", "1", "3/4"),
    ("1", "NOT", "2", ""),
    ("2", "", "2", ""),
    ("3", "", "2", "0/9"),
    ("3", "", "3", "5%"),
]


def run(*arguments):
    return CliRunner().invoke(app, arguments)


@pytest.fixture
def indexed(tmp_path):
    share_indexes(tmp_path / "home")


@pytest.fixture
def release(tmp_path):
    """An invented release, with three diseases."""
    folder = tmp_path / "release"
    folder.mkdir()
    stanzas = [
        f"[Term]\nid: HP:{id}\nname: {name}\n" + "is_a: HP:0000118\n" * (id != "0000118")
        for id, name in TERMS.items()
    ]
    stanzas.append(
        "[Term]\nid: HP:9900009\nname: obsolete sign\nis_obsolete: true\nreplaced_by: HP_9900002\n"
    )
    (folder / "hp.obo").write_text("\n".join(["data-version: hp/releases/2030-01-01\n", *stanzas]))
    rows = "".join(f"OMIM:{d}\tDisease {d}\t{q}\tHP:990000{t}\t{f}\t\n" for d, q, t, f in ANNOTATIONS)
    header = "database_id\tdisease_name\tqualifier\thpo_id\tfrequency\treference"
    (folder / "phenotype.hpoa").write_text(f"{header}\n{rows}")
    links = "".join(f"GENE{n}\tOMIM:{n}\n" for n in (1, 2, 3))
    (folder / "genes_to_phenotype.txt").write_text(f"gene_symbol\tdisease_id\n{links}")
    return folder


@pytest.fixture
def publisher(release, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=release)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("DEEPBONER_HPO_URL", f"http://127.0.0.1:{server.server_port}")
        yield
        server.shutdown()


def test_json_has_the_promised_fields(indexed):
    result = json.loads(run("genes", f"{RETT}, no scoliosis", "--json").stdout)
    assert [(term["id"], term["name"]) for term in result["excluded"]] == [("HP:0002650", "Scoliosis")]
    assert [gene["rank"] for gene in result["genes"]] == list(range(1, 31))
    first = result["genes"][0]
    assert (first["gene"], len(first["hpo_ids"])) == ("MECP2", 4)
    assert "Rett" in first["reasoning"]


def test_files_in_and_out(indexed):
    Path("a.vcf").write_bytes(vcf(record("MECP2", "100", at="X:154030912"), samples=TRIO))
    Path("a.ped").write_bytes(GIRL)
    Path("out").mkdir()
    Path("out/case.md").write_text("another patient")
    done = run("genes", *RETT.split(), "--file", "a.vcf", "--file", "a.ped", "--top", "2", "--out", "out")
    assert done.exit_code == 0
    assert "de novo" in done.stdout
    assert Path("out/case.md").read_text() == "another patient"
    assert len(list(Path("out").glob("case-2.*"))) == 6


def test_a_batch_keeps_its_order_and_goes_on_after_a_bad_line(indexed):
    lines = [
        json.dumps({"id": "a", "observed": RETT.split(), "excluded": ["HP:0002650"], "sex": "FEMALE"}),
        json.dumps({"id": 2, "observed": ["HP:9999999"]}),
        "{not json",
        "",
        json.dumps({"id": "d", "observed": 7}),
        json.dumps({"id": "e", "text": "arachnodactyly, ectopia lentis and aortic root aneurysm"}),
    ]
    Path("cases.jsonl").write_text("\r\n".join(lines), encoding="utf-8-sig")
    done = run("genes", "--batch", "cases.jsonl", "--top", "1")
    results = [json.loads(line) for line in done.stdout.splitlines()]
    assert done.exit_code == 0
    assert [(r["id"], [g["gene"] for g in r["genes"]], "error" in r) for r in results] == [
        ("a", ["MECP2"], False),
        (2, [], True),
        (None, [], True),
        ("d", [], True),
        ("e", ["FBN1"], False),
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Give findings"),
        (["HP:9999999"], "HP:9999999"),
        (["--file", "lost.csv"], "lost.csv: No such file"),
    ],
)
def test_bad_input_exits_with_two(indexed, arguments, message):
    done = run("genes", *arguments)
    assert done.exit_code == 2
    assert message in done.stderr


def test_a_downloaded_release_is_used_and_only_its_present_findings_match(publisher):
    assert "Installed HPO 2030-01-01" in run("hpo", "install").stdout
    result = json.loads(run("genes", "HP:9900009", "--json").stdout)
    assert result["hpo_release"] == "2030-01-01"
    assert [gene["gene"] for gene in result["genes"]] == ["GENE2"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("hp.obo", None, "404"),
        ("hp.obo", "<html>\n", "not a release"),
        ("phenotype.hpoa", "database_id\tdise", "cut short"),
        ("phenotype.hpoa", "#hpo-version: 2031-01-01\n", "not made for"),
        ("genes_to_phenotype.txt", "gene\n", "no column"),
    ],
)
def test_a_faulty_release_leaves_the_current_one(release, publisher, name, content, message):
    assert run("hpo", "install", str(release)).exit_code == 0
    (release / name).write_text(content) if content else (release / name).unlink()
    done = run("hpo", "install")
    assert done.exit_code == 2
    assert message in done.stderr
    assert "GENE1 ranks first" in run("genes", "HP:9900001").stdout


def test_reset_goes_back_to_the_bundled_release(indexed, release):
    run("hpo", "install", str(release))
    assert "2025-01-16" in run("hpo", "reset").stdout
