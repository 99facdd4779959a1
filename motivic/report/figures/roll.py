"""A piano roll for print."""

import io
import math
import warnings
from collections.abc import Iterator
from itertools import pairwise
from textwrap import fill
from typing import Any, NamedTuple

import numpy as np
from lxml import etree
from markupsafe import Markup
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_rgba, to_rgba_array
from matplotlib.figure import Figure

from motivic.report.figures.blocks import GREY, SMALL, WIDTH, Block, lines
from motivic.report.figures.brackets import form_of, short_title
from motivic.report.figures.fonts import families_for_matplotlib
from motivic.report.view import Panel, Shown, View
from motivic.tables.terminal import printable
from scoreio.notation.xml_file import parse_xml

WIDTH_INCHES = 7.2
DOTS_PER_INCH = 300
BARS_IN_A_LINE = 24
MOST_LINES = 6

_INK = "#59616b"
_SVG_NAMESPACE = b' xmlns="http://www.w3.org/2000/svg"'
_CAPTION_LETTERS = 135
_LETTERS_IN_A_LINE = 112  # of labels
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


def write_roll(view: View, kind: str, title: str, caption: str) -> bytes:
    """The piece in a few lines; within each, the results one above the other."""
    spans = _lines(view, BARS_IN_A_LINE, MOST_LINES)
    return _drawn(view, spans, _longest(spans), kind, title, f"{caption}\n{_caption(view)}".strip())


