import numpy as np
import pytest

from benchmarks.levels import levels_of, precision_and_recall
from benchmarks.planted import BAR, Counterpoint, fugue, sonata
from motivic.motifs import Motifs
from pipelines.datasets import load_dataset
from pipelines.datasets.variants import bare
from pipelines.learned import shipped_theme_model
from rpd.levels import discover_levels
from rpd.metrics import evaluate
from scoreio.build import make_score
from scoreio.load import load_score
from tests.rpd.scores import as_lists, random_score

BOTH = ("theme", "section")


@pytest.mark.parametrize("layout", ["parts", "keyboard", "bare"])
def test_a_fugues_subject_comes_first_whole_and_then_its_counter_subject(layout):
    figures = []
    for score, planted in (fugue(seed, layout) for seed in range(8)):
        themes = [*levels_of(score, ["theme"]), [], []]
        figures.append(list(map(precision_and_recall, themes, planted.values())))
    subject, counter_subject = np.mean(figures, axis=0)
    assert subject.min() > 0.9
    assert counter_subject.min() > 0.7


def test_entries_are_named_for_what_they_are():
    score, planted = fugue(0)
    themes = levels_of(score, ["theme"])
    assert as_lists(themes)[0] == [rows.tolist() for rows in planted["subject"]]
    relations = [each.relation for each in Motifs(score, themes)[0].occurrences]
    assert relations[0] == "exact"
    assert relations[1].startswith("tonal answer")
    assert relations.count("inverted") == 1
    assert relations[-1].startswith("augmented")


@pytest.mark.parametrize("repeated", [False, True])
@pytest.mark.parametrize("layout", ["keyboard", "bare"])
def test_a_sonatas_themes_and_groups_are_found_at_their_levels(layout, repeated):
    best = []
    for score, planted in (sonata(seed, layout, repeated=repeated) for seed in range(8)):
        for name, true in planted.items():
            patterns = levels_of(score, ["theme" if "theme" in name else "section"])
            best.append(max(min(precision_and_recall(each, true)) for each in patterns))
    assert np.reshape(best, (8, -1)).mean(axis=0).min() > 0.7


def form(letters, bars=8):
    """A melody over a bass. A small letter is its capital's section, transposed and varied."""
    draft = Counterpoint(np.random.default_rng(3), (68, 53))
    tunes = {
        name: [draft.tune(bars * BAR) for _ in range(2)] for name in sorted(set(letters.upper()))
    }
    for turn, letter in enumerate(letters):
        for voice, tune in enumerate(tunes[letter.upper()]):
            if letter.islower():
                tune = [(*time, step + 3 + (at % 9 == 4)) for at, (*time, step) in enumerate(tune)]
            draft.put(voice, turn * bars * BAR, tune, draft.centres[voice])
    return draft.finish("keyboard")[0]


@pytest.mark.parametrize(
    ("letters", "expected"),
    [
        ("AABB", {(8, 0, 8), (8, 16, 24)}),
        ("ABCa", {(8, 0, 24)}),
        ("ABACA", {(8, 0, 16, 32)}),
        ("AAAA", {(8, 0, 8, 16, 24), (16, 0, 16)}),
        ("AABBCAB", {(8, 0, 8, 40), (8, 16, 24, 48), (16, 8, 40)}),
        ("ABCD", set()),
    ],
)
def test_sections_follow_the_form(letters, expected):
    """Each is given as its length in bars, then the bar at which each occurrence starts."""
    score = form(letters)
    found = {
        (
            round(np.ptp(score.onset[each[0]]) / BAR + 0.2),
            *(round(score.onset[x[0]] / BAR) for x in each),
        )
        for each in levels_of(score, ["section"])
    }
    assert found == expected


