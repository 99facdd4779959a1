"""How well missing information is estimated: ``python -m benchmarks.estimators CORPUS``.

Each estimate is made from onset, duration and pitch alone, for pieces that nothing was fitted to.
"""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from pipelines.fit_estimators import corpus_scores, top_line
from scoreio.arrays import Ints
from scoreio.bars import Bars
from scoreio.errors import InputError
from scoreio.estimators.metre import bars_from_signatures, estimate_bars
from scoreio.estimators.quantise import SNAPPED_TICKS, snap_onsets
from scoreio.estimators.staves import estimate_staves
from scoreio.score import Score
from scoreio.spelling import MIDDLE_C, NATURAL_SEMITONES, estimate_morphetic

Figures = dict[str, float]


def ps13(pitch: Ints) -> Ints:
    """Meredith's ps13s1 with 10 notes before and 42 after, to compare with."""
    steps = np.array([0, 1, 1, 2, 2, 3, 3, 4, 5, 5, 6, 6])
    chroma, tonics, at = pitch % 12, np.arange(12), np.arange(len(pitch))
    seen = np.vstack((np.zeros(12), np.cumsum(chroma[:, None] == tonics, axis=0)))
    context = seen[np.minimum(at + 42, len(pitch))] - seen[np.maximum(at - 10, 0)]
    tonic_step = steps[chroma[0]] - steps[(chroma[0] - tonics) % 12]
    implied = (steps[(chroma[:, None] - tonics) % 12] + tonic_step) % 7
    step = np.argmax([(context * (implied == each)).sum(1) for each in range(7)], axis=0)
    octave = np.round((pitch - MIDDLE_C - np.take(NATURAL_SEMITONES, step)) / 12)
    return MIDDLE_C + 7 * octave.astype(np.int64) + step


def spelling_figures(score: Score, estimate: Ints) -> Figures:
    error = estimate - score.morphetic
    return {"notes right": np.mean(error == 0), "intervals right": np.mean(np.diff(error) == 0)}


def bar_figures(score: Score, estimate: Bars) -> Figures:
    true = score.bars
    ours, theirs = estimate.index_at(score.onset), true.index_at(score.onset)
    length = estimate.numerator[ours] * true.denominator[theirs]
    true_length = true.numerator[theirs] * estimate.denominator[ours]
    apart = estimate.start[ours] - true.start[theirs]
    nested = np.isin(2 * length / true_length, (1, 2, 4)) & (
        apart % np.minimum(estimate.length[ours], true.length[theirs]) == 0
    )
    shared = len(np.intersect1d(estimate.start, true.start))
    return {
        "notes in the right bar": np.mean((apart == 0) & (length == true_length)),
        "or in a half or double bar": np.mean(nested),
        "downbeat F1": 2 * shared / (len(estimate) + len(true)),
    }


def snapping_figures(score: Score, jitter: float) -> Figures:
    """A refusal counts as no note right."""
    true = score.onset / score.ticks_per_crotchet
    played = true + np.random.default_rng(0).normal(0, jitter, len(true))
    try:
        snapped = snap_onsets(played) / SNAPPED_TICKS
    except InputError:
        return {"onsets right": 0, "refused": 1}
    return {"onsets right": float(np.mean(np.abs(snapped - true) < 1e-9)), "refused": 0}


def notes_of(score: Score) -> tuple[Ints, Ints, Ints, int]:
    return score.onset, score.duration, score.pitch, score.ticks_per_crotchet


def common_time(score: Score) -> Bars:
    signature = int(score.onset[0]), 4, 4
    return bars_from_signatures([signature], score.onset, score.duration, score.ticks_per_crotchet)


def report(label: str, scores: list[Score], measure: Callable[[Score], Figures]) -> None:
    rows = [measure(score) for score in scores]
    means = (f"{name} {np.mean([row[name] for row in rows]):.1%}" for name in rows[0])
    print(f"{label} ({len(scores)} pieces): {', '.join(means)}")


def main(corpus: str) -> None:
    scores = list(corpus_scores(Path(corpus), "test"))
    keyboard = [s for s in corpus_scores(Path(corpus), "test", "keyboard") if s.staff.max() == 1]
    melodies = [top_line(score) for score in scores]
    report("spelling", scores, lambda s: spelling_figures(s, estimate_morphetic(s.pitch)))
    report("  ps13", scores, lambda s: spelling_figures(s, ps13(s.pitch)))
    report(
        "staves", keyboard, lambda s: {"right": np.mean(estimate_staves(*notes_of(s)) == s.staff)}
    )
    report("  split at C4", keyboard, lambda s: {"right": np.mean((s.pitch < MIDDLE_C) == s.staff)})
    report("bars", scores, lambda s: bar_figures(s, estimate_bars(*notes_of(s))))
    report("  melody alone", melodies, lambda s: bar_figures(s, estimate_bars(*notes_of(s))))
    report("  4/4 from the first note", scores, lambda s: bar_figures(s, common_time(s)))
    for jitter in (0.01, 0.03):
        report(f"snapping, jitter {jitter}", scores, partial(snapping_figures, jitter=jitter))


if __name__ == "__main__":
    main(*sys.argv[1:])
