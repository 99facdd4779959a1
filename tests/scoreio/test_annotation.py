import pytest

from scoreio.analysis import Analysis
from scoreio.errors import InputError
from scoreio.results.annotation import Annotation, on_common_score, patterns_on
from tests.tables import duet_analysis, points_of

SCORE = duet_analysis().score


def test_rounded_unsorted_and_repeated_points_find_their_notes():
    patterns = patterns_on(SCORE, [[[(0.66, 75), (0.33334, 74), (0.67, 75)], [(-1, 67)]]])
    assert points_of(Analysis(SCORE, patterns)) == [[[(1 / 3, 74), (2 / 3, 75)], [(-1, 67)]]]


def test_notes_that_the_score_lacks_are_counted_and_one_is_placed():
    cause = (
        "truth: 2 of its 3 notes are not in .* pitch 74 at onset 0.35 in occurrence 2 of pattern 1"
    )
    with pytest.raises(InputError, match=cause):
        patterns_on(SCORE, [[[(0, 72)], [(0.35, 74), (0, 73)]]], name="truth")


def test_a_common_score_keeps_the_points_of_both_and_joins_rounded_ones():
    truth = Annotation.from_lists([[[(0, 60), (7 / 32, 62), (5, 64)]]], "a").on_own_score()
    found = Annotation.from_lists([[[(0.2222, 62), (5, 65), (9.33, 60)]]], "b").on_own_score()
    truth, found = on_common_score(truth, found)
    assert truth.score is found.score
    assert points_of(truth) == [[[(0, 60), (7 / 32, 62), (5, 64)]]]
    assert points_of(found) == [[[(7 / 32, 62), (5, 65), (28 / 3, 60)]]]


def test_a_result_without_patterns_can_be_compared():
    nothing = Annotation.from_lists([], "a").on_own_score()
    empty, full = on_common_score(nothing, duet_analysis())
    assert (points_of(empty), points_of(full)) == ([], points_of(duet_analysis()))
