from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import torch

import motivic
from mnid.checkpoint import load_filter
from mnid.line import ensemble
from mnid.line.inputs import line_features
from mnid.line.melody import SIGNED
from mnid.resources import shipped
from mnid.runtime import one_thread
from pipelines.datasets.bps_motif import FOLDS
from rpd.learned.evidence import follow_lines
from rpd.learned.steps import steps
from scoreio.errors import InputError
from scoreio.parts import split_into_parts
from tests.mnid.scores import random_score, score_of

EXAMPLE = Path(__file__).parents[3] / "examples" / "example.musicxml"
VERSION_1 = Path(__file__).parent / "data" / "line-v1.safetensors"


@pytest.mark.parametrize("notes", [1, 2, 3, 200])
def test_every_size_of_score_has_finite_features(notes):
    features = line_features(random_score(notes))
    assert all(tensor.isfinite().all() for tensor in features.tensors(features.names))


def test_features_ignore_the_key_and_the_starting_time():
    score = random_score(200)
    bars = replace(score.bars, start=score.bars.start + 160)
    moved = replace(score, onset=score.onset + 160, pitch=score.pitch + 7, bars=bars)
    ours, theirs = line_features(score), line_features(moved)
    for name, column in (ours.notes | ours.events).items():
        assert np.allclose(column, (theirs.notes | theirs.events)[name], atol=1e-5), name


def test_inverting_a_melody_negates_just_the_signed_features():
    pitch = np.random.default_rng(0).integers(55, 70, 80)
    upright, inverted = (
        line_features(replace(score, written=replace(score.written, staff=np.zeros(80, int))))
        for score in (score_of([(t, 1, p) for t, p in enumerate(x)]) for x in (pitch, 124 - pitch))
    )
    for name, column in upright.events.items():
        assert np.allclose(column * (-1 if name.startswith(SIGNED) else 1), inverted.events[name])


@pytest.mark.parametrize("saved_again", [False, True])
def test_a_version_1_checkpoint_says_what_it_said_in_its_release(tmp_path, saved_again):
    """The figures are those of Motivic 0.1.0, for random weights on all 605 inputs."""
    model, score = load_filter(VERSION_1), motivic.load(EXAMPLE)
    if saved_again:
        model.save(tmp_path / "again.safetensors", model.provenance.seen)
        model = load_filter(tmp_path / "again.safetensors")
    assert (model.threshold, model.least_confidence) == (0.4, 0.3)
    assert model.provenance.seen == {"abc": "sonata"}
    output = model.read(score)
    assert output.probability.mean() == pytest.approx(0.479678, abs=2e-6)
    search, scores = steps(follow_lines(score, *output)), None
    for expected in (
        (853, 0.537692, 0.047093),
        (630, 0.567441, 0.0114),
        (6069, 0.497757, 0.060962),
    ):
        question = search.send(scores)
        scores = model.scorers[question.SCORER](question.features())
        assert (len(scores), scores.mean(), scores.std()) == pytest.approx(expected, abs=5e-6)
    # Step 4 has other candidates now, but its scorer finds each of its inputs.
    assert np.isfinite(model.scorers["motif"](search.send(scores).features())).all()


def test_inputs_are_matched_by_name_whatever_is_added_or_reordered(monkeypatch):
    model, score = load_filter(VERSION_1), random_score(50)
    expected, features = model.probabilities(score), line_features(split_into_parts(score).score)
    events = {"new": features.top_note, **dict(reversed(features.events.items()))}
    monkeypatch.setattr(ensemble, "line_features", lambda _: features._replace(events=events))
    assert np.array_equal(model.probabilities(score), expected)
    del events["on beat"]
    with pytest.raises(InputError, match=r"'on beat'.*newer Motivic"):
        model.probabilities(score)


def test_threads_and_blocks_of_rows_change_nothing(monkeypatch):
    model, score = load_filter("line", 0), random_score(2500)
    inputs = line_features(score).tensors(model.members[0].network.inputs)
    outputs = []
    for threads in (1, 3):
        monkeypatch.setattr(ensemble, "one_thread", partial(one_thread_of, threads))
        outputs.append(model.run(inputs))
    assert all(map(np.array_equal, *outputs))
    # With gradients, a network takes all the rows at once.
    whole = torch.stack([each.network(inputs)[0] for each in model.members]).mean(0).sigmoid()
    assert outputs[0].probability == pytest.approx(whole.detach().numpy(), abs=1e-5)


@contextmanager
def one_thread_of(count):
    with one_thread():
        yield count


def test_the_shipped_folds_each_left_out_different_pieces():
    everything = set(load_filter("line").provenance.seen.values())
    unseen = [
        everything - set(load_filter("line", fold).provenance.seen.values()) for fold in range(5)
    ]
    sonatas = [sorted(name for name in each if name.endswith("-1")) for each in unseen]
    assert sonatas == [[f"{number:02}-1" for number in fold] for fold in FOLDS]
    assert sum(map(len, unseen)) == len(everything)
    assert set().union(*unseen) == everything
    folder = shipped("checkpoints") / "line"
    assert sum(path.stat().st_size for path in folder.iterdir()) < 16e6


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_cuda_agrees_with_the_cpu():
    cpu, cuda = (
        load_filter("line", None, x).probabilities(random_score(300)) for x in ("cpu", "cuda")
    )
    assert cuda == pytest.approx(cpu, abs=5e-3)
