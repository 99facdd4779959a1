"""A user's network, from a config to a comparison with seeds."""

import json
import runpy
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from torch import nn

import motivic
from mnid.checkpoint import load_checkpoint
from mnid.cnn.motif import onsets_of
from mnid.training.models import UserModel
from mnid.user_network import UserNetwork
from pipelines import datasets
from pipelines.datasets.folder import load_folder
from pipelines.description import source_digest
from pipelines.training.config import load_procedure
from tests.motivic.command_line import motivic as run_command
from tests.motivic.command_line import output_of, refusal_of
from tests.pipelines.toys import write_dataset, write_score

ROOT = Path(__file__).parents[3]
EXAMPLE = ROOT / "examples" / "own_network.py"

NETWORKS = '''
from torch import nn

open("imported", "w").close()
INPUTS = 10

class Net(nn.Module):
    def __init__(self, width: int = 4, activation=nn.ReLU):
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(INPUTS, width), activation(), nn.Linear(width, 1))

    def forward(self, notes):
        """A logit for each note."""
        return self.layers(notes)

class Other(Net):
    pass

class Wide(Net):
    def forward(self, notes):
        return notes

class Short(Net):
    def features(self, score):
        return score.pitch[1:]

class Unreduced(Net):
    def loss(self, logits, labels):
        return (logits - labels) ** 2

class Causal(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("mask", nn.Transformer.generate_square_subsequent_mask(22))
        self.head = nn.LazyLinear(1)

    def forward(self, notes):
        return self.head(self.mask.softmax(1) @ notes)
'''
TRAIN = (
    *("train", "cnn", "--fold=0", "--set=model.kind=nets:Net", "--set=out=out"),
    *("--set=dataset=annotated", "--set=pseudo_labels=null", "--set=fit.learning_rate=0.1"),
)
CROSSVAL = "crossval", "--dataset=annotated", "--method=none", "--json", "--mnid"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    write_dataset(tmp_path / "annotated", 3)
    Path("nets.py").write_text(NETWORKS)
    yield
    for name in ("nets", "own_network"):
        sys.modules.pop(name, None)


def toy_sonatas(data_dir):
    return load_folder(Path("annotated"))


def toy_mozart(data_dir):
    score = motivic.load(write_score(Path("mozart.csv"), seed=9))
    return [replace(toy_sonatas(data_dir)[0], name="mozart", score=score)]


def test_the_example_in_the_docs_reaches_a_comparison_with_seeds(monkeypatch, capsys):
    code = EXAMPLE.read_text()
    assert len(code.splitlines()) < 60
    assert code in (ROOT / "docs" / "extending.md").read_text()
    monkeypatch.setitem(datasets.DATASETS, "bps-motif", f"{__name__}:toy_sonatas")
    monkeypatch.setitem(datasets.DATASETS, "mozart", f"{__name__}:toy_mozart")
    runs = runpy.run_path(shutil.copy(EXAMPLE, "."), run_name="__main__")["runs"]
    for name in ("supervised", "pl", "mi"):
        assert list(runs[name].seeds) == [0, 1, 2]
        assert len(set(runs[name].weights.values())) == 3 * 3
    seen = load_checkpoint(Path("runs/gru/seed2/mi/fold0.safetensors")).header.seen.values()
    assert {"piece1", "piece2", "mozart"} <= set(seen)
    assert "piece0" not in seen
    printed = capsys.readouterr().out
    assert printed.count("Over seeds") == 2
    assert printed.count("t(2) =") == 2 * (3 + 1)


def test_it_learns_and_is_scored_only_on_unseen_pieces():
    output_of(*TRAIN, "--set=model.width=8", "--set=model.window=16", "--set=fit.epochs=15")
    weights = "out/supervised/fold{fold}.safetensors"
    run = json.loads(output_of(*CROSSVAL, f"nets:Net@{weights}", "--fold=0"))
    assert run["notes"]["f1"] == 1
    assert list(run["settings"]["code"]) == ["nets"]
    stored = load_checkpoint(Path(weights.format(fold=0))).hyperparameters(UserModel)
    assert (stored.settings, stored.window, stored.motif_weight) == ({"width": 8}, 16, 2.5)
    assert "learnt from this piece" in refusal_of(*CROSSVAL, "nets:Net@out/supervised")
    assert "for nets:Net, not nets:Other" in refusal_of(*CROSSVAL, "nets:Other@out/supervised")
    assert "--mnid nets:Net@PATH" in refusal_of(*CROSSVAL, "nets:Net")
    again = "--fold=1", "--set=out=again", "--set=model.width=8"
    start = f"--set=init={weights.format(fold=0)}"
    assert "learnt from piece1" in refusal_of(*TRAIN, *again, start)


