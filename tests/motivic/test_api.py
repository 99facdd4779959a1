import subprocess
import sys

import pytest

import motivic
from tests.pipelines import toys


@pytest.fixture
def tune(tmp_path):
    return toys.write_score(tmp_path / "tune.csv")


def test_a_result_opens_into_motifs_occurrences_and_notes(tune):
    result = motivic.discover(tune, toys.Nested(), level="all")
    assert [(m.label, m.rank, m.level, m.within) for m in result] == [
        ("M1", 1, "motif", ("S1",)),
        ("M2", 2, "motif", ()),
        ("S1", 1, "section", ()),
    ]
    motif = result.motifs[0]
    assert [(each.bar, each.beat, each.onset) for each in motif.occurrences] == [
        (1, 1, 0),
        (3, 1, 8),
        (5, 1, 16),
    ]
    assert motif.prototype is motif.occurrences[1]
    assert motif.occurrences[2].relation == "exact"
    assert motif.prototype.notes[1] == motivic.Note("E5", 76, 9, 1, 3, 2, 0, "")
    assert [each.label for each in result.motifs[-2:]] == ["M2", "S1"]


def test_the_table_has_the_columns_that_the_method_fills(tune):
    plain, rich = (
        str(motivic.discover(tune, method, level=level)).splitlines()
        for method, level in ((toys.Echoes(), "motif"), (toys.Nested(), "all"))
    )
    assert plain[0] == f"{tune}: 1 motif in 22 notes"
    assert plain[2].split() == ["Rank", "Notes", "Count", "Forms", "Where", "(bar:beat)"]
    assert " ".join(plain[4].split()) == "M1 C5 E5 G5 D5 3 2 exact 1:1 3:1 5:1"
    assert "2 motifs and 1 section" in rich[0]
    assert " ".join(rich[4].split()) == "M1 C5 E5 G5 D5 3 0.90 S1 2 exact 1:1 3:1 5:1"


def test_the_table_names_parts_as_plain_text():
    notes = {"onset": [0, 1, 4, 5], "pitch": [72, 74, 62, 64], "duration": [1] * 4}
    parts = ["[red]Flute"] * 2 + ["Viola\x1b[2J"] * 2
    table = str(motivic.discover(notes | {"part": parts}, toys.Echoes(size=2)))
    assert "[red]Flute: " in table
    assert "Viola" in table
    assert "\x1b" not in table


def test_a_saved_result_is_read_back_and_scored(tune, tmp_path):
    result = motivic.discover(motivic.load(tune, parts=1, bars="1-4"), toys.METHOD)
    result.save(tmp_path / "result.JSON")
    again = motivic.load_result(tmp_path / "result.JSON")
    assert again[0].occurrences[1].notes == result[0].occurrences[1].notes
    assert again.settings == result.settings
    occurrence = motivic.evaluate(toys.write_annotation(tmp_path / "truth.txt"), result).occurrence
    assert (occurrence.precision, occurrence.recall) == pytest.approx((1, 2 / 3))


def test_one_bar_may_be_chosen_by_its_number(tune):
    assert motivic.load(tune, parts=1, bars=3).pitch.tolist() == [*toys.MOTIF]


@pytest.mark.parametrize("options", [{"top": 2.5}, {"top": "3"}, {"fold": 1.0}])
def test_a_count_must_be_a_whole_number(tune, options):
    with pytest.raises(motivic.ParameterError, match="must be a whole number"):
        motivic.discover(tune, toys.METHOD, **options)


def test_a_result_is_never_saved_over_its_score(tune):
    with pytest.raises(motivic.OutputError, match="is an input"):
        motivic.discover(tune, toys.METHOD).save(tune)


def test_a_result_draws_itself_in_a_notebook(tune):
    assert "M1" in motivic.discover(tune, toys.METHOD)._repr_html_()


def test_every_public_name_resolves():
    assert [getattr(motivic, name).__name__ for name in motivic.__all__] == motivic.__all__
    assert not hasattr(motivic, "Pipeline")


def test_libraries_load_only_when_needed(tune):
    script = f"""
import sys, motivic, motivic.cli
motivic.cli.run(["discover", "--help"])
assert "numpy" not in sys.modules
assert motivic.cli.run(["discover", {str(tune)!r}, "--mnid", "skyline", "--method", "csa"]) == 0
assert not {{"torch", "matplotlib", "verovio", "joblib", "sklearn", "pandas"}} & sys.modules.keys()
"""
    finished = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert finished.returncode == 0, finished.stderr
    assert "in 22 notes" in finished.stdout
