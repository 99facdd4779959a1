import sys
from types import SimpleNamespace

import numpy as np
import pytest

from pipelines.discovery import Pipeline
from pipelines.recipe import Recipe, parse_levels
from pipelines.registry import METHODS, method_class
from scoreio.errors import ParameterError
from scoreio.load import load_score
from tests.pipelines import toys


@pytest.fixture
def score(tmp_path):
    return load_score(toys.write_score(tmp_path / "tune.csv"))


def pitches(analysis):
    return [[analysis.score.pitch[rows].tolist() for rows in each] for each in analysis.patterns]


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
    ],
)
def test_a_faulty_recipe_is_explained(score, recipe, message):
    with pytest.raises(ParameterError, match=message):
        Pipeline.build(recipe)(score)


@pytest.mark.parametrize("name", METHODS)
def test_every_registered_method_exists(name):
    assert {"discover", "analyse"} & set(dir(method_class(name)))
