import csv
import json

import pytest

import motivic
from pipelines.inputs import scores_in
from scoreio.results.result_csv import HEADER
from tests.corpora import SUBJECT, TYPED_SUBJECT, moved, walk, write, write_corpus
from tests.motivic import command_line
from tests.motivic.command_line import output_of, refusal_of

PLANTED = {
    2: moved(SUBJECT, 3),
    5: SUBJECT,
    7: [(150 - pitch, length) for pitch, length in SUBJECT],
    8: moved(SUBJECT, -2, slower=2),
    10: [*SUBJECT[:-1], (74, 2)],
}
QUERIES = (
    TYPED_SUBJECT,
    "C4 D4 F4 E4",
    "G4:1/2 G4 F4:1 E4",
    "C4:1/2 D4 E4:1 G4",
    "rhythm: 1 1/2 1/2 1",
    "intervals: 2 2 -3",
    "semitones: 2 2 1",
    "contour: U U R D",
)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("corpus"), PLANTED)


def described(occurrence):
    return occurrence.rows.tolist(), occurrence.closeness, occurrence.relation


def listed(concordance):
    return [(each.path, *described(each.occurrence)) for each in concordance]


@pytest.mark.parametrize("query", [*QUERIES, "1-2"])
def test_it_has_the_strict_matches_that_find_lists_in_each_score(corpus, query):
    is_outline = query[0].islower()
    alone = [
        (path, *described(each))
        for path in scores_in(corpus)
        for motif in motivic.find(path, query)
        for each in motif.occurrences
        if is_outline or each.closeness > 0.9
    ]
    assert alone
    together = listed(motivic.find_across(corpus, query))
    for path, rows, *words in alone:
        # Of two copies that overlap, each search may choose another.
        rivals = [x[1:] for x in together if x[0] == path and {*x[1]} & {*rows} and x[2] > 0.9]
        assert (path, rows, *words) in together or (rivals and not is_outline)
    assert not is_outline or len(together) == len(alone)


@pytest.mark.parametrize("query", QUERIES)
@pytest.mark.parametrize(
    "options",
    [{}, {"tolerance": 0.03}, {"forms": "inverted,augmented"}, {"tolerance": 1, "forms": "varied"}],
)
def test_the_best_few_are_the_first_of_all(corpus, query, options):
    every = listed(motivic.find_across(corpus, query, exhaustive=True, **options))
    for top in (1, 3, 10, 40, None):
        assert listed(motivic.find_across(corpus, query, top=top, **options)) == every[:top]


def test_the_index_leads_to_the_few_scores_that_matter(corpus):
    strict = motivic.find_across(corpus, TYPED_SUBJECT, top=10, tolerance=0.1)
    assert [each.piece for each in strict][:2] == ["p05", "p02"]
    assert strict.coverage[0].searched == 4
    found = motivic.find_across(corpus, TYPED_SUBJECT, top=5)
    assert (found.coverage[0].searched, found[4].piece) == (5, "p10")
    assert motivic.find_across(corpus, TYPED_SUBJECT, exhaustive=True).coverage[0].searched == 12


@pytest.mark.parametrize(
    ("variant", "words"),
    [
        ([*SUBJECT[:3], (80, 0.5), (77, 0.5), *SUBJECT[4:]], "decorated"),
        ([(72, 1.5), *SUBJECT[2:]], "simplified"),
        ([*SUBJECT[:4], (74, 1.5), *SUBJECT[5:]], "fifth note changed"),
        ([(pitch, 1) for pitch, _ in SUBJECT], "rhythm changed"),
        (SUBJECT[:6], "head only"),
    ],
)
def test_a_planted_variant_leads_the_list_whole(tmp_path, variant, words):
    write_corpus(tmp_path, {1: moved(variant, 2)}, count=4)
    first = motivic.find_across(tmp_path, TYPED_SUBJECT, top=3)[0].occurrence
    assert [note.pitch - 2 for note in first.notes] == [pitch for pitch, _ in variant]
    assert words in first.relation


