"""A piano roll for print."""

import io
import math
import warnings
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba, to_rgba_array
from matplotlib.figure import Figure

from motivic.report.view import Panel, View
from motivic.terminal import printable

WIDTH_INCHES = 7.2
DOTS_PER_INCH = 300
BARS_IN_A_LINE = 24
MOST_LINES = 6

_INK = "#59616b"
_LABEL_COLUMNS = 28
_BAND_HEIGHT = 1.7  # in lines of text
_LABEL: dict[str, Any] = {"size": 6, "weight": "bold", "va": "bottom", "in_layout": False}
_STYLE: dict[Any, Any] = {
    "font.size": 7,
    "axes.linewidth": 0.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "text.parse_math": False,
    "svg.hashsalt": "motivic",
}


def write_png(view: View) -> bytes:
    return write_roll(view, "png")


def write_roll(view: View, kind: str) -> bytes:
    """The piece in a few lines; within each, the results one above the other."""
    lines = _lines(view)
    rows = [(line, panel) for line in lines for panel in view.panels]
    file = io.BytesIO()
    with rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure((WIDTH_INCHES, 0.6 + 1.7 * len(rows)), layout="constrained")
        figure.suptitle(printable(view.title)[:90], x=0.01, ha="left", size=10, weight="bold")
        longest = max(stop - start for start, stop in lines)
        grid = figure.subplots(len(rows), squeeze=False)[:, 0]
        for axes, ((start, stop), panel) in zip(grid, rows, strict=True):
            _draw_notes(axes, view, panel, start, stop)
            _draw_axes(axes, view, start, stop)
            axes.set_xlim(start, start + longest)
            _draw_labels(axes, view, panel, start, stop)
            if len(view.panels) > 1:
                axes.set_title(printable(panel.name), loc="left", size=7, pad=2)
        grid[-1].set_xlabel("Bar")
        figure.supxlabel(_caption(view), x=0.01, ha="left", size=6.5, color=_INK, wrap=True)
        metadata = {"Date": None} if kind == "svg" else {}
        figure.savefig(file, format=kind, dpi=DOTS_PER_INCH, metadata=metadata)
    return file.getvalue()


def _lines(view: View) -> list[tuple[int, int]]:
    """The first and last tick of each line, which starts at a barline."""
    score = view.score
    lines: list[tuple[int, int]] = []
    for rows in view.passages or [view.visible]:
        first, last = score.bars.index_at(score.onset[rows][[0, -1]])
        count = min(math.ceil((last - first + 1) / BARS_IN_A_LINE), MOST_LINES)
        starts = score.bars.start[first : last + 1 : math.ceil((last - first + 1) / count)]
        end = max(score.bars.start[last] + score.bars.length[last], score.onset[rows][-1] + 1)
        lines += pairwise([*starts.tolist(), int(end)])
    return lines


def _draw_notes(axes: Axes, view: View, panel: Panel, start: int, stop: int) -> None:
    score = view.score
    fill = np.tile(to_rgba(_INK, 0.4), (len(score), 1))
    if panel.probability is not None:
        fill[:, 3] = 0.15 + 0.7 * panel.probability
    colours = panel.colours()
    coloured = score.written.row[list(colours)]
    fill[coloured] = to_rgba_array(list(colours.values()))
    left, right = score.onset, np.minimum(score.onset + score.duration, stop)
    rows = np.flatnonzero(view.visible & (right > start) & (left < stop))
    rows = rows[np.argsort(np.isin(rows, coloured), kind="stable")]
    low, high = score.pitch - 0.5, score.pitch + 0.5
    corners = np.array([[left, low], [right, low], [right, high], [left, high]]).transpose(2, 0, 1)
    axes.add_collection(
        PolyCollection(
            list(corners[rows]), facecolors=fill[rows], edgecolors="white", linewidths=0.1
        )
    )


def _draw_axes(axes: Axes, view: View, start: int, stop: int) -> None:
    bars, pitch = view.score.bars, view.score.pitch[view.visible]
    inside = np.flatnonzero((bars.start >= start) & (bars.start < stop))
    marked = inside[:: math.ceil(len(inside) / 16)]
    axes.set_xticks(bars.start[marked], bars.number[marked])
    octaves = range(-(-(pitch.min() - 2) // 12), (pitch.max() + 2) // 12 + 1)
    axes.set_yticks([12 * octave for octave in octaves], [f"C{octave - 1}" for octave in octaves])
    axes.set_ylim(pitch.min() - 2, pitch.max() + 6)
    axes.tick_params(width=0.5, length=2)
    axes.grid(color="#e4e6ea", linewidth=0.4)
    axes.set_axisbelow(True)


def _draw_labels(axes: Axes, view: View, panel: Panel, start: int, stop: int) -> None:
    """A label over each occurrence where there is room, best first; bands over everything."""
    score = view.score
    bottom, top = axes.get_ylim()
    width, height = np.ptp(axes.get_xlim()) / _LABEL_COLUMNS, (top - bottom) / 14
    taken: list[tuple[float, float]] = []
    for _, patterns in panel.levels():
        for shown in patterns:
            for statement in shown.statements:
                rows = statement.rows
                x, end = score.onset[rows[0]], (score.onset[rows] + score.duration[rows]).max()
                if shown.is_band and x < stop and end > start:
                    x, y = max(x, start), top
                    axes.hlines(y, x, min(end, stop) - width / 8, shown.colour, linewidth=1.5)
                elif start <= x < stop:
                    y = score.pitch[rows][score.onset[rows] < x + width].max()
                else:
                    continue
                if all(abs(x - u) >= width or abs(y - v) >= height for u, v in taken):
                    taken.append((x, y))
                    axes.text(x, y + 0.7, shown.label, color=shown.colour, **_LABEL)
        top += _BAND_HEIGHT * height * patterns[0].is_band
    axes.set_ylim(bottom, top)


def _caption(view: View) -> str:
    sentences = []
    for panel in view.panels:
        name = f"{panel.name}: " if len(view.panels) > 1 else ""
        sentences += [f"{name}{panel.summary}.", *panel.remarks[:1]]
    if any(panel.probability is not None for panel in view.panels):
        sentences.append("The darker a grey note, the likelier the note filter finds it.")
    return printable(" ".join(sentences))
