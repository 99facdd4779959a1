"""MidiBERT as a transformers model."""

import json
import math

import numpy as np
import pytest
import torch

import motivic
from mnid.checkpoint import load_checkpoint, load_filter
from mnid.midibert.model import UNLABELLED, MidiBertForNotes
from mnid.midibert.tokens import MOTIF, OTHER, cut, pad_word, tokenise
from mnid.network import build_network
from scoreio.errors import InputError, LimitError
from tests.mnid.midibert.test_filter import tiny
from tests.mnid.scores import random_score


@pytest.fixture
def model():
    return build_network(tiny()).transformer.eval()


@pytest.fixture
def saved(model, tmp_path):
    model.save_pretrained(tmp_path / "saved")
    return tmp_path / "saved"


def words_of(notes, size):
    return torch.from_numpy(cut(tokenise(random_score(50))[:notes], size, 0, pad_word(4)))


def test_a_saved_model_is_the_same_filter_and_remembers_what_it_saw(tmp_path):
    shipped, score = load_filter("midibert", fold=0), random_score(40)
    shipped.networks[0].transformer.save_pretrained(tmp_path / "first")
    MidiBertForNotes.from_pretrained(tmp_path / "first").save_pretrained(tmp_path / "fold0")
    for path in ("first", "first/model.safetensors", "fold{fold}"):
        loaded = load_filter(tmp_path / path, fold=0)
        np.testing.assert_array_equal(loaded.probabilities(score), shipped.probabilities(score))
        assert loaded.provenance.seen == shipped.provenance.seen != {}


def test_mnid_takes_a_changed_model_in_half_precision_with_its_threshold(model, tmp_path):
    model.classifier[3].weight.data[:] = 0
    model.classifier[3].bias.data[:] = torch.tensor([0, 3, 0, 1])
    model.config.threshold = 0.7
    model.bfloat16().save_pretrained(tmp_path)
    result = motivic.discover(random_score(20), method="none", mnid=tmp_path)
    np.testing.assert_allclose(result.analysis.probability, 1 / (1 + math.exp(-2)), rtol=1e-5)
    assert load_filter(tmp_path).threshold == 0.7


def test_a_saved_encoder_can_start_a_training(model, tmp_path):
    model.midibert.save_pretrained(tmp_path)
    network = build_network(tiny())
    network.start_from(load_checkpoint(tmp_path))
    assert network.transformer.midibert.join.weight.equal(model.midibert.join.weight)
    with pytest.raises(InputError, match="not a note filter"):
        load_filter(tmp_path)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"model_type": "bert"}, "not a MidiBERT"),
        ({"hidden_size": 16}, "do not fit"),
        ({"hidden_size": "wide"}, "wrong hyperparameters"),
        ({"threshold": 7}, "not the config"),
    ],
)
def test_a_wrong_config_is_refused(saved, change, cause):
    config = saved / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | change))
    with pytest.raises(InputError, match=cause):
        load_filter(saved)


def test_only_whole_safetensors_are_opened(model, saved):
    weights = saved / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-9])
    with pytest.raises(InputError, match="damaged"):
        load_filter(saved)
    weights.unlink()
    torch.save(model.state_dict(), saved / "pytorch_model.bin")
    with pytest.raises(InputError, match=r"has no model\.safetensors"):
        load_filter(saved)


def test_motif_notes_count_twice_and_padding_and_unlabelled_notes_not_at_all(model):
    model.classifier[3].weight.data[:] = 0
    labels = torch.tensor([[MOTIF, OTHER, UNLABELLED, OTHER, MOTIF]])
    loss = model(words_of(4, 5), labels=labels).loss
    assert loss.item() == pytest.approx(math.log(4) * (2 + 1 + 1) / 3)
    assert model(words_of(4, 5)).loss is None


def test_a_mask_labels_the_other_notes_as_such_and_not_as_padding(model):
    words, classes = words_of(3, 3), torch.tensor([[MOTIF, OTHER, OTHER]])
    assert model(words, labels=classes == MOTIF).loss == model(words, labels=classes).loss


def test_hidden_states_run_from_the_first_layers_input_to_the_heads(model):
    words = words_of(16, 16)
    output = model(words, output_hidden_states=True)
    before, after = output.hidden_states
    torch.testing.assert_close(model.midibert.layers[0](before, torch.zeros(1)), after)
    torch.testing.assert_close(model.classifier(after), output.logits)
    assert model(words).hidden_states is None


def test_a_long_window_is_refused_with_the_limit(model):
    with pytest.raises(LimitError, match=r"17 notes .* limit of 16"):
        model(words_of(17, 17))
