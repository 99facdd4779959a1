"""The shipped weights, held to their figures. A changed or misplaced input shows here."""

from pathlib import Path

import pytest

import motivic

EXAMPLE = Path(__file__).parents[3] / "examples" / "example.musicxml"


def test_the_example_keeps_its_confidences_and_note_probabilities():
    result = motivic.discover(EXAMPLE)
    assert [len(motif.occurrences) for motif in result.motifs] == [9, 5, 4]
    confidences = [motif.confidence for motif in result.motifs]
    assert confidences == pytest.approx([0.947, 0.851, 0.814], abs=0.0011)
    opening = [0.1122, 0.9794, 0.983, 0.0229, 0.0409, 0.9863, 0.9803, 0.0364]
    assert result.analysis.probability[:8] == pytest.approx(opening, abs=2e-4)


def test_the_folds_keep_their_cross_validated_scores(shared):
    run = motivic.crossval("bps-motif", data_dir=shared / "data")
    metrics = run.metrics
    found = run.notes.f1, metrics.establishment.f1, metrics.occurrence.f1, metrics.three_layer.f1
    assert found == pytest.approx((0.762, 0.791, 0.606, 0.507), abs=0.001)
