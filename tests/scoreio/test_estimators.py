import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.estimators import bar_figures, ps13, spelling_figures
from pipelines.fit_estimators import corpus_scores, fit_estimator
from scoreio.build import make_score
from scoreio.estimators.network import REACH, STEPS_AT_ONCE, forward, predict, weights_path
from scoreio.networks.checkpoint import read_checkpoint
from scoreio.tables.note_table import score_from_table
from tests.tables import bars_of, waltz

note_lists = st.lists(
    st.tuples(st.integers(0, 400), st.integers(1, 30), st.integers(30, 90)), min_size=1, max_size=80
)


def test_a_waltz_gets_its_bars_upbeat_and_hands():
    rows = waltz()
    score = score_from_table(rows[:, :3])
    assert bars_of(score) == [(3 * bar - 3, 3, bar, "3/4") for bar in range(33)]
    assert score.staff.tolist() == rows[:, 3].tolist()
    assert score.estimated == {"bars", "staves", "spelling"}


def test_a_change_of_metre_is_followed():
    three = waltz()[:, :3]
    alberti = [(48, 55, 52, 55), (47, 55, 50, 55), (48, 57, 53, 57), (43, 53, 50, 53)]
    four = [(96 + at / 2, alberti[at // 8 % 4][at % 4], 0.5) for at in range(256)]
    four += [
        (96 + 4 * bar + beat, (72, 71, 69, 74)[bar % 4] + leap, length)
        for bar in range(32)
        for beat, leap, length in ((0, 0, 2), (2, 3, 1), (3, 0, 1))
    ]
    bars = bars_of(score_from_table(np.vstack((three, four))))
    assert {(start % 3, length) for start, length, *_ in bars if start < 80} == {(0, 3)}
    assert {(start % 4, length) for start, length, *_ in bars if start > 112} == {(0, 4)}


def test_a_wide_melody_stays_on_one_staff():
    pitch = [43, 50, 59, 67, 79, 71, 62, 47] * 8
    assert not make_score(range(64), [1] * 64, pitch, 2).staff.any()


def test_a_tune_that_dips_below_middle_c_stays_in_the_right_hand():
    rows = waltz() - [0, 16, 0, 0]
    assert rows[rows[:, 3] == 0, 1].min() < 60 < rows[:, 1].max()
    assert score_from_table(rows[:, :3]).staff.tolist() == rows[:, 3].tolist()


@settings(max_examples=40)
@given(note_lists, st.sampled_from([1, 2, 3, 12]), st.integers(-999, 10**9), st.integers(-20, 20))
def test_estimates_ignore_starting_time_time_unit_and_key(notes, crotchet, delay, semitones):
    onset, duration, pitch = np.array(notes).T
    plain = make_score(onset, duration, pitch, crotchet)
    moved = make_score(10 * onset + delay, 10 * duration, pitch + semitones, 10 * crotchet)
    assert moved.staff.tolist() == plain.staff.tolist()
    assert moved.bars.start.tolist() == (10 * plain.bars.start + delay).tolist()
    assert moved.bars.numerator.tolist() == plain.bars.numerator.tolist()


@pytest.mark.parametrize(
    "rows",
    [
        [(3.5, 60, 1)],
        [(0, 60, 1), (1e9, 60, 1)],
        [(0, 60, 1e9), (0, 62, 1), (1, 50, 1)],
        [(beat, 60, 1) for beat in range(10_001)],
        [(beat, pitch, 1) for beat in range(120) for pitch in range(21, 109)],
    ],
    ids=["one note", "far apart", "endless note", "repeats", "clusters"],
)
def test_every_note_of_an_extreme_piece_lies_in_a_bar(rows):
    score = score_from_table(rows)
    bar = score.bars.index_at(score.onset)
    since_barline = score.onset - score.bars.start[bar]
    assert ((since_barline >= 0) & (since_barline < score.bars.length[bar])).all()
    assert len(score.bars) <= len(score) + 1


def test_what_torch_fits_numpy_can_run():
    features = np.random.default_rng(0).normal(size=(2000, 3)).astype(np.float32)
    labels = (np.roll(features[:, 0], 1) > 0).astype(np.int64)
    examples = iter([(dict(zip("abc", features.T, strict=True)), labels)])
    inputs, weights = fit_estimator(examples, classes=2, weight_decay=0, crops=480)
    assert inputs == ["a", "b", "c"]
    logits = forward(weights, features)
    assert np.mean(logits.argmax(axis=1) == labels[REACH:-REACH]) > 0.9


@pytest.mark.parametrize("name", ["bars", "staves"])
def test_inputs_are_found_by_name_and_stretches_leave_no_seams(name):
    checkpoint = read_checkpoint(weights_path(name))
    inputs = checkpoint.header.inputs["steps"]
    table = np.random.default_rng(0).random((STEPS_AT_ONCE + 99, len(inputs)), np.float32)
    features = {"newer": table[:, 0]} | dict(sorted(zip(inputs, table.T, strict=True)))
    whole = forward(checkpoint.part(""), np.pad(table, ((REACH, REACH), (0, 0))))
    assert np.vstack(list(predict(name, features))) == pytest.approx(whole, abs=1e-3)


def test_the_weights_list_what_they_saw_and_no_test_piece(shared):
    corpus = shared / "data" / "corpus"
    for name in ("bars", "staves"):
        seen = read_checkpoint(weights_path(name)).header.seen
        for split in ("training", "validation", "test"):
            assert (next(corpus_scores(corpus, split)).fingerprint() in seen) == (split != "test")


def test_estimates_agree_with_held_out_scores(shared):
    bars, hands, gain = [], [], []
    for true in corpus_scores(shared / "data" / "corpus", "validation", "keyboard"):
        ours = make_score(true.onset, true.duration, true.pitch, true.ticks_per_crotchet)
        bars.append(bar_figures(true, ours.bars)["downbeat F1"])
        hands.append(np.mean(ours.staff == true.staff.clip(max=1)))
        spelt = [spelling_figures(true, each) for each in (ours.morphetic, ps13(true.pitch))]
        gain.append(spelt[0]["intervals right"] - spelt[1]["intervals right"])
    assert np.mean(bars) > 0.8
    assert np.mean(hands) > 0.92
    assert np.mean(gain) > 0
