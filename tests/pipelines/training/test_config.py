from pathlib import Path

import numpy as np
import pytest

from pipelines.training import config
from pipelines.training.config import load_procedure
from tests.motivic.command_line import refusal_of

SAMPLE = Path(__file__).parent / "data" / "config-v1.yaml"


def test_opens_format_1_and_applies_overrides():
    overrides = {"model.stretches": "[1, 2]", "hardware.devices": "2", "out": "2027"}
    procedure = load_procedure(SAMPLE, overrides | {"init": "{fold}"})
    assert (procedure.fit.learning_rate, procedure.model.kernels) == (0.02, 2)
    assert (procedure.model.stretches, procedure.hardware.devices) == ((1, 2), 2)
    assert (procedure.out, procedure.init) == (Path("2027"), "{fold}")


def test_python_may_give_paths_and_numpys_numbers():
    sweep = {"fit.learning_rate": np.logspace(-2, 0)[0], "model.stretches": np.arange(1, 3)}
    procedure = load_procedure(SAMPLE, sweep | {"init": Path("runs/mi"), "dataset": Path("null")})
    assert (procedure.fit.learning_rate, procedure.model.stretches) == (0.01, (1, 2))
    assert (procedure.init, procedure.dataset) == ("runs/mi", "null")
    keys = {"procedure": "learned", "out": "out", "dataset": [{"name": Path("mine")}]}
    assert load_procedure(keys).dataset[0].name == "mine"


@pytest.mark.parametrize(
    "name", ["meloid", "cnn", "midibert", "midibert-encoder", "midibert-paper"]
)
def test_each_shipped_config_has_its_own_folder(name):
    assert load_procedure(name).out == Path("runs", name)


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("fit.epoks=3", "unknown field `epoks` - at `fit`"),
        ("modle.kind=cnn", "unknown field `modle`"),
        ("model.kind=lstm", "'lstm' - at `model.kind`; give cnn, "),
        ("fit.epochs=0", "`fit.epochs`"),
        ("dataset.name=x", "has no keys of its own"),
        ("procedure=guess", "'procedure' must be one of"),
        ("hardware={accelerator: cuda, devices: 99}", "not available"),
    ],
)
def test_a_wrong_key_is_named_before_anything_starts(setting, cause, tmp_path):
    assert cause in refusal_of("train", SAMPLE, "--set", setting, "--set", f"out={tmp_path}")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("text", ["", "version: 2", "a: [", "- 1"])
def test_a_file_that_is_no_config_is_named(text, tmp_path):
    (path := tmp_path / "my.yaml").write_text(text)
    assert refusal_of("train", path).startswith(f"{path}: ")


def test_an_unknown_name_lists_the_shipped_configs():
    assert "meloid" in refusal_of("train", "cnm")


def test_says_what_to_install(monkeypatch):
    monkeypatch.setattr(config, "find_spec", lambda name: None)
    assert "[train]" in refusal_of("train", "cnn")
