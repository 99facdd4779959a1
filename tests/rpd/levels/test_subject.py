import numpy as np
import pytest

from benchmarks.fugues import fugues
from benchmarks.planted import BAR, Counterpoint, fugue, sonata
from rpd.levels.subject import find_subject
from rpd.search.texture import Texture
from scoreio.build import make_score
from scoreio.load import load_score


def subject_of(score):
    return find_subject(Texture(score))


def starts(score, occurrences):
    return [int(score.onset[rows[0]]) for rows in occurrences]


@pytest.mark.parametrize("layout", ["parts", "keyboard", "bare"])
def test_the_subject_is_whole_with_its_answers_inversion_stretto_and_augmentation(layout):
    score, planted = fugue(0, layout)
    found = subject_of(score)
    whole = planted["subject"][0].tolist()
    assert found.occurrences[found.prototype].tolist() in (whole, whole[:-1])
    assert starts(score, found.occurrences) == starts(score, planted["subject"])


def test_a_part_doubled_at_the_octave_adds_no_entries():
    score, planted = fugue(0)
    rows = np.append(np.arange(len(score)), np.flatnonzero(score.staff == score.staff[0]))
    is_copy = np.arange(len(rows)) >= len(score)
    doubled = make_score(
        score.onset[rows],
        score.duration[rows],
        score.pitch[rows] - 12 * is_copy,
        score.ticks_per_crotchet,
        morphetic=score.morphetic[rows] - 7 * is_copy,
        staff=np.where(is_copy, score.staff.max() + 1, score.staff[rows]),
        bars=score.bars,
    )
    assert starts(doubled, subject_of(doubled).occurrences) == starts(score, planted["subject"])


@pytest.mark.parametrize(("later_entries", "is_fugue"), [((), False), ((12, 18, 24, 28), True)])
def test_a_point_of_imitation_that_is_dropped_is_no_subject(later_entries, is_fugue):
    draft = Counterpoint(np.random.default_rng(1), (69, 62, 55))
    point = draft.tune(2 * BAR)
    for turn, bar in enumerate((0, 2, 4, 6, 8, *later_entries)):
        draft.put(turn % 3, bar * BAR, point, draft.near(turn % 3, 4 * (turn % 2)))
    for voice in range(3):
        draft.fill(voice, 2 * voice * BAR, 32 * BAR)
    assert (subject_of(draft.finish("parts")[0]) is not None) == is_fugue


@pytest.mark.parametrize(
    ("degrees", "second_bar", "is_fugue"),
    [((0, 4, 0, 2, 5, 0), 5, True), ((0,) * 6, 5, False), ((0, 4, 0, 2, 5, 0), 2, False)],
)
def test_a_lone_lines_subject_returns_on_several_degrees_and_not_at_once(
    degrees, second_bar, is_fugue
):
    draft = Counterpoint(np.random.default_rng(2), (66,))
    point = [*draft.tune(BAR + 8), (BAR + 8, 8, 1)]
    for bar, degree in zip((0, second_bar, 10, 15, 20, 25), degrees, strict=True):
        draft.put(0, bar * BAR, point, 63 + degree, "subject")
    draft.fill(0, 0, 30 * BAR)
    score, planted = draft.finish("parts")
    found = subject_of(score)
    assert (found and starts(score, found.occurrences)) == (
        starts(score, planted["subject"]) if is_fugue else None
    )


def test_a_sonata_has_none():
    assert not any(subject_of(sonata(seed)[0]) for seed in range(5))


def test_the_well_tempered_claviers_subjects(shared):
    found = [(each, subject_of(each.score)) for each in fugues(shared / "data" / "fugues")]
    assert sum(each.is_found(*subject[:2]) for each, subject in found if subject) >= 19


def test_the_first_inventions_subject_enters_37_times_or_so_and_half_are_inverted(shared):
    score = load_score(shared / "scores" / "kern" / "bach_invention_01.krn")
    entries = subject_of(score).occurrences
    assert score.pitch[entries[0]].tolist() == [60, 62, 64, 65, 62, 64, 60, 67]
    assert 36 <= len(entries) <= 38
    assert 17 <= sum(score.pitch[rows[2]] < score.pitch[rows[1]] for rows in entries) <= 20
