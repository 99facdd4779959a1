"""The statements of a theme, in any voice."""

import numpy as np

from rpd.search.alignment import Limits, align
from rpd.search.comparison import Comparison
from rpd.search.paths import Paths, without_overlaps
from rpd.search.query import Query
from rpd.search.texture import Texture
from scoreio.arrays import Ints, Mask

# A statement that is inverted or at another speed needs more evidence, and may vary less.
_ALTERED_BITS, _ALTERED_VARIATION = 2, 0.65
_LEAST_SHARE = 0.7


def statements_of(
    texture: Texture, melody: Ints, variation: float, least_bits: float, taken: Mask
) -> list[Ints]:
    """The melody and its returns, in order of time, less those that are mostly ``taken``.

    A return may cost ``variation`` for each note, and needs ``least_bits`` of evidence.
    """
    figure, size = Query(texture.score, melody), len(melody)
    limits = Limits(1.0, variation, min(2, size // 6), int(np.ceil(_LEAST_SHARE * size)), 0.5)
    strictly = limits._replace(slack=0.6, rate=variation / 2, late=0)
    paths = Paths.join(
        [align(texture, figure, limits, inverted=way) for way in (False, True)]
        + [align(texture, figure, strictly, inverted=way, rescaled=True) for way in (False, True)]
    )
    comparison = Comparison(texture, figure, paths)
    is_altered, is_own = paths.is_altered, comparison.is_itself
    is_return = (
        (paths.cost <= variation * size * np.where(is_altered, _ALTERED_VARIATION, 1))
        & (comparison.evidence >= least_bits + _ALTERED_BITS * is_altered)
        & (2 * paths.total(taken[paths.row]) < paths.sizes)
    )
    distance = np.where(is_own, -1, paths.cost + 0.3 * is_altered)[is_return | is_own]
    paths = paths.take(np.flatnonzero(is_return | is_own))
    found = [
        paths.filled_rows(path, texture) for path in without_overlaps(texture, paths, distance)
    ]
    return sorted(found, key=lambda rows: rows[0])
