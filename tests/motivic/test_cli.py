import csv
import errno
import json
import os
from pathlib import Path

import pytest

from motivic.cli import COMMANDS
from pipelines.registry import METHODS
from tests.motivic.command_line import motivic, output_of, refusal_of
from tests.pipelines import toys

DISCOVER = ("discover", "tune.csv", "--method", toys.METHOD)


@pytest.fixture(autouse=True)
def _in_a_folder_with_a_score(tmp_path, monkeypatch):
    toys.write_score(tmp_path / "tune.csv")
    monkeypatch.chdir(tmp_path)


def test_without_arguments_every_command_is_listed():
    assert all(name in output_of() for name in COMMANDS)


def test_outputs_replace_the_table_and_agree_with_each_other():
    finished = motivic(*DISCOVER, "-o", "new/a.json", "-o", "a.txt")
    assert (finished.status, finished.out) == (0, "")
    assert "1 motif in 22 notes" in finished.err
    toys.write_annotation(Path("truth.txt"), starts=(0, 8))
    for result in ("new/a.json", "a.txt"):
        metrics = json.loads(output_of("evaluate", "truth.txt", result, "--json"))
        assert metrics["three_layer"] == pytest.approx({"precision": 0.8, "recall": 0.8, "f1": 0.8})
    assert "0.667   1.000  0.800" in output_of("evaluate", "truth.txt", "a.txt")


def test_parts_and_bars_narrow_the_search():
    table = output_of(*DISCOVER, "--parts", "1", "--bars", "3-", "--set", "floor=none")
    assert " ".join(table.splitlines()[4].split()) == "M1 C5 E5 G5 D5 2 1 exact 3:1 5:1"


def test_several_scores_print_in_turn_past_a_bad_one():
    finished = motivic(*DISCOVER, "absent.csv", toys.write_score(Path("other.csv")))
    assert finished.status == 1
    assert finished.out.count("C5 E5 G5 D5") == 2
    assert finished.err.startswith("absent.csv: ")


def test_notes_are_printed_with_probabilities_if_there_is_a_filter():
    plain, filtered = (
        list(csv.DictReader(output_of("notes", "tune.csv", *options).splitlines()))
        for options in ([], ["--mnid", "skyline"])
    )
    assert "motif" not in plain[0]
    assert [float(row["onset"]) for row in filtered if row["motif"] == "0"] == [0, 2, 8, 10, 16, 18]


@pytest.mark.parametrize("method", METHODS)
def test_a_single_note_gives_an_empty_result(method):
    Path("one.csv").write_text("onset,pitch,duration\n0,60,1\n")
    assert output_of("discover", "one.csv", "--method", method) == "one.csv: no motifs in 1 note\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["discover"], "Missing argument"),
        (["discovery"], "No such command"),
        (["discover", "absent\n.csv"], "absent .csv: no such file"),
        ([*DISCOVER, "--colour"], "No such option"),
        ([*DISCOVER, "--fold", "one"], "--fold"),
        ([*DISCOVER, "--fold", "5"], "from 0 to 4"),
        ([*DISCOVER, "--device", "gpu"], "unknown device"),
        ([*DISCOVER, "--top", "0"], "at least 1"),
        ([*DISCOVER, "--repeats", "twice"], "--repeats"),
        ([*DISCOVER, "--level", "phrase"], "choose from motif"),
        ([*DISCOVER, "--set", "size"], "KEY=VALUE"),
        ([*DISCOVER, "--set", "sise=2"], "did you mean size"),
        ([*DISCOVER, "--mnid", "oracle"], "use crossval"),
        ([*DISCOVER, "--format", "json"], "--format goes with --out-dir"),
        ([*DISCOVER, "tune.csv", "-o", "a.json"], "give --out-dir"),
        ([*DISCOVER, "--out-dir", "out", "--format", "docx"], "unknown format 'docx'"),
        ([*DISCOVER, "--out-dir", "out", "--bars", "one"], "not like 1-8"),
        ([*DISCOVER, "--out-dir", "out", "--jobs", "0"], "jobs must be"),
        ([*DISCOVER, "--out-dir", "tune.csv/out"], "cannot be written"),
        (["evaluate", "tune.csv", "tune.csv"], "tune.csv: "),
        (["crossval", "--dataset", "bach"], "bach: no such dataset"),
    ],
)
def test_a_mistake_gets_one_line_and_writes_nothing(arguments, message):
    assert message in refusal_of(*arguments)
    assert [path.name for path in Path().iterdir()] == ["tune.csv"]


@pytest.mark.parametrize(
    ("output", "message"),
    [
        ("sub/../tune.csv", "is an input"),
        ("link.csv", "is an input"),
        ("a.docx", "must end in one of"),
        ("a.mei", "tune.csv"),
        ("tune.csv/a.json", "cannot be written"),
    ],
)
def test_outputs_are_checked_before_the_search(output, message):
    Path("sub").mkdir()
    os.link("tune.csv", "link.csv")
    assert message in refusal_of("discover", "tune.csv", "--method", "never:Reached", "-o", output)


@pytest.mark.parametrize("destination", [["-o", "old.json"], ["--out-dir", "out"]])
def test_a_full_disk_gets_one_line_and_loses_nothing(destination, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    output_of(*DISCOVER, "--preset", "pairs", "-o", "old.json")
    before = toys.contents(Path())
    monkeypatch.setattr(Path, "replace", fail)
    assert "no space left" in refusal_of(*DISCOVER, *destination)
    assert toys.contents(Path()) == before
