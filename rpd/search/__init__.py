"""Search by example: every place where a score has a given figure, in any voice.

>>> texture = Texture(score)
>>> [find_matches(texture, Query(score, rows)) for rows in prototypes]
"""

from rpd.search.candidates import FORMS, Form
from rpd.search.matches import DEFAULT_TOLERANCE, Match, find_matches
from rpd.search.query import Query
from rpd.search.texture import Texture

__all__ = ["DEFAULT_TOLERANCE", "FORMS", "Form", "Match", "Query", "Texture", "find_matches"]
