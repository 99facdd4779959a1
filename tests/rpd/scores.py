"""Scores for the kernels' tests."""

import numpy as np

from scoreio.build import make_score


def score_of(points, ticks_per_crotchet=2, **columns):
    """From (onset in ticks, pitch) pairs; by default on one staff, with seven steps an octave."""
    onset, pitch = np.array(points).T
    columns = {"staff": 0, "morphetic": 25 + (pitch * 7 + 6) // 12} | columns
    return make_score(onset, np.ones_like(onset), pitch, ticks_per_crotchet, **columns)


def random_score(seed, most_notes=40):
    """A few figures, repeated with changes, among loose notes on a grid small enough for ties."""
    rng = np.random.default_rng(seed)
    length, height = rng.integers(3, 50), rng.integers(1, 9)
    points = list(rng.integers(0, (length, height), (rng.integers(2, most_notes // 2), 2)))
    for _ in range(rng.integers(0, 3)):
        size = rng.integers(3, 8)
        figure = np.column_stack((rng.integers(0, 3, size).cumsum(), rng.integers(0, 6, size)))
        for place in rng.integers(0, (length, height), (rng.integers(2, 6), 2)):
            points += list((figure + place)[rng.random(size) < 0.93])
    points = np.array(points[-most_notes:]) + np.array([-5, 60])
    return score_of(points, staff=rng.random(len(points)) < rng.choice([0, 0.2]))


def as_lists(patterns):
    return [[rows.tolist() for rows in pattern] for pattern in patterns]
