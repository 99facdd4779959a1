"""Themes: complete melodic statements that return."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from rpd.levels.countersubjects import countersubjects
from rpd.levels.entries import entries_of
from rpd.levels.features import phrase_features
from rpd.levels.phrases import find_phrases
from rpd.levels.picks import OVERLAP, pick_phrases, take
from rpd.levels.repeats import Repeat
from rpd.levels.subject import find_subject
from rpd.melody.found import Found
from rpd.search.texture import Texture
from scoreio.arrays import Ints, Mask
from scoreio.lines import Lines
from scoreio.networks.checkpoint import Checkpoint, Header, write_checkpoint
from scoreio.networks.scorer import Scorer

MOST_THEMES = 8

_KIND = "themes"

# A pick is kept if this F1 is to be expected of it.
_LEAST_CONFIDENCE = 0.35

_ENTRY_BITS, _MAIN_SHARE = 4, 0.85


class ThemeScorers(NamedTuple):
    """Whether a phrase begins where a theme does; if so, whether its end and returns fit; and
    what it is worth beside the better ones.
    """

    start: Scorer
    extent: Scorer
    worth: Scorer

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


def find_themes(texture: Texture, repeats: Sequence[Repeat], scorers: ThemeScorers) -> list[Found]:
    """A subject and its counter-subjects, if there is one; then the phrases that score best."""
    score, lines = texture.score, texture.staff_tops
    subject = find_subject(texture)
    themes = [subject, *countersubjects(texture, subject)] if subject else []
    if not len(phrases := find_phrases(texture)):
        return themes
    taken = np.zeros(len(score), bool)
    take(score, [rows for theme in themes for rows in theme.occurrences], taken)
    features = phrase_features(texture, phrases, repeats)
    picks, added = pick_phrases(phrases, features, scorers.start, scorers.extent, taken)
    if not len(picks):
        return themes
    confidence = scorers.worth(added)[:, 0]
    kept = np.flatnonzero(confidence >= _LEAST_CONFIDENCE)[: MOST_THEMES - len(themes)]
    spans = [np.column_stack((picks.first[at], picks.stop[at]))[picks.has[at]] for at in kept]
    take(score, [lines.row[slice(*span)] for each in spans for span in each], taken)
    chosen = [
        Found(with_cadences(lines, each, taken), 0, value)
        for each, value in zip(spans, confidence[kept].tolist(), strict=True)
    ]
    # What the top lines cannot show: statements in inner voices, inverted or at another speed.
    for theme in chosen:
        for rows in entries_of(texture, theme.occurrences[0], _ENTRY_BITS):
            if taken[rows].mean() <= OVERLAP:
                theme.occurrences.append(rows)
                take(score, [rows], taken)
        theme.occurrences.sort(key=lambda rows: rows[0])
    # An analyst numbers the main themes as they appear. One that opens the piece is among them.
    chosen.sort(key=lambda theme: theme.occurrences[0][0])
    second_bar = np.searchsorted(score.onset, score.onset[0] + lines.bar_length[0])
    main = _MAIN_SHARE * confidence.max()
    chosen.sort(key=lambda theme: theme.confidence < main and theme.occurrences[0][0] >= second_bar)
    return themes + chosen


def with_cadences(lines: Lines, spans: Ints, taken: Mask) -> list[Ints]:
    """The rows of whole bars, with the downbeat that they run into, unless a theme has it."""
    first, stop = spans.T
    last, downbeat = stop - 1, stop.clip(max=len(lines) - 1)
    longest = np.minimum(lines.gap[downbeat], lines.bar_length[last] / 3)
    runs_on = (lines.gap[last] <= longest) & (lines.gap[last] < 2 * lines.duration[last])
    runs_on &= (lines.since_downbeat[downbeat] == 0) & ~taken[lines.row[downbeat]]
    runs_on &= (lines.step[last] == lines.step[last[0]]) & ~lines.is_last[last]
    stop = stop + (runs_on & runs_on[0] & (runs_on.sum() > 1))
    return [lines.row[slice(*span)] for span in zip(first, stop, strict=True)]
