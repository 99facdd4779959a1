import io
import sys
from dataclasses import replace

import numpy as np
import pytest
from lxml import etree
from matplotlib.image import imread

from motivic.report import render
from motivic.report.view import BAND_PALETTE, PALETTE, make_view
from scoreio.analysis import Analysis
from scoreio.build import make_score
from scoreio.errors import OutputError, ParameterError
from scoreio.load import load_score
from scoreio.notation import engraver
from scoreio.notation.xml_file import XML_ID, parse_xml, remove
from scoreio.patterns import Details, Patterns
from tests.motivic.report.results import EXAMPLE, example, ids_of, result, rows
from tests.scoreio.notation.scores import told

TABLE = make_score(range(8), [1] * 8, [60, 62] * 4, 1, title=r"$\broken{$ <b>")
PLAIN = Analysis(TABLE, Patterns.from_lists([[[0, 1], [2, 3]]]))


def test_mei_is_coloured_labelled_and_reads_back(tmp_path):
    path = tmp_path / "coloured.mei"
    path.write_bytes(render([result()], ".mei"))
    mei = parse_xml(path.read_bytes())
    colours = {note.get(XML_ID): note.get("color") for note in mei.iterfind(".//note[@color]")}
    assert colours == dict.fromkeys(ids_of(0), PALETTE[0]) | dict.fromkeys(ids_of(1), PALETTE[1])
    labels = sorted(rend.text.strip() for rend in mei.iterfind(".//dir[@type='motif']/rend"))
    assert labels == ["M1"] * 4 + ["M2"] * 3 + ["S1"] * 2 + ["T1"] * 2
    assert told(load_score(path)) == told(example())


def test_musicxml_is_the_users_file_plus_colours_and_labels():
    root = parse_xml(render([result()], ".musicxml", motifs=["2"]))
    assert len(root.findall(f".//note[@color='{PALETTE[1].upper()}']")) == len(ids_of(1))
    labels = root.xpath(".//direction[.//words = 'M2']")
    assert [label.getparent().get("number") for label in labels] == ["5", "6", "29"]
    for label in labels:
        remove(label)
    etree.strip_attributes(root, "color")
    original = parse_xml(EXAMPLE.read_bytes())
    assert etree.tostring(root.getroottree()) == etree.tostring(original.getroottree())


def test_the_handout_has_captioned_examples_or_the_chosen_bars():
    svg = etree.fromstring(render([result()], ".svg", motifs=["m2"]))
    captions = [text.text for text in svg.iter("{*}text")]
    assert {"bar 5: prototype", "bar 29: exact"} <= set(captions)
    assert len(svg.findall(f".//*[@class='note'][@color='{PALETTE[1]}']")) == len(ids_of(1))
    used = {use.get("{http://www.w3.org/1999/xlink}href") for use in svg.iter("{*}use")}
    assert used == {f"#{glyph.get('id')}" for glyph in svg.iterfind("{*}defs/*")}

    svg = etree.fromstring(render([result()], ".svg", bars="9-10"))
    assert len(svg.findall(".//*[@class='note']")) == len(rows(9, 10, (0, 1)))
    assert len(svg.findall(".//*[@class='note'][@color]")) == len(rows(9, 10))


def test_the_png_has_the_colours_of_the_chosen_motifs_alone():
    pixels = imread(io.BytesIO(render([result()], ".png", motifs=["M2"])))[..., :3]
    codes = np.unique((pixels * 255).round().astype(int) @ [2**16, 2**8, 1])
    assert [int(colour[1:], 16) in codes for colour in PALETTE[:2]] == [False, True]


def test_in_the_png_a_section_is_not_hidden_by_another_in_the_same_place():
    sections = Patterns.from_lists(
        [[[0, 1]], [range(8)], [range(8)]], [Details(), *[Details("section")] * 2]
    )
    pixels = imread(io.BytesIO(render([Analysis(TABLE, sections)], ".png")))[..., :3]
    codes = (pixels * 255).round().astype(int) @ [2**16, 2**8, 1]
    widths = [(codes == int(colour[1:], 16)).mean(axis=1).max() for colour in BAND_PALETTE[:2]]
    assert min(widths) > 0.5