def test_opening_weights_never_imports_the_class_that_they_name():
    output_of(*TRAIN, "--set=fit.epochs=1")
    del sys.modules["nets"]
    Path("imported").unlink()
    notes = "notes", "annotated/piece0.csv", "--mnid"
    assert "--mnid nets:Net@out/supervised" in refusal_of(*notes, "out/supervised")
    start = "--set=dataset=annotated", "--set=out=again", "--set=init=out/supervised"
    assert "holds a user model" in refusal_of("train", "cnn", "--fold=0", *start)
    Path("nets.py").rename("renamed.py")
    assert not Path("imported").exists()
    assert "probability" in output_of(*notes, "renamed:Net@out/supervised")
    assert Path("imported").exists()
    del sys.modules["renamed"]


def test_an_attention_mask_and_a_lazy_layer_are_saved_and_loaded():
    output_of(*TRAIN, "--set=model.kind=nets:Causal", "--set=fit.epochs=1")
    weights = "out/supervised/fold0.safetensors"
    arrays = load_checkpoint(Path(weights)).arrays
    result = motivic.discover("annotated/piece0.csv", "none", mnid=f"nets:Causal@{weights}")
    means = onsets_of(result.score)[0].channels.cumsum(0) / np.arange(1, 23)[:, None]
    logits = means @ arrays["module.head.weight"][0] + arrays["module.head.bias"]
    np.testing.assert_allclose(result.probability, 1 / (1 + np.exp(-logits)), atol=1e-5)


def test_weights_are_kept_only_while_the_network_stays_the_same():
    def rewritten(code):
        del sys.modules["nets"]
        Path("nets.py").write_text(code)
        return run_command(*TRAIN, "--set=fit.epochs=1").err

    output_of(*TRAIN, "--set=fit.epochs=1")
    assert "already trained" in rewritten(NETWORKS + "notes = note = 5\n")
    assert "other settings" in rewritten(NETWORKS.replace("layers(notes)", "layers(-notes)"))
    with pytest.warns(UserWarning, match="nets:Net: has changed since"):
        motivic.discover("annotated/piece0.csv", "none", mnid="nets:Net@out/supervised")
    assert "other settings" in rewritten(NETWORKS.replace("INPUTS = 10", "INPUTS = 100"))


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("model.kind=nets:Missing", "nets:Missing: cannot be imported"),
        ("model.kind=pathlib:Path", "subclass of torch.nn.Module"),
        ("model.widht=3", "did you mean width?"),
        ("model.width=wide", "width=wide"),
        ("model.window=0", "model.window"),
        ("model.kind=nets:Wide", "shape (1, 22), and returned (1, 22, 10)"),
        ("model.kind=nets:Short", "for each of the 22 notes"),
        ("model.kind=nets:Unreduced", "loss must return a tensor of one number"),
    ],
)
def test_a_mistake_gets_one_line(setting, cause):
    assert cause in refusal_of(*TRAIN, f"--set={setting}")


class Tokens(nn.Module):
    """A logit for each pitch, plus the note's place in its window."""

    def __init__(self, window=3):
        super().__init__()
        self.table = nn.Embedding.from_pretrained(torch.arange(128.0)[:, None], freeze=False)

    def features(self, score):
        return score.pitch

    def forward(self, pitch):
        return self.table(pitch)[..., 0] + torch.arange(pitch.shape[1])

    def loss(self, logits, labels):
        return (logits * labels).sum()


def test_windows_overlap_by_half_and_short_pieces_are_not_padded():
    def tune(length):
        return motivic.load(
            {"onset": range(length), "pitch": range(60, 60 + length), "duration": [1] * length}
        )

    network = UserNetwork(UserModel("tests:Tokens", window=4), lambda settings: Tokens())
    # Windows start at notes 0, 2 and 3.
    with torch.no_grad():
        places = network.logits(tune(7)).numpy() - np.arange(60, 67)
    np.testing.assert_allclose(places, [0, 1, 1, 4 / 3, 1.5, 2.5, 3], atol=1e-5)
    generator = np.random.default_rng(0)
    examples = [x for n in (2, 3) for x in network.examples(tune(n), np.ones(n, bool), generator)]
    assert network.loss(network.collate(examples, generator)) == (60 + 62) + (60 + 62 + 64)


def test_python_takes_the_class_itself_whose_own_window_counts():
    config = {"procedure": "note-filter", "out": "out", "model": {"kind": Tokens}}
    model = load_procedure(config).model
    assert (model.network, model.window) == (f"{__name__}:Tokens", 3)
    assert model.code == source_digest(Tokens)
    assert load_procedure(config, {"model.window": "5"}).model.settings == {"window": 5}
    assert config["model"] == {"kind": Tokens}
