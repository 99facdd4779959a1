"""A piano roll for print."""

import io
import math
import warnings
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba, to_rgba_array
from matplotlib.figure import Figure

from motivic.report.view import Panel, Shown, View
from motivic.tables.terminal import printable

WIDTH_INCHES = 7.2
DOTS_PER_INCH = 300
BARS_IN_A_LINE = 24
MOST_LINES = 6

_INK = "#59616b"
_LABEL_COLUMNS = 28
_LABEL_ROWS = 14
_LINE_INCHES = 1.7
_BAND_HEIGHT = 1.6  # in rows of labels
_MOST_LANES = 4
_LABEL: dict[str, Any] = {"size": 6, "weight": "bold", "va": "bottom", "in_layout": False}
_STYLE: dict[Any, Any] = {
    "font.size": 7,
    "axes.linewidth": 0.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "text.parse_math": False,
    "svg.hashsalt": "motivic",
}


class _Band(NamedTuple):
    """From the first onset of a theme or section to its last, within one line."""

    start: int
    stop: int
    shown: Shown

    def overlaps(self, other: "_Band") -> bool:
        return self.start < other.stop and other.start < self.stop


def write_png(view: View) -> bytes:
    return write_roll(view, "png")


def write_roll(view: View, kind: str) -> bytes:
    """The piece in a few lines; within each, the results one above the other."""
    lines = _lines(view)
    rows = [(line, panel) for line in lines for panel in view.panels]
    lanes = [_band_lanes(view, panel, *line) for line, panel in rows]
    heights = [_LINE_INCHES * (1 + _BAND_HEIGHT / _LABEL_ROWS * len(each)) for each in lanes]
    file = io.BytesIO()
    with rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure((WIDTH_INCHES, 0.6 + sum(heights)), layout="constrained")
        figure.suptitle(printable(view.title)[:90], x=0.01, ha="left", size=10, weight="bold")
        longest = max(stop - start for start, stop in lines)
        grid = figure.subplots(len(rows), squeeze=False, height_ratios=heights)[:, 0]
        for axes, ((start, stop), panel), bands in zip(grid, rows, lanes, strict=True):
            _draw_notes(axes, view, panel, start, stop)
            _draw_axes(axes, view, start, stop)
            axes.set_xlim(start, start + longest)
            _draw_labels(axes, view, panel, start, stop)
            _draw_bands(axes, bands)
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
        fill[:, 3] = 0.25 + 0.65 * panel.probability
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


def _label_size(axes: Axes) -> tuple[float, float]:
    """The room that a label needs, in ticks and semitones."""
    return np.ptp(axes.get_xlim()) / _LABEL_COLUMNS, np.ptp(axes.get_ylim()) / _LABEL_ROWS


def _draw_labels(axes: Axes, view: View, panel: Panel, start: int, stop: int) -> None:
    """A label over each occurrence where there is room, best first."""
    score = view.score
    width, height = _label_size(axes)
    taken: list[tuple[float, float]] = []
    for shown in panel.patterns:
        for statement in [] if shown.is_band else shown.statements:
            onset = score.onset[statement.rows]
            if not start <= onset[0] < stop:
                continue
            x = min(onset[0], axes.get_xlim()[1] - 0.7 * width)
            y = score.pitch[statement.rows][onset < onset[0] + width].max()
            if all(abs(x - u) >= width or abs(y - v) >= height for u, v in taken):
                taken.append((x, y))
                axes.text(x, y + 0.7, shown.label, color=shown.colour, **_LABEL)


def _band_lanes(view: View, panel: Panel, start: int, stop: int) -> list[list[_Band]]:
    """Themes, then sections, in as many lanes as keep them apart, up to `_MOST_LANES` of each."""
    score = view.score
    lanes: list[list[_Band]] = []
    for _, patterns in panel.levels():
        own: list[list[_Band]] = [[] for _ in range(_MOST_LANES)]
        for shown in patterns:
            for statement in shown.statements if shown.is_band else []:
                onset = score.onset[statement.rows]
                band = _Band(max(onset[0], start), min(onset[-1] + 1, stop), shown)
                free = (lane for lane in own if not any(map(band.overlaps, lane)))
                if band.start < band.stop:
                    next(free, []).append(band)
        lanes += filter(None, own)
    return lanes


def _draw_bands(axes: Axes, lanes: list[list[_Band]]) -> None:
    """Over the notes, with room made for them."""
    bottom, top = axes.get_ylim()
    width, height = _label_size(axes)
    for lane in lanes:
        for start, stop, shown in lane:
            axes.hlines(top, start, stop, shown.colour, linewidth=1.5)
            if stop - start >= 0.7 * width:
                axes.text(start, top + 0.7, shown.label, color=shown.colour, **_LABEL)
        top += _BAND_HEIGHT * height
    axes.set_ylim(bottom, top)


def _caption(view: View) -> str:
    sentences = []
    for panel in view.panels:
        name = f"{panel.name}: " if len(view.panels) > 1 else ""
        sentences += [f"{name}{panel.summary}.", *panel.remarks[:1]]
    if any(panel.probability is not None for panel in view.panels):
        sentences.append("The darker a grey note, the likelier the note filter finds it.")
    return printable(" ".join(sentences))
