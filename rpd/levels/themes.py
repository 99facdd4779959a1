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
from rpd.levels.printed import as_printed, is_lone_part
from rpd.levels.repeats import Repeat, find_repeats
from rpd.levels.subject import find_subject
from rpd.melody.found import Found
from rpd.search.texture import Texture
from scoreio.arrays import Ints, Mask
from scoreio.lines import Lines
from scoreio.networks.checkpoint import Checkpoint, Header, write_checkpoint
from scoreio.networks.scorer import Scorer

MOST_THEMES = 8

_KIND = "themes"

# A pick is kept if this F1 is to be expected of it; less, if it opens the piece on top.
_LEAST_CONFIDENCE, _LEAST_IF_OPENING = 0.45, 0.3

# The main theme is taken to be found if one so sure enters within this share of the notes.
_SURE, _EARLY = 0.75, 0.25

# A phrase that enters after this share of the notes, and is only restated, belongs to the coda.
_CODA = 0.8

# Beside a subject, a phrase with fewer statements is an episode.
_LEAST_BESIDE_A_SUBJECT = 4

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
    themes, coda = _themes(texture, repeats, scorers), _CODA * len(texture.score)
    later = [x for x in themes[1:] if len(x.occurrences) > 2 or x.occurrences[0][0] <= coda]
    return themes[:1] + later


def _themes(texture: Texture, repeats: Sequence[Repeat], scorers: ThemeScorers) -> list[Found]:
    """A played repeat is no reason to be a theme, so phrases are judged in the score as printed."""
    subject = find_subject(texture)
    themes = [subject, *countersubjects(texture, subject)] if subject else []
    taken = np.zeros(len(texture.score), bool)
    take(texture.score, [rows for theme in themes for rows in theme.occurrences], taken)
    room = MOST_THEMES - len(themes)
    # A lone part cannot show that the whole music is repeated.
    if is_lone_part(texture) or not (printed := as_printed(texture.score, repeats)):
        return themes + _phrase_themes(texture, repeats, scorers, taken, room)
    shorter = Texture(printed.score)
    for theme in _phrase_themes(shorter, find_repeats(shorter), scorers, taken[printed.kept], room):
        playings = [each for rows in theme.occurrences for each in printed.playings(rows)]
        themes.append(theme._replace(occurrences=sorted(playings, key=lambda rows: rows[0])))
    if any(x.confidence >= _SURE and x.occurrences[0][0] < _EARLY * len(taken) for x in themes):
        return themes
    # The main theme may return only in a repeat or a da capo.
    main = _phrase_themes(texture, repeats, scorers, taken, room)[:1]
    if main and main[0].confidence >= _SURE:  # then a doubtful theme in a lower part is chance
        themes = [x for x in themes if x.confidence >= _SURE or texture.is_top[x.rows].mean() > 0.5]
    take(texture.score, [rows for theme in themes for rows in theme.occurrences], taken)
    themes += [theme for theme in main if taken[theme.rows].mean() <= OVERLAP]
    return _numbered(texture, themes)[:MOST_THEMES]


def _phrase_themes(
    texture: Texture, repeats: Sequence[Repeat], scorers: ThemeScorers, taken: Mask, most: int
) -> list[Found]:
    """Those in the time that no subject has ``taken``, in the order in which they are numbered."""
    score, lines, taken = texture.score, texture.staff_tops, taken.copy()
    if not len(phrases := find_phrases(texture)):
        return []
    features = phrase_features(texture, phrases, repeats)
    picks, added = pick_phrases(phrases, features, scorers.start, scorers.extent, taken)
    if not len(picks):
        return []
    confidence = scorers.worth(added)[:, 0]
    is_episode = taken.any() & (picks.has.sum(axis=1) < _LEAST_BESIDE_A_SUBJECT)
    opens = picks.has & (lines.row.take(picks.first, mode="clip") < _second_bar(texture))
    least = np.where(
        opens.any(axis=1) & (added["on top"] > 0.5), _LEAST_IF_OPENING, _LEAST_CONFIDENCE
    )
    kept = np.flatnonzero((confidence >= least) & ~is_episode)[:most]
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
    return _numbered(texture, chosen)


def _second_bar(texture: Texture) -> int:
    """The first row that is a whole bar after the first note."""
    onset = texture.score.onset
    return int(np.searchsorted(onset, onset[0] + texture.staff_tops.bar_length[0]))


def _numbered(texture: Texture, themes: list[Found]) -> list[Found]:
    """The main themes as they appear, then the rest. One that opens the piece is a main one."""
    second_bar = _second_bar(texture)
    main = _MAIN_SHARE * max((theme.confidence for theme in themes), default=0)
    themes = sorted(themes, key=lambda theme: theme.occurrences[0][0])
    return sorted(themes, key=lambda x: x.confidence < main and x.occurrences[0][0] >= second_bar)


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
