"""The melody's opening idea, which analysts name first, and which may return only decorated."""

import numpy as np

from rpd.learned.evidence import Evidence
from rpd.learned.ranked import MOST_SHARED, RankedMotif
from rpd.learned.segments import Segmentation
from rpd.melody.closeness import BEST_VARIED
from rpd.melody.passages import Passages
from rpd.melody.similarity import MOST_NOTES
from scoreio.arrays import Ints

_FEWEST_NOTES, _LENGTHS_TRIED = 3, 5
# More than these, with written-out repeats sharing their count.
_FEWEST_STATEMENTS = 2
# A return is at least this close; that of a short figure, which is like many, has to be strict.
_LEAST_CLOSENESS, _FAINT, _SHORT_NOTES = 0.55, 0.5, 5
# The opening is looked for among so many motifs.
_BEST = 5
# It leads if it has this share of the best confidence.
_NEARLY = 0.6


def with_opening(segmentation: Segmentation, ranked: list[RankedMotif]) -> list[RankedMotif]:
    """The motifs, led by the melody's opening and its returns if those were missed."""
    head = segmentation.evidence.melody[:_SHORT_NOTES]
    ranked = _opening_first([_named_after_melody(motif, head) for motif in ranked], head)
    statements = _best_reading(segmentation) if ranked else None
    if statements is None:
        return ranked
    moment = statements.lines.moment
    is_opening = np.isin(moment, moment[statements.places()])
    others = []
    for rank, motif in enumerate(ranked):
        own = motif.occurrences
        shared = own.total(is_opening)
        is_same_idea = shared.sum() > MOST_SHARED * statements.size.sum() and _is_like(
            own[[motif.prototype]], statements[[0]]
        )
        starts_it = rank < _BEST and _holds(own, head)[motif.prototype]
        if (is_same_idea or starts_it) and len(own) >= len(statements):
            return ranked
        is_apart = shared <= MOST_SHARED * own.size
        if is_apart[motif.prototype] and is_apart.sum() > 1:
            prototype = int(is_apart[: motif.prototype].sum())
            others.append(motif._replace(occurrences=own[is_apart], prototype=prototype))
    return [RankedMotif(statements, 0, ranked[0].confidence), *others]


def _best_reading(segmentation: Segmentation) -> Passages | None:
    """Only the firm returns choose how far the opening goes; it then gains the fainter ones."""
    evidence = segmentation.evidence
    firm = [x for x in _readings(segmentation) if x.repeat_weight.sum() > _FEWEST_STATEMENTS]
    if not firm:
        return _repeated_at_once(evidence)
    best = max(firm, key=lambda each: (len(each) - 1) * each.size[0] ** 0.5)
    return _statements(best[[0]], evidence.melody, _FAINT)


def _holds(passages: Passages, head: Ints) -> np.ndarray:
    """Whether each has two of the melody's first notes."""
    return (passages.last > head[0]) & (passages.first < head[-1])


def _named_after_melody(motif: RankedMotif, head: Ints) -> RankedMotif:
    """Where an introduction anticipates the melody, the melody's statement is the prototype."""
    own, sung = motif.occurrences, int(_holds(motif.occurrences, head).argmax())
    if sung > motif.prototype and _is_like(own[[sung]], own[[motif.prototype]]):
        return motif._replace(prototype=sung)
    return motif


def _is_like(passage: Passages, model: Passages) -> bool:
    return bool(passage.closeness_to(model)[0] > _LEAST_CLOSENESS)


def _opening_first(ranked: list[RankedMotif], head: Ints) -> list[RankedMotif]:
    """Of the motifs that are fairly sure, the one that opens the melody goes first."""
    for rank, motif in enumerate(ranked):
        is_sure = motif.confidence >= _NEARLY * ranked[0].confidence
        if is_sure and _holds(motif.occurrences, head)[motif.prototype]:
            order = [motif, *ranked[:rank], *ranked[rank + 1 :]]
            return [x._replace(confidence=y.confidence) for x, y in zip(order, ranked, strict=True)]
    return ranked


def _readings(segmentation: Segmentation) -> list[Passages]:
    """The statements of the melody's likeliest first passages, with and without an upbeat."""
    melody, shortlist = segmentation.evidence.melody, segmentation.shortlist
    lines, starts_it = shortlist.lines, np.flatnonzero(shortlist.first == melody[0])
    ends = shortlist.last[starts_it[np.argsort(-segmentation.quality[starts_it, 0])]]
    downbeat = melody[np.argmax(lines.since_downbeat[melody[:_SHORT_NOTES]] == 0)]
    return [
        _statements(Passages(lines, np.array([first]), np.array([last])), melody)
        for first in sorted({melody[0], downbeat})
        for last in ends[ends - first + 1 >= _FEWEST_NOTES][:_LENGTHS_TRIED]
    ]


def _repeated_at_once(evidence: Evidence) -> Passages | None:
    """A soloist's first few pitches and their repeat, in any rhythm, if it follows at once."""
    pitch, start = evidence.lines.pitch[evidence.melody], evidence.melody[0]
    if evidence.lines.onset[start] == evidence.lines.score.onset[0]:
        return None
    for size in range(_FEWEST_NOTES, _SHORT_NOTES + 1):
        if np.array_equal(pitch[:size], pitch[size : 2 * size]) and np.ptp(pitch[:size]):
            first = start + np.array([0, size])
            return Passages(evidence.lines, first, first + size - 1)
    return None


def _statements(opening: Passages, melody: Ints, least: float = _LEAST_CLOSENESS) -> Passages:
    """However it is decorated, a return starts on the same note and beat, and lasts as long."""
    lines, start = opening.lines, opening.first[0]
    first = melody[
        (lines.since_downbeat[melody] == lines.since_downbeat[start])
        & (lines.pitch[melody] % 12 == lines.pitch[start] % 12)
    ]
    ends = np.searchsorted(lines.onset[melody], lines.onset[first] + opening.span, "right")
    passages = Passages(lines, first, melody[ends - 1])
    passages = passages[(passages.size >= opening.size) & (passages.size <= MOST_NOTES)]
    near = passages.closeness_to(opening)
    least = least if opening.size[0] >= _SHORT_NOTES else BEST_VARIED
    return passages[passages.best_apart((near > least) * near)]
