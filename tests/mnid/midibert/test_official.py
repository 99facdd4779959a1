"""The authors' checkpoints, and our encoder against the BERT that they were made with."""

from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from mnid.checkpoint import load_checkpoint, load_filter
from mnid.midibert.model import MidiBertForNotes
from mnid.network import build_network
from mnid.training.models import MidiBertModel
from pipelines.training.config import load_procedure
from scoreio.errors import InputError
from tests.mnid.scores import random_score

BERT4 = load_file(Path(__file__).parent / "data" / "bert4.safetensors")


def save_official(path, state):
    extras = {"epoch": 3, "best_acc": np.float64(0.8), "valid_acc": [0.8], "optimizer": {}}
    torch.save({"state_dict": state, **extras}, path)
    return path


@pytest.fixture
def network(tmp_path):
    checkpoint = load_checkpoint(save_official(tmp_path / "pretrain_model.ckpt", BERT4))
    network = build_network(checkpoint.hyperparameters(MidiBertModel))
    network.start_from(checkpoint)
    return network.eval()


def test_encoder_equals_transformers_4_with_relative_key_query(network):
    encoder = network.transformer.midibert
    torch.testing.assert_close(encoder(BERT4["words"]).last_hidden_state, BERT4["output"])
    torch.testing.assert_close(
        encoder(BERT4["words"][:, :9]).last_hidden_state, BERT4["short_output"]
    )


def test_save_pretrained_and_from_pretrained(network, tmp_path):
    network.transformer.save_pretrained(tmp_path / "saved")
    loaded = MidiBertForNotes.from_pretrained(tmp_path / "saved")
    torch.testing.assert_close(loaded(BERT4["words"]), network.transformer(BERT4["words"]))


@pytest.mark.parametrize(
    ("biases", "lead"), [([0.0, 3, 0, 1], 2), ([-9.0, -3, -5], 2), ([5.0, 3, 1], -2)]
)
def test_a_fine_tuned_file_with_six_fields_and_four_or_three_classes(biases, lead, tmp_path):
    state = BERT4 | {"in_linear.weight": torch.randn(12, 24)}
    for field, size in ((3, 67), (4, 66), (5, 67)):
        state[f"word_emb.{field}.lut.weight"] = torch.randn(size, 4)
    state = {f"midibert.{name}": tensor for name, tensor in state.items()} | {
        "classifier.1.weight": torch.randn(5, 12),
        "classifier.1.bias": torch.zeros(5),
        "classifier.3.weight": torch.zeros(len(biases), 5),
        "classifier.3.bias": torch.tensor(biases),
    }
    note_filter = load_filter(save_official(tmp_path / "model_best.ckpt", state))
    assert note_filter.networks[0].model.fields == 6
    np.testing.assert_allclose(
        note_filter.probabilities(random_score(20)), 1 / (1 + np.exp(-lead)), rtol=1e-5
    )


def full_size_shapes():
    """Every key of the original's ``state_dict``."""
    linear = {"in_linear": (768, 1024), "bert.pooler.dense": (768, 768)}
    linear["bert.embeddings.LayerNorm"] = (768,)
    tables = {f"word_emb.{i}.lut": (size, 256) for i, size in enumerate((4, 18, 88, 66))}
    for name, size in (("token_type", 2), ("word", 30522), ("position", 512)):
        tables[f"bert.embeddings.{name}_embeddings"] = (size, 768)
    for layer in (f"bert.encoder.layer.{number}" for number in range(12)):
        for name in ("self.query", "self.key", "self.value", "output.dense"):
            linear[f"{layer}.attention.{name}"] = (768, 768)
        linear[f"{layer}.attention.output.LayerNorm"] = linear[f"{layer}.output.LayerNorm"] = (768,)
        linear[f"{layer}.intermediate.dense"] = (3072, 768)
        linear[f"{layer}.output.dense"] = (768, 3072)
        tables[f"{layer}.attention.self.distance_embedding"] = (1023, 64)
    weights = {f"{name}.weight": shape for name, shape in (linear | tables).items()}
    return weights | {f"{name}.bias": shape[:1] for name, shape in linear.items()}


def test_the_papers_config_loads_a_full_size_checkpoint_and_takes_a_step(tmp_path):
    torch.manual_seed(0)
    # Each weight is a sliding view of one short vector, so that the file stays small.
    noise = 0.05 * torch.randn(32_000)
    state = {k: noise.as_strided(s, [1] * len(s)) for k, s in full_size_shapes().items()}
    assert sum(tensor.numel() for tensor in state.values()) == 111_100_160
    state["bert.embeddings.position_ids"] = torch.arange(512)[None]
    network = build_network(load_procedure("midibert-paper").model).eval()
    network.start_from(load_checkpoint(save_official(tmp_path / "pretrain_model.ckpt", state)))
    last = network.transformer.midibert.layers[11].narrow.weight
    assert last.equal(state["bert.encoder.layer.11.output.dense.weight"])

    score, generator = random_score(8), np.random.default_rng(0)
    window = network.examples(score, score.pitch > 60, generator)[:1]
    batch = [tensor[:, :10] for tensor in network.collate(window, generator)]
    before = network.loss(batch)
    before.backward()
    assert all(parameter.grad is not None for parameter in network.parameters())
    torch.optim.SGD(network.parameters(), lr=1e-3).step()
    assert network.loss(batch) < before


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_code_in_a_file_is_refused_and_not_run(tmp_path):
    path = save_official(tmp_path / "bad.ckpt", BERT4 | {"trap": Trap(tmp_path / "ran")})
    with pytest.raises(InputError, match=r"bad\.ckpt: damaged, or holds more than weights"):
        load_checkpoint(path)
    assert not (tmp_path / "ran").exists()


def test_other_files_are_refused(tmp_path):
    with pytest.raises(InputError, match="not a MidiBERT checkpoint"):
        load_checkpoint(save_official(tmp_path / "other.ckpt", {"weight": torch.ones(1)}))
    whole = save_official(tmp_path / "cut.ckpt", BERT4).read_bytes()
    for data in (b"", b"<html>Quota exceeded</html>", whole[:-99], b"\x80\x02J\x01"):
        (tmp_path / "cut.ckpt").write_bytes(data)
        with pytest.raises(InputError, match="damaged"):
            load_checkpoint(tmp_path / "cut.ckpt")
