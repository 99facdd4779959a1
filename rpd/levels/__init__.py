"""The levels above the motif: themes and sections."""

from collections.abc import Collection

from rpd.levels.found import Found
from rpd.levels.repeats import find_repeats
from rpd.levels.sections import find_sections
from rpd.levels.themes import ThemeScorers, find_themes
from rpd.search.texture import Texture
from scoreio.patterns import Details, Level, Patterns
from scoreio.score import Score

__all__ = ["ThemeScorers", "discover_levels"]


def discover_levels(score: Score, levels: Collection[Level], scorers: ThemeScorers) -> Patterns:
    """The themes, then the sections, as far as ``levels`` asks for them."""
    found: list[tuple[Level, Found]] = []
    if len(score) and ("theme" in levels or "section" in levels):
        texture = Texture(score)
        repeats = find_repeats(texture)
        if "theme" in levels:
            found += [("theme", each) for each in find_themes(texture, repeats, scorers)]
        if "section" in levels:
            found += [("section", each.found_in(score)) for each in find_sections(repeats, score)]
    details = [Details(level, round(each.confidence, 3), each.prototype) for level, each in found]
    return Patterns.from_lists((each.occurrences for _, each in found), details)
