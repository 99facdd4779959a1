"""The levels above the motif: themes and sections."""

from collections.abc import Collection

import numpy as np

from rpd.levels.found import Found
from rpd.levels.repeats import find_repeats
from rpd.levels.sections import find_sections
from rpd.levels.settings import Settings
from rpd.levels.themes import find_themes
from rpd.search.texture import Texture
from scoreio.patterns import Details, Level, Patterns
from scoreio.score import Score

__all__ = ["Settings", "discover_levels"]

# A section is a fifth of the piece or more, within these bounds.
_SHORTEST_BARS = 3.75, 5.75
_PARTS_OF_A_SHORT_PIECE = 5


def discover_levels(
    score: Score, levels: Collection[Level], settings: Settings | None = None
) -> Patterns:
    """The themes, then the sections, each best first, as far as ``levels`` asks for them."""
    found: list[tuple[Level, Found]] = []
    if len(score) and ("theme" in levels or "section" in levels):
        texture, settings = Texture(score), settings or Settings()
        bar = float(np.median(score.bars.length[score.bars.index_at(score.onset)]))
        piece = int(np.ptp(score.onset))
        shortest = np.clip(piece / _PARTS_OF_A_SHORT_PIECE, *np.multiply(_SHORTEST_BARS, bar))
        repeats = find_repeats(texture, int(shortest))
        sections = find_sections(repeats, settings.section_bars * bar, score.onset)
        if "theme" in levels:
            found += [("theme", each) for each in find_themes(texture, repeats, sections, settings)]
        if "section" in levels:
            found += [("section", each.found_in(score)) for each in sections]
    details = [Details(level, round(each.confidence, 3), each.prototype) for level, each in found]
    return Patterns.from_lists((each.occurrences for _, each in found), details)
