from dataclasses import replace

import numpy as np
import pytest

import motivic
from mnid.checkpoint import load_filter
from pipelines.datasets import Piece
from pipelines.training.config import load_procedure
from pipelines.training.line import procedure
from pipelines.training.line.augmentation import SHARES, arranged
from pipelines.training.line.sources import TrainingSource, chances
from pipelines.training.line.targets import _Overlap
from rpd.melody.passages import Passages
from rpd.metrics import evaluate
from scoreio.build import make_score
from scoreio.errors import ParameterError
from scoreio.estimators.metre import bars_from_signatures
from scoreio.lines import staff_lines
from scoreio.patterns import Details, Patterns

TINY = {
    "members": 2,
    "network": {"width": 8, "blocks": 1, "pool_width": 2, "embedding": 2, "judge_width": 4},
    "fit": {"epochs": 1, "batch_size": 1},
    "judge_fit": {"epochs": 1, "batch_size": 8},
    "hardware": {},
}


def planted(number):
    """Twelve bars, in which two six-note figures take turns over a bass in minims."""
    rng = np.random.default_rng(number)
    figures = 70 + rng.integers(-5, 6, (2, 6))
    onset = [8 * bar + at for bar in range(12) for at in range(6)] + list(range(0, 96, 4))
    tune = [figures[bar % 2] + rng.integers(3) for bar in range(12)]
    pitch = np.concatenate((*tune, rng.integers(40, 52, 24)))
    onset, staff = np.array(onset), np.repeat([0, 1], [72, 24])
    bars = bars_from_signatures([(0, 4, 4)], onset, 1 + 3 * staff, 2)
    score = make_score(onset, 1 + 3 * staff, pitch, 2, staff=staff, bars=bars)
    rows = np.flatnonzero(score.staff == 0).reshape(12, 6)
    truth = Patterns.from_lists([rows[::2], rows[1::2]])
    return Piece(f"piece{number}", score, truth, truth.covered(len(score)), number % 3)


def scrambled(piece):
    truth = Patterns.from_lists([[[0, 1, 2], [20, 21, 22], [40, 45, 46]]])
    return replace(piece, truth=truth, labels=truth.covered(len(piece.score)))


def train(folder, pieces, **settings):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(procedure, "load_dataset", lambda *_: pieces)
        load_procedure("learned", TINY | {"out": str(folder)} | settings).run(0)
    return folder / "fold0.safetensors"


@pytest.fixture(scope="module")
def pieces():
    return [planted(number) for number in range(6)]


@pytest.fixture(scope="module")
def weights(tmp_path_factory, pieces):
    return train(tmp_path_factory.mktemp("learned"), pieces)


def test_scrambling_the_test_labels_changes_no_weight_or_threshold(tmp_path, pieces, weights):
    def weights_with(fold):
        changed = [scrambled(piece) if piece.fold == fold else piece for piece in pieces]
        return train(tmp_path / str(fold), changed).read_bytes()

    assert weights_with(0) == weights.read_bytes()
    assert weights_with(1) != weights.read_bytes()


def test_a_run_that_stopped_before_its_last_step_ends_with_the_same_weights(pieces, weights):
    expected = weights.read_bytes()
    weights.unlink()
    (weights.with_suffix("") / "motif1" / "resume.ckpt").unlink()
    assert train(weights.parent, pieces).read_bytes() == expected


def test_the_weights_say_what_they_saw_and_replace_the_shipped_ones(pieces, weights):
    model = load_filter(weights)
    assert set(model.provenance.seen.values()) == {"piece1", "piece2", "piece4", "piece5"}
    ours, usual = (motivic.discover(pieces[0].score, mnid=x).analysis for x in (weights, "line"))
    assert not np.allclose(ours.probability, usual.probability, atol=0.05)
    assert ours.settings["weights"] == model.provenance.weights
    assert motivic.discover(pieces[0].score, mnid="skyline").settings["weights"] == {
        "line/all.safetensors": usual.settings["weights"]["line/all.safetensors"]
    }


