from dataclasses import replace

import numpy as np
import pytest
import torch

from mnid.line.filter import LineFilter, panel_path
from mnid.line.inputs import DIRECTED_FEATURES, EVENT_FEATURES, NOTE_FEATURES, line_input
from mnid.line.judge import Judge
from mnid.resources import shipped
from tests.mnid.scores import random_score, score_of


@pytest.mark.parametrize("notes", [1, 2, 3, 200])
def test_every_size_of_score_has_finite_features(notes):
    inputs = line_input(random_score(notes))
    assert inputs.note_features.shape[1] == NOTE_FEATURES
    assert inputs.event_features.shape[1] == EVENT_FEATURES
    assert all(tensor.isfinite().all() for tensor in inputs)


def test_features_ignore_the_key_and_the_starting_time():
    score = random_score(200)
    bars = replace(score.bars, start=score.bars.start + 160)
    moved = replace(score, onset=score.onset + 160, pitch=score.pitch + 7, bars=bars)
    for ours, theirs in zip(line_input(score)[:4], line_input(moved)[:4], strict=True):
        assert torch.allclose(ours, theirs, atol=1e-5)


def test_inverting_a_melody_negates_just_the_directed_features():
    pitch = np.random.default_rng(0).integers(55, 70, 80)
    upright, inverted = (
        line_input(replace(score, written=replace(score.written, staff=np.zeros(80, int))))
        for score in (score_of([(t, 1, p) for t, p in enumerate(x)]) for x in (pitch, 124 - pitch))
    )
    signs = torch.where(torch.arange(EVENT_FEATURES) < DIRECTED_FEATURES, -1, 1)
    assert torch.allclose(upright.event_features * signs, inverted.event_features)


def test_a_judge_does_not_care_about_the_units_of_its_features():
    torch.manual_seed(0)
    judge, rows = Judge(3, 8, 1), torch.randn(50, 3) * 20
    judge.standardise_to(rows)
    before = judge(rows)
    judge.standardise_to(rows * 5 + 100)
    assert torch.allclose(judge(rows * 5 + 100), before, atol=1e-2)


def test_the_shipped_folds_each_left_out_different_pieces():
    everything = set(LineFilter.shipped(None, "cpu").provenance.seen.values())
    unseen = [
        everything - set(LineFilter.shipped(fold, "cpu").provenance.seen.values())
        for fold in range(5)
    ]
    assert [len(each) for each in unseen] == [7, 7, 6, 6, 6]
    assert set().union(*unseen) == everything
    folder = shipped("checkpoints") / "line"
    assert sum(panel_path(folder, fold).stat().st_size for fold in (None, *range(5))) < 10e6


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_cuda_agrees_with_the_cpu():
    cpu, cuda = (
        LineFilter.shipped(None, x).probabilities(random_score(300)) for x in ("cpu", "cuda")
    )
    assert cuda == pytest.approx(cpu, abs=5e-3)
