"""The few settings of the search for themes and sections."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    """The same for every piece.

    Attributes
    ----------
    section_bars
        A section inside another is listed from this length, or if it returns often.
    theme_share
        A theme is listed if it has this share of the best one's value.
    variation
        The most that a statement of a theme may cost for each note; a changed note costs about 1.
    """

    section_bars: float = 12
    theme_share: float = 0.6
    variation: float = 0.22
