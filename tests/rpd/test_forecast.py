"""The SIATEC methods refuse from a sample, before they search."""

from functools import cache

import numpy as np
import pytest

from rpd import cosiatec
from rpd.cosiatec import Cosiatec
from rpd.siatec import Siatec
from rpd.siatec_compress import SiatecCompress
from rpd.siatec_cs import SiatecCS
from rpd.tec import candidates
from rpd.tec.candidates import TecSearch
from rpd.tec.forecast import forecast
from rpd.tec.points import dataset_of
from scoreio.errors import LimitError
from tests.rpd.scores import score_of

for_each_method = pytest.mark.parametrize("kind", [Siatec, SiatecCS, Cosiatec, SiatecCompress])


class SearchBeganError(Exception):
    pass


@pytest.fixture
def no_search(monkeypatch):
    def begin(_):
        raise SearchBeganError

    monkeypatch.setattr(candidates, "find_mtps", begin)
    monkeypatch.setattr(cosiatec, "find_mtps", begin)


@cache
def repeated_note(count):
    return score_of([(time, 60) for time in range(count)])


@cache
def random_notes(count, longest_gap):
    rng = np.random.default_rng(0)
    onset = rng.integers(1, longest_gap + 1, count).cumsum()
    return score_of(np.column_stack((onset, rng.integers(48, 84, count))))


@pytest.mark.parametrize("longest_gap", [1, 8, 60])
def test_the_mtps_foretold_are_near_a_count_of_the_vectors_that_recur(longest_gap):
    points = dataset_of(random_notes(3000, longest_gap), "midi", "siatec").points
    vectors = np.subtract.outer(points.codes, points.codes)
    recurring = (np.unique(vectors[vectors > 0], return_counts=True)[1] > 1).sum()
    assert forecast(points, TecSearch(), 2**62).mtps == pytest.approx(recurring, rel=0.3)


def test_the_lookups_foretold_for_a_repeated_note_are_within_half_of_the_true_count():
    # An MTP of k points has n - k + 1 translators, sifted and then measured: n^3 / 3 in all.
    points = dataset_of(repeated_note(1500), "midi", "siatec").points
    assert forecast(points, TecSearch(), 2**62).lookups == pytest.approx(1500**3 / 3, rel=0.5)


@for_each_method
@pytest.mark.usefixtures("no_search")
def test_a_note_repeated_without_end_is_refused(kind):
    with pytest.raises(LimitError, match=r"would look up over .*--mnid skyline"):
        kind().discover(repeated_note(10_000))


@for_each_method
@pytest.mark.usefixtures("no_search")
def test_a_long_piece_on_a_grid_is_taken_on(kind):
    with pytest.raises(SearchBeganError):
        kind().discover(random_notes(20_000, 4))


@pytest.mark.parametrize("kind", [Siatec, SiatecCS, SiatecCompress])
@pytest.mark.usefixtures("no_search")
def test_a_search_too_large_for_memory_is_refused(kind):
    with pytest.raises(LimitError, match="would need over 3 GB of memory"):
        kind().discover(random_notes(50_000, 12))


@pytest.mark.usefixtures("no_search")
def test_cosiatec_refuses_a_long_piece_in_which_little_repeats():
    with pytest.raises(LimitError, match=r"cosiatec would revisit .*siatec-compress"):
        Cosiatec().discover(random_notes(12_000, 1000))


@pytest.mark.usefixtures("no_search")
def test_cosiatec_has_a_lower_limit_on_notes():
    with pytest.raises(LimitError, match="20,001 notes are over the limit of 20,000 for cosiatec"):
        Cosiatec().discover(random_notes(20_001, 4))
