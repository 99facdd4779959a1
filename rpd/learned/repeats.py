"""Plain repetition, which the scorers take for granted."""

from collections.abc import Sequence

import numpy as np

from rpd.learned.ranked import RankedMotif, covered
from rpd.learned.segments import Segmentation
from rpd.melody.passages import Passages
from scoreio.arrays import Ints
from scoreio.lines import Keys, classes_of, row_hashes

_FEWEST_NOTES = 4
_LEAST_TWINNED = 0.4
_MOST_LEFTOVERS = 8
# Puts a leftover among the plausible motifs, and below the confident ones.
_LEFTOVER_CONFIDENCE = 0.13, 0.23
# One with less than this share of the lines' notes counts for less: a symphony has many such.
_NOTICEABLE = 0.03


def really_repeats(passages: Passages) -> bool:
    """Whether enough of them have a twin, so that the group is more than chance.

    A twin is the same figure, has the same contour in an uneven rhythm, or shares four-note
    cells: about one for every four of its notes.
    """
    if len(passages) < 2:
        return False
    lines, each = passages.lines, np.arange(len(passages))
    place, owner = passages.places(), passages.owners()
    fits = place + _FEWEST_NOTES - 1 <= passages.last[owner]
    place, owner = place[fits], owner[fits]
    uneven = passages.span != (passages.size - 1) * lines.gap[passages.first]
    cells = _shared(lines.keys("figure", place, place + _FEWEST_NOTES - 1), owner)
    twinned = (
        _shared(passages.keys("figure"), each),
        _shared(passages.keys("gesture")[uneven], each[uneven]),
        each[4 * np.bincount(cells, minlength=len(each)) >= passages.size - 1],
    )
    return len(np.unique(np.concatenate(twinned))) >= _LEAST_TWINNED * len(passages)


def _shared(keys: Keys, owner: Ints) -> Ints:
    """The owners of the keys that have more than one."""
    distinct = np.unique(row_hashes(keys, owner), return_index=True)[1]
    kind = classes_of(keys[distinct])
    return owner[distinct][np.bincount(kind)[kind] > 1]


def leftover_repeats(segmentation: Segmentation, found: Sequence[RankedMotif]) -> list[RankedMotif]:
    """The best exact repeats among the notes that no motif took.

    In a folk tune, a figure and its immediate repeat are easily taken for one passage.
    """
    shortlist, kind = segmentation.shortlist, segmentation.shortlist_figure
    row, quality = shortlist.lines.row, segmentation.quality[:, 0]
    taken = covered([motif.as_rows() for motif in found], len(shortlist.lines.score))
    is_open, motifs = shortlist.size >= _FEWEST_NOTES, list[RankedMotif]()
    while len(motifs) < _MOST_LEFTOVERS:
        is_open &= shortlist.total(taken[row]) == 0
        is_open &= np.bincount(kind, is_open)[kind] > 1
        if not is_open.any():
            break
        worth = np.bincount(kind, is_open * quality * shortlist.size)[kind] * is_open
        same = np.flatnonzero(is_open & (kind == kind[worth.argmax()]))
        is_open[same] = False
        same = same[shortlist[same].best_apart(quality[same])]
        if len(same) > 1:
            confidence = np.interp(quality[same].mean(), (0, 1), _LEFTOVER_CONFIDENCE)
            confidence *= min(shortlist.size[same].sum() / len(row) / _NOTICEABLE, 1)
            motifs.append(RankedMotif(shortlist[same], 0, float(confidence)))
            taken[row[shortlist[same].places()]] = True
    return motifs
