"""Themes: complete melodic statements that return."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from rpd.levels.countersubjects import countersubject
from rpd.levels.extent import Extent
from rpd.levels.found import Found
from rpd.levels.openings import find_openings, freshness
from rpd.levels.repeats import Repeat
from rpd.levels.sections import Section
from rpd.levels.settings import Settings
from rpd.levels.statements import statements_of
from rpd.search.texture import Texture
from scoreio.arrays import Ints, Mask

MOST_THEMES = 8

_MOST_COUNTERSUBJECTS = 2
_LEAST_VALUE = 0.1

# Until a piece has a theme for every so many bars of new music, half the usual share is enough.
_BARS_FOR_EACH_THEME = 60
_MOSTLY_NEW = 0.7

# A subject so fills its piece that its own intervals look like chance there, so it needs less.
_THEME_BITS, _SUBJECT_BITS = 0, -5


def find_themes(
    texture: Texture, repeats: Sequence[Repeat], sections: Sequence[Section], settings: Settings
) -> list[Found]:
    """The best first; a subject is followed by its counter-subjects."""
    fresh = freshness(texture, repeats)
    openings = find_openings(texture, sections, fresh)
    proposals = [Extent(texture, opening, fresh).proposal() for opening in openings]
    proposals.sort(key=lambda proposal: -proposal.value)
    themes = _Themes(texture, settings.variation, np.zeros(len(texture.score), bool))
    bars = len(np.unique(texture.score.bars.index_at(texture.score.onset[fresh > 0.8])))
    best = 0.0
    for value, melody, is_subject in proposals:
        is_short_of_themes = len(themes.found) < bars / _BARS_FOR_EACH_THEME
        least = max(_LEAST_VALUE, settings.theme_share * best / (1 + is_short_of_themes))
        if value < least or len(themes.found) >= MOST_THEMES:
            break
        if themes.add(melody, value / (value + 0.5), _SUBJECT_BITS if is_subject else _THEME_BITS):
            best = max(best, value)
            if is_subject:
                themes.add_countersubjects()
    return themes.found[:MOST_THEMES]


@dataclass(frozen=True, eq=False)
class _Themes:
    """Those found so far, and the rows that they have ``taken``."""

    texture: Texture
    variation: float
    taken: Mask
    found: list[Found] = field(default_factory=list)

    def add(self, melody: Ints, confidence: float, least_bits: float = _THEME_BITS) -> bool:
        """Whether the melody is new and returns."""
        if np.mean(~self.taken[melody]) < _MOSTLY_NEW:
            return False
        statements = statements_of(self.texture, melody, self.variation, least_bits, self.taken)
        if len(statements) < 2:
            return False
        prototype = np.argmin([abs(len(rows) - len(melody)) for rows in statements])
        self.found.append(Found(statements, int(prototype), confidence))
        self.taken[np.concatenate(statements)] = True
        return True

    def add_countersubjects(self) -> None:
        """Of the theme that was added last."""
        subject = self.found[-1]
        for _ in range(_MOST_COUNTERSUBJECTS):
            melody = countersubject(self.texture, subject.occurrences, self.taken)
            if melody is None or not self.add(melody, 0.9 * self.found[-1].confidence):
                break
