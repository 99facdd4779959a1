"""Where a theme ends, judged by how far its returns follow it and by where it comes to rest."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rpd.levels.openings import Opening
from rpd.search.alignment import Limits, align
from rpd.search.paths import Paths
from rpd.search.query import Query
from rpd.search.texture import LINE_SPACING, Texture
from scoreio.arrays import Ints

LEAST_NOTES = 5

_FOLLOWING = Limits(slack=1.0, rate=0.15, late=0, least=LEAST_NOTES - 1, unfinished=0.3)
_BELOW_SOLOIST = 0.8
_CUTS_A_RETURN = 0.6
_USUAL_BARS, _BARS_SPREAD = 3.5, 0.8
_ENOUGH_BITS, _ENOUGH_RETURNS, _ENOUGH_NOTES, _ENOUGH_PITCHES = 45, 6, 7, 5

# A subject's value grows by up to this factor as its entries come to fill this share of the piece.
_SUBJECT, _PERVASIVE = 3.0, 0.3


class Proposal(NamedTuple):
    """A melody that may be a theme. A subject opens thinly and is answered in another voice."""

    value: float
    melody: Ints
    is_subject: bool


@dataclass(frozen=True, eq=False)
class Extent:
    """Arrays have a value for each note from the opening on, were the theme to end with it."""

    texture: Texture
    opening: Opening
    fresh: np.ndarray

    def proposal(self) -> Proposal:
        worth = self._bits**2 / (self._bits**2 + _ENOUGH_BITS**2) * self._prominence
        worth *= self.opening.strength * self._tunefulness
        worth *= np.sqrt(self._support / (1 + self._support / _ENOUGH_RETURNS))
        worth[: LEAST_NOTES - 1] = 0
        value = worth * self._closure * self._usual_length * self._rhythmic_life * self._wholeness
        last = int(value.argmax())
        theme = Proposal(float(value[last]), self._rows[: last + 1], False)
        if not theme.value or self._answer is None:
            return theme
        fit = self._support * np.sqrt(self._bits * self._closure) * self._meets(self._answer)
        last = int(np.argmax(fit * (worth > 0)))
        fresh_time = np.diff(self.texture.graph.time) @ self.fresh[:-1]
        share = (self._support[last] + 1) * self._figure.time[last] / fresh_time / _PERVASIVE
        value = worth[last] * _SUBJECT * min(share, 1)
        if value < theme.value or self._support[last] < 1.5:
            return theme
        return Proposal(float(value), self._rows[: last + 1], share > 0.5)

    @cached_property
    def _rows(self) -> Ints:
        return self.opening.rows

    @cached_property
    def _figure(self) -> Query:
        return Query(self.texture.score, self._rows)

    @cached_property
    def _returns(self) -> Paths:
        """The path that follows the line furthest from each other onset."""
        paths = align(self.texture, self._figure, _FOLLOWING, inverted=False)
        chord = self.texture.graph.chord[paths.row[paths.first]]
        order = np.argsort(paths.cost, kind="stable")
        onsets, best = np.unique(chord[order], return_index=True)
        return paths.take(order[best[onsets != self.texture.graph.chord[self._rows[0]]]])

    @cached_property
    def _follows(self) -> np.ndarray:
        """For each return, how fully it is a statement: 1 if it gets to the end, 0 far from it."""
        returns, size = self._returns, np.arange(1, len(self._rows) + 1)
        reach = returns.index[returns.last] + 1
        flaws = returns.cost - (len(size) - reach) * _FOLLOWING.unfinished
        share = (reach[:, None] / size).clip(max=1)
        first = returns.row[returns.first]
        is_apart = ~np.logical_or.accumulate(first[:, None] == self._rows, axis=1)
        faithful = (1 - 3 * flaws / (reach - 2)).clip(0)[:, None]
        return ((share - 0.7) / 0.3).clip(0) ** 2 * faithful * is_apart

    @cached_property
    def _support(self) -> np.ndarray:
        return self.fresh[self._returns.row[self._returns.first]] @ self._follows

    @cached_property
    def _bits(self) -> np.ndarray:
        """How much the melody says. What it has said before counts for little."""
        figure = self._figure
        rhythm, melody = self.texture.surprise(np.diff(figure.time), np.diff(figure.step))
        return np.concatenate(([0], np.cumsum((rhythm + melody) * figure.novelty)))

    @cached_property
    def _prominence(self) -> np.ndarray:
        """Higher for a melody that is heard on top, here or where it returns."""
        texture, score = self.texture, self.texture.score
        below_soloist = _BELOW_SOLOIST if len(score.staff_names) > 2 else 1
        is_heard = np.where(
            texture.is_staff_top & (score.staff == 0), 1, below_soloist * texture.is_top
        )
        own = np.cumsum(is_heard[self._rows]) / np.arange(1, len(self._rows) + 1)
        elsewhere = self._returns.total(is_heard[self._returns.row]) / self._returns.sizes
        best = (elsewhere[:, None] * self._follows).max(axis=0, initial=0)
        return 0.1 + 0.9 * np.maximum(own, 0.8 * best) ** 2

    @cached_property
    def _bars(self) -> np.ndarray:
        """Up to the onset of the note after."""
        lines, places = self.opening.lines, self.opening.places
        return np.cumsum(lines.gap[places]) / lines.bar_length[places[0]]

    @cached_property
    def _usual_length(self) -> np.ndarray:
        return np.exp(-0.5 * (np.log(self._bars / _USUAL_BARS) / _BARS_SPREAD) ** 2)

    @cached_property
    def _tunefulness(self) -> np.ndarray:
        """Lower for few pitches or few moves, as in an accompaniment."""
        pitch = self._figure.pitch
        is_new = np.isin(np.arange(len(pitch)), np.unique(pitch, return_index=True)[1])
        is_move = np.diff(pitch, prepend=-1) != 0
        goes_on = np.cumsum(is_move & (pitch != np.roll(pitch, 2))) / np.arange(1, len(pitch) + 1)
        counts = np.cumsum(is_new) / _ENOUGH_PITCHES, np.cumsum(is_move) / _ENOUGH_NOTES
        return np.minimum([*counts, 0.3 + 1.2 * goes_on], 1).prod(axis=0)

    @cached_property
    def _wholeness(self) -> np.ndarray:
        """Lower in the middle of the melody's own restatement."""
        returns, wholeness = self._returns, np.ones(len(self._rows))
        reach = returns.index[returns.last] + 1
        for path, start in np.argwhere(returns.row[returns.first][:, None] == self._rows):
            if reach[path] >= start >= LEAST_NOTES:
                wholeness[start : 2 * start - 1] = _CUTS_A_RETURN
        return wholeness

    @cached_property
    def _rhythmic_life(self) -> np.ndarray:
        """Lower for passage work, which runs on in notes of one length."""
        gap = self.opening.lines.gap[self.opening.places]
        changes = np.cumsum(np.diff(gap, prepend=gap[0]) != 0) / np.arange(1, len(gap) + 1)
        return (0.5 + 2 * changes).clip(max=1)

    @cached_property
    def _closure(self) -> np.ndarray:
        """Up to 1: for a rest, a long note, a strong beat, and a square number of bars."""
        lines, places = self.opening.lines, self.opening.places
        gap = lines.gap[places]
        has_rest = (gap > lines.duration[places]) | lines.is_last[places]
        is_long = np.log2(gap / np.minimum(lines.gap[places - 1], np.median(gap))).clip(0, 2) / 2
        since, _, beat = (column[self._rows] for column in self.texture.metre)
        on_beat = (since % beat < 1e-6) + (since < 1e-6) * 1.0
        is_square = np.abs(self._bars / np.array([[2], [4], [8]]) - 1).min(axis=0) < 0.07
        closure = 0.3 + 0.2 * has_rest + 0.25 * is_long + 0.05 * on_beat + 0.15 * is_square
        return np.where(has_rest | (is_long > 0) | (on_beat > 0), closure, 0.1)

    @cached_property
    def _answer(self) -> float | None:
        """Crotchets until another voice takes the melody up, if it opens in one or two voices."""
        graph, returns, time = self.texture.graph, self._returns, self._figure.time
        first = returns.row[returns.first]
        delay = graph.time[first] - graph.time[self._rows[0]]
        heard = np.searchsorted(time, delay - 1e-6).clip(LEAST_NOTES, len(time)) - 1
        follows = self._follows[
            np.arange(len(returns)), (0.7 * heard).astype(int).clip(min(LEAST_NOTES, len(time)) - 1)
        ]
        bar = self.texture.metre[1][self._rows[0]]
        is_near = (delay > 0) & (delay <= time[-1] + 2 * bar) & (follows > 0.4)
        for answer in np.flatnonzero(is_near):
            before = self._voices_between(self._rows[0], first[answer])
            during = self._voices_between(first[answer], returns.row[returns.last[answer]])
            if before > (2.05 if self.opening.starts_piece else 1.2):
                return None
            lines = graph.place[[self._rows[0], first[answer]]] // LINE_SPACING
            is_same_line = (lines[0, :3] == lines[1, :3]).any()
            is_second_voice = (
                before < 1.2
                and during < 2.05
                and graph.pitch[first[answer]] != graph.pitch[self._rows[0]]
            )
            if during > 1.3 and (is_second_voice or not is_same_line):
                return float(delay[answer])
        return None

    def _voices_between(self, first: int, last: int) -> float:
        """The mean number of notes sounding from the onset of one row to that of another."""
        graph = self.texture.graph
        start, stop = graph.time[first], graph.time[last]
        rows = slice(max(first - 64, 0), last)
        ends = (graph.time[rows] + graph.length[rows]).clip(start, stop)
        return float((ends - graph.time[rows].clip(start, stop)).sum() / (stop - start))

    def _meets(self, answer: float) -> np.ndarray:
        """A subject ends about where its answer enters, but for a link or a stretto."""
        excess = np.log((self._figure.time + 1e-3) / answer / 0.95)
        return 0.25 + 0.75 * np.exp(-0.5 * (excess / np.where(excess > 0, 0.25, 0.45)) ** 2)
