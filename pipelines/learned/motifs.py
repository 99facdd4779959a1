"""From the search's ranked motifs to the patterns that a user sees."""

from collections.abc import Sequence

from rpd.learned.drafts import Motif
from rpd.relations import relation
from scoreio.patterns import Details, Patterns

_MOST_MOTIFS = 14
# A short or unusual piece gets its best few, though none would stand out in a sonata.
_FEWEST_MOTIFS = 3


def reported(ranked: Sequence[Motif], least_confidence: float) -> Sequence[Motif]:
    """The motifs to show when the user has not asked for a number."""
    confident = sum(motif.confidence >= least_confidence for motif in ranked)
    plausible = sum(motif.confidence >= least_confidence / 2 for motif in ranked)
    return ranked[: min(max(confident, min(plausible, _FEWEST_MOTIFS)), _MOST_MOTIFS)]


def as_patterns(motifs: Sequence[Motif]) -> Patterns:
    """With each occurrence's relation to its prototype."""
    occurrences = [motif.occurrences.rows() for motif in motifs]
    details = [
        Details(
            confidence=round(motif.confidence, 3),
            prototype=motif.prototype,
            relations=tuple(
                relation(motif.occurrences.lines.score, rows[motif.prototype], each)
                for each in rows
            ),
        )
        for motif, rows in zip(motifs, occurrences, strict=True)
    ]
    return Patterns.from_lists(occurrences, details)