def test_playing_the_repeats_and_a_da_capo_adds_statements_but_no_theme():
    def statements(letters):
        score = form(letters)
        return [[score.onset[x[0]] // BAR for x in each] for each in levels_of(score, ["theme"])]

    assert statements("ABACD") == [[0, 16]]
    assert statements("AABABACCDDABA") == [[0, 8, 24, 40, 80, 96]]


def test_a_main_theme_that_returns_only_in_the_da_capo_is_kept():
    draft = Counterpoint(np.random.default_rng(5), (68,))
    tunes = {name: [*draft.tune(3 * BAR), (3 * BAR, BAR, 0)] for name in "ABCDEFG"}
    for turn, name in enumerate("ABCDEFEGABCD"):
        draft.put(0, 4 * turn * BAR, tunes[name], 68)
    score, _ = draft.finish("parts")
    starts = [[score.onset[x[0]] // BAR for x in each] for each in levels_of(score, ["theme"])]
    assert starts == [[0, 32], [16, 24]]


def test_a_phrase_that_is_only_restated_in_the_coda_is_no_theme():
    def starts(letters):
        draft = Counterpoint(np.random.default_rng(5), (68,))
        tunes = {name: [*draft.tune(3 * BAR), (3 * BAR, BAR, 0)] for name in "ABCDEFGHIJZ"}
        for turn, name in enumerate(letters):
            draft.put(0, 4 * turn * BAR, tunes[name.upper()], 68 + name.islower())
        score, _ = draft.finish("parts")
        return [score.onset[each[0][0]] // BAR for each in levels_of(score, ["theme"])]

    assert starts("ABCAZzDEFGHIJ") == [0, 16]
    assert starts("ABCADEFGHIJZz") == [0]


def test_a_lone_lines_counter_subject_is_found_wherever_it_lies_between_the_entries():
    draft = Counterpoint(np.random.default_rng(2), (66,))
    point, counter = [*draft.tune(BAR + 8), (BAR + 8, 8, 1)], draft.tune(2 * BAR)
    for turn, degree in enumerate((0, 4, 0, 2, 5, 0)):
        draft.put(0, 8 * turn * BAR, point, 63 + degree, "subject")
        draft.put(0, (8 * turn + 3) * BAR + 8 * turn, counter, 65 + degree, "counter-subject")
    draft.fill(0, 0, 48 * BAR)
    score, planted = draft.finish("parts")
    themes = levels_of(score, ["theme"])
    assert len(themes) == 2
    assert np.min(list(map(precision_and_recall, themes, planted.values()))) > 0.8


def test_a_songs_phrases_are_whole_bars_with_their_upbeats():
    """Verse, verse, chorus, verse, chorus, chorus. Each has an upbeat and a long last note."""
    draft = Counterpoint(np.random.default_rng(5), (68,))
    tunes = {name: [*draft.tune(3 * BAR + 4), (3 * BAR + 4, 8, 0)] for name in "AB"}
    for turn, name in enumerate("AABABB"):
        draft.put(0, (4 * turn + 1) * BAR - 4, tunes[name], 68 + 3 * (name == "B"), name)
    score, planted = draft.finish("parts")
    assert as_lists(levels_of(score, ["theme"])) == as_lists(planted.values())


@pytest.mark.parametrize(("strains", "least"), [((0, 1, 0), 9), ((0, 1, 1), 8)])
def test_a_part_songs_theme_is_mostly_in_its_top_voice(strains, least):
    """Four equally tuneful parts, with a strain that is sung again."""
    staves = []
    for seed in range(10):
        draft = Counterpoint(np.random.default_rng(seed), (69, 63, 57, 50))
        for voice, centre in enumerate(draft.centres):
            tunes = [[*draft.tune(3 * BAR, 2), (3 * BAR, BAR, 0)] for _ in range(2)]
            for turn, strain in enumerate(strains):
                draft.put(voice, 4 * turn * BAR, tunes[strain], centre)
        score, _ = draft.finish("parts")
        staves.append(score.staff[levels_of(score, ["theme"])[0][0][0]])
    assert staves.count(0) >= least


def test_adding_a_level_changes_no_other():
    score, _ = sonata(0, repeated=True)
    themes, sections = (levels_of(score, [level]) for level in BOTH)
    both = levels_of(score, ("motif", *BOTH))
    assert as_lists(both) == as_lists(themes) + as_lists(sections)
    assert both.details == themes.details + sections.details
    assert not len(levels_of(score, ["motif"]))


def test_the_key_the_starting_time_and_the_time_unit_do_not_matter():
    score, _ = fugue(2)
    written, bars = score.written, score.bars
    moved = make_score(
        3 * score.onset[written.row] + 480,
        3 * written.duration,
        score.pitch[written.row] + 2,
        3 * score.ticks_per_crotchet,
        morphetic=score.morphetic[written.row] + 1,
        staff=written.staff,
        bars=type(bars)(**vars(bars) | {"start": 3 * bars.start + 480, "length": 3 * bars.length}),
    )
    assert as_lists(levels_of(moved, BOTH)) == as_lists(levels_of(score, BOTH))


ODD_SCORES = [
    make_score([0], [1], [60], 1),
    make_score([0, 10**9], [1, 1], [60, 62], 1),
    make_score(np.arange(500), np.ones(500), np.full(500, 60), 1),
    make_score(np.repeat(np.arange(20), 88), np.ones(1760), np.tile(np.arange(21, 109), 20), 1),
    *map(random_score, range(20)),
]


@pytest.mark.parametrize("score", ODD_SCORES)
def test_odd_scores_give_only_patterns_that_return(score):
    patterns = levels_of(score, BOTH)
    for occurrences, details in zip(patterns, patterns.details, strict=True):
        assert len(occurrences) > max(1, details.prototype)


@pytest.mark.parametrize(
    ("name", "establishment", "three_layer"),
    [("jku-pdd", 0.437, 0.468), ("jku-pdd-poly", 0.656, 0.641), ("jku-pdd-mono", 0.741, 0.732)],
)
def test_jku_pdd(shared, name, establishment, three_layer):
    pieces = load_dataset(name, shared / "data")
    metrics = [evaluate(piece.truth, levels_of(piece.score), piece.score) for piece in pieces]
    assert np.mean([each.establishment.f1 for each in metrics]) >= establishment
    assert np.mean([each.three_layer.f1 for each in metrics]) >= three_layer


def test_pop_songs_that_the_weights_never_saw(shared):
    songs = [piece for piece in load_dataset("pop", shared / "data") if piece.fold == 2]
    scorers = shipped_theme_model(2).scorers
    found = [discover_levels(song.score, ["theme"], scorers) for song in songs]
    metrics = [evaluate(song.truth, x, song.score) for song, x in zip(songs, found, strict=True)]
    assert np.mean([each.three_layer.f1 for each in metrics]) >= 0.8


def test_the_first_theme_of_the_bach_fugue_is_its_subject(shared):
    piece = load_dataset("jku-pdd-poly", shared / "data")[0]
    for score in (piece.score, bare(piece).score):
        first = levels_of(score, ["theme"])[0]
        assert min(precision_and_recall(first, piece.truth[0])) >= 0.85


def test_the_first_inventions_subject_is_found_with_its_inversions(shared):
    score = load_score(shared / "scores" / "kern" / "bach_invention_01.krn")
    themes = levels_of(score, ["theme"])
    assert score.pitch[themes[0][0]].tolist() == [60, 62, 64, 65, 62, 64, 60, 67]
    bars = score.bars.number[score.bars.index_at([score.onset[rows[0]] for rows in themes[0]])]
    is_inverted = [each.comparison.inverted for each in Motifs(score, themes)[0].occurrences]
    assert bars[is_inverted][:4].tolist() == [3, 3, 4, 4]


def test_the_fifth_symphonys_first_theme_opens_it(shared):
    score = load_score(shared / "scores" / "musicxml" / "beethoven_symphony5_1_piano.mxl")
    assert score.onset[levels_of(score, ["theme"])[0][0][0]] == score.onset[0]


@pytest.mark.parametrize(
    "strain", [0, pytest.param(1, marks=pytest.mark.xfail(strict=True, reason="missed")), 3]
)
def test_a_rags_second_strain_and_trio_have_themes_too(shared, strain):
    score = load_score(shared / "scores" / "musicxml" / "joplin_maple_leaf_rag.mxl")
    onsets = [score.onset[theme[0][0]] for theme in levels_of(score, ["theme"])]
    strains = np.searchsorted(
        [18, 35, 51, 68], score.bars.number[score.bars.index_at(onsets)], "right"
    )
    assert strain in strains