def test_occurrences_are_counted_by_kind_and_placed_by_staff_if_parts_have_no_names():
    pitch = [60, 64, 62, 60, 64, 62, 67, 63, 65, 72, 68, 70]
    trio = make_score(range(12), [1] * 12, pitch, 1, staff=np.repeat([0, 1, 2, 2], 3))
    patterns = Patterns.from_lists([np.arange(12).reshape(4, 3)])
    (shown,) = make_view([Analysis(trio, patterns)], (), (), None).panels[0].patterns
    assert shown.forms == "2 inverted, 1 exact"
    assert shown.statements[1].place.endswith(", staff 2")


def test_a_stray_comma_does_not_choose_every_bar():
    view = make_view([result()], (), (), "9-10,")
    assert np.flatnonzero(view.visible).tolist() == rows(9, 10, (0, 1)).tolist()


def test_results_on_different_scores_are_not_drawn_together():
    with pytest.raises(ParameterError, match="share one Score"):
        render([result(), PLAIN], ".png")


def test_the_same_result_gives_the_same_page():
    first = render([result()], ".html", motifs=["M2"])
    reloaded = replace(result(), score=load_score(EXAMPLE))
    assert render([reloaded], ".html", motifs=["M2"]) == first


def test_a_note_table_gives_a_roll_for_a_handout_and_its_title_stays_text():
    assert PALETTE[0].encode() in render([PLAIN], ".svg")


def test_of_100_000_patterns_the_first_are_shown_and_it_says_so():
    count = 100_000
    many = Patterns(
        np.tile(np.arange(4, dtype=np.int32), count),
        np.arange(0, 4 * count + 1, 2),
        np.arange(0, 2 * count + 1, 2),
    )
    page = render([Analysis(TABLE, many)], ".html").decode()
    assert page.count('"exampleKey":') == 36
    assert "Showing the first 36 of 100,000 patterns" in page
    view = make_view([Analysis(TABLE, many)], (), ["M99999"], None)
    assert [shown.label for shown in view.panels[0].patterns] == ["M99999"]


@pytest.mark.parametrize(
    ("child", "limit", "cause"),
    [
        ("import os; os._exit(139)", 60, "verovio crashed"),
        ("import time; time.sleep(60)", 0.2, "limit of 0.2 s"),
    ],
)
def test_a_crash_or_hang_in_verovio_is_only_an_error(monkeypatch, child, limit, cause):
    monkeypatch.setattr(engraver, "COMMAND", (sys.executable, "-c", child))
    monkeypatch.setattr(engraver, "TIME_LIMIT_SECONDS", limit)
    with pytest.warns(UserWarning, match=f"example.musicxml: .*{cause}.*piano roll"):
        page = render([result()], ".html").decode()
    assert "The piano roll stands in for the score" in page
    assert cause in page
    with pytest.raises(OutputError, match=f"example.musicxml: .*{cause}"):
        render([result()], ".svg")


@pytest.mark.parametrize(
    ("analyses", "extension", "cause"),
    [
        ([PLAIN], ".mei", "no notation to colour"),
        ([PLAIN], ".musicxml", "only MusicXML input"),
        ([PLAIN], ".tiff", "must end in one of .html"),
    ],
)
def test_formats_that_cannot_be_written(analyses, extension, cause):
    with pytest.raises(OutputError, match=cause):
        render(analyses, extension)


def test_a_search_is_headed_by_its_query():
    found = replace(PLAIN, settings={"query": "C4 D4"})
    assert "2 occurrences of C4 D4" in render([found], ".html").decode()


def test_an_unknown_label_is_refused():
    with pytest.raises(ParameterError, match=r"no pattern M3 \(the result has 2 motifs"):
        render([result()], ".html", motifs=["M3"])
