import json
import random
from contextlib import suppress
from pathlib import Path

import pytest

import motivic
from motivic.cli import run
from motivic.editing.result_file import OutsideChangeError
from scoreio.errors import InputError, LimitError, OutputError, ParameterError
from tests.motivic.editing.tune import bar, bars_of, start

ROOT = Path(__file__).parents[3]
EXAMPLE = ROOT / "examples" / "example.musicxml"


@pytest.fixture
def editor(tmp_path):
    return motivic.edit(*start(tmp_path))


def saved(editor):
    return motivic.load_result(editor.path)


def rows_of(motif):
    return [each.rows.tolist() for each in motif.occurrences]


def test_words_and_order_are_saved_at_once_and_labels_stay(editor):
    editor.rename("M2", "  broken\noctaves ")
    editor.recolour("broken octaves", "#AA0000")
    editor.comment("M2", "Rises\nby semitones")
    editor.confirm("M2")
    editor.reorder("M2", 0)
    assert [motif.title for motif in saved(editor)] == ["broken octaves", "M1"]
    editor.delete("M1")
    (motif,) = saved(editor)
    assert (motif.label, motif.colour, motif.status) == ("M2", "#aa0000", "confirmed")
    assert motif.comment == "Rises\nby semitones"
    editor.delete("M2")
    assert motivic.edit(editor.score, editor.path).create(bar(1), search=False).label == "M3"


def test_inversions_split_off_and_merge_back(editor):
    new = editor.split("M1", "inverted")
    assert bars_of(saved(editor)) == {"M1": [1, 2, 5], "M3": [3, 6], "M2": [4, 7]}
    assert new.forms == {"transposed": 1}
    assert not {each.bar for each in editor.find_more("M1")} & {3, 6}
    assert not {each.bar for each in editor.find_more(new)} & {1, 2, 5}
    editor.merge(new, "M1")
    assert bars_of(saved(editor)) == {"M1": [1, 2, 3, 5, 6], "M2": [4, 7]}
    assert saved(editor).analysis.rejected is None


def test_occurrences_are_judged_moved_and_added(editor):
    editor.confirm("M1", 1)
    editor.move("M1", bar(3), "M2")
    editor.reject("M1", editor["M1"].occurrences[-1])
    editor.add("M1", "8:1-8:3.5")
    result = saved(editor)
    assert bars_of(result) == {"M1": [1, 2, 5, 8], "M2": [3, 4, 7]}
    assert [x.status for x in result[0].occurrences] == ["found", "confirmed", "found", "added"]
    assert [rows.tolist() for rows in result.analysis.rejected[0]] == [bar(3), bar(6)]


def test_the_prototype_can_be_chosen_and_passes_to_the_closest(editor):
    editor.make_prototype("M1", bar(3))
    assert saved(editor)[0].forms == {"inverted": 3, "transposed": 1}
    editor.reject("M1", bar(3))
    assert saved(editor)[0].prototype.bar == 6
    editor.reject("M2", 0)
    editor.reject("M2", 0)
    assert list(bars_of(saved(editor))) == ["M1"]


def test_the_others_follow_a_trimmed_or_extended_prototype(editor):
    editor.add("M1", bar(8, 0, 4))
    editor.trim("M1", 0, "start")
    editor.trim("M1", 0)
    assert rows_of(editor["M1"])[:2] == [bar(1, 1, 5), bar(2)]
    assert editor.unlike_prototype("M1") == 5
    editor.follow_prototype("M1")
    assert rows_of(editor["M1"]) == [*(bar(n, 1, 5) for n in (1, 2, 3, 5, 6)), bar(8, 1, 4)]
    editor.extend("M1", 0, "start")
    editor.extend("M1", 0, "end")
    editor.follow_prototype("M1")
    assert rows_of(editor["M1"]) == [*(bar(n) for n in (1, 2, 3, 5, 6)), bar(8, 0, 4)]
    assert editor.unlike_prototype("M1") == 0


def test_an_extension_keeps_to_its_voice_and_stops_at_the_edge(editor):
    editor.extend("M1", 0)
    assert rows_of(editor["M1"])[0] == [*bar(1), bar(2)[0]]
    with pytest.raises(ParameterError, match="no note beyond its start"):
        editor.extend("M1", 0, "start")


def test_a_new_motif_comes_with_its_matches(editor):
    motif = editor.create("2:1-2:3.5")
    assert rows_of(motif) == [bar(n) for n in (1, 2, 3, 5, 6, 8)]
    assert (motif.prototype.bar, motif.prototype.status, motif.status) == (2, "added", "added")


def test_find_more_proposes_what_is_missing_and_never_what_was_left(editor):
    before = editor.path.read_bytes()
    first = editor.find_more("M1")[0]
    assert (first.rows.tolist(), first.relation) == (bar(8), "transposed up a major 2nd")
    assert editor.path.read_bytes() == before
    editor.reject("M1", first)
    assert 8 not in [each.bar for each in motivic.edit(editor.score, editor.path).find_more("M1")]
    editor.undo()
    editor.confirm("M1", first)
    assert saved(editor)[0].occurrences[-1].status == "confirmed"


