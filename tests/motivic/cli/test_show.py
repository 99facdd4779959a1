import json

import pytest
from lxml import html

from motivic.result import Result
from tests.motivic.command_line import output_of, refusal_of
from tests.motivic.report.results import EXAMPLE, result


@pytest.fixture
def saved(tmp_path):
    paths = tmp_path / "ours.json", tmp_path / "truth.txt"
    for path in paths:
        Result(result()).save(path)
    return paths


def test_a_result_and_an_annotation_are_drawn_together(saved, tmp_path):
    page = tmp_path / "both.html"
    output_of("show", EXAMPLE, *saved, "--motifs", "M2,T1", "--bars", "1-8", "-o", page)
    panels = json.loads(html.parse(page).xpath("string(//script[@class='data'])"))["panels"]
    drawn = {panel["name"]: [each["label"] for each in panel["patterns"]] for panel in panels}
    assert drawn == {"ours.json": ["M2", "T1"], "truth.txt": ["M2"]}


def test_refusals_leave_no_file(saved, tmp_path):
    score = tmp_path / "score.musicxml"
    score.write_bytes(EXAMPLE.read_bytes())
    page = tmp_path / "page.html"
    assert "shows one result" in refusal_of(
        "show", score, *saved, "-o", page, "-o", tmp_path / "a.mei"
    )
    assert "bars are 1-32" in refusal_of("show", score, saved[0], "--bars", "90-99", "-o", page)
    assert "score.musicxml" in refusal_of("show", score, saved[0], "-o", score)
    assert score.read_bytes() == EXAMPLE.read_bytes()
    assert not page.exists()
