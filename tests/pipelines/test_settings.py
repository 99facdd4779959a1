from pathlib import Path

import numpy as np
import pytest

from pipelines.settings import choose_preset, resolve_settings
from scoreio.errors import ParameterError
from tests.pipelines.toys import Echoes


def resolved(preset=None, **given):
    return resolve_settings(Echoes, "echoes", choose_preset(Echoes, "echoes", preset), given)


def test_settings_override_the_preset_which_overrides_the_defaults():
    assert resolved()["size"] == 4
    assert resolved("pairs")["size"] == 2
    assert resolved("pairs", size=3)["size"] == 3


@pytest.mark.parametrize(
    ("key", "text", "value"),
    [
        ("size", "7", 7),
        ("pause", "0.5", 0.5),
        ("floor", "none", None),
        ("mood", "fussy", "fussy"),
        ("keep", "0,2", (0, 2)),
    ],
)
def test_text_becomes_the_annotated_type(key, text, value):
    assert resolved(**{key: text})[key] == value


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"sise": "1"}, "no setting 'sise'; did you mean size?"),
        ({"colour": "1"}, "choose from size, floor"),
        ({"size": "1.5"}, "size=1.5: Expected `int`"),
        ({"size": "none"}, "size=none: Expected `int`"),
        ({"mood": "sad"}, "choose from fussy, plain"),
        ({"preset": "threes"}, "no preset 'threes'; choose from fours, pairs"),
    ],
)
def test_a_mistake_is_named(given, message):
    with pytest.raises(ParameterError) as raised:
        resolved(**given)
    assert message in str(raised.value)


def test_numpys_numbers_serve_as_settings():
    assert resolved(size=np.int64(3), pause=np.float32(0.5)) == resolved(size=3, pause=0.5)


def test_a_setting_may_be_a_path():
    class Trained:
        def __init__(self, weights: Path):
            pass

    settings = resolve_settings(Trained, "trained", None, {"weights": "a/b.pt"})
    assert settings == {"weights": Path("a/b.pt")}


def test_annotations_that_cannot_be_read_matter_only_when_a_setting_is_given():
    class Lazy:
        def __init__(self, size: "Unimported" = 1):  # noqa: F821
            pass

    assert resolve_settings(Lazy, "lazy", None, {}) == {"size": 1}
    with pytest.raises(ParameterError, match="'Unimported' is not defined"):
        resolve_settings(Lazy, "lazy", None, {"size": "2"})


def test_a_plain_class_needs_no_annotations():
    class Plain:
        def __init__(self, needed, width=2, fold=None):
            pass

    settings = resolve_settings(Plain, "plain", None, {"needed": "x", "width": "3"})
    assert settings == {"needed": "x", "width": 3}
    with pytest.raises(ParameterError, match="needs a value for needed"):
        resolve_settings(Plain, "plain", None, {})


def test_an_argument_without_an_annotation_goes_by_its_default():
    class Plain:
        def __init__(self, width=4, dropout=0, sizes=(8, 8), rates=[0.5]):  # noqa: B006
            pass

    given = {"width": "16", "dropout": "0.1", "sizes": "1,2,3", "rates": "2"}
    found = resolve_settings(Plain, "plain", None, given)
    assert repr(list(found.values())) == "[16, 0.1, (1, 2, 3), [2.0]]"
