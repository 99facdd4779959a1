import numpy as np
import pytest

from benchmarks.planted import Counterpoint, fugue
from benchmarks.search import exact_transpositions
from pipelines.find import shipped_scorers
from rpd.melody.comparison import compare
from rpd.search import FORMS as ALL_FORMS
from rpd.search import Query, Texture, matches
from rpd.search.typed import parse_query
from scoreio.build import make_score
from scoreio.errors import LimitError, ParameterError
from scoreio.estimators.metre import bars_from_signatures
from tests.rpd.scores import random_score

MOTIF = [(0, 3, 0), (3, 1, 4), (4, 2, 3), (6, 1, 1), (7, 1, 2), (8, 4, -2), (12, 2, 0), (14, 2, -1)]
QUERY = "C4:3/4 G4:1/4 F4:1/2 D4:1/4 E4 A3:1 C4:1/2 B3"

# Each form's voice, first morphetic pitch and notes.
FORMS = {
    "exact": (1, 60, MOTIF),
    "transposed": (2, 46, MOTIF),
    "diatonic": (0, 69, MOTIF),
    "inverted": (1, 61, [(onset, length, -step) for onset, length, step in MOTIF]),
    "augmented": (2, 50, [(2 * onset, 2 * length, step) for onset, length, step in MOTIF]),
    "changed note": (1, 60, [*MOTIF[:5], (8, 4, -1), *MOTIF[6:]]),
    "ornamented": (0, 67, [*MOTIF[:5], (8, 2, -2), (10, 2, -1), *MOTIF[6:]]),
}


def find_matches(texture, query, *arguments, **options):
    return matches.find_matches(texture, query, shipped_scorers(), *arguments, **options)


def trio(layout="parts", seed=0):
    """Every form once, among free counterpoint."""
    draft = Counterpoint(np.random.default_rng(seed), (70, 60, 48))
    for turn, (name, (voice, step, notes)) in enumerate(FORMS.items()):
        draft.put(voice, 16 + 48 * turn, notes, step, name)
    for voice in range(3):
        draft.fill(voice, 0, 48 * len(FORMS) + 16)
    score, planted = draft.finish(layout)
    return Texture(score), {tuple(rows): name for name, (rows,) in planted.items()}


def found(texture, planted, query=QUERY, **options):
    results = find_matches(texture, parse_query(query), **options)
    return [planted.get(tuple(match.rows), "unplanted") for match in results]


@pytest.mark.parametrize("layout", ["parts", "keyboard"])
def test_finds_every_form_in_every_voice_ranked_by_closeness(layout):
    names = found(*trio(layout))
    assert names[:3] == ["exact", "transposed", "diatonic"]
    assert sorted(names[: len(FORMS)]) == sorted(FORMS)
    assert len(names) <= len(FORMS) + 1  # free counterpoint may resemble the figure by chance


def test_finds_every_strict_form_without_staves_spelling_or_bars():
    assert found(*trio("bare"), tolerance=0.1) == list(FORMS)[:5]


def test_tolerance_admits_ever_more():
    texture, planted = trio()
    results = [found(texture, planted, tolerance=each) for each in (0, 0.1, 0.5, 1)]
    assert results[0] == ["exact"]
    assert results[1] == list(FORMS)[:5]
    assert set(FORMS) <= set(results[2])
    assert len(results[3]) > len(FORMS)


@pytest.mark.parametrize("seed", range(3))
def test_closeness_is_the_comparisons_and_a_higher_tolerance_only_adds(seed):
    score, planted = fugue(seed)
    texture, query, listed = Texture(score), Query(score, planted["subject"][0][:7]), set()
    for tolerance in np.linspace(0, 1, 11):
        results = find_matches(texture, query, tolerance)
        relations = compare(score, query.rows, [match.rows for match in results])
        assert [match.closeness for match in results] == [each.closeness for each in relations]
        assert results[-1].closeness >= round(1 - tolerance, 9)
        assert listed <= (listed := {tuple(match.rows) for match in results})


@pytest.mark.parametrize("form", ["exact", "transposed", "diatonic", "inverted", "augmented"])
def test_one_form_can_be_asked_for(form):
    assert found(*trio(), forms=[form]) == [form]


