from dataclasses import astuple

import numpy as np
import pytest
from sklearn.metrics import accuracy_score, precision_recall_fscore_support

from mnid.metrics import note_metrics


@pytest.mark.parametrize("shares", [(0.3, 0.5), (0.9, 0.1), (0, 0.5), (0.5, 0), (0, 0)])
def test_note_metrics_equal_scikit_learns(shares):
    labels, kept = np.random.default_rng(0).random((2, 50)) < np.array(shares)[:, None]
    expected = precision_recall_fscore_support(labels, kept, average="binary", zero_division=0)
    assert astuple(note_metrics(labels, kept)) == pytest.approx(
        (accuracy_score(labels, kept), *expected[:3])
    )
