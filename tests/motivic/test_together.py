"""Motifs that several scores share: the method, the command, the files and the page."""

import csv
import json
import os
import shutil

import pytest
from playwright.sync_api import expect

import motivic as api
from pipelines.together import pieces
from tests.corpora import SUBJECT, moved, walk, write
from tests.motivic.command_line import motivic, output_of, refusal_of

SCALE = [(pitch, 0.5) for pitch in (60, 62, 64, 65, 67, 69, 71, 72, 74, 76)]
# For each piece with the subject: its staff, its first crotchet, and its notes there.
PLANTED = {
    "song 1": (0, 12, SUBJECT),
    "song 2": (1, 30, moved(SUBJECT, -27, slower=2)),
    "song 10": (0, 44, [(pitch - 5, 1) for pitch, _ in SUBJECT]),
}
NAMES = ["song 1", "song 2", "song 3", "song 10"]


def staff(seed, low, start=None, melody=()):
    """A random line, with ``melody`` set off by rests at ``start``."""
    line = walk(seed, 110, low)
    if start is None:
        return line
    before = line[: start // 2]
    return [
        *before,
        (None, start - sum(length for _, length in before)),
        *melody,
        (None, 1),
        *line[start:],
    ]


def write_cycle(folder, planted=PLANTED):
    for seed, name in enumerate(NAMES):
        staves = [staff(seed, 60), staff(10 + seed, 26)]
        if name in planted:
            number, start, melody = planted[name]
            staves[number] = staff(20 + seed, (60, 26)[number], start, melody)
        write(folder / f"{name}.csv", staves[0] + [(None, 2), *SCALE], staves[1])
    return folder


def listed(result):
    return [
        (
            motif.confidence,
            [(x.piece, x.notes, x.relation, x is motif.prototype) for x in motif.occurrences],
        )
        for motif in result
    ]


@pytest.fixture(scope="module")
def cycle(tmp_path_factory):
    return write_cycle(tmp_path_factory.mktemp("cycle"))


@pytest.fixture(scope="module")
def result(cycle):
    return api.discover_together(cycle)


def test_a_subject_leads_in_any_voice_key_and_note_values(result):
    motif = result[0]
    assert list(result.scores) == NAMES
    assert [
        (x.piece, x.onset, x.staves, [note.pitch for note in x.notes]) for x in motif.occurrences
    ] == [
        (name, start, (number,), [pitch for pitch, _ in melody])
        for name, (number, start, melody) in PLANTED.items()
    ]
    assert motif.confidence > 0.5
    assert motif.prototype.piece == "song 1"
    assert motif.pieces["song 2"][0].comparison.speed == 2


def test_a_scale_in_every_piece_is_no_sure_motif(tmp_path):
    found = api.discover_together(write_cycle(tmp_path, {}), top=3)
    assert len(found)
    assert found[0].confidence < 0.33
    assert "may be slight, or chance" in str(found)


def test_a_variant_and_an_inversion_are_found_too(tmp_path):
    varied = [*SUBJECT[:-1], (74, 2)]
    mirrored = [(140 - pitch, length) for pitch, length in SUBJECT]
    planted = PLANTED | {"song 3": (0, 20, varied), "song 10": (0, 44, mirrored)}
    motif = api.discover_together(write_cycle(tmp_path, planted))[0]
    close = [x for x in motif.occurrences if x.closeness >= 0.5]
    assert [(x.piece, x.onset) for x in close] == [
        ("song 1", 12), ("song 2", 30), ("song 3", 20), ("song 10", 44)
    ]  # fmt: skip
    assert close[3].comparison.inverted


def test_the_order_and_names_of_the_files_make_no_difference(cycle, result):
    files = sorted(cycle.glob("*.csv"), reverse=True)
    assert listed(api.discover_together([*files, files[0]])) == listed(result)
    renamed = api.discover_together(dict(zip("acbd", files, strict=True)))

    def notes(found):
        return [(x.confidence, {each.notes for each in x.occurrences}) for x in found]

    assert notes(renamed) == notes(result)


def test_a_copy_gets_its_originals_motifs_and_adds_none(cycle, result, tmp_path):
    for name in "song 1", "song 3":
        shutil.copy(cycle / f"{name}.csv", tmp_path / f"spare {name}.csv")
    found = api.discover_together([cycle, tmp_path])
    assert [
        (confidence, [each for each in own if each[0] in NAMES])
        for confidence, own in listed(found)
    ] == listed(result)
    assert [x.notes for x in found[0].pieces["spare song 1"]] == [result[0].prototype.notes]
    assert "spare song 1 has the same notes as song 1, and there are 2 such copies" in str(found)


def test_copies_alone_are_compared(cycle):
    found = api.discover_together({"a": cycle / "song 1.csv", "b": cycle / "song 1.csv"})
    assert list(found[0].pieces) == ["a", "b"]
    assert "b has the same notes as a." in str(found)


def test_a_link_is_its_file(cycle, tmp_path):
    (link := tmp_path / "z.csv").symlink_to(file := cycle / "song 1.csv")
    assert pieces.named_files([file, link]) == {"song 1": file}


def test_odd_names_stay_apart_and_stay_text(cycle, tmp_path):
    names = os.fsdecode(b"caf\xe8"), os.fsdecode(b"caf\xe9"), "=1\r=2"
    for name, song in zip(names, PLANTED, strict=True):
        shutil.copy(cycle / f"{song}.csv", tmp_path / f"{name}.csv")
    api.discover_together(tmp_path, top=1).save(table := tmp_path / "shared.csv")
    with table.open(newline="") as file:
        written = {row["piece"] for row in csv.DictReader(file)}
    assert written == {r"caf\udce8", r"caf\udce9", r"'=1\r=2"}


def test_tolerance_drops_the_looser_occurrences(cycle):
    assert list(api.discover_together(cycle, tolerance=0.1)[0].pieces) == ["song 1", "song 2"]


def test_pieces_of_a_note_or_a_chord_share_nothing():
    tiny = {
        "note": [[0, 60, 1]],
        "chord": [[0, 60, 1], [0, 64, 1]],
        "step": [[0, 60, 1], [1, 62, 1]],
    }
    assert str(api.discover_together(tiny)).startswith("no motifs shared among 3 scores (5 notes)")


def test_json_loads_again_whole(result, tmp_path):
    result.save(first := tmp_path / "first.json")
    loaded = api.load_together(first)
    assert listed(loaded) == listed(result)
    loaded.save(second := tmp_path / "second.json")
    assert second.read_bytes() == first.read_bytes()
    with pytest.raises(
        api.InputError, match=r"holds several scores; open it with motivic\.load_tog"
    ):
        api.load_result(first)


def test_version_1_opens(tmp_path):
    notes = [[0, 60, 60, 1, 0, -1], [1, 62, 61, 1, 0, -1], [2, 67, 64, 1, 0, -1]]
    score = {"ticks_per_crotchet": 1, "bars": [[0, 4, 1, 4, 4]], "notes": notes}
    occurrences = [
        {"piece": "b", "prototype": True, "notes": [[0, 60], [1, 62]]},
        {"piece": "a", "notes": [[1, 62], [2, 67]]},
    ]
    stored = {"format": "motivic-together", "version": 1, "scores": {"a": score, "b": score}}
    text = json.dumps(stored | {"motifs": [{"confidence": 0.5, "occurrences": occurrences}]})
    (path := tmp_path / "shared.json").write_text(text)
    (motif,) = api.load_together(path)
    assert [(x.piece, x.names()) for x in motif.occurrences] == [("a", "D4 G4"), ("b", "C4 D4")]
    assert motif.prototype.piece == "b"
    for old, new, cause in (
        ('"version": 1', '"version": 2', "upgrade Motivic"),
        ('"piece": "a"', '"piece": "c"', "motif 1: there is no score 'c'"),
        ("[2, 67]]", "[3, 67]]", "motif 1: 'a' has no note at onset 3, pitch 67"),
    ):
        path.write_text(text.replace(old, new))
        with pytest.raises(api.InputError, match=cause):
            api.load_together(path)


def test_the_command_prints_and_writes_each_piece_on_its_own_timeline(cycle, tmp_path):
    assert "song 10: " in output_of("discover", cycle, "--together")
    table, folder = tmp_path / "shared.csv", tmp_path / "each"
    output_of(
        "discover", cycle, "--together", "-o", table, "--out-dir", folder, "--format", "csv,json"
    )
    rows, own = (
        list(csv.DictReader(x.read_text().splitlines())) for x in (table, folder / "song 2.csv")
    )
    assert list(rows[0]) == [*own[0], "piece"]
    second = [row for row in rows if (row["motif"], row["piece"]) == ("1", "song 2")]
    assert [row["onset"] for row in second] == ["30", "32", "33", "34", "36", "39", "40", "42"]
    same = {"occurrence": "2", "piece": "song 2"}
    assert [row | same for row in own if row["label"] == "M1"] == second
    assert (
        api.load_result(folder / "song 2.json")[0].occurrences[0].relation == second[0]["relation"]
    )


def test_an_unreadable_file_is_named_and_the_rest_go_on(cycle, result, tmp_path):
    (broken := tmp_path / "broken.musicxml").write_text("<score-partwise>")
    finished = motivic("discover", broken, cycle, "--together", "-o", tmp_path / "shared.json")
    assert finished.status == 1
    assert finished.err.startswith(f"{broken}: ")
    loaded = api.load_together(tmp_path / "shared.json")
    assert listed(loaded) == listed(result)
    assert loaded.failures == finished.err.splitlines()[:1]
    with pytest.warns(UserWarning, match=r"broken\.musicxml"):
        assert len(api.discover_together([broken, cycle]).scores) == 4


def test_namesakes_are_told_apart_by_folder(cycle, tmp_path):
    for folder, name in ("mass", "song 1"), ("model", "song 2"):
        (tmp_path / folder).mkdir()
        shutil.copy(cycle / f"{name}.csv", tmp_path / folder / "1.csv")
    assert list(api.discover_together(tmp_path)[0].pieces) == ["mass-1", "model-1"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["-o", "shared.pdf"], "shared.pdf: only .json, .csv, .html can hold several scores"),
        (["--method", "csa"], "default method only"),
        (["--level", "theme"], "default method only"),
        (["--mnid", "skyline"], "needs a line model"),
        (["--jobs", "2"], "leave out --jobs"),
        (["--format", "csv"], "--format goes with --out-dir"),
        (["-o", "each/song 2.json", "--out-dir", "each"], "--out-dir writes this file too"),
    ],
)
def test_refusals(cycle, options, cause, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    assert cause in refusal_of("discover", cycle, "--together", *options)


def test_inputs_are_never_overwritten(cycle):
    options = "--together", "--force", "--out-dir", cycle, "--format", "csv"
    assert "is an input" in refusal_of("discover", cycle, *options)


def test_limits(cycle, monkeypatch):
    assert "two or more scores" in refusal_of("discover", cycle / "song 1.csv", "--together")
    monkeypatch.setattr(pieces, "MOST_NOTES", 500)
    assert "limit of 500 notes" in refusal_of("discover", cycle, "--together")
    monkeypatch.setattr(pieces, "MOST_SCORES", 3)
    assert "4 scores are past the limit of 3" in refusal_of("discover", cycle, "--together")


def test_the_page_leads_from_the_grid_into_each_score(browser, cycle, tmp_path):
    name = 'b <b title="x">song</b> & </script>'
    files = dict(zip(["a", name, "c", "d"], (cycle / f"{x}.csv" for x in NAMES), strict=True))
    api.discover_together(files, top=1).save(path := tmp_path / "shared.html")
    page, faults = browser.new_page(), []
    for event in "console", "pageerror":
        page.on(event, lambda fault: faults.append(fault))
    page.goto(path.as_uri())
    expect(page.locator(".grid .piece")).to_have_text(["a", name, "c", "d"])
    expect(page.locator(".grid .count")).to_have_text(["1", "1", "", "1"])
    expect(page.locator("article")).to_have_count(3)
    page.locator(".grid .count a").nth(1).click()
    article = page.locator("article:target")
    expect(article.locator("figcaption")).to_contain_text("augmented")
    expect(article.locator('.note[color="#0072b2"]').first).to_be_visible()
    bar = article.locator("figcaption button").inner_text()
    article.locator("figcaption button").click()
    expect(page.frame_locator("iframe").locator(".status")).to_contain_text(bar, timeout=30_000)
    page.get_by_text("Back to the shared motifs").click()
    expect(page.locator("iframe")).to_have_count(0)
    page.close()
    assert not faults
