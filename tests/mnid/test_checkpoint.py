import hashlib
import json
from pathlib import Path

import pytest
import safetensors.torch
import torch

from mnid.checkpoint import checkpoint_paths, load_checkpoint, load_filter, save_checkpoint
from mnid.network import build_network
from mnid.resources import shipped
from mnid.training.models import CnnModel
from scoreio.errors import InputError, ParameterError
from tests.mnid.scores import random_score

MODEL = CnnModel(kernels=1, features=4, column_widths=(1,))
SAMPLE = Path(__file__).parent / "data" / "checkpoint-v1.safetensors"


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "fold0.safetensors"
    path.write_bytes(SAMPLE.read_bytes())
    return path


def test_keeps_weights_to_half_precision_with_threshold_and_provenance(tmp_path):
    network, path = build_network(MODEL), tmp_path / "run" / "fold0.safetensors"
    save_checkpoint(path, network, "cnn", MODEL, threshold=0.4, seen={"abc": "sonata"})
    loaded = load_filter(path)
    assert {x.dtype for x in safetensors.torch.load_file(path).values()} == {torch.float16}
    torch.testing.assert_close(loaded.networks[0].state_dict(), network.half().float().state_dict())
    assert loaded.threshold == 0.4
    assert loaded.provenance.seen == {"abc": "sonata"}
    assert loaded.provenance.weights == {
        "run/fold0.safetensors": hashlib.sha256(path.read_bytes()).hexdigest()
    }


def test_opens_format_1():
    loaded = load_filter(SAMPLE)
    assert (loaded.threshold, loaded.provenance.seen) == (0.25, {"0123456789abcdef": "a piece"})
    assert loaded.networks[0].model == MODEL
    assert loaded.probabilities(random_score(9)).std() > 0


def with_header(path, **changes):
    with safetensors.safe_open(path, "pt") as file:
        header, tensors = json.loads(file.metadata()["motivic"]), safetensors.torch.load_file(path)
    return safetensors.torch.save(tensors, {"motivic": json.dumps(header | changes)})


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda path: b"", "damaged"),
        (lambda path: path.read_bytes()[:-10], "damaged"),
        (lambda path: path.read_bytes()[:-8] + b"\x01" * 8, "checksum"),
        (lambda path: safetensors.torch.save({"a": torch.ones(1)}), "not written by Motivic"),
        (lambda path: with_header(path, version=3), "newer Motivic"),
        (lambda path: with_header(path, kind="os:system"), "not a note filter"),
        (lambda path: with_header(path, hyperparameters={"kernals": 2}), "kernals"),
        (lambda path: with_header(path, hyperparameters={"kernels": 2}), "do not fit"),
    ],
)
def test_a_damaged_or_mismatched_file_is_named_in_one_line(path, damage, cause):
    path.write_bytes(damage(path))
    with pytest.raises(InputError, match=cause) as refusal:
        load_filter(path)
    assert str(refusal.value).startswith(f"{path}: ")
    assert "\n" not in str(refusal.value)


def test_a_changed_header_fails_the_checksum(path):
    save_checkpoint(path, build_network(MODEL), "cnn", MODEL, seen={"abc": "sonata"})
    path.write_bytes(with_header(path, seen={}))
    with pytest.raises(InputError, match="checksum"):
        load_filter(path)


def test_refuses_the_wrong_kind(path):
    with pytest.raises(InputError, match="holds a cnn model, where a meloid model is needed"):
        load_checkpoint(path, "meloid")


def test_does_not_save_weights_that_overflow(tmp_path):
    network = torch.nn.Linear(1, 1)
    network.weight.data.fill_(1e6)
    with pytest.raises(ParameterError, match="diverged"):
        save_checkpoint(tmp_path / "x.safetensors", network, "cnn", {}, seen={})
    assert not list(tmp_path.iterdir())


def test_finds_folds_in_a_folder_or_a_pattern(path):
    folder = path.parent
    assert checkpoint_paths(folder, None) == checkpoint_paths(path, 3) == [path]
    assert checkpoint_paths(folder, 2) == [folder / "fold2.safetensors"]
    assert checkpoint_paths("a{fold}.st", None) == [Path(f"a{fold}.st") for fold in range(5)]
    assert checkpoint_paths("a{fold}.st", 1) == [Path("a1.st")]


def test_a_model_of_all_pieces_replaces_the_average_but_no_fold(path):
    (whole := path.with_name("all.safetensors")).touch()
    assert checkpoint_paths(path.parent, None) == [whole]
    assert checkpoint_paths(path.parent, 0) == [path]


@pytest.mark.parametrize(("names", "megabytes"), [(("cnn", "meloid"), 5), (("midibert",), 24)])
def test_shipped_weights_stay_small(names, megabytes):
    files = [file for name in names for file in (shipped("checkpoints") / name).iterdir()]
    assert sum(file.stat().st_size for file in files) <= megabytes * 10**6
