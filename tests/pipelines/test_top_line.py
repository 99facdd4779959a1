import json
from pathlib import Path

import pytest

import motivic
from pipelines.evaluation.runs import load_run
from pipelines.evaluation.top_line import cut_to_top_line
from scoreio.patterns import Details, Patterns
from tests.motivic.command_line import output_of, refusal_of

# Rows 1 and 3 are the tune, and rows 0 and 2 its bass.
DUET = "onset,pitch,duration\n0,48,1\n0,72,1\n1,50,1\n1,74,1\n"


class Everything:
    def discover(self, score):
        return Patterns.from_lists([[range(len(score))]])


@pytest.fixture
def dataset(tmp_path):
    (folder := tmp_path / "dataset").mkdir()
    (folder / "duet.csv").write_text(DUET)
    (folder / "duet.txt").write_text("pattern1\noccurrence1\n0, 72\n1, 74\n")
    return folder


@pytest.mark.parametrize(
    ("details", "first"), [((), [1]), ([Details("theme"), Details("section")], [0, 1, 2])]
)
def test_sections_and_patterns_without_a_level_are_cut(dataset, details, first):
    patterns = Patterns.from_lists([[[0, 1, 2]], [range(4), [0, 2]]], details)
    cut = cut_to_top_line(patterns, motivic.load(dataset / "duet.csv"))
    assert [[rows.tolist() for rows in each] for each in cut] == [[first], [[1, 3], [0, 2]]]
    assert cut.note_counts().tolist() == [len(first), 4]


def test_the_cut_is_off_by_default_and_recorded_when_on(dataset, tmp_path):
    assert motivic.crossval(dataset, Everything()).f1("establishment") == 0.5

    out = tmp_path / "run"
    method = f"{__name__}:Everything"
    command = ["crossval", "--dataset", dataset, "--method", method, "--out-dir", out]
    output_of(*command, "--top-line")
    assert (load_run(out).variants, load_run(out).f1("establishment")) == (("top-line",), 1)
    assert len(motivic.load_result(out / "patterns/duet.json")[0].prototype.notes) == 4
    assert "other settings" in refusal_of(*command)


@pytest.mark.parametrize(
    ("version", "name", "level", "variants"),
    [
        (1, "jku-pdd", "section", ("top-line",)),
        (1, "jku-pdd", "theme", ()),
        (1, "jku-pdd-poly", "section", ()),
        (2, "jku-pdd", "section", ()),
    ],
)
def test_a_run_of_version_1_says_if_it_was_cut(tmp_path, version, name, level, variants):
    run = json.loads(Path(__file__).with_name("run-v1.json").read_text())
    run["settings"]["levels"] = [level]
    (tmp_path / "run.json").write_text(json.dumps(run | {"version": version, "dataset": name}))
    assert load_run(tmp_path).variants == variants