def test_names_without_durations_match_any_rhythm():
    names = found(*trio(), query="C4 G4 F4 D4 E4 A3 C4 B3", tolerance=0.1)
    assert sorted(names) == sorted(list(FORMS)[:5])


def test_a_figure_that_is_not_there_has_no_match():
    assert found(*trio(), query="C4:1/3 F#5 C#4 B5:2 Eb3:1/3 A5") == []


def test_a_figure_is_followed_from_one_instrument_to_another():
    draft = Counterpoint(np.random.default_rng(0), (76, 60, 60))
    draft.put(1, 16, MOTIF[:4], 60)
    draft.put(2, 16, MOTIF[4:], 60)
    draft.fill(0, 0, 64)
    score, _ = draft.finish("parts")
    (match,) = find_matches(Texture(score), parse_query(QUERY), 0)
    assert score.staff[match.rows].tolist() == [1] * 4 + [2] * 4


def parts(*melodies):
    """A score with a staff for each typed melody."""
    scores = [parse_query(melody).score for melody in melodies]
    columns = [
        np.concatenate([getattr(each, name) * 12 // each.ticks_per_crotchet for each in scores])
        for name in ("onset", "duration")
    ]
    staff = np.repeat(range(len(scores)), [len(each) for each in scores])
    return make_score(*columns, np.concatenate([each.pitch for each in scores]), 12, staff=staff)


@pytest.mark.parametrize(
    ("tail", "other"),
    [("F4 D4", "A3 B2"), ("F4 D4 A4 E4", "A3 B2 A3 B2")],
    ids=["plain", "distinctive"],
)
def test_voices_that_go_their_own_ways_are_not_stitched(tail, other):
    query = parse_query(f"C4:1 E4 G4 {tail}")
    going_on = parts(f"C4:1 E4 G4 {other}", f"C2:1 C2 C2 {tail}")
    handing_over = parts("C4:1 E4 G4", f"r:1 r r {tail}")
    assert not find_matches(Texture(going_on), query, 0.1)
    assert len(find_matches(Texture(handing_over), query, 0.1)) == 1


@pytest.mark.parametrize("names", [("Piano", "Piano"), ("Violin", "Cello")])
def test_a_statement_and_its_doubling_are_one_match_in_the_leading_part(names):
    query = parse_query(QUERY)
    onset, duration, pitch = query.score.onset, query.score.duration, query.score.pitch
    notes = np.tile(onset, 2), np.tile(duration, 2), np.append(pitch + 7, pitch - 5), 4
    score = make_score(*notes, staff=np.repeat([0, 1], len(onset)), staff_names=names)
    (match,) = find_matches(Texture(score), query)
    assert not score.staff[match.rows].any()


@pytest.mark.parametrize("direction", [1, -1])
@pytest.mark.parametrize("end", [0, -1])
@pytest.mark.parametrize("error", [-5, -3, 2, 4])
def test_a_copy_that_differs_only_at_one_end_is_listed(direction, end, error):
    steps = np.array([0, 2, 1, 4, 3, 1, 2, -2])
    changed = direction * steps
    changed[end] += error
    draft = Counterpoint(np.random.default_rng(0), (70, 50))
    for name, voice, time, step, tune in ("model", 0, 16, 70, steps), ("copy", 1, 53, 51, changed):
        draft.put(voice, time, [(at, 1, each) for at, each in enumerate(tune)], step, name)
    for voice in range(2):
        draft.fill(voice, 0, 96)
    score, planted = draft.finish("parts")
    results = find_matches(Texture(score), Query(score, planted["model"][0]))
    # A first note that is far out may be taken as omitted.
    assert any(np.isin(planted["copy"][0][1 + end :], match.rows).all() for match in results)


def test_a_statement_in_broken_octaves_is_one_match():
    tune = ["C", "G", "F", "D", "E", "A", "C", "B"]
    broken = " ".join(f"{note}4:1/2 {note}5" for note in tune)
    score = parse_query(f"{broken} r:4 {broken}").score
    results = find_matches(Texture(score), Query(score, np.arange(0, 16, 2)), 0.1)
    assert [match.rows[0] for match in results] == [0, 16]


def test_a_canon_at_the_octave_in_another_part_is_a_match_of_its_own():
    score = parts("C4:2 G4 F4 D4 E4 A3", "r:1 C3:2 G3 F3 D3 E3 A2")
    assert len(find_matches(Texture(score), parse_query("C4:2 G4 F4 D4 E4 A3"), 0.1)) == 2


def test_a_tune_stands_for_the_line_under_it_though_only_that_keeps_the_semitones():
    thirds = "C5+E5:1 E5+G5:1/2 D5+F5 G5+B5:1 F5+A5 B4+D5:2"
    score = parse_query(f"C4:1 E4:1/2 D4 G4:1 F4 B3:2 r:2 {thirds}").score
    _, copy = find_matches(Texture(score), Query(score, np.arange(6)), 0.1)
    assert score.pitch[copy.rows].tolist() == [76, 79, 77, 83, 81, 74]


@pytest.mark.parametrize(
    ("belief", "cut"),
    [([], 0.2), ([0.05, 0.1], 0.2), ([1, 0.5, 0.1], 1.5 / 4.6), ([1] * 9 + [0.3], 9 / 19.3)],
)
def test_the_cut_rises_with_the_share_of_sure_matches(belief, cut):
    assert matches.best_cut(np.array(belief)) == pytest.approx(cut)


def test_a_decorated_return_is_found_with_its_ornaments():
    plain = "E5:2 D5:1 G5 F5:2 C5:1 D5 B4:2"
    florid = "E5:1 F5:1/4 E5 D#5 E5 D5:1/2 E5:1/4 F#5 G5:1 F5 G5:1/4 F5 E5 D5 C5:1 D5:1/2 C5 B4:2"
    score = parse_query(f"{plain} r:2 {florid}").score
    results = find_matches(Texture(score), Query(score, np.arange(7)))
    assert [match.rows.tolist() for match in results] == [[*range(7)], [*range(7, len(score))]]


def test_a_plain_figure_in_augmentation_is_listed_where_it_stands_out():
    score = parse_query("C4:1/4 D4 E4 F4 r:1 B4:1/2 G4 A4 B4 C5 E4 r:1").score
    results = find_matches(Texture(score), parse_query("C4:1/4 D4 E4 F4"), 0.1)
    assert [match.rows.tolist() for match in results] == [[0, 1, 2, 3], [5, 6, 7, 8]]


@pytest.mark.parametrize(
    ("outline", "starts"),
    [
        ("rhythm: 1/2 1/2 1/2 2", [0, 4, 12]),
        ("intervals: 1 1 -3", [0, 4, 8]),
        ("semitones: 0, 0, -4", [0, 8]),
        ("contour: R R D", [0, 4, 8]),
        ("Contour *rru", [12]),
        ("rhythm: 3 3", []),
    ],
)
def test_an_outline_lists_every_place_that_fits(outline, starts):
    score = parse_query(
        "G4:1/2 G4 G4 Eb4:2 F4:1/2 F4 F4 D4:2 r:4 E5:1 E5 E5 C5 r:4 A4:1/2 A4 A4 E5:2"
    ).score
    _, results = parse_query(outline).matches(Texture(score), 1, ALL_FORMS)
    assert sorted(match.rows.tolist() for match in results) == [[*range(x, x + 4)] for x in starts]


def test_a_melody_with_a_broken_accompaniment_is_found_exactly_and_without_it():
    tune = ["C5", "G5", "F5", "D5", "E5", "A4", "C5", "B4"]
    bar = " ".join(f"{note}:1/2 G4" for note in tune)
    score = parse_query(f"{bar} r:4 {bar}").score
    typed = parse_query(" ".join(f"{note}:1/2 r" for note in tune))
    for figure in (Query(score, np.arange(0, 16, 2)), typed):
        results = [match.rows.tolist() for match in find_matches(Texture(score), figure, 0)]
        assert results == [[*range(0, 16, 2)], [*range(16, 32, 2)]]


@pytest.mark.parametrize("seed", range(5))
def test_a_figures_very_notes_are_found_however_they_lie_in_the_voices(seed):
    score, _ = fugue(seed)
    firsts = np.unique(score.onset, return_index=True)[1][20:60]
    rows = np.sort(np.random.default_rng(seed).choice(firsts, 5, replace=False))
    saved = Query.whole(score.select(np.isin(np.arange(len(score)), rows)))
    assert rows.tolist() in [each.rows.tolist() for each in find_matches(Texture(score), saved, 0)]


def test_chords_are_matched_whole():
    score = parse_query("C4+E4+G4:1 B3+D4+G4 r G4 G4 r D4+F#4+A4 C#4+E4+A4").score
    results = find_matches(Texture(score), parse_query("C4+E4+G4:1 B3+D4+G4"))
    assert [match.rows.tolist() for match in results] == [list(range(6)), list(range(8, 14))]


@pytest.mark.parametrize("seed", range(3))
def test_no_exact_transposition_is_missed(seed):
    score, planted = fugue(seed)
    texture, figure = Texture(score), Query(score, planted["subject"][0][:6])
    expected = {tuple(match.rows) for match in exact_transpositions(texture, figure)}
    results = find_matches(texture, figure, forms=["exact", "transposed"])
    assert {tuple(match.rows) for match in results} == expected
    assert len(expected) > 1


@pytest.mark.parametrize("query", ["C4 D4", "C4:1 C4 C4", "C4+E4", "C4+E4:1 D4"])
@pytest.mark.parametrize(
    "notes",
    [
        ([0], [1], [60]),
        ([0, 10**9], [1, 1], [60, 62]),
        (np.arange(300), np.ones(300), np.full(300, 60)),
        (np.repeat(np.arange(4), 88), np.ones(352), np.tile(np.arange(21, 109), 4)),
    ],
    ids=["one note", "far apart", "one pitch", "clusters"],
)
def test_odd_scores_give_sound_matches(notes, query):
    score = make_score(*notes, 1, staff=0)
    for match in find_matches(Texture(score), parse_query(query), 1):
        assert 0 <= match.closeness <= 1
        assert (np.diff(match.rows) > 0).all()


@pytest.mark.parametrize("seed", range(20))
def test_any_notes_of_a_score_match_themselves(seed):
    score = random_score(seed, 100)
    rows = np.unique(np.random.default_rng(seed).integers(len(score), size=6))
    results = find_matches(Texture(score), Query(score, rows), 0)
    assert rows.tolist() in [match.rows.tolist() for match in results]


def test_too_long_a_query_is_refused_with_the_way_out(monkeypatch):
    monkeypatch.setattr(matches, "MAX_STATES", 100)
    with pytest.raises(LimitError, match="shorten it"):
        found(*trio())


def test_each_fold_has_weights_of_its_own():
    assert (
        len(
            {shipped_scorers(fold).second.weights["output"].tobytes() for fold in (None, *range(5))}
        )
        == 6
    )
    with pytest.raises(ParameterError, match="from 0 to 4"):
        shipped_scorers(5)


def test_an_unlikely_copy_of_a_plain_passage_is_left_out_only_off_its_beat(monkeypatch):
    monkeypatch.setattr(matches, "_belief", lambda shortlist, _: 0 * shortlist.logit + 0.05)
    figure, scale = (
        [60, 62, 64, 65],
        [50, 52, 53, 55, 57, 59, 60, 62, 64, 65, 67, 69, 71, 72, 74, 76],
    )
    pitch = np.array([*figure, *figure, *scale])
    onset = np.array([*range(4), *range(16, 20), *range(32, 48)])
    bars = bars_from_signatures([(0, 4, 4)], onset, 0 * onset + 1, 4)
    texture = Texture(make_score(onset, 0 * onset + 1, pitch, 4, bars=bars))

    def starts(query, *arguments):
        return {
            onset[x.rows[0]] for x in find_matches(texture, query, *arguments) if x.closeness > 0.97
        }

    passage = Query(texture.score, np.arange(4))
    # At 38 are its very notes, and at 42 they are a fifth higher.
    assert starts(passage) == {0, 16, 38}
    assert starts(passage, 1) >= {0, 16, 38, 42}
    assert starts(parse_query("C4:1/4 D4 E4 F4")) >= {0, 16, 38, 42}
