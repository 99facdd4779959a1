import csv
import json
import os
import shutil
import subprocess
import sys
import threading
from dataclasses import replace
from pathlib import Path

import pytest
from lxml import html

import motivic as api
from motivic import output
from pipelines.inputs import scores_in
from tests.motivic.command_line import motivic, output_of, refusal_of
from tests.pipelines import toys

DISCOVER = ("discover", "tune.csv", "--method", toys.METHOD)
UNREACHED = ("--method", "never:Reached")
EXAMPLE = Path(__file__).parents[2] / "examples/example.musicxml"
posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX files")


@pytest.fixture(autouse=True)
def _in_a_folder_with_a_score(tmp_path, monkeypatch):
    toys.write_score(tmp_path / "tune.csv")
    monkeypatch.chdir(tmp_path)


def edit(path):
    Path(path).write_bytes(edited := Path(path).read_bytes() + b"\n")
    return edited


def test_one_score_is_not_written_over_another():
    for name in ("a.musicxml", "b.musicxml"):
        shutil.copy(EXAMPLE, name)
    assert "--force" in refusal_of("discover", *UNREACHED, "-o", "a.musicxml", "b.musicxml")
    assert "is an input" in refusal_of("discover", "a.musicxml", "-o", "a.musicxml", "--force")
    assert Path("a.musicxml").read_bytes() == EXAMPLE.read_bytes()


@pytest.mark.parametrize(
    ("command", "name"),
    [
        *((DISCOVER, f"a.{extension}") for extension in ("json", "txt", "csv", "mid", "html")),
        (("find", "tune.csv", "-q", "C5 E5 G5 D5"), "a.json"),
        (("show", "tune.csv", "truth.txt"), "a.html"),
    ],
)
def test_an_output_is_replaced_until_it_is_edited(command, name):
    toys.write_annotation(Path("truth.txt"))
    output_of(*command, "-o", f"first/{name}", "--bars", "1-3")
    shutil.copytree("first", "copy")
    path = Path("copy", name)
    output_of(*command, "-o", path)
    fresh, edited = path.read_bytes(), edit(path)
    assert fresh != Path("first", name).read_bytes()
    assert "was edited" in refusal_of(*command, "-o", path)
    assert path.read_bytes() == edited
    output_of(*command, "-o", path, "--force")
    assert path.read_bytes() == fresh


@posix
def test_an_empty_file_or_a_pipe_needs_no_flag():
    Path("empty.txt").touch()
    os.mkfifo("pipe.txt")
    piped = []
    reader = threading.Thread(
        target=lambda: piped.append(Path("pipe.txt").read_text()), daemon=True
    )
    reader.start()
    output_of(*DISCOVER, "-o", "empty.txt", "-o", "pipe.txt")
    reader.join()
    assert piped == [Path("empty.txt").read_text()]
    assert piped[0].startswith("pattern1")


def test_save_replaces_only_its_own_output_or_what_it_loaded():
    result = api.discover("tune.csv", toys.METHOD)
    result.save("a.json")
    result.save("a.json")
    edit("a.json")
    loaded = api.load_result("a.json")
    loaded.save("a.json")
    Path("a.json").write_text(Path("a.json").read_text().replace('"title": ""', '"title": "Mine"'))
    with pytest.raises(api.OutputError, match="overwrite=True"):
        loaded.save("a.json")
    api.load_result("a.json").save("a.json")
    with pytest.raises(api.OutputError, match="overwrite=True"):
        result.save("a.json")
    result.save("a.json", overwrite=True)
    assert api.load_result("a.json").score.title == result.score.title


def test_crossval_keeps_an_edited_prediction():
    dataset = toys.write_dataset(Path("data"), pieces=2)
    command = ("crossval", "--dataset", dataset, "--method", toys.METHOD, "--out-dir", "run")
    output_of(*command)
    output_of(*command)
    edited = edit("run/patterns/piece1.json")
    assert "piece1.json: would be overwritten" in refusal_of(*command)
    assert Path("run/patterns/piece1.json").read_bytes() == edited
    output_of(*command, "--force")


def test_a_piece_too_long_for_midi_is_refused_before_the_search():
    Path("long.csv").write_text("onset,pitch,duration\n0,60,1\n600000,62,1\n")
    assert "MIDI's limit" in refusal_of("discover", "long.csv", *UNREACHED, "-o", "a.mid")


def test_an_output_that_fails_does_not_cost_the_others(monkeypatch):
    def fail(_):
        raise api.OutputError("no MIDI today")

    monkeypatch.setitem(output.WRITERS, ".mid", fail)
    assert "today (wrote a.json)" in refusal_of(*DISCOVER, "-o", "a.mid", "-o", "a.json")
    assert len(api.load_result("a.json")) == 1


def test_results_under_a_folder_are_not_scores():
    output_of(*DISCOVER, "-o", "one.mid", "-o", "one.csv")
    output_of(*DISCOVER, "--out-dir", "out", "--format", "mid")
    edit("one.csv")
    edit("out/tune.mid")
    assert scores_in(Path()) == [Path("tune.csv")]
    assert "no scores" in refusal_of("discover", "out")


def test_a_batch_of_find_notices_other_weights(monkeypatch):
    command = ("find", "tune.csv", "-q", "C5 E5 G5 D5", "--out-dir", "out", "--jobs", 2)
    assert "1 analysed" in motivic(*command).err
    assert "0 analysed" in motivic(*command).err
    monkeypatch.setattr("pipelines.find.digest_of", lambda path: "other weights")
    assert "1 analysed" in motivic(*command).err


@posix
@pytest.mark.parametrize("unbuffered", ["1", ""])
def test_output_that_is_cut_short_is_an_error(unbuffered):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"
    program = f"from motivic.cli import main; {limit}; main()"
    with Path("notes.out").open("w") as file:
        finished = subprocess.run(
            [sys.executable, "-B", "-c", program, "notes", "tune.csv"],
            stdout=file,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONUNBUFFERED": unbuffered},
        )
    assert finished.returncode == 1
    assert finished.stderr.count(b"\n") == 1
    assert b"too large" in finished.stderr


def test_what_was_assumed_is_saved_and_loaded():
    score = replace(api.load("tune.csv"), assumed=("<b>one</b>", "two"))
    api.discover(score, toys.METHOD).save("a.json")
    again = api.load_result("a.json")
    again.save("a.html")
    assert again.score.assumed == score.assumed
    assert "Assumed in reading: <b>one</b>" in html.parse("a.html").xpath("//p/text()")


def test_what_was_assumed_reaches_the_terminal_and_a_batchs_summary():
    text = EXAMPLE.read_text().replace("<octave>", "<alter>0.25</alter><octave>", 1)
    Path("micro.musicxml").write_text(text)
    (assumption,) = api.load("micro.musicxml").assumed
    discover = ("discover", "micro.musicxml", "--method", toys.METHOD)
    show = ("show", "micro.musicxml", "out/micro.json", "-o", "a.musicxml")
    for command in (discover, (*discover, "--out-dir", "out"), show, ("notes", "micro.musicxml")):
        assert f"micro.musicxml: {assumption}" in motivic(*command).err
    output_of(*discover, "--out-dir", "out")  # already done, so the ledger has to remember
    assert json.loads(Path("out/micro.json").read_text())["score"]["assumed"] == [assumption]
    (row,) = csv.DictReader(Path("out/summary.csv").read_text().splitlines())
    assert row["assumed"] == assumption
    assert f"Assumed: {assumption}" in html.parse("out/index.html").xpath("//small/text()")