def test_a_variant_does_not_run_from_one_staff_into_the_next(tmp_path):
    changed = [*SUBJECT[:-1], (74, 2)]
    write(tmp_path / "a.csv", [(None, 40), *changed[:4]], changed[4:])
    write(tmp_path / "b.csv", changed)
    found = motivic.find_across(tmp_path, TYPED_SUBJECT, tolerance=0.3)
    assert [each.piece for each in found] == ["b"]


def test_scores_of_one_note_are_no_obstacle(tmp_path):
    write(tmp_path / "a.csv", [*SUBJECT[:-1], (74, 2)])
    write(tmp_path / "b.csv", [(60, 1)])
    for exhaustive in False, True:
        assert len(motivic.find_across(tmp_path, TYPED_SUBJECT, exhaustive=exhaustive)) == 1


def test_a_strict_copy_with_chords_or_across_voices_is_found(tmp_path):
    write_corpus(tmp_path, {}, count=3)
    write(tmp_path / "chords.csv", moved(SUBJECT, 1), moved(SUBJECT, -3))
    write(tmp_path / "handed.csv", SUBJECT[:4], [(None, 3), *SUBJECT[4:]])
    query = write(tmp_path / ".query.csv", SUBJECT, moved(SUBJECT, -4))
    for wanted, expected in (query, ["chords"]), (TYPED_SUBJECT, ["handed", "chords"]):
        found = motivic.find_across(tmp_path, wanted, top=5, tolerance=0.1)
        assert {each.piece for each in found} == {*expected}


def test_a_figure_that_stands_out_ranks_above_one_in_a_run(tmp_path):
    figure = [(67, 0.5), (67, 0.5), (67, 0.5), (63, 0.5)]
    write(tmp_path / "a run.csv", [(67, 0.5), *figure, (65, 0.5), (67, 0.5)])
    write(tmp_path / "set off.csv", [(60, 1), (None, 1), *moved(figure, 2), (None, 1), (60, 1)])
    write_corpus(tmp_path, {})
    found = [
        each
        for each in motivic.find_across(tmp_path, "G4:1/2 G4 G4 Eb4")
        if each.occurrence.closeness > 0.97
    ]
    assert [(each.piece, each.occurrence.closeness) for each in found][:2] == [
        ("set off", 0.98),
        ("a run", 1),
    ]


def test_of_equal_changes_the_one_that_keeps_the_rare_interval_ranks_higher(tmp_path):
    def even(*pitches):
        return [(pitch, 1) for pitch in pitches]

    write_corpus(
        tmp_path,
        {0: even(60, 62, 64, 65, 64, 62, 64, 65, 67), 1: even(59, 62, 64, 65, 64, 62, 64, 65, 76)},
    )
    first, *rest = motivic.find_across(tmp_path, "C4:1 D4 E4 F4 E4 D4 E4 F4 E5")
    assert first.piece == "p01"
    assert first.chance < next(each.chance for each in rest if each.piece == "p00")


def test_a_rare_query_ranks_above_a_common_one(corpus):
    found = motivic.find_across(corpus, ["C4 D4 E4 F4", TYPED_SUBJECT], top=3)
    assert [each.query for each in found] == [1, 1, 1, 0, 0, 0]
    assert found.coverage[0].chance > 10 > 0.001 > found.coverage[1].chance


def test_the_order_of_the_files_and_naming_one_twice_make_no_difference(corpus):
    paths = [*scores_in(corpus)[::-1], corpus]
    assert listed(motivic.find_across(paths, "C4 D4 F4 E4", top=9)) == listed(
        motivic.find_across(corpus, "C4 D4 F4 E4", top=9)
    )


