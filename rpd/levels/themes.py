"""Themes: complete melodic statements that return."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from rpd.levels.countersubjects import countersubjects
from rpd.levels.entries import entries_of
from rpd.levels.features import phrase_features
from rpd.levels.found import Found
from rpd.levels.phrases import Phrases, find_phrases
from rpd.levels.repeats import Repeat, played_again
from rpd.levels.subject import find_subject
from rpd.search.texture import Texture
from scoreio.arrays import Features, Floats, Ints, Mask
from scoreio.networks.checkpoint import Checkpoint, Header, write_checkpoint
from scoreio.networks.scorer import Scorer

MOST_THEMES = 8

_KIND = "themes"

# Until a piece has two themes, and one for every so many bars of new music, a share of the best
# one's confidence is enough. Further themes must be sure.
_BARS_FOR_EACH_THEME, _LEAST_SHARE, _LEAST_CONFIDENCE, _SURE = 30, 0.45, 0.37, 0.75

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
    score, chord = texture.score, texture.graph.chord
    subject = find_subject(texture)
    themes = [subject, *countersubjects(texture, subject)] if subject else []
    if not len(phrases := find_phrases(texture)):
        return themes
    taken = np.zeros(len(texture.graph.chord_time), bool)

    def take(statements: list[Ints]) -> None:
        for rows in statements:
            taken[chord[rows[0]] : chord[rows[-1]] + 1] = True

    take([rows for theme in themes for rows in theme.occurrences])
    confidence = scorers(phrase_features(texture, phrases, repeats))
    best = subject.confidence if subject else confidence.max()
    is_new = ~played_again(score, [each for each in repeats if each.is_faithful])
    new_bars = len(np.unique(score.bars.index_at(score.onset[is_new])))
    expected = max(round(new_bars / _BARS_FOR_EACH_THEME), 2)
    chosen: list[Found] = []
    while (count := len(themes) + len(chosen)) < MOST_THEMES:
        theme = _best_free(phrases, confidence, taken[chord[phrases.openings.lines.row]])
        least = _LEAST_SHARE * best if count < expected else _SURE
        if theme.confidence < max(least, _LEAST_CONFIDENCE):
            break
        chosen.append(theme)
        take(theme.occurrences)
    # What the top lines cannot show: statements in inner voices, inverted or at another speed.
    for theme in chosen:
        for rows in entries_of(texture, theme.occurrences[0], _ENTRY_BITS):
            if taken[chord[rows]].mean() <= _OVERLAP:
                theme.occurrences.append(rows)
                take([rows])
        theme.occurrences.sort(key=lambda rows: rows[0])
    # An analyst numbers the main themes as they appear.
    chosen.sort(key=lambda theme: (theme.confidence < _MAIN_SHARE * best, theme.occurrences[0][0]))
    return themes + chosen


def _best_free(phrases: Phrases, confidence: Floats, is_taken: Mask) -> Found:
    """The best phrase, less its statements at places that are taken."""
    is_free = phrases.has & (phrases.share(is_taken) <= _OVERLAP)
    is_free &= ~is_taken.take(phrases.first + _SHARED_NOTES, mode="clip")
    value = confidence * phrases.mean(is_free) * is_free[:, 0] * (is_free.sum(axis=1) > 1)
    best = value.argmax()
    spans = np.column_stack((phrases.first[best], phrases.stop[best]))[is_free[best]]
    return Found(
        [phrases.openings.lines.row[slice(*span)] for span in spans], 0, value[best].item()
    )
