import io
import re
import shutil
import subprocess
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree
from matplotlib.image import imread

from motivic.report import format_of, render
from motivic.report.engraving import Source
from motivic.report.figures import pages
from motivic.report.figures.blocks import Block
from motivic.report.figures.brackets import add_brackets, head_of, spans_in
from motivic.report.figures.chart import charts
from motivic.report.figures.paradigm import concert_key, paradigm
from motivic.report.systems import Systems
from motivic.report.view import make_view
from motivic.result import Result
from scoreio.analysis import Analysis
from scoreio.build import make_score
from scoreio.errors import OutputError, ParameterError
from scoreio.patterns import Details, Patterns
from tests.motivic.command_line import output_of
from tests.motivic.report.results import EXAMPLE, example, result, rows

# In semiquavers, one statement to a bar: the prototype, a copy, the same with a passing note,
# without its first two notes, and twice as slow.
TUNE = [60, 64, 67, 65, 62, 71, 72]
STATEMENTS = [
    ([0, 2, 4, 6, 8, 10, 12], TUNE),
    ([16, 18, 20, 22, 24, 26, 28], TUNE),
    ([32, 33, 34, 36, 38, 40, 42, 44], [60, 62, *TUNE[1:]]),
    ([52, 54, 56, 58, 60], TUNE[2:]),
    ([64, 68, 72, 76, 80, 84, 88], TUNE),
]


def analysis_of(statements, ticks=4, **details):
    onset, pitch = (np.concatenate(column) for column in zip(*statements, strict=True))
    duration = np.concatenate([np.diff(each, append=each[-1] + 2) for each, _ in statements])
    score = make_score(onset, duration, pitch, ticks)
    ends = np.cumsum([len(each) for each, _ in statements])
    occurrences = np.split(np.arange(len(onset)), ends[:-1])
    return Analysis(score, Patterns.from_lists([occurrences], [Details(**details)]))


def words_of(svg):
    return ["".join(text.itertext()).strip() for text in etree.fromstring(svg).iter("{*}text")]


def test_the_chart_puts_partners_in_one_column_and_rings_the_added_note():
    view = make_view([analysis_of(STATEMENTS)], (), (), None)
    (chart,) = charts(None, view, view.panels[0].patterns, Systems())
    staves = {row.get("data-occurrences"): row for row in etree.fromstring(str(chart)).iter("g")}
    x = {
        key: [head_of(note)[0] for note in staves[key].iterfind(".//*[@data-notes]")]
        for key in ("0 1", "2", "3", "4")
    }
    model = x["0 1"]
    assert len(model) == 7
    assert model == sorted(set(model))
    assert x["2"][:1] + x["2"][2:] == model
    assert model[0] < x["2"][1] < model[1]
    assert x["3"] == model[2:]
    assert x["4"] == model
    (ring,) = etree.fromstring(str(chart)).iterfind(".//ellipse[@fill='none']")
    assert int(ring.get("cx")) == x["2"][1]
    assert staves["2"].find(".//*[@data-notes][@color]").get("data-notes") == "15"


def test_the_chart_spells_against_the_key_and_forgets_accidentals_at_a_barline():
    tune = ([0, 4, 8, 12, 16, 20], [66, 65, 65, 70, 65, 67])
    analysis = analysis_of([tune])
    score = replace(analysis.score, morphetic=np.array([63, 63, 63, 66, 63, 64]))
    occurrences = Result(replace(analysis, score=score))[0].occurrences
    mei = paradigm(occurrences, [1], "chart").mei
    assert [note.get("accid") for note in mei.iter("note")] == [None, "n", None, "f", "n", None]


def test_a_clarinet_in_a_that_is_written_in_c_is_charted_in_a():
    clarinet = {"keysig": "0", "trans.semi": "-3", "trans.diat": "-2"}
    assert concert_key(etree.Element("staffDef", clarinet)) == 3


NOTES = st.lists(st.tuples(st.sampled_from([3, 4, 6, 12, 30]), st.integers(55, 75)), min_size=1)


@settings(max_examples=30, deadline=None, derandomize=True)
@given(NOTES, NOTES)
def test_any_two_tunes_keep_their_notes_and_their_order_in_the_chart(first, second):
    statements = [
        (start + np.cumsum([gap for gap, _ in tune[:12]]), [pitch for _, pitch in tune[:12]])
        for start, tune in ((0, first), (480, second))
    ]
    occurrences = Result(analysis_of(statements, ticks=12))[0].occurrences
    chart = paradigm(occurrences, [0, 0], "chart")
    for line, occurrence in zip(chart.lines, occurrences, strict=True):
        assert list(line.columns.values()) == sorted(set(line.columns.values()))
        assert list(line.struck.values()) == list(range(len(occurrence)))