def test_one_member_is_refused(tmp_path, pieces):
    with pytest.raises(ParameterError, match="needs two members"):
        train(tmp_path, pieces, members=1)


def test_ensembles_of_folds_share_networks_and_none_sees_its_test_fold(tmp_path, pieces):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            procedure, "load_dataset", lambda name, _: pieces[:3] if name == "a" else pieces[3:]
        )
        sources = [{"name": "a"}, {"name": "b", "weight": 2, "unmarked": 0.5}]
        settings = TINY | {"out": str(tmp_path), "members": None, "dataset": sources}
        settings["whole_members"] = 2
        for fold in (0, 1):
            load_procedure("learned", settings).run(fold)
    # Without folds 0 and 1, 0 and 2, 1 and 2, and two each without 0 and 1.
    assert len(list((tmp_path / "networks").iterdir())) == 7
    model = load_filter(tmp_path, fold=1)
    assert [bool(member.scorers) for member in model.members] == [True, True, False, False]
    assert set(model.provenance.seen.values()) == {"piece0", "piece2", "piece3", "piece5"}


def test_each_dataset_counts_by_its_weight_and_gives_only_its_level(pieces):
    some = [
        *TrainingSource("a").pieces(pieces[:1]),
        *TrainingSource("b", weight=3).pieces(pieces[1:]),
    ]
    chance = chances(some)
    assert sum(chance[sample] for sample in some[0].samples) == pytest.approx(0.25)
    levelled = replace(pieces[0].truth, details=(Details("motif"), Details("theme")))
    (piece,) = TrainingSource("a", level="theme").pieces([replace(pieces[0], truth=levelled)])
    assert np.array_equal(piece.piece.truth[0], pieces[0].truth[1])
    assert len(piece.piece.truth) == 1


def test_every_arrangement_keeps_the_figures_that_its_labels_name(pieces):
    forms = {name: arranged(pieces[0], name, np.random.default_rng(0))[0] for name in SHARES}
    assert set(forms["melody"].score.staff) == {0}
    doubled = [arranged(pieces[0], "doubled", np.random.default_rng(x))[0] for x in range(5)]
    assert max(len(each.score.written.row) for each in doubled) > len(pieces[0].score)
    for form in (*forms.values(), *doubled):
        for motif, original in zip(form.truth, pieces[0].truth, strict=True):
            intervals = {tuple(np.diff(form.score.pitch[rows])) for rows in motif}
            assert intervals == {tuple(np.diff(pieces[0].score.pitch[original[0]]))}


def test_the_target_for_a_candidate_motif_is_its_three_layer_score(pieces):
    score, truth = pieces[0].score, pieces[0].truth
    passages = Passages(
        staff_lines(score, score.pitch)[0], np.array([1, 12, 30]), np.array([7, 16, 33])
    )
    candidate = Patterns.from_lists([passages.rows()])
    expected = [evaluate(truth.take([k]), candidate, score).three_layer.f1 for k in (0, 1)]
    assert _Overlap(passages, truth).three_layer(np.arange(3)) == pytest.approx(expected)


def test_further_rounds_keep_the_networks_and_average_the_scorers(tmp_path, pieces):
    other = {key: TINY[key] | {"seed": 2**20} for key in ("fit", "judge_fit")}
    runs = {"first": {}, "second": other, "both": {"judge_rounds": 2}}
    first, second, both = (load_filter(train(tmp_path / x, pieces, **runs[x])) for x in runs)
    score = pieces[0].score
    assert np.array_equal(both.probabilities(score), first.probabilities(score))
    for name, scorer in both.scorers.items():
        features = dict(zip(scorer.inputs, scorer.weights["mean"][:, None], strict=True))
        ranges = {end: scorer.weights[end] for end in ("low", "high")}
        one, two = (
            replace(x, weights=x.weights | ranges).logits(features)
            for x in (first.scorers[name], second.scorers[name])
        )
        assert np.abs(one - two).max() > 0.02
        assert scorer.logits(features) == pytest.approx((one + two) / 2, abs=0.005)
