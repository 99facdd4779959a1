import csv
import os
import shutil
import subprocess
import sys
import time
import warnings
from pathlib import Path

import pytest
from lxml import html

from pipelines.batch.ledger import LEDGER_FILE, Ledger
from scoreio.load import load_score
from tests.motivic.command_line import motivic, refusal_of
from tests.pipelines import toys


@pytest.fixture
def corpus(tmp_path):
    for number in range(3):
        toys.write_score(tmp_path / "corpus" / f"piece{number}.csv", seed=number)
    return tmp_path / "corpus"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def command(inputs, out, *options):
    return ["discover", inputs, "--method", toys.METHOD, "--out-dir", out, *options]


def tally(inputs, out, *options):
    """How many were analysed, already done, and failed."""
    last_line = motivic(*command(inputs, out, *options)).err.splitlines()[-1]
    return [int(part.split()[0]) for part in last_line.partition(": ")[2].split(", ")]


def summary(out):
    return list(csv.DictReader((out / "summary.csv").read_text().splitlines()))


def test_each_score_gets_the_files_that_it_would_get_alone(corpus, out, tmp_path):
    assert motivic(*command(corpus, out, "--format", "json,.TXT")).status == 0
    for name in ("piece1.json", "piece1.txt"):
        motivic("discover", corpus / "piece1.csv", "--method", toys.METHOD, "-o", tmp_path / name)
        assert (out / name).read_bytes() == (tmp_path / name).read_bytes()
    assert [(row["result"], row["notes"], row["first_pattern"]) for row in summary(out)] == [
        (f"piece{number}.json", "22", "C5 E5 G5 D5") for number in range(3)
    ]
    links = html.parse(out / "index.html").xpath("//a/@href")
    assert len(links) == 7
    assert all((out / link).exists() for link in links)


def test_bad_files_are_reported_and_the_rest_go_on(corpus, out):
    (corpus / "empty.csv").touch()
    toys.write_score(corpus / "fussy.csv")
    finished = motivic(*command(corpus, out, "--set", "mood=fussy", corpus / "absent.mid"))
    assert finished.status == 1
    errors = [
        f"{corpus / 'empty.csv'}: the file is empty",
        f"{corpus / 'fussy.csv'}: ZeroDivisionError: a fault in the method",
        f"{corpus / 'absent.mid'}: no such file or directory",
    ]
    assert finished.err.splitlines()[:-1] == errors
    assert [row["error"] for row in summary(out) if not row["result"]] == errors
    assert len(list(out.glob("*.json"))) == 3


def test_a_readers_warning_names_the_users_file(corpus, out, monkeypatch):
    def doubtful(path, repeats):
        warnings.warn(f"{path}: doubtful", stacklevel=1)
        return load_score(path)

    monkeypatch.setattr("pipelines.inputs.load_score", doubtful)
    finished = motivic(*command(corpus / "piece0.csv", out))
    assert (finished.status, finished.err.split("\n")[0]) == (
        0,
        f"{corpus / 'piece0.csv'}: doubtful",
    )


def test_only_what_changed_is_done_again(corpus, out):
    assert tally(corpus, out) == [3, 0, 0]
    first = toys.contents(out)
    assert tally(corpus, out) == [0, 3, 0]
    assert toys.contents(out) == first
    toys.write_score(corpus / "piece0.csv", seed=9)
    (out / "piece1.json").unlink()
    assert tally(corpus, out) == [2, 1, 0]
    assert tally(corpus, out, "--set", "size=2") == [3, 0, 0]
    assert tally(corpus, out, "--set", "size=2", "--bars", "1-3") == [3, 0, 0]


def test_inputs_of_one_name_never_share_a_result(tmp_path, out):
    for name in ("a/tune.csv", "b/Tune.csv", "c/a/tune.csv", "b/only.csv", "b/summary.csv"):
        toys.write_score(tmp_path / "in" / name)
    assert tally(tmp_path / "in", out, "--format", "csv") == [5, 0, 0]
    results = [row["result"] for row in summary(out)]
    assert len({name.lower() for name in [*results, "summary.csv"]}) == 6
    assert {"only.csv", "b-Tune.csv"} <= set(results)

    before = (out / "only.csv").read_bytes()
    later = toys.write_score(tmp_path / "later/only.csv")
    assert tally(later, out, "--format", "csv", "--preset", "pairs") == [1, 0, 0]
    assert (out / "only.csv").read_bytes() == before


