import csv
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from lxml import html

from pipelines.execution.ledger import LEDGER_FILE, Ledger
from pipelines.execution.outputs import locked
from pipelines.execution.written import RECORD_FILE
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
    assert page.xpath("//td/strong/text()")[0] == name
    assert page.xpath("//td//a/@href") == ["./%3D1%2B1%3Cimg%20src%3Dx%3E%23%3F.json"]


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


def test_an_edited_result_is_kept_and_an_emptied_one_is_done_again(corpus, out):
    tally(corpus, out, "--format", "json,txt")
    first = toys.contents(out)
    for name in ("piece0.json", "summary.csv"):
        (out / name).write_bytes(first[name] + b" ")
    (out / "piece1.json").write_text("\n")
    assert tally(corpus, out, "--format", "json,txt") == [1, 2, 0]
    assert (out / "piece1.json").read_bytes() == first["piece1.json"]

    pairs = ["--format", "json,txt", "--preset", "pairs"]
    finished = motivic(*command(corpus, out, *pairs))
    assert finished.status == 0
    for name in ("piece0.json", "summary.csv"):
        assert f"{name}: was edited, so is kept" in finished.err
        assert (out / name).read_bytes() == first[name] + b" "
    assert (out / "piece0.txt").read_bytes() != first["piece0.txt"]
    assert (out / "index.html").read_text().count("(edited)") == 1

    assert tally(corpus, out, *pairs, "--force") == [1, 2, 0]
    (out / "piece0.json").write_bytes(first["piece0.json"])  # ours, but from other settings
    assert tally(corpus, out, *pairs) == [1, 2, 0]


def test_a_batch_without_digests_resumes_and_loses_nothing(corpus, out):
    tally(corpus, out)
    (out / RECORD_FILE).unlink()
    (out / "piece0.json").write_text("edited before the last run")
    lines = [json.loads(line) for line in (out / LEDGER_FILE).read_text().splitlines()]
    added = ("digests", "unverified", "assumed")
    (out / LEDGER_FILE).write_text(
        "".join(json.dumps({k: x[k] for k in x if k not in added}) + "\n" for x in lines)
    )
    (out / "piece1.json").write_text("edited since")
    os.utime(out / "piece1.json", (time.time() + 5,) * 2)
    assert tally(corpus, out) == [0, 3, 0]
    assert tally(corpus, out, "--preset", "pairs") == [3, 0, 0]
    assert (out / "piece1.json").read_text() == "edited since"
    assert (out / ".motivic-earlier/piece0.json").read_text() == "edited before the last run"
    assert json.loads((out / "piece2.json").read_text())["motifs"][0]["occurrences"][5]


def test_a_folder_takes_one_batch_at_a_time(corpus, out):
    with locked(out):
        assert "another run is writing here" in refusal_of(*command(corpus, out))
        assert "another run is writing here" in refusal_of(*command(corpus, out))
    assert tally(corpus, out) == [3, 0, 0]


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_score_that_kills_its_worker_is_named_and_the_rest_finish(corpus, out, jobs):
    toys.write_dataset(corpus, pieces=9)
    fatal = toys.write_score(corpus / "piece1-fatal.csv")
    finished = motivic(*command(corpus, out, "--set", "mood=fussy", "--jobs", jobs))
    assert finished.status == 1
    (error,) = [row["error"] for row in summary(out) if row["error"]]
    assert error.startswith(f"{fatal}: its worker process died")
    assert len(list(out.glob("*.json"))) == 9


def test_a_format_that_fails_does_not_cost_the_others(corpus, out):
    assert tally(corpus / "piece0.csv", out, "--format", "mei,json") == [0, 0, 1]
    (row,) = summary(out)
    assert (row["result"], row["patterns"]) == ("piece0.json", "1")
    assert "no notation" in row["error"]
    assert (out / "piece0.json").exists()


def test_a_ledger_in_format_1_opens(tmp_path):
    shutil.copy(Path(__file__).with_name("ledger-v1.jsonl"), tmp_path / LEDGER_FILE)
    (entry,) = Ledger(tmp_path).entries.values()
    assert (entry.name, entry.files, entry.summary["notes"]) == ("tune", ("tune.json",), 22)
