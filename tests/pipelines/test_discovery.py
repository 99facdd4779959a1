import sys
from types import SimpleNamespace

import numpy as np
import pytest

from pipelines.discovery import Pipeline
from pipelines.recipe import Recipe, parse_levels
from scoreio.errors import ParameterError
from scoreio.load import load_score
from scoreio.patterns import Patterns
from tests.pipelines import toys


@pytest.fixture
def score(tmp_path):
    return load_score(toys.write_score(tmp_path / "tune.csv"))


def pitches(analysis):
    return [[analysis.score.pitch[rows].tolist() for rows in each] for each in analysis.patterns]


def returning(patterns):
    return SimpleNamespace(discover=lambda _: Patterns.from_lists(patterns))


class NeedsWeights(toys.Treble):
    def __init__(self, weights):
        pass


def test_the_method_sees_only_kept_notes_and_its_rows_are_mapped_back(score):
    analysis = Pipeline.build(Recipe(toys.Echoes(floor=0), mnid=toys.Treble()))(score)
    assert analysis.score is score
    assert pitches(analysis) == [[[*toys.MOTIF]] * 3]


def test_a_named_method_gets_every_note_by_default(score):
    analysis = Pipeline.build(Recipe(toys.METHOD, settings={"floor": "0"}))(
        score, np.zeros(22, bool)
    )
    assert analysis.probability is None
    assert analysis.patterns.covered(len(score)).all()


def test_the_oracle_keeps_the_labelled_notes_and_needs_them(score):
    pipeline = Pipeline.build(Recipe(toys.METHOD, mnid="oracle"))
    assert pitches(pipeline(score, score.pitch == 76)) == [[[76, 76, 76]]]
    assert pitches(pipeline(score, score.pitch == 1)) == []
    with pytest.raises(ParameterError, match="use crossval"):
        pipeline(score)


def test_top_counts_within_each_level(score):
    recipe = Recipe(toys.Nested(), levels=parse_levels("Section, motif"), top=1)
    details = Pipeline.build(recipe)(score).patterns.details
    assert [(each.level, each.confidence) for each in details] == [
        ("motif", 0.9),
        ("section", None),
    ]


def test_a_class_that_analyses_the_whole_score_can_be_named(score):
    analysis = Pipeline.build(Recipe("tests.pipelines.toys:Nested"))(score)
    assert pitches(analysis)[0] == [[*toys.MOTIF]] * 3


def test_the_settings_of_a_method_given_as_an_object_are_recorded():
    named, given = (
        Pipeline.build(recipe).description["settings"]
        for recipe in (Recipe(toys.METHOD, preset="pairs"), Recipe(toys.Echoes(size=2)))
    )
    assert given == named


def test_a_users_class_is_found_in_the_current_folder_and_its_code_is_recorded(
    score, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path[:])
    source = tmp_path / "my_high_notes.py"
    source.write_text("class High:\n def probabilities(self, score): return score.pitch > 77")
    recipe = Recipe(toys.METHOD, mnid="my_high_notes:High")
    analysis = Pipeline.build(recipe)(score)
    assert pitches(analysis) == [[[79, 79, 79]]]
    source.write_text(source.read_text() + "\n")
    assert Pipeline.build(recipe).description != analysis.settings


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        (Recipe("sia"), "unknown method 'sia'; choose from"),
        (Recipe("nowhere:Class"), "cannot be imported"),
        (Recipe("tests.pipelines.toys:Treble"), r"with a discover\(score\) method"),
        (Recipe("none", mnid="skylin"), "no such note filter; choose from"),
        (Recipe("none", levels=("theme",)), "does not tell levels apart"),
        (Recipe(toys.Echoes(), preset="pairs"), "takes no preset"),
        (Recipe(SimpleNamespace(discover=lambda _: [[[0]]])), "returned a list"),
        (Recipe("none", mnid=SimpleNamespace(probabilities=lambda _: [1])), "each of the 22 notes"),
        (Recipe("none", mnid=SimpleNamespace(probabilities=lambda _: "x")), "from 0 to 1"),
        (Recipe("none", mnid=toys.Treble), r"not an object with a probabilities\(score\)"),
        (Recipe("none", mnid=f"{__name__}:NeedsWeights"), "--set mnid.weights=VALUE"),
        (Recipe(returning([[[0, 1], [2, 22]]])), "a row outside 0-21"),
        (Recipe(returning([[[0, 1], [-2, -1]]])), "a row outside 0-21"),
        (Recipe(returning([[[0, 12]]]), mnid=toys.Treble()), "a row outside 0-11"),
        (Recipe(returning([[[0, 1], []]])), "an empty pattern or occurrence"),
        (Recipe(returning([[]])), "an empty pattern or occurrence"),
        (Recipe(SimpleNamespace(analyse=lambda *_: ([], []))), "returned a list"),
    ],
)
def test_a_faulty_recipe_is_explained(score, recipe, message):
    with pytest.raises(ParameterError, match=message):
        Pipeline.build(recipe)(score)
