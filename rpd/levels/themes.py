"""Themes: complete melodic statements that return."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from rpd.levels.countersubjects import countersubjects
from rpd.levels.entries import entries_of
from rpd.levels.features import phrase_features
from rpd.levels.phrases import Phrases, find_phrases
from rpd.levels.repeats import Repeat, played_again
from rpd.levels.subject import find_subject
from rpd.melody.found import Found
from rpd.search.texture import Texture
from scoreio.arrays import Features, Floats, Ints, Mask
from scoreio.lines import Lines
from scoreio.networks.checkpoint import Checkpoint, Header, write_checkpoint
from scoreio.networks.scorer import Scorer
from scoreio.score import Score

MOST_THEMES = 8

_KIND = "themes"

# Until a piece has two themes, and one for every so many bars of new music, a share of the best
# one's confidence is enough. Further themes must be sure.
_BARS_FOR_EACH_THEME, _LEAST_SHARE, _LEAST_CONFIDENCE, _SURE = 30, 0.45, 0.37, 0.75

# Of two phrases that are about as good, the one that opens the piece is taken first.
_OPENING = 1.15

# The share of a statement, and the notes of its start, that may sound with better themes.
_OVERLAP, _SHARED_NOTES = 0.25, 3
_ENTRY_BITS, _MAIN_SHARE = 4, 0.85


class ThemeScorers(NamedTuple):
    """Whether a phrase begins where a theme does, and if so, whether its end and returns fit."""

    start: Scorer
    extent: Scorer

    @classmethod
    def from_checkpoint(cls, checkpoint: Checkpoint) -> Self:
        checkpoint.require(_KIND)
        return cls(*map(checkpoint.scorer, cls._fields))

    def save(self, path: Path, seen: dict[str, str]) -> None:
        """``seen`` is as in `Header`."""
        scorers = self._asdict().items()
        header = Header(_KIND, seen=seen, inputs={name: list(x.inputs) for name, x in scorers})
        arrays = {f"{name}.{key}": x.weights[key] for name, x in scorers for key in x.weights}
        write_checkpoint(path, header, arrays)

    def __call__(self, features: Features) -> Floats:
        """About the F1 to be expected of each phrase: the extent is learnt as its cube."""
        return np.cbrt(self.start(features) * self.extent(features))[:, 0]


def find_themes(texture: Texture, repeats: Sequence[Repeat], scorers: ThemeScorers) -> list[Found]:
    """A subject and its counter-subjects, if there is one; then the phrases that score best."""
    score, lines = texture.score, texture.staff_tops
    subject = find_subject(texture)
    themes = [subject, *countersubjects(texture, subject)] if subject else []
    if not len(phrases := find_phrases(texture)):
        return themes
    taken = np.zeros(len(score), bool)
    _take(score, [rows for theme in themes for rows in theme.occurrences], taken)
    features = phrase_features(texture, phrases, repeats)
    confidence, favour = scorers(features), np.where(features["opens the piece"], _OPENING, 1)
    is_new = ~played_again(score, [each for each in repeats if each.is_faithful])
    new_bars = len(np.unique(score.bars.index_at(score.onset[is_new])))
    expected = max(round(new_bars / _BARS_FOR_EACH_THEME), 2)
    top = subject.confidence if subject else confidence.max()
    picks: list[tuple[Ints, float]] = []
    while (count := len(themes) + len(picks)) < MOST_THEMES:
        is_free = _free_statements(phrases, taken[lines.row])
        value = confidence * phrases.mean(is_free)
        value *= value >= max(_LEAST_SHARE * top if count < expected else _SURE, _LEAST_CONFIDENCE)
        if not value[best := (value * favour).argmax()]:
            break
        spans = np.column_stack((phrases.first[best], phrases.stop[best]))[is_free[best]]
        picks.append((spans, value[best].item()))
        _take(score, [lines.row[slice(*span)] for span in spans], taken)
    chosen = [Found(_with_cadences(lines, spans, taken), 0, value) for spans, value in picks]
    # What the top lines cannot show: statements in inner voices, inverted or at another speed.
    for theme in chosen:
        for rows in entries_of(texture, theme.occurrences[0], _ENTRY_BITS):
            if taken[rows].mean() <= _OVERLAP:
                theme.occurrences.append(rows)
                _take(score, [rows], taken)
        theme.occurrences.sort(key=lambda rows: rows[0])
    # An analyst numbers the main themes as they appear.
    chosen.sort(key=lambda theme: (theme.confidence < _MAIN_SHARE * top, theme.occurrences[0][0]))
    return themes + chosen


def _take(score: Score, statements: list[Ints], taken: Mask) -> None:
    """Mark every note that starts during a statement."""
    for rows in statements:
        taken[slice(*np.searchsorted(score.onset, score.onset[rows[[0, -1]]] + [0, 1]))] = True


def _free_statements(phrases: Phrases, is_taken: Mask) -> Mask:
    """None for a phrase that has lost its own opening, or all its returns."""
    is_free = phrases.has & (phrases.share(is_taken) <= _OVERLAP)
    is_free &= ~is_taken.take(phrases.first + _SHARED_NOTES, mode="clip")
    return is_free & is_free[:, :1] & (is_free.sum(axis=1, keepdims=True) > 1)


def _with_cadences(lines: Lines, spans: Ints, taken: Mask) -> list[Ints]:
    """The rows of whole bars, with the downbeat that they run into, unless a theme has it."""
    first, stop = spans.T
    last, downbeat = stop - 1, stop.clip(max=len(lines) - 1)
    longest = np.minimum(lines.gap[downbeat], lines.bar_length[last] / 3)
    runs_on = (lines.gap[last] <= longest) & (lines.gap[last] < 2 * lines.duration[last])
    runs_on &= (lines.since_downbeat[downbeat] == 0) & ~taken[lines.row[downbeat]]
    runs_on &= (lines.step[last] == lines.step[last[0]]) & ~lines.is_last[last]
    stop = stop + (runs_on & runs_on[0] & (runs_on.sum() > 1))
    return [lines.row[slice(*span)] for span in zip(first, stop, strict=True)]
