import json

from lxml import html

import motivic
from benchmarks.planted import sonata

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
    data = html.parse(tmp_path / "report.html").xpath("string(//script[@class='data'])")
    drawn = {each["label"]: each["within"] for each in json.loads(data)["panels"][0]["patterns"]}
    assert drawn["T1"] == [section]