def roll_blocks(view: View) -> Iterator[Block]:
    """Each line as a picture of its own, so that pages can break between them."""
    spans = _lines(view, BARS_IN_A_LINE // 3, 5 * MOST_LINES)
    for span in spans:
        drawn = _drawn(view, [span], _longest(spans), "svg")
        picture = parse_xml(drawn.replace(_SVG_NAMESPACE, b"", 1))
        _, _, width, height = map(float, picture.get("viewBox").split())
        height = round(height * WIDTH / width)
        picture.attrib.update({"width": str(WIDTH), "height": str(height)})
        etree.strip_elements(picture, "style", "metadata")  # its style would apply to the page
        yield Block(height, Markup(etree.tostring(picture, encoding="unicode")))
    yield from lines(_caption(view), SMALL, GREY)


def _drawn(
    view: View,
    spans: list[tuple[int, int]],
    longest: int,
    kind: str,
    title: str = "",
    caption: str = "",
) -> bytes:
    rows = [(line, panel) for line in spans for panel in view.panels]
    lanes = [_band_lanes(view, panel, *line) for line, panel in rows]
    heights = [_LINE_INCHES * (1 + _BAND_HEIGHT / _LABEL_ROWS * len(each)) for each in lanes]
    words = "\n".join(fill(printable(each), _CAPTION_LETTERS) for each in caption.splitlines())
    margins = 0.2 + 0.3 * bool(title) + 0.11 * len(words.splitlines())
    file = io.BytesIO()
    names = (shown.name for panel in view.panels for shown in panel.patterns)
    fonts = families_for_matplotlib("".join([title, words, *names]))
    with rc_context(_STYLE | {"font.family": fonts}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure((WIDTH_INCHES, margins + sum(heights)), layout="constrained")
        if title:
            figure.suptitle(printable(title)[:90], x=0.01, ha="left", size=10, weight="bold")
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
        if caption:
            figure.supxlabel(words, x=0.01, ha="left", size=6.5, color=_INK)
        metadata = {"Date": None} if kind == "svg" else {}
        figure.savefig(file, format=kind, dpi=DOTS_PER_INCH, metadata=metadata)
    return file.getvalue()


def _longest(spans: list[tuple[int, int]]) -> int:
    return max(stop - start for start, stop in spans)


def _lines(view: View, most_bars: int, most_lines: int) -> list[tuple[int, int]]:
    """The first and last tick of each line, which starts at a barline."""
    score = view.score
    spans: list[tuple[int, int]] = []
    for rows in view.passages or [view.visible]:
        first, last = score.bars.index_at(score.onset[rows][[0, -1]])
        count = min(math.ceil((last - first + 1) / most_bars), most_lines)
        starts = score.bars.start[first : last + 1 : math.ceil((last - first + 1) / count)]
        end = max(score.bars.start[last] + score.bars.length[last], score.onset[rows][-1] + 1)
        spans += pairwise([*starts.tolist(), int(end)])
    return spans


def _draw_notes(axes: Axes, view: View, panel: Panel, start: int, stop: int) -> None:
    score = view.score
    faces = np.tile(to_rgba(_INK, 0.4), (len(score), 1))
    if panel.probability is not None:
        faces[:, 3] = 0.25 + 0.65 * panel.probability
    colours = panel.colours()
    coloured = score.written.row[list(colours)]
    faces[coloured] = to_rgba_array(list(colours.values()))
    left, right = score.onset, np.minimum(score.onset + score.duration, stop)
    rows = np.flatnonzero(view.visible & (right > start) & (left < stop))
    rows = rows[np.argsort(np.isin(rows, coloured), kind="stable")]
    low, high = score.pitch - 0.5, score.pitch + 0.5
    corners = np.array([[left, low], [right, low], [right, high], [left, high]]).transpose(2, 0, 1)
    axes.add_collection(
        PolyCollection(
            list(corners[rows]), facecolors=faces[rows], edgecolors="white", linewidths=0.1
        )
    )


def _draw_axes(axes: Axes, view: View, start: int, stop: int) -> None:
    bars, pitch = view.score.bars, view.score.pitch[view.visible]
    inside = np.flatnonzero((bars.start >= start) & (bars.start < stop))
    marked = inside[:: math.ceil(len(inside) / 16)]
    axes.set_xticks(bars.start[marked], bars.number[marked])
    octaves = range(-(-(pitch.min() - 2) // 12), (pitch.max() + 2) // 12 + 1)
    axes.set_yticks([12 * octave for octave in octaves], [f"C{octave - 1}" for octave in octaves])
    axes.set_ylim(pitch.min() - 2, pitch.max() + 8)
    axes.tick_params(width=0.5, length=2)
    axes.grid(color="#e4e6ea", linewidth=0.4)
    axes.set_axisbelow(True)


def _label_size(axes: Axes) -> tuple[float, float]:
    """The room that a letter of a label needs, in ticks and semitones."""
    return np.ptp(axes.get_xlim()) / _LETTERS_IN_A_LINE, np.ptp(axes.get_ylim()) / _LABEL_ROWS


def _draw_labels(axes: Axes, view: View, panel: Panel, start: int, stop: int) -> None:
    """A bracket and a label over each occurrence where there is room, best first."""
    score = view.score
    letter, height = _label_size(axes)
    taken: list[tuple[float, float, float]] = []
    brackets, colours = [], []
    for shown in panel.patterns:
        for statement in [] if shown.is_band else shown.statements:
            onset = score.onset[statement.rows]
            if onset[0] >= stop or onset[-1] < start:
                continue
            end = (onset + score.duration[statement.rows]).max()
            left, right = max(onset[0], start), min(end, stop)
            y = score.pitch[statement.rows].max() + 2
            whole = f"{short_title(shown)} {form_of(shown, statement)}"
            choices = (whole, short_title(shown))
            words = next(
                (w for w in choices if len(w) * letter <= 1.2 * (right - left)), shown.label
            )
            x = min(left, axes.get_xlim()[1] - len(words) * letter)
            reach = max(right - letter / 2, x + (len(words) + 0.5) * letter)
            if all(reach <= u or v <= x or abs(y - w) >= height for u, v, w in taken):
                taken.append((x, reach, y))
                axes.text(x, y + 0.2, words, color=shown.colour, **_LABEL)
                hooks = (left, y - (onset[0] >= start)), (right, y - (end <= stop))
                brackets.append([hooks[0], (left, y), (right, y), hooks[1]])
                colours.append(shown.colour)
    axes.add_collection(LineCollection(brackets, colors=colours, linewidths=0.5), autolim=False)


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
            axes.vlines([start, stop], top - 0.3 * height, top, shown.colour, linewidth=0.6)
            fitting = [
                words
                for words in (short_title(shown), shown.label)
                if len(words) * width <= stop - start
            ]
            if fitting:
                axes.text(start, top + 0.7, fitting[0], color=shown.colour, **_LABEL)
        top += _BAND_HEIGHT * height
    axes.set_ylim(bottom, top)


def _caption(view: View) -> str:
    sentences = []
    for panel in view.panels:
        name = f"{panel.name}: " if len(view.panels) > 1 else ""
        sentences += [f"{name}{panel.summary}.", *panel.remarks[:1]]
        sentences += [f"{each.label}: {each.name}." for each in panel.patterns if each.name]
    if any(panel.probability is not None for panel in view.panels):
        sentences.append("The darker a grey note, the likelier the note filter finds it.")
    return printable(" ".join(sentences))
