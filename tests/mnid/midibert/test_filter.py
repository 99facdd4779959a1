from types import SimpleNamespace

import msgspec
import numpy as np
import torch

from mnid.midibert.masking import MaskedMidiBert
from mnid.network import build_network
from mnid.training.models import MidiBertModel
from tests.mnid.scores import TINY, random_score


def tiny(**changes):
    return msgspec.convert(TINY["midibert"] | changes, MidiBertModel)


def with_logits(logits_of_words):
    network = build_network(tiny())
    network.transformer.forward = lambda words: SimpleNamespace(logits=logits_of_words(words))
    return network


def test_a_note_gets_the_mean_of_its_logits_at_three_offsets():
    def place_in_window(words):
        logits = torch.zeros(*words.shape[:2], 4)
        logits[..., 1] = torch.arange(16)
        return logits

    score = random_score(40)
    expected = [np.mean([(row + x) % 16 for x in (0, 4, 8)]) for row in range(len(score))]
    np.testing.assert_allclose(with_logits(place_in_window).logits(score), expected, rtol=1e-6)


def test_a_piece_always_keeps_its_likeliest_note():
    def low_by_pitch(words):
        return words[..., 2:3] * torch.tensor([0.0, 1, 0, 0]) + torch.tensor([0, 0, 0, 200])

    score = random_score(40)
    assert with_logits(low_by_pitch).logits(score).tolist() == list(score.pitch - score.pitch.max())


def test_octave_copies_move_only_the_other_notes():
    network, score, moves = build_network(tiny()), random_score(8), set()
    labels = np.arange(len(score)) % 2 == 0
    for seed in range(20):
        words, _ = network.examples(score, labels, np.random.default_rng(seed))[-2]
        move = words[: len(score), 2] + 22 - score.pitch
        assert not move[labels].any()
        moves.add(tuple(set(move[~labels])))
    assert moves == {(0,), (12,), (-12,)}


def test_pre_training_draws_77_words_of_512_hides_62_and_replaces_8():
    network = MaskedMidiBert(tiny(max_position_embeddings=512), 0.15)
    window = network.examples(random_score(600))[0]
    words, places, answers = (
        x[0].numpy() for x in network.collate([window], np.random.default_rng(0))
    )
    assert len(set(places)) == 77
    assert (answers == window[places]).all()
    assert (words == [3, 17, 87, 65]).all(1).sum() == 62
    assert set(np.flatnonzero((words != window).any(1))) == set(places[:70])
