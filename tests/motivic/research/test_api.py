"""Datasets, data frames and embeddings from Python."""

import sys
from pathlib import Path

import numpy as np
import pytest
import torch

import motivic
from mnid.checkpoint import load_filter
from mnid.midibert.tokens import MOTIF, OTHER, PADDING, UNUSED
from tests.pipelines import toys

EXAMPLE = Path(__file__).parents[3] / "examples" / "example.musicxml"


@pytest.fixture
def dataset(tmp_path):
    return toys.write_dataset(tmp_path / "annotated", 3)


def test_a_datasets_pieces_have_labels_and_folds(dataset):
    pieces = motivic.load_dataset(dataset)
    assert [(piece.name, piece.fold) for piece in pieces] == [(f"piece{n}", n) for n in range(3)]
    frame = motivic.to_frame(pieces[1])
    assert list(frame[frame.motif].pitch) == [*toys.MOTIF] * 3
    counts = motivic.to_frame(pieces).groupby(["piece", "fold"]).motif.sum()
    assert dict(counts) == {(f"piece{n}", n): 12 for n in range(3)}


def test_a_list_of_other_things_is_no_table():
    with pytest.raises(motivic.InputError, match="not a table"):
        motivic.to_frame([EXAMPLE, EXAMPLE])


def test_a_scores_frame_loads_back_with_its_names_as_they_were():
    notes = {"onset": [0, 1 / 3, 1], "pitch": [60, 62, 40], "duration": [1 / 3, 2 / 3, 2]}
    score = motivic.load(notes | {"part": ["=Oboe", "=Oboe", "NA"]})
    frame = motivic.to_frame(score)
    assert list(frame.part) == ["=Oboe", "=Oboe", "NA"]
    np.testing.assert_allclose(frame[list(notes)].T, list(notes.values()))
    example = motivic.load(EXAMPLE)
    assert motivic.load(motivic.to_frame(example)).fingerprint() == example.fingerprint()


def test_a_results_frame_has_each_note_of_each_occurrence(dataset):
    result = motivic.discover(dataset / "piece0.csv", toys.Nested())
    frame = motivic.to_frame(result)
    rows = [(m.rank, row) for m in result for each in m.occurrences for row in each.rows]
    assert list(zip(frame.motif, frame.row, strict=True)) == rows
    assert list(frame.probability) == [1] * 12 + [0] * 4
    assert list(frame.groupby("label").confidence.max()) == [0.9, 0.25]
    nothing = motivic.to_frame(motivic.discover(dataset / "piece0.csv", "none", mnid="skyline"))
    assert (len(nothing), list(nothing)) == (0, list(frame))


def test_runs_and_their_comparison_become_frames(dataset, tmp_path):
    every = motivic.crossval(dataset, "none", out_dir=tmp_path / "every")
    frame = motivic.to_frame(every)
    assert list(frame.piece) == ["piece0", "piece1", "piece2"]
    assert list(frame.notes_precision) == pytest.approx([12 / 22] * 3)
    oracle = motivic.crossval(dataset, "none", mnid="oracle")
    compared = motivic.compare({"every": tmp_path / "every", "oracle": oracle})
    assert compared["oracle"]["notes"].difference.mean == pytest.approx(1 - 24 / 34)
    table = motivic.to_frame(compared).set_index(["run", "metric"])
    assert table.difference["oracle", "notes"] == pytest.approx(1 - 24 / 34)


def test_without_pandas_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(motivic.MotivicError, match="pip install pandas"):
        motivic.to_frame(EXAMPLE)


def test_the_cnns_head_makes_its_logits_of_the_embeddings():
    score, (network,) = motivic.load(EXAMPLE), load_filter("cnn", 1).networks
    vectors = motivic.embed(score, "cnn", fold=1)
    torch.testing.assert_close(network.head(torch.tensor(vectors))[:, 0], network.logits(score))
    np.testing.assert_array_equal(np.hsplit(motivic.embed(score, "cnn"), 5)[1], vectors)


def test_midiberts_head_makes_its_logits_of_the_embeddings():
    score, (network,) = motivic.load(EXAMPLE), load_filter("midibert", 0).networks
    logits = network.transformer.classifier(torch.tensor(motivic.embed(score, "midibert", fold=0)))
    lead = logits[:, [MOTIF, UNUSED]].amax(1) - logits[:, [PADDING, OTHER]].amax(1)
    torch.testing.assert_close(lead, network.quick_logits(score), atol=1e-4, rtol=0)


def test_line_embeddings_follow_their_rows_past_a_doubling_part():
    pitch = np.tile([60, 64, 67, 62, 65], 4)
    tune = {"onset": np.arange(20), "pitch": pitch, "duration": np.ones(20), "staff": pitch * 0}
    lower = tune | {"pitch": pitch - 12, "staff": pitch * 0 + 1}
    vectors = motivic.embed({key: np.append(tune[key], lower[key]) for key in tune}, fold=0)
    assert not vectors[::2].any()
    assert vectors[1::2].any(axis=1).all()
    np.testing.assert_allclose(vectors[1::2], motivic.embed(tune, fold=0), atol=1e-5)


def test_a_filter_without_embeddings_says_so():
    with pytest.raises(motivic.ParameterError, match="skyline: has no note embeddings"):
        motivic.embed(EXAMPLE, "skyline")
