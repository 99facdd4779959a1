import numpy as np

from pipelines.datasets import load_dataset
from rpd.melody.closeness import closeness
from scoreio.arrays import offsets_of


def test_planted_motifs_are_melodies_that_recur_recognisably():
    near = []
    for piece in load_dataset("planted")[:27]:
        assert len(piece.truth)
        for motif in piece.truth:
            assert len(motif) > 1
            assert all(rows[0] >= 0 and np.diff(piece.score.onset[rows]).all() for rows in motif)
            rows, offsets = np.concatenate(motif), offsets_of([*map(len, motif)])
            near += closeness(piece.score, motif[0], rows, offsets)[1:].tolist()
    assert np.median(near) > 0.6
    assert 0.2 < np.mean(np.array(near) < 0.9) < 0.9
