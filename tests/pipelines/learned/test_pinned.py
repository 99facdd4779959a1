"""The shipped weights, held to their figures. A changed or misplaced input shows here."""

from pathlib import Path

import pytest

import motivic

EXAMPLE = Path(__file__).parents[3] / "examples" / "example.musicxml"


def test_the_example_keeps_its_confidences_and_note_probabilities():
    result = motivic.discover(EXAMPLE)
    assert [len(motif.occurrences) for motif in result.motifs] == [9, 5, 4]
    confidences = [motif.confidence for motif in result.motifs]
    assert confidences == pytest.approx([0.899, 0.689, 0.487], abs=0.0011)
    opening = [0.0655, 0.9417, 0.9574, 0.0069, 0.0101, 0.9854, 0.9615, 0.0128]
    assert result.analysis.probability[:8] == pytest.approx(opening, abs=2e-4)


def test_the_folds_keep_their_cross_validated_scores(shared):
    run = motivic.crossval("bps-motif", data_dir=shared / "data")
    metrics = run.metrics
    found = run.notes.f1, metrics.establishment.f1, metrics.occurrence.f1, metrics.three_layer.f1
    assert found == pytest.approx((0.764, 0.785, 0.589, 0.498), abs=0.001)
