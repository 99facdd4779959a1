"""What a candidate is like in itself: whether it is set off as a figure, and heard as a melody."""

import numpy as np

from rpd.search.comparison import Comparison
from rpd.search.paths import Paths
from rpd.search.texture import LONGEST_GAP, Texture, is_multiple
from scoreio.arrays import Features, Ints

_WIDEST_STEPS, _LONGEST_REST = 7, 4
_NEIGHBOURS = 3  # on each side of a note


def character(comparison: Comparison, paths: Paths) -> Features:
    """Features of some of the ``paths``, which are neither good nor bad alone."""
    texture, model = comparison.texture, comparison.model
    graph, (_, after), (_, bar, _) = texture.graph, texture.links, texture.metre
    first, last = paths.row[paths.first], paths.row[paths.last]
    span = graph.time[last] - graph.time[first]
    steps = np.minimum(np.abs(np.diff(graph.step[paths.row], prepend=0)), _WIDEST_STEPS)
    steps[paths.first] = 0
    wanted = np.minimum(np.abs(np.diff(comparison.query.step)), _WIDEST_STEPS).sum() / len(model)
    by_note = {
        "leaps": steps,
        "wider leaps": steps - wanted,
        "chord size": texture.thickness[paths.row],
        "bass": graph.chord_first[graph.chord[paths.row]] == paths.row,
        "lower staff": texture.score.staff[paths.row] > 0,
        "detached": after.rest[paths.row] > 0,
    }
    features = {name: paths.total(values) / paths.sizes for name, values in by_note.items()}
    for name, column in _figuration(texture).items():
        features[name] = paths.total(column[paths.row]) / paths.sizes
        features[f"{name}: apart"] = np.abs(features[name] - column[model].mean())
    features |= {
        "size": np.log(paths.sizes),
        "longer": np.log2((span + 0.1) / (comparison.time[-1] + 0.1)),
        "speed": np.log2(paths.speed),
        "doubled or halved": paths.is_rescaled & is_multiple(np.log2(paths.speed), np.ones(1)),
        "last duration": np.log2(graph.length[last] / graph.length[model[-1]]).clip(-2, 2),
        "bars away": np.log1p(np.abs(graph.time[first] - graph.time[model[0]]) / bar[first]),
    }
    return features | _borders(texture, paths, model)


def _borders(texture: Texture, paths: Paths, model: Ints) -> Features:
    """How the links into and out of each path compare with those inside it, and the model's."""
    (before, after), time = texture.links, texture.graph.time
    first, last = paths.row[paths.first], paths.row[paths.last]
    pace = (time[last] - time[first] + 1e-3) / np.maximum(paths.sizes - 1, 1)
    within = np.abs(np.array(after))[:, paths.row]
    within[:, paths.last] = 0
    longest_gap, longest_rest, widest = np.maximum.reduceat(within, paths.first, axis=1)
    features = {"rest within": longest_rest > 0, "widest leap": np.minimum(widest, 12)}
    to_opening, to_close = _notes_to_rests(texture)
    ends = {
        "opening": (before, after, first, model[0], to_opening),
        "close": (after, before, last, model[-1], to_close),
    }
    for name, (outside, inside, row, model_row, to_rest) in ends.items():
        gap, leap = np.minimum(outside.gap[row], LONGEST_GAP), np.abs(outside.step[row])
        rest, goes_on = outside.rest[row], np.sign(outside.step[row]) == np.sign(inside.step[row])
        features |= {
            f"gap at {name}": np.log2(gap / pace).clip(-1, 3),
            f"longest gap at {name}": np.log2(gap / (longest_gap + 0.01)).clip(-2, 2),
            f"same gap at {name}": np.isclose(outside.gap[row], outside.gap[model_row]),
            f"leap at {name}": np.minimum(leap, _WIDEST_STEPS),
            f"widest leap at {name}": (leap - widest).clip(-5, 5),
            f"rest at {name}": np.log1p(np.minimum(rest, _LONGEST_REST)),
            f"new rest at {name}": np.sign(rest) - np.sign(outside.rest[model_row]),
            f"run at {name}": goes_on & (rest == 0),
            f"accent at {name}": texture.accent[row],
            f"stronger {name}": texture.accent[row] - texture.accent[model_row],
            f"phrase at {name}": to_rest[row],
            f"phrase at {name}: apart": np.abs(to_rest[row] - to_rest[model_row]),
        }
    return features


def _notes_to_rests(texture: Texture) -> np.ndarray:
    """For each row on top of a staff, the logarithm of the notes since a rest, and until one."""
    line, here = texture.staff_tops, np.arange(len(texture.staff_tops))
    starts = np.flatnonzero(np.append(True, (line.gap > line.duration) | line.is_last))
    phrase = starts.searchsorted(here, "right")
    notes = np.full((2, len(texture.score)), 3.0)
    notes[:, line.row] = np.log1p([here - starts[phrase - 1], starts[phrase] - 1 - here]).clip(0, 4)
    return notes


def _figuration(texture: Texture) -> Features:
    """For each row, the signs that its line only accompanies there, or is passagework."""
    graph, window = texture.graph, np.full(2 * _NEIGHBOURS + 1, 1 / (2 * _NEIGHBOURS + 1))
    table = np.zeros((4, len(texture.score)))
    for line in texture.voices, texture.staff_tops:
        second, third, fourth = (line.pitch == np.roll(line.pitch, back) for back in (2, 3, 4))
        for column, values in enumerate((second, third | fourth, np.abs(line.step) == 1)):
            table[column, line.row] = np.convolve(values, window)[_NEIGHBOURS:-_NEIGHBOURS]
        run = np.cumsum(line.gap != np.roll(line.gap, 1))
        table[3, line.row] = np.log(np.bincount(run)[run]).clip(0, 4)
    highest = graph.pitch[graph.chord_first[graph.chord + 1] - 1]
    names = "alternating", "circling", "stepwise", "even run"
    return dict(zip(names, table, strict=True)) | {
        "depth": np.minimum(highest - graph.pitch, 24) / 12,
        "alone": texture.thickness == 0,
    }
