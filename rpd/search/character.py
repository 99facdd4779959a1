"""What each match and the figure are like in themselves, which is neither good nor bad alone."""

import numpy as np

from rpd.search.differences import MeasuredComparison, Measures
from rpd.search.paths import Paths
from rpd.search.texture import LONGEST_GAP

_WIDEST_STEPS, _LONGEST_REST = 7, 4


def character(comparison: MeasuredComparison, paths: Paths) -> Measures:
    """Measures of some ``paths`` of the comparison; those of the figure are the same for all."""
    figure = comparison.traits | _of_figure(comparison)
    return _of_paths(comparison, paths) | {
        name: np.full(len(paths), value) for name, value in figure.items()
    }


def _of_figure(comparison: MeasuredComparison) -> dict[str, float]:
    texture, figure, model = comparison.texture, comparison.figure, comparison.model
    if len(figure) > 1:
        gaps, novelty, leaps = np.diff(comparison.time), figure.novelty, np.diff(figure.pitch)
    else:
        gaps = novelty = leaps = np.ones(1)
    before, after = texture.links
    return {
        "figure: rest before": before.rest[model[0]] > 0,
        "figure: rest after": after.rest[model[-1]] > 0,
        "figure: covered": np.mean(~texture.is_top[model]),
        "figure: inner": np.mean(~texture.is_staff_top[model]),
        "figure: note values": np.log(len(np.unique(gaps.round(3)))),
        "figure: pace": np.log(gaps.mean() / texture.pace),
        "figure: novelty": novelty.mean(),
        "figure: long close": _lengthening(after.gap[model[-1]], gaps.mean()),
        "figure: repeated notes": np.mean(leaps == 0),
    }


def _of_paths(comparison: MeasuredComparison, paths: Paths) -> Measures:
    texture, model = comparison.texture, comparison.model
    graph, (before, after), (_, bar, _) = texture.graph, texture.links, texture.metre
    first, last = paths.row[paths.first], paths.row[paths.last]
    span = graph.time[last] - graph.time[first]
    pace = (span + 1e-3) / np.maximum(paths.sizes - 1, 1)
    steps = np.minimum(np.abs(np.diff(graph.step[paths.row], prepend=0)), _WIDEST_STEPS)
    steps[paths.first] = 0
    wanted = np.minimum(np.abs(np.diff(comparison.figure.step)), _WIDEST_STEPS).sum() / len(model)
    by_note = {
        "leaps": steps,
        "wider leaps": steps - wanted,
        "chord size": texture.thickness[paths.row],
        "bass": graph.chord_first[graph.chord[paths.row]] == paths.row,
        "lower staff": texture.score.staff[paths.row] > 0,
        "detached": after.rest[paths.row] > 0,
    }
    measures = {name: paths.total(values) / paths.sizes for name, values in by_note.items()}
    for name, link, row in (("opening", before, first), ("close", after, last)):
        measures |= {
            f"gap at {name}": _lengthening(link.gap[row], pace),
            f"leap at {name}": np.minimum(np.abs(link.step[row]), _WIDEST_STEPS),
            f"rest at {name}": np.log1p(np.minimum(link.rest[row], _LONGEST_REST)),
        }
    return measures | {
        "size": np.log(paths.sizes),
        "longer": np.log2((span + 0.1) / (comparison.time[-1] + 0.1)),
        "stronger close": texture.accent[last] - texture.accent[model[-1]],
        "bars away": np.log1p(np.abs(graph.time[first] - graph.time[model[0]]) / bar[first]),
    }


def _lengthening(gap: np.ndarray, pace: np.ndarray) -> np.ndarray:
    return np.log2(np.minimum(gap, LONGEST_GAP) / pace).clip(-1, 3)
