"""The MIREX metrics for the discovery of repeated themes and sections.

Occurrences are compared where they stand, as sets of notes. docs/metrics.md defines each figure.
"""

from rpd.metrics.mirex import Metrics, Scores, evaluate

__all__ = ["Metrics", "Scores", "evaluate"]
