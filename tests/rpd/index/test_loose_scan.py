import numpy as np
import pytest

import motivic
from rpd.index.chance import Chance, counts_of
from rpd.index.listing import Lister
from rpd.index.loose_scan import scan_loosely
from rpd.index.sketch import Sketch, places_of
from rpd.index.variants import best_stretches
from rpd.search import FORMS, Query, Texture
from tests.corpora import walk, write


@pytest.mark.parametrize("timed", [True, False])
@pytest.mark.parametrize("size", [3, 6, 13, 140])
def test_the_scan_bounds_every_stretch_and_equals_the_good_ones(tmp_path, size, timed):
    tune = walk(size, 200, 60)
    staves = [*tune[:50], (None, 1), *tune[50:]], tune[:3] + tune[4:90], walk(0, 200, 24)
    score = motivic.load(write(tmp_path / "a.csv", *staves))
    sketch = Sketch.of(texture := Texture(score))
    places, chance = places_of(texture, sketch.notes), Chance.of([counts_of(sketch).tobytes()])
    query = Query(score, np.flatnonzero(score.staff == 0)[:size], timed)
    prices = Lister(query, chance, None, FORMS).prices
    evidence, _ = best_stretches(places, np.arange(len(places)), prices)
    offsets = len(places) * np.arange(3)
    once, again = scan_loosely(np.tile(places, 2), offsets, prices).reshape(2, -1)
    assert (once == again).all()
    assert (once >= evidence)[evidence > 0].all()
    assert once.max() == evidence.max() > 0
