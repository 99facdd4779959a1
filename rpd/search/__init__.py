"""Search by example: every place where a score has a given query, in any voice."""

from rpd.search.candidates import FORMS, Form
from rpd.search.matches import DEFAULT_TOLERANCE, Match, Scorers, find_matches
from rpd.search.query import Query
from rpd.search.texture import Texture

__all__ = [
    "DEFAULT_TOLERANCE", "FORMS", "Form", "Match", "Query", "Scorers", "Texture", "find_matches",
]  # fmt: skip
