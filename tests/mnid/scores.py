"""Scores and tiny models for the networks' tests."""

import numpy as np

from scoreio.build import make_score
from scoreio.estimators.metre import bars_from_signatures

TINY = {
    "cnn": {"kind": "cnn", "kernels": 2, "features": 8},
    "meloid": {"kind": "meloid", "kernels": 2},
    "midibert": {
        "kind": "midibert",
        "embedding_size": 4,
        "hidden_size": 8,
        "num_hidden_layers": 1,
        "num_attention_heads": 2,
        "intermediate_size": 8,
        "classifier_size": 8,
        "max_position_embeddings": 16,
    },
}
# With the kinds of which no weights are shipped.
EVERY_TINY = TINY | {"dense-cnn": {"kind": "dense-cnn", "kernels": 1}}


def score_of(notes, ticks=4, metre=(4, 4)):
    """From (onset, duration, pitch) in ticks, with a downbeat at 0."""
    onset, duration, pitch = np.array(notes).T
    bars = bars_from_signatures([(0, *metre)], onset, duration, ticks)
    return make_score(onset, duration, pitch, ticks, bars=bars)


def random_score(notes, seed=0):
    generator = np.random.default_rng(seed)
    onset = generator.integers(0, notes, notes)
    return score_of(
        np.c_[onset, generator.integers(1, 9, notes), generator.integers(45, 80, notes)]
    )
