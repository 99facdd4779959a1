"""The rules for a phrase's borders and returns, which need no weights. Times are in semiquavers."""

import numpy as np
import pytest

from benchmarks.planted import BAR, Counterpoint
from rpd.levels.phrases import find_phrases
from rpd.levels.themes import with_cadences
from rpd.search.texture import Texture

STEPS = 0, 4, 3, 1, 2, 5, -1, 0, 3, -2, 1, 6


def line(durations, steps=STEPS):
    onsets = np.cumsum([0, *durations]).tolist()
    return list(zip(onsets, durations, steps, strict=False))


def texture_of(*placed):
    """Each is a staff, a time and a line."""
    draft = Counterpoint(np.random.default_rng(0), (72, 58))
    for staff, time, notes in placed:
        draft.put(staff, time, notes, draft.centres[staff])
    return Texture(draft.finish("parts")[0])


def statements(texture, bars):
    """The first and last onsets of the statements of the piece's first so many bars."""
    phrases, onset = find_phrases(texture), texture.staff_tops.onset
    return {
        (onset[first].item(), onset[stop - 1].item())
        for at in np.flatnonzero((phrases.first[:, 0] == 0) & (phrases.bars == bars))
        for first, stop, has in zip(
            phrases.first[at], phrases.stop[at], phrases.has[at], strict=True
        )
        if has
    }


@pytest.mark.parametrize(("lead_in", "is_entry"), [(2, True), (BAR, False)])
def test_a_return_overlaps_its_opening_only_if_it_enters_after_a_rest(lead_in, is_entry):
    point = line([4, 4, 6, 2, 4, 2, 2, 8, 4, 4, 8])
    before = line([2] * (lead_in // 2), [-3, -4] * 4)
    texture = texture_of((0, 0, point), (1, 0, before), (1, BAR, point), (0, 6 * BAR, point))
    assert statements(texture, 3) == {(0, 40), (96, 136)} | ({(16, 56)} if is_entry else set())


@pytest.mark.parametrize(("ending", "border"), [([4, 2], 32), ([5, 1], 31)])
def test_a_theme_without_an_upbeat_gains_one_only_after_a_clear_pause(ending, border):
    theme = line([4, 4, 4, 4, 4, 2, 4, *ending])
    texture = texture_of((0, 0, theme), (0, 2 * BAR, theme))
    assert sorted(first for first, _ in statements(texture, 2)) == [0, border]


@pytest.mark.parametrize(
    ("ending", "is_taken", "gained"),
    [([4, 2, 2], False, 1), ([4, 2, 2], True, 0), ([1, 1, 6], False, 0)],
)
def test_a_theme_gains_the_downbeat_that_it_runs_into_unless_another_has_it(
    ending, is_taken, gained
):
    """Its last bar ends in quick notes, or comes to rest before the bar line."""
    theme = line([4, 4, *ending, 8])
    texture = texture_of((0, 0, theme), (0, 4 * BAR, theme))
    taken = np.isin(texture.score.onset, [BAR, 5 * BAR]) & is_taken
    found = with_cadences(texture.staff_tops, np.array([[0, 5], [6, 11]]), taken)
    assert [rows.tolist() for rows in found] == [[*range(5 + gained)], [*range(6, 11 + gained)]]
