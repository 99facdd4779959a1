import csv
import json
from dataclasses import dataclass

import pytest

import motivic
from tests.motivic.command_line import output_of, refusal_of
from tests.pipelines import toys

HEIGHT = f"{__name__}:Height"


@dataclass(frozen=True)
class Height:
    ceiling: int = 100
    threshold = 0.7

    def probabilities(self, score):
        return (score.pitch / self.ceiling).clip(max=1)


@pytest.fixture
def score(tmp_path):
    return toys.write_dataset(tmp_path / "annotated", 1) / "piece0.csv"


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ((), {72, 74, 76, 79}),
        (("--threshold=0.75",), {76, 79}),
        (("--set=ceiling=110",), {79}),
        (("--set=mnid.ceiling=150", "--threshold=0.49"), {74, 76, 79}),
    ],
)
def test_notes_keeps_what_the_settings_and_the_threshold_say(score, options, kept):
    rows = csv.DictReader(output_of("notes", score, "--mnid", HEIGHT, *options).splitlines())
    assert {int(row["pitch"]) for row in rows if row["motif"] == "1"} == kept


def test_discover_and_crossval_follow_them_and_record_them(score, tmp_path):
    options = "--mnid", HEIGHT, "--set=mnid.ceiling=200", "--threshold=0.375"
    options += "--method", toys.METHOD, "--set=size=2"
    output_of("discover", score, *options, "-o", tmp_path / "result.json")
    result = motivic.load_result(tmp_path / "result.json")
    assert [[note.pitch for note in x.notes] for x in result[0].occurrences] == [[76, 79]] * 3
    run = json.loads(output_of("crossval", "--dataset", score.parent, "--json", *options))
    assert (run["notes"]["precision"], run["notes"]["recall"]) == (1, 0.5)
    for settings in (result.settings, run["settings"]):
        assert (settings["mnid_settings"]["ceiling"], settings["threshold"]) == (200, 0.375)


def test_a_threshold_leaves_a_shipped_filter_as_it_was(score):
    def recall(**threshold):
        return motivic.crossval(score.parent, "none", mnid="cnn", fold=0, **threshold).notes.recall

    usual = recall()
    assert (recall(threshold=0), recall(threshold=1), recall()) == (1, 0, usual)
    assert usual > 0


def test_the_default_method_says_that_a_threshold_leaves_its_motifs_alone(score):
    with pytest.warns(UserWarning, match="but not the motifs"):
        motivic.discover(score, threshold=0.9, fold=0, level="section")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--threshold=0.5",), "needs a note filter"),
        (("--mnid=skyline", "--threshold=2"), "threshold"),
        (("--mnid=skyline", "--set=ceiling=1"), "skyline has no setting 'ceiling'"),
        (("--mnid", HEIGHT, "--set=celing=1"), "did you mean ceiling?"),
        (("--mnid", HEIGHT, "--set=ceiling=high"), "ceiling=high"),
    ],
)
def test_a_mistake_gets_one_line(score, options, cause):
    assert cause in refusal_of("notes", score, *options)
