"""The shipped folds against the published splits."""

import csv

import pytest

from mnid.checkpoint import checkpoint_paths, load_checkpoint
from pipelines.datasets import load_dataset
from pipelines.datasets.mozart import load_mozart, released_pseudo_labels
from pipelines.training.folds import splits_of
from pipelines.training.pseudo_labels import melody_labels
from scoreio.errors import ParameterError


@pytest.fixture(scope="module")
def bps(shared):
    return load_dataset("bps-motif", shared / "data")


@pytest.fixture(scope="module")
def mozart(shared):
    return load_mozart(shared / "data")


def seen_by(name, fold):
    return load_checkpoint(*checkpoint_paths(name, fold)).header.seen


def test_the_last_fold_validates_on_the_first_group(bps):
    (split,) = splits_of(bps, "bps-motif", 4)
    parts = split.test, split.validation, split.training
    numbers = [[int(piece.name[:2]) for piece in part] for part in parts]
    assert numbers == [list(range(27, 33)), list(range(1, 8)), list(range(8, 27))]


@pytest.mark.parametrize("name", ["cnn", "midibert", "meloid"])
def test_each_fold_saw_every_piece_but_its_test_pieces(name, bps, mozart):
    for fold in range(5):
        seen = seen_by(name, fold)
        for piece in mozart if name == "meloid" else bps:
            assert (piece.score.fingerprint() in seen) == (piece.fold != fold), piece.name


def test_the_encoder_saw_no_edition_of_a_dataset(shared):
    lines = (shared / "data/corpus/index.tsv").read_text(encoding="utf-8").splitlines()
    allowed = {r["file"] for r in csv.DictReader(lines, delimiter="\t") if r["also_in"] == "none"}
    assert set() < set(seen_by("midibert-encoder", None).values()) <= allowed


def test_mozart_has_the_published_folds_and_pseudo_labels(mozart, shared):
    lines = (shared / "data/derived/mps_index.tsv").read_text().splitlines()
    folds = [int(row["meloid_fold"]) for row in csv.DictReader(lines, delimiter="\t")]
    assert [piece.fold for piece in mozart] == folds
    labels = released_pseudo_labels({p.name: p.score for p in mozart}, "mi", 0, shared / "data")
    assert sum(mask.sum() for mask in labels.values()) == 35_207


def test_a_melody_is_never_predicted_by_a_fold_that_saw_it(mozart):
    scores = {"slow movement": mozart[4].score}
    by_all = melody_labels(checkpoint_paths("meloid", None), scores, "cpu")
    by_own = melody_labels(checkpoint_paths("meloid", 0), scores, "cpu")
    assert (by_all.labels["slow movement"] == by_own.labels["slow movement"]).all()
    with pytest.raises(ParameterError, match="learnt from it"):
        melody_labels(checkpoint_paths("meloid", 1), scores, "cpu")
