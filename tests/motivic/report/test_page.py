"""The report, in Chromium."""

import html
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect

from motivic.motifs import Motifs
from motivic.report import engraving, notebook_view, render
from motivic.report.page import Page, motif_data
from motivic.report.view import PALETTE, make_view
from scoreio.analysis import Analysis
from scoreio.build import make_score
from scoreio.notation.read import read_notation
from scoreio.patterns import Details, Patterns
from tests.motivic.report.results import example, ids_of, result, rows
from tests.scoreio.notation.scores import attributes, kern, measure, mei, musicxml, note, read

BLUE, ORANGE = ("rgb({}, {}, {})".format(*bytes.fromhex(colour[1:])) for colour in PALETTE[:2])

# Whatever is not drawn in its system's own ink.
COLOURED = """(systems) => Object.fromEntries(systems.flatMap((system) =>
  [...system.querySelectorAll(".note")]
    .filter((note) => getComputedStyle(note).color !== getComputedStyle(system).color)
    .map((it) => [it.id || it.dataset.row || it.dataset.notes, getComputedStyle(it).color])
))"""


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a page, and afterwards fails on any error, dialog or request."""
    page, path, faults = browser.new_page(), tmp_path / "report.html", []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda fault: faults.append(fault))
    page.on("request", lambda sent: sent.url != path.as_uri() and faults.append(sent.url))

    def open_page(content):
        path.write_bytes(content)
        page.goto(path.as_uri())
        return page

    yield open_page
    page.close()
    assert not faults


@pytest.fixture(scope="module")
def report():
    return render([result()], ".html")


def coloured(page, systems=".score .system"):
    return page.locator(systems).evaluate_all(COLOURED)


def labels(page, sheet=".score"):
    return [text.strip() for text in page.locator(f"{sheet} .label tspan").all_text_contents()]


def test_the_motifs_notes_are_coloured_and_higher_levels_are_bands(opened, report):
    page = opened(report)
    assert coloured(page) == dict.fromkeys(ids_of(0), BLUE) | dict.fromkeys(ids_of(1), ORANGE)
    assert sorted(labels(page)) == ["M1"] * 4 + ["M2"] * 3
    assert page.locator(".score .note").count() == len(example()) + 1  # one is tied
    bands = page.locator(".score .band:not(.continued)").all_text_contents()
    assert sorted(bands) == ["S1", "S1", "T1", "T1"]
    assert page.locator(".lane > span").all_text_contents() == ["S1", "T1", "M1", "M2"]
    card = page.locator(".card").first
    assert "4 occurrences" in card.inner_text()
    assert "1 inverted" in card.inner_text()
    assert "within T1, S1" in card.inner_text()
    inks = card.locator(".note").evaluate_all("all => all.map(it => getComputedStyle(it).color)")
    assert inks.count(BLUE) == len(rows(1, 2))
    assert "Contains M1" in page.inner_text('.card[data-label="T1"]')


def test_a_variant_leads_to_its_model_and_notes_that_differ_are_ringed(opened):
    patterns = Patterns.from_lists([[rows(1, 2), rows(27, 28), rows(29, 29)]])
    page = opened(render([Analysis(example(), patterns)], ".html"))
    assert not page.locator(".ring").count()
    page.locator(".variant").nth(1).click()
    assert "M1b 3 of 3 · bar 29" in page.get_by_role("status").text_content()
    assert labels(page) == ["M1a", "M1a", "M1b"]
    (motif,) = Motifs(example(), patterns)
    differing = [row for x in motif.occurrences for row in x.rows[list(x.comparison.differing)]]
    assert page.locator(".ring").count() == len(differing) > 0
    note = example().note_id[differing[0]]
    ring, head = (page.locator(x).first.bounding_box() for x in (".ring", f"[id='{note}'] > use"))
    assert ring["x"] < head["x"] + head["width"] / 2 < ring["x"] + ring["width"]


def test_a_long_score_is_drawn_and_coloured_wherever_the_choice_jumps(opened):
    count = 2_600
    score = make_score(range(count), [1] * count, 60 + np.arange(count) * 7 % 19, 4)
    motifs = [[range(at, at + 4)] for at in (0, count - 4)]
    page = opened(render([Analysis(score, Patterns.from_lists(motifs))], ".html"))
    for colour, end in (BLUE, "first"), (ORANGE, "last"), (BLUE, "first"):
        page.keyboard.press("ArrowDown")
        assert list(coloured(page).values()) == [colour] * 4
        beside = page.locator(".score .line").nth(1 if end == "first" else -2)
        expect(beside.locator(".note").first).to_be_attached()
        expect(page.locator(".halo")).to_be_in_viewport()


def test_choosing_isolates_and_keys_and_buttons_step(opened, report):
    page = opened(report)
    status = page.get_by_role("status")
    page.click('.card[data-label="M2"]')
    assert set(coloured(page)) == ids_of(1)
    assert labels(page) == ["M2"] * 3
    page.keyboard.press("ArrowRight")
    assert "2 of 3 · bar 6 · transposed" in status.inner_text()
    page.get_by_label("Next occurrence").click()
    assert "3 of 3 · bar 29 · exact" in status.inner_text()
    assert 0 < page.locator(".halo").bounding_box()["y"] < page.viewport_size["height"]
    page.keyboard.press("ArrowDown")
    assert coloured(page).keys() == ids_of(2)
    assert {coloured(page)[name] for name in example().note_id[rows(1, 2)]} == {BLUE}
    assert page.locator(".band.current").first.inner_text() == "T1"
    page.keyboard.press("Escape")
    assert set(coloured(page)) == ids_of(0, 1)
    page.locator('.lane[data-label="M1"] i').nth(2).click()
    assert "bar 17 · inverted" in status.inner_text()
    page.locator(f".score #{example().note_id[rows(9, 9)[0]]} use").first.dispatch_event("click")
    assert "2 of 4 · bar 9" in status.inner_text()


def test_an_occurrence_is_played_at_its_pitches_and_times(opened, report):
    page = opened(report)
    page.evaluate(
        """() => { window.heard = []; const start = OscillatorNode.prototype.start;
        OscillatorNode.prototype.start = function (time) {
          heard.push([time, this.frequency.value]); start.call(this, time); }; }"""
    )
    page.click('.card[data-label="M1"]')
    page.fill(".tempo input", "30")
    page.get_by_role("button", name="Play", exact=True).click()
    time, frequency = np.array(page.evaluate("heard")).T
    assert time - time[0] == pytest.approx([0, 1, 2, 5, 6, 7, 8])
    assert 69 + 12 * np.log2(frequency / 440) == pytest.approx([67, 69, 71, 74, 72, 71, 69])
    page.get_by_role("button", name="Stop").click()
    assert page.locator('[data-action="play"]').inner_text() == "Play"


def test_the_roll_zooms_and_shows_probabilities(opened, report):
    page = opened(report)
    page.get_by_role("button", name="Piano roll").click()
    expected = {str(row) for at in (0, 1) for own in result().patterns[at] for row in own}
    assert set(coloured(page, ".roll .system")) == expected
    low, high = (page.locator(f'.roll [data-row="{row}"]') for row in (0, 1))
    assert low.text_content() == "probability 0.25"
    assert float(low.get_attribute("fill-opacity")) < float(high.get_attribute("fill-opacity"))
    width = float(low.get_attribute("width"))
    page.get_by_label("Zoom in").click()
    assert float(low.get_attribute("width")) == pytest.approx(2 * width)
    assert set(coloured(page, ".roll .system")) == expected


def test_on_a_phone_keys_alone_follow_a_motif_and_a_reload_keeps_it(opened, report):
    page = opened(report)
    page.set_viewport_size({"width": 390, "height": 700})
    status, button = page.get_by_role("status"), page.get_by_label("Next occurrence")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    place, stage = button.bounding_box(), page.locator(".stage")
    for _ in range(3):
        page.keyboard.press("ArrowRight")
        frame = stage.bounding_box()
        for halo in (each.bounding_box() for each in page.locator(".halo").all()):
            assert frame["y"] <= halo["y"] <= frame["y"] + frame["height"] - halo["height"]
            assert 0 <= halo["x"] <= 390 - halo["width"]
        assert button.bounding_box() == place
    page.reload()
    assert "4 of 4 · bar 19" in status.inner_text()
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowDown")
    assert page.inner_text(":focus .chip") == "M2"
    page.keyboard.press("g")
    page.keyboard.type("32\n")
    expect(page.locator(f"#{example().note_id[rows(32, 32)[0]]}")).to_be_in_viewport()


def test_the_slider_hides_distant_occurrences_in_the_score_map_and_chart(opened, report):
    page = opened(report)
    page.click('.card[data-label="M2"] .card-head')
    page.fill(".closeness input", "1")
    assert set(coloured(page)) == {*example().note_id[[*rows(5, 5), *rows(29, 29)]]}
    assert page.locator('.lane[data-label="M2"] i').count() == 2
    page.get_by_role("button", name="Chart").click()
    assert "bar 6" in page.locator(".chart-row.distant").text_content()
    page.click(".chart-row.distant")
    assert "2 of 3 · bar 6" in page.get_by_role("status").inner_text()


def test_a_live_page_draws_its_pieces_and_takes_new_motifs(opened, monkeypatch):
    monkeypatch.setattr(engraving, "MOST_NOTES_UNCUT", 0)
    monkeypatch.setattr(engraving, "PIECE_NOTES", 80)
    view = make_view([result()], (), (), None)
    live, page = Page(view), opened(b"")
    page.expose_function("draw", lambda request: live.drawing(view, request))
    opened(live.html(view, script="report.hooks.draw = draw", live=True))
    expect(page.locator(".score .note")).to_have_count(len(example()) + 1, timeout=120_000)
    assert page.locator(".piece").count() > 1
    assert set(coloured(page)) == ids_of(0, 1)

    page.evaluate("report.choose(report.find('M1', 1))")
    new = [rows(3, 3), rows(9, 9)]
    patterns = Patterns.from_lists([new], [Details(name="subject", colour="#aa0000")])
    edited = make_view([Analysis(example(), patterns)], (), ["Subject"], None)
    page.evaluate("(data) => report.setMotifs(data)", motif_data(edited))
    assert coloured(page) == dict.fromkeys(example().note_id[np.concatenate(new)], "rgb(170, 0, 0)")
    assert labels(page) == ["subject"] * 2
    assert page.evaluate("report.current.rows") == new[1].tolist()
    under_halo = "report.rowsIn(document.querySelector('.halo').getBoundingClientRect())"
    assert set(page.evaluate(under_halo)) >= set(new[1])


def test_print_hides_the_controls_and_keeps_every_card(opened, report):
    page = opened(report)
    page.emulate_media(media="print")
    assert not page.locator(".controls").is_visible()
    assert page.evaluate(
        "(({scrollHeight: a, clientHeight: b}) => a <= b)(document.querySelector('nav'))"
    )


def test_two_results_lie_one_above_the_other_in_the_chosen_bars(opened):
    other = Analysis(example(), Patterns.from_lists([[rows(6, 6), rows(7, 7)]]))
    page = opened(render([result(), other], ".html", names=["truth", "ours"], bars="5-6"))
    assert page.locator(".score .panel-name").all_text_contents() == ["truth", "ours"]
    assert set(coloured(page, ".score .system:first-child")) == set(example().note_id[rows(5, 6)])
    assert len(coloured(page, ".score .system:last-child")) == len(rows(6, 6))
    assert page.locator(".score [id].note").count() == len(rows(5, 6, (0, 1)))
    assert BLUE not in coloured(page, ".score .system:last-child").values()
    page.click('.card[data-panel="1"] .card-head')
    assert page.get_by_role("status").inner_text().startswith("ours: M1")


def test_ties_doublings_and_played_out_repeats_are_coloured(opened, tmp_path):
    music = "=1,=1; 4c,4c; [4d,[4d; =2,=2; 4d],4d]; 4r,4e; =3,=3; 4c,4c; 4A,4d; =:|!,=:|!"
    score = read(tmp_path, kern(f"**kern,**kern; *M2/4,*M2/4; {music}; *-,*-"), "expand")
    doubled, alone = score.rows_at(
        np.array([[0, 1], [10, 11]]).ravel(), np.array([60, 62] * 2)
    ).reshape(2, 2)
    page = opened(render([Analysis(score, Patterns.from_lists([[doubled, alone]]))], ".html"))
    both = {f"note-L{line}F{field}" for line in (4, 5, 7) for field in (1, 2)}
    assert set(coloured(page)) == both | {"note-L10F2", "note-L11F2"}
    page.keyboard.press("ArrowLeft")
    assert "bar 3 (2nd time)" in page.get_by_role("status").inner_text()


def test_a_note_table_is_engraved_and_rolled_however_far_apart_the_notes(opened):
    score = make_score([0, 1, 10**9, 10**9 + 1], [1] * 4, [60, 62, 60, 62], 1)
    page = opened(render([Analysis(score, Patterns.from_lists([[[0, 1], [2, 3]]]))], ".html"))
    page.keyboard.press("v")
    assert coloured(page, ".roll .system") == dict.fromkeys("0123", BLUE)
    assert labels(page, ".roll") == ["M1", "M1"]
    assert set(coloured(page)) == {f"note-{row}-{score.staff[row]}" for row in range(4)}


def test_an_empty_result_still_shows_the_score(opened):
    page = opened(render([Analysis(example(), Patterns.from_lists([]))], ".html"))
    page.keyboard.press("ArrowRight")
    assert "Nothing was found" in page.inner_text("nav")
    assert page.locator(".score .note").first.is_visible()
    assert not coloured(page)


MARKUP = "</script><img src=x onerror=alert(1)>"


def test_markup_in_a_title_lyric_part_or_file_name_stays_text(opened, tmp_path):
    text = html.escape(MARKUP)
    sung = note("C4", 4, f"<type>whole</type><lyric><text>{text}</text></lyric>")
    header = f"<movement-title>{text}</movement-title>"
    score = read(
        tmp_path, musicxml([attributes() + sung], [sung], names=[text, "b"], header=header)
    )
    score = replace(score, source=tmp_path / "<b onclick=x>&amp;.xml")
    patterns = Patterns.from_lists([[[0]]], [Details(name=MARKUP, comment=MARKUP)])
    page = opened(render([Analysis(score, patterns)] * 2, ".html", names=[MARKUP] * 2))
    page.get_by_role("button", name="Chart").click()
    assert page.locator(".card :is(.name, .comment)").all_inner_texts() == [MARKUP] * 4
    assert page.inner_text("h1") == MARKUP
    assert "<b onclick=x>&amp;.xml" in page.inner_text("header")
    assert page.locator(".verse").first.text_content().strip() == MARKUP
    assert page.locator("img, b").count() == 0


def test_pictures_and_links_in_mei_do_not_reach_the_page(opened, tmp_path):
    picture = (
        '<dir staff="1" tstamp="1">x<fig><svg xmlns="http://www.w3.org/2000/svg" onload="alert(1)">'
        '<image href="picture.png"/></svg></fig></dir>'
    )
    path = tmp_path / "score.mei"
    path.write_text(mei(measure('<note pname="c" oct="4" dur="2" color="red"/>', picture)))
    page = opened(render([Analysis(read_notation(path), Patterns.from_lists([]))], ".html"))
    assert page.locator(".score .note").count() == 1
    assert page.locator("image, [onload]").count() == 0
    assert not coloured(page)


def test_the_notebook_view_works_in_its_frame(opened):
    page = opened(f"<meta charset=utf-8>{notebook_view(result())}".encode())
    frame = page.frame_locator("iframe")
    frame.locator('.card[data-label="M2"]').click()
    assert set(coloured(frame)) == ids_of(1)
