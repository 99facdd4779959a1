"""The levels above the motif: themes and sections."""

from collections.abc import Collection

import numpy as np

from rpd.levels.repeats import find_repeats
from rpd.levels.sections import find_sections
from rpd.levels.themes import ThemeScorers, find_themes
from rpd.melody.found import as_patterns
from rpd.melody.inner_voices import with_inner_voices
from rpd.search.texture import Texture
from scoreio.patterns import Level, Patterns
from scoreio.score import Score

__all__ = ["ThemeScorers", "discover_levels"]


def discover_levels(score: Score, levels: Collection[Level], scorers: ThemeScorers) -> Patterns:
    """The themes, then the sections, as far as ``levels`` asks for them."""
    if not len(score) or not {"theme", "section"} & {*levels}:
        return as_patterns([])
    texture = Texture(score)
    repeats = find_repeats(texture)
    themes = find_themes(texture, repeats, scorers) if "theme" in levels else []
    sections = find_sections(repeats, score) if "section" in levels else []
    found = [
        *(each._replace(level="theme") for each in themes),
        *(each.found_in(score)._replace(level="section") for each in sections),
    ]
    return as_patterns(with_inner_voices(texture.voices, found, np.ones(len(score), bool)))
