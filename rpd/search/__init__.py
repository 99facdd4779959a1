"""Search by example: every place where a score has a given figure, in any voice.

>>> texture = Texture(score)
>>> [find_matches(texture, Figure(score, rows)) for rows in prototypes]
"""

from rpd.search.candidates import FORMS, Form
from rpd.search.figure import Figure
from rpd.search.matches import DEFAULT_TOLERANCE, Match, find_matches
from rpd.search.texture import Texture

__all__ = ["DEFAULT_TOLERANCE", "FORMS", "Figure", "Form", "Match", "Texture", "find_matches"]
