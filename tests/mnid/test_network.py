"""What every trained filter has to do."""

import subprocess
import sys

import msgspec
import numpy as np
import pytest
import torch

from mnid.checkpoint import load_filter
from mnid.network import NetworkFilter, build_network
from mnid.training.models import AnyModel
from scoreio.build import make_score
from scoreio.errors import ParameterError
from tests.mnid.scores import EVERY_TINY, TINY, random_score, score_of

AWKWARD = {
    "one note": lambda: score_of([(0, 1, 60)]),
    "no bars given": lambda: make_score(range(9), [1] * 9, range(60, 69), 1),
    "7/8 with empty bars": lambda: score_of([(-3, 2, 60), (5, 40, 64), (300, 1, 62)], metre=(7, 8)),
    "every pitch at once": lambda: score_of([(0, 4, pitch) for pitch in range(128)]),
    "a billion beats apart": lambda: score_of([(0, 1, 60), (10**9, 1, 62)], ticks=1),
}


@pytest.mark.parametrize("kind", EVERY_TINY)
@pytest.mark.parametrize("case", AWKWARD)
def test_trains_on_and_labels_awkward_scores(kind, case):
    network, score = build_network(msgspec.convert(EVERY_TINY[kind], AnyModel)), AWKWARD[case]()
    generator = np.random.default_rng(0)
    batch = network.collate(network.examples(score, score.pitch > 60, generator), generator)
    assert network.loss(batch).isfinite()
    probability = NetworkFilter([network.eval()]).probabilities(score)
    assert probability.shape == (len(score),)
    assert ((probability > 0) & (probability < 1)).all()


@pytest.mark.parametrize("name", TINY)
def test_shipped_filters_prefer_a_tune_to_its_accompaniment(name):
    bass = [(2 * at, 2, (48, 55, 52, 55)[at % 4]) for at in range(32)]
    tune = [(0, 6, 72), (6, 2, 76), (8, 4, 79), (12, 4, 77)]
    score = score_of(bass + [(16 * bar + at, *rest) for bar in range(4) for at, *rest in tune])
    note_filter = load_filter(name, fold=0)
    kept = note_filter.probabilities(score) >= note_filter.threshold
    assert np.mean(kept == (score.pitch > 60)) > 0.9


def test_without_a_fold_the_five_folds_logits_are_averaged():
    score = random_score(50)
    folds = [torch.tensor(load_filter("cnn", fold).probabilities(score)) for fold in range(5)]
    average = load_filter("cnn")
    expected = torch.stack(folds).logit().mean(0).sigmoid()
    np.testing.assert_allclose(average.probabilities(score), expected, atol=1e-4)
    assert len(average.provenance.weights) == 5


def test_inference_needs_no_training_libraries():
    code = (
        "import sys; from mnid.checkpoint import load_filter; load_filter('cnn', 0); "
        "sys.exit(any(name in sys.modules for name in ('lightning', 'transformers')))"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(("device", "cause"), [("gpu", "unknown"), ("cuda:99", "not available")])
def test_refuses_a_device_that_is_not_there(device, cause):
    with pytest.raises(ParameterError, match=cause):
        load_filter("cnn", 0, device).probabilities(random_score(9))


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("name", TINY)
def test_cuda_agrees_with_the_cpu(name):
    score = random_score(300)
    on_cpu, on_gpu = (load_filter(name, 0, x).probabilities(score) for x in ("cpu", "cuda"))
    np.testing.assert_allclose(on_gpu, on_cpu, atol=0.02)