def test_suggestions_change_nothing_and_bring_nothing_back(tmp_path):
    discovered = motivic.discover(EXAMPLE)
    editor = motivic.edit(
        motivic.find(discovered.score, "C2 C7 C2 C7", tolerance=0), tmp_path / "r.json"
    )
    best = editor.suggest()[0]
    assert rows_of(best) == rows_of(discovered[0])
    editor.delete(best)
    editor = motivic.edit(EXAMPLE, editor.path)
    before = [rows_of(motif) for motif in editor.result]
    gone = {row for rows in rows_of(best) for row in rows}
    for motif in editor.suggest():
        notes = [row for rows in rows_of(motif) for row in rows]
        assert sum(row in gone for row in notes) < len(notes) / 2
    assert [rows_of(motif) for motif in editor.result][: len(before)] == before


@pytest.mark.parametrize("seed", range(3))
def test_any_run_of_edits_reopens_the_same_and_can_be_undone_and_redone(editor, seed):
    chance = random.Random(seed)
    editor.rename("M1", "turn")
    files = [editor.path.read_bytes()]
    while len(files) < 25:
        motif, other = (chance.choice(list(editor.result) or ["M1"]) for _ in range(2))
        at, end = chance.randrange(3), chance.choice(["start", "end"])
        action, *arguments = chance.choice([
            (editor.create, bar(chance.randint(1, 8), at)), (editor.add, motif, bar(at + 1, at)),
            (editor.reject, motif, at), (editor.confirm, motif, at), (editor.delete, motif),
            (editor.merge, motif, other), (editor.move, motif, at, other),
            (editor.split, motif, [at]), (editor.make_prototype, motif, at),
            (editor.trim, motif, at, end), (editor.extend, motif, at, end),
            (editor.follow_prototype, motif), (editor.reorder, motif, at),
        ])  # fmt: skip
        with suppress(ParameterError):
            action(*arguments)
            files.append(editor.path.read_bytes())
        reopened = motivic.edit(editor.score, editor.path).result
        assert b"".join(motivic.output.encode(reopened.analysis, ".json")) == files[-1]
    for contents in files[-2::-1]:
        editor.undo()
        assert editor.path.read_bytes() == contents
    for contents in files[1:]:
        editor.redo()
        assert editor.path.read_bytes() == contents


def test_an_outside_change_is_not_overwritten(editor):
    editor.rename("M2", "octaves")
    motivic.edit(editor.score, editor.path).rename("M1", "theirs")
    theirs = editor.path.read_bytes()
    for action in (editor.undo, lambda: editor.delete("M1")):
        with pytest.raises(OutsideChangeError):
            action()
    assert (editor.path.read_bytes(), len(editor.result)) == (theirs, 2)
    assert editor.reload()
    assert (editor["M1"].name, editor.done, editor.reload()) == ("theirs", [], False)


def test_a_broken_file_is_left_alone_and_a_deleted_one_is_written_again(editor):
    editor.path.write_text('{"format": "motivic-result", "vers')
    with pytest.raises(InputError, match="not valid JSON"):
        editor.reload()
    with pytest.raises(OutsideChangeError):
        editor.delete("M1")
    editor.path.unlink()
    editor.delete("M1")
    assert bars_of(saved(editor)) == {"M2": [4, 7]}


def test_no_later_command_replaces_a_persons_result(editor, capsys):
    editor.reorder("M2", 0)
    mine = editor.path.read_bytes()
    assert run(["discover", str(editor.score.source), "--method", "csa", "-o", str(editor.path)])
    assert "--force" in capsys.readouterr().err
    with pytest.raises(OutputError, match="holds another analysis"):
        motivic.edit(motivic.find(editor.score, "1"), editor.path)
    assert editor.path.read_bytes() == mine


def test_version_1_is_edited_whole(tmp_path):
    (path := tmp_path / "old.json").write_bytes(
        (ROOT / "tests/scoreio/data/result_v1.json").read_bytes()
    )
    old = motivic.load_result(path)
    motivic.edit(old, path).rename("T1", "bass")
    new = motivic.load_result(path)
    assert json.loads(path.read_text("utf-8"))["version"] == 2
    assert [(x.title, x.confidence, x.prototype.bar) for x in new] == [
        ("M1", 0.75, 1),
        ("bass", None, 1),
    ]
    assert list(map(rows_of, new)) == list(map(rows_of, old))
    assert (new.settings, new.probability.tolist()) == (old.settings, old.probability.tolist())


@pytest.mark.parametrize(
    ("action", "arguments", "cause"),
    [
        ("rename", ("M9", "x"), "0 motifs called 'M9'"),
        ("rename", ("M1", "a\0"), "control codes"),
        ("comment", ("M1", "\ud800"), "control codes"),
        ("recolour", ("M1", "red"), "#0072b2"),
        ("merge", ("M1", "M1"), "another motif"),
        ("reject", ("M1", 5), "no occurrence 5"),
        ("trim", ("M1", bar(8)), "not an occurrence"),
        ("create", ([0, 56],), "from 0 to 55"),
        ("create", ([3],), "two or more"),
        ("split", ("M2", [0, 1]), "not all"),
        ("undo", (), "nothing to undo"),
    ],
)
def test_a_wrong_edit_is_refused_and_changes_nothing(editor, action, arguments, cause):
    before = editor.path.read_bytes()
    with pytest.raises(ParameterError, match=cause):
        getattr(editor, action)(*arguments)
    assert (editor.path.read_bytes(), editor.done) == (before, [])


def test_a_result_with_too_many_patterns_is_refused(editor):
    motifs = [{"occurrences": [{"notes": [[0, 60]]}]}] * 501
    editor.path.write_text(json.dumps({"format": "motivic-result", "version": 2, "motifs": motifs}))
    with pytest.raises(LimitError, match="--top"):
        motivic.edit(editor.score, editor.path)
