"""Meredith's methods on whole pieces, against an independent implementation's figures."""

import pytest

from pipelines.datasets import load_dataset
from rpd.cosiatec import Cosiatec
from rpd.metrics import evaluate
from rpd.siatec_compress import SiatecCompress

# Patterns, then establishment F1 in the raw, bb and segment modes; COSIATEC, then SIATECCompress.
FIGURES = {
    "jku-pdd-mono": {
        "wtc2f20": ((12, 0.35, 0.41, 0.42), (17, 0.37, 0.43, 0.43)),
        "sonata01-3": ((9, 0.20, 0.47, 0.63), (23, 0.17, 0.55, 0.70)),
        "mazurka24-4": ((14, 0.14, 0.29, 0.48), (21, 0.19, 0.37, 0.61)),
        "silverswan": ((7, 0.40, 0.46, 0.51), (15, 0.37, 0.48, 0.57)),
    },
    "jku-pdd-poly": {
        "wtc2f20": ((11, 0.32, 0.34, 0.29), (16, 0.40, 0.41, 0.42)),
        "sonata01-3": ((15, 0.12, 0.37, 0.52), (27, 0.19, 0.59, 0.74)),
        "mazurka24-4": ((22, 0.06, 0.19, 0.54), (49, 0.08, 0.43, 0.68)),
        "silverswan": ((7, 0.27, 0.35, 0.38), (15, 0.34, 0.39, 0.39)),
    },
}


@pytest.mark.parametrize("dataset", FIGURES)
def test_the_mirex2013_preset_in_every_mode(shared, dataset):
    pieces = {piece.name: piece for piece in load_dataset(dataset, shared / "data")}
    for name, rows in FIGURES[dataset].items():
        score, truth = pieces[name].score, pieces[name].truth
        for kind, expected in zip((Cosiatec, SiatecCompress), rows, strict=True):
            found = [kind(mode=mode).discover(score) for mode in ("raw", "bb", "segment")]
            f1 = [evaluate(truth, patterns, score).establishment.f1 for patterns in found]
            assert (len(found[0]), *f1) == pytest.approx(expected, abs=0.0051), (name, kind)
