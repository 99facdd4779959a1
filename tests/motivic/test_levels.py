import json

import motivic
from benchmarks.planted import sonata
from pipelines.datasets import Piece
from scoreio.patterns import Details, Patterns

SCORE, PLANTED = sonata(0)


def test_the_result_the_table_the_file_and_the_report_show_the_nesting(tmp_path):
    result = motivic.discover(SCORE, level="theme,section")
    by_label = {motif.label: motif for motif in result}
    (section,) = by_label["T1"].within
    assert by_label[section].prototype.rows.tolist() == PLANTED["first group"][0].tolist()
    assert "Within" in str(result)

    result.save(tmp_path / "result.json")
    saved = json.loads((tmp_path / "result.json").read_text())["motifs"]
    assert {each["label"]: tuple(each["within"]) for each in saved} == {
        label: motif.within for label, motif in by_label.items()
    }
    result.save(tmp_path / "report.html")
    assert f"within {section}" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_section_is_scored_as_its_top_line_only_against_melodic_labels():
    score = motivic.load({"onset": [0, 0, 1, 1], "pitch": [48, 72, 50, 74], "duration": [1] * 4})
    patterns = Patterns.from_lists([[[0, 2]], [range(4)]], [Details("theme"), Details("section")])
    for melodic, section in {True: [1, 3], False: [0, 1, 2, 3]}.items():
        piece = Piece("duet", score, patterns, patterns.covered(4), melodic=melodic)
        assert [each[0].tolist() for each in piece.comparable(patterns)] == [[0, 2], section]