def test_a_bracket_runs_from_first_note_to_last_and_is_open_where_the_bars_cut_it():
    view = make_view([result()], (), ["M1"], "2-9")
    (passage,), (shown,) = Source(view).passages(), view.panels[0].patterns
    spans = spans_in(passage, view, [(shown, each) for each in shown.statements])
    add_brackets(passage, spans, labelled=True)
    found = [
        [each.get(name) for name in ("startid", "endid", "lstartsym", "lendsym")]
        for each in passage.iter("bracketSpan")
    ]
    second, ninth = (
        [f"#{name}" for name in example().note_id[rows(n, n)[[0, -1]]]] for n in (2, 9)
    )
    assert found == [[*second, "none", None], [*ninth, None, "none"]]


def test_chosen_bars_are_headed_labelled_by_form_and_parted_by_a_gap():
    svg = render([result()], ".svg", motifs=["M2", "T1"], bars="3-6,29")
    words = [each.replace("\N{NO-BREAK SPACE}", " ") for each in words_of(svg)]
    assert {"Bars 3\N{EN DASH}6", "Bar 29", "M2 prototype", "M2 exact", "(T1)"} <= set(words)
    assert svg.count(b'stroke-dasharray="120 160"') == 1


def test_a_persons_words_and_colour_are_printed_and_stay_text():
    name, comment = "<b>тема</b>", 'Rises & falls\n#panic("no")'
    analysis = analysis_of(STATEMENTS[:2], name=name, colour="#aa0000", comment=comment)
    svg = render([analysis], ".svg", figure="handout", motifs=[name], title="Week 3", caption="<i>")
    assert {"Week 3", "<i>", f"{name} (M1)", *comment.split("\n")} <= set(words_of(svg))
    assert len(etree.fromstring(svg).findall(".//*[@class='note'][@color='#aa0000']")) == 14


@pytest.mark.parametrize(("paper", "points"), [("a4", [595, 842]), ("letter", [612, 792])])
def test_a_pdf_is_vector_on_the_chosen_paper(paper, points):
    pdf = render([result()], ".pdf", motifs=["M2"], paper=paper)
    for stream in re.findall(rb"/ObjStm.*?stream\r?\n(.*?)endstream", pdf, re.S):
        pdf += zlib.decompress(stream)
    size = re.search(rb"/MediaBox ?\[0 0 (\S+) ([\d.]+)", pdf).groups()
    assert [round(float(each)) for each in size] == points
    assert not re.search(rb"/Subtype ?/Image", pdf)


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs Poppler")
@pytest.mark.filterwarnings("error")
def test_a_pdf_has_the_letters_of_other_alphabets():
    names = ["Dvořák", "θέμα", "тема", "թեմա", "თემა", "♭", '#panic("no")']
    pdf = render([analysis_of(STATEMENTS[:2])], ".pdf", figure="chart", title=" ".join(names))
    text = subprocess.run(["pdftotext", "-", "-"], input=pdf, capture_output=True).stdout.decode()
    assert [name for name in names if name not in text] == []


@given(st.lists(st.tuples(st.integers(1, 150), st.booleans()), min_size=1, max_size=30))
def test_pages_hold_every_block_whole_and_in_order(sizes):
    blocks = [Block(height, f"[{at}]", leads) for at, (height, leads) in enumerate(sizes)]
    paged = pages.paginate(blocks, 100)
    assert all(0 < sum(block.height for block in page) <= 100 for page in paged)
    order = [int(re.search(r"\[(\d+)]", block.shapes)[1]) for page in paged for block in page]
    assert order == list(range(len(blocks)))


def test_a_heading_goes_to_the_next_page_with_its_music():
    first, heading, system = Block(80), Block(10, leads=True), Block(30)
    assert pages.paginate([first, heading, system], 100) == [[first], [heading, system]]


def test_a_files_name_may_choose_the_figure(tmp_path):
    assert format_of(Path("op.2.Chart.PDF")) == ".chart.pdf"
    assert [format_of(Path(name)) for name in ("chart.png", "a.chart.json")] == [".png", ".json"]
    Result(analysis_of(STATEMENTS)).save(tmp_path / "a.chart.svg")
    assert (tmp_path / "a.chart.svg").read_bytes().count(b'class="chart-row"') == 4


def test_show_writes_an_engraved_png(tmp_path):
    saved, picture = tmp_path / "result.json", tmp_path / "bars.png"
    Result(result()).save(saved)
    output_of("show", EXAMPLE, saved, "--bars", "1-8", "--figure", "score", "-o", picture)
    is_dark = imread(io.BytesIO(picture.read_bytes()))[..., :3].max(axis=2) < 0.75
    staff_lines = np.diff((is_dark.mean(axis=1) > 0.8).astype(int)).clip(min=0).sum()
    assert staff_lines == 10


def test_an_endless_png_and_an_unknown_figure_are_refused():
    with pytest.raises(OutputError, match=r"3\.8 m high.*write \.pdf"):
        pages.png([Block(500_000)], Systems())
    with pytest.raises(ParameterError, match="unknown figure 'map'"):
        render([result()], ".pdf", figure="map")