@pytest.mark.skipif(os.name == "nt", reason="there, the whole path is limited")
def test_names_as_long_as_the_file_system_allows_get_results(tmp_path, out):
    for ending in "ab":
        toys.write_score(tmp_path / "in" / f"{'é' * 125}{ending}.csv")
    assert tally(tmp_path / "in", out) == [2, 0, 0]
    assert len(list(out.glob("*.json"))) == 2


def test_a_corpus_that_has_moved_keeps_its_results(corpus, out):
    tally(corpus, out)
    names = set(toys.contents(out))
    assert tally(corpus.rename(corpus.with_name("moved")), out) == [0, 3, 0]
    assert set(toys.contents(out)) == names


def test_the_result_of_a_deleted_score_is_not_lost_to_a_namesake(corpus, out, tmp_path):
    tally(corpus, out)
    before = (out / "piece0.json").read_bytes()
    shutil.rmtree(corpus)
    assert tally(toys.write_score(tmp_path / "other/piece0.csv", seed=9), out) == [1, 0, 0]
    assert (out / "piece0.json").read_bytes() == before
    assert summary(out)[0]["result"] == "other-piece0.json"


def test_a_score_that_now_fails_has_its_earlier_result_pointed_out(corpus, out):
    tally(corpus, out)
    (corpus / "piece1.csv").write_text("")
    assert "is empty (left from an earlier run: piece1.json)" in motivic(*command(corpus, out)).err


def test_results_inside_the_corpus_are_not_taken_for_scores(corpus):
    assert tally(corpus, corpus / "out", "--format", "csv,mid") == [3, 0, 0]
    assert tally(corpus, corpus / "out", "--format", "csv,mid") == [0, 3, 0]


def test_no_file_of_the_users_is_replaced(corpus):
    toys.write_annotation(corpus / "piece1.txt")
    before = toys.contents(corpus)
    assert "is an input" in refusal_of(*command(corpus, corpus, "--format", "csv"))
    assert "piece1.txt: is in the way" in refusal_of(*command(corpus, corpus, "--format", "txt"))
    assert toys.contents(corpus) == before


@pytest.mark.skipif(os.name == "nt", reason="Windows forbids these file names")
def test_names_stay_text_in_the_table_and_the_page(tmp_path, out, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name = "=1+1<img src=x>#?.csv"
    toys.write_score(tmp_path / name)
    assert tally(name, out) == [1, 0, 0]
    assert summary(out)[0]["score"] == f"'{name}"
    page = html.parse(out / "index.html")
    assert page.xpath("//td/text()")[0] == name
    assert page.xpath("//td/a/@href") == ["./%3D1%2B1%3Cimg%20src%3Dx%3E%23%3F.json"]


def test_a_killed_batch_resumes_to_the_same_files(corpus, out, tmp_path):
    slow = ["--set", "pause=0.2"]
    arguments = [sys.executable, "-m", "motivic", *command(corpus, out, *slow)]
    with subprocess.Popen(arguments) as batch:
        while not (out / "piece1.json").exists() and batch.poll() is None:
            time.sleep(0.01)
        batch.kill()
    (out / ".0123456789ab.partial").write_text("half a result")
    with (out / LEDGER_FILE).open("a") as ledger:
        ledger.write('{"source": "half a li')
    assert tally(corpus, out, *slow)[1] >= 1
    tally(corpus, tmp_path / "whole", *slow)
    assert toys.contents(out) == toys.contents(tmp_path / "whole")


def test_a_ledger_in_format_1_opens(tmp_path):
    shutil.copy(Path(__file__).with_name("ledger-v1.jsonl"), tmp_path / LEDGER_FILE)
    (entry,) = Ledger(tmp_path).entries.values()
    assert (entry.name, entry.files, entry.summary["notes"]) == ("tune", ("tune.json",), 22)