def test_the_command_prints_one_list(corpus):
    lines = output_of("find", corpus, "-q", TYPED_SUBJECT, "--top", 2).splitlines()
    assert lines[0].startswith("The best 2 matches, in 2 of 12 scores")
    assert [line.split()[:2] for line in lines[4:6]] == [["1", "p05"], ["2", "p02"]]
    assert lines[-1] == "Chance would give no strict match in so many notes."
    assert output_of("find", corpus, "-q", "C1 C7 C1 C7 C1").startswith("No match in 12 scores")


def test_the_files_agree_with_those_of_one_score(corpus, tmp_path):
    table, result, alone = (tmp_path / name for name in ("all.csv", "all.json", "alone.csv"))
    output_of("find", corpus, "-q", TYPED_SUBJECT, "--top", 2, "-o", table, "-o", result)
    output_of("find", corpus / "p02.csv", "-q", TYPED_SUBJECT, "--top", 1, "-o", alone)
    rows, own = ([*csv.DictReader(path.read_text().splitlines())] for path in (table, alone))
    assert [(row["occurrence"], row["piece"]) for row in rows] == [("1", "p05")] * 8 + [
        ("2", "p02")
    ] * 8
    for name in {*HEADER.split(",")} - {"occurrence", "variant"}:
        assert [row[name] for row in rows[8:]] == [row[name] for row in own], name
    saved = json.loads(result.read_text())
    assert (saved["format"], saved["version"], saved["scores"]) == ("motivic-concordance", 1, 12)
    second = saved["matches"][1]
    assert (second["piece"], second["closeness"]) == ("p02", 0.98)
    assert [note["pitch"] for note in second["notes"]] == [pitch for pitch, _ in PLANTED[2]]


def test_an_unreadable_file_is_named_each_time_and_the_rest_go_on(tmp_path):
    write(tmp_path / "good.csv", SUBJECT)
    (tmp_path / "bad.mid").write_text("no music")
    (tmp_path / "gone.csv").symlink_to(tmp_path / "nowhere")
    for _ in range(2):
        status, out, err = command_line.motivic("find", tmp_path, "-q", TYPED_SUBJECT)
        assert (status, "good" in out) == (1, True)
        assert [line.split(": ")[0] for line in err.splitlines()] == [
            str(tmp_path / name) for name in ("bad.mid", "gone.csv")
        ]


def test_outputs_that_would_lose_something_are_refused(corpus, tmp_path):
    command = "find", corpus, "-q", TYPED_SUBJECT, "-o"
    assert "--out-dir" in refusal_of(*command, tmp_path / "all.mid")
    assert "is an input" in refusal_of(*command, corpus / "p00.csv", "--force")
    (tmp_path / "mine.csv").write_text("my own work")
    assert "--force" in refusal_of(*command, tmp_path / "mine.csv")


def test_the_page_engraves_sorts_and_filters(tmp_path, browser):
    folder = write_corpus(tmp_path / "corpus", PLANTED)
    write(folder / "=<b onclick=x>.csv", walk(0, 4) + moved(SUBJECT, 1))
    found = motivic.find_across(folder, TYPED_SUBJECT, top=6)
    found.save(tmp_path / "all.html")
    found.save(tmp_path / "all.csv")
    assert ",'=<b onclick=x>," in (tmp_path / "all.csv").read_text()
    page = browser.new_page()
    page.goto((tmp_path / "all.html").as_uri())

    def shown():
        return [
            text.strip()
            for text in page.locator('[data-heading="Piece"]:visible').all_inner_texts()
        ]

    assert shown() == [each.piece for each in found]
    assert "=<b onclick=x>" in shown()
    assert page.locator("tbody tr").first.locator("svg .note").count() >= len(SUBJECT)
    page.get_by_role("button", name="Closeness").click()
    assert (shown()[0], shown()[-1]) == ("p10", "p05")
    page.get_by_label("Closeness at least").fill("0.9")
    assert len(shown()) == 5
    page.get_by_label("Filter the matches").fill("inverted")
    assert shown() == ["p07"]
