"""The workbench in Chromium, with real servers, clicks and keys."""

import re
import shutil
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

import motivic
from motivic.cli import run
from tests.motivic.editing.tune import bar, bars_of, start
from tests.motivic.workbench.serving import ROOT, command, served

PATIENCE_MS = 120_000  # kernels may have to be compiled


@pytest.fixture
def tab(browser):
    """Opens a tab, and afterwards fails on any script error or dialog."""
    context, faults = browser.new_context(viewport={"width": 1366, "height": 700}), []
    context.set_default_timeout(PATIENCE_MS)
    expect.set_options(timeout=PATIENCE_MS)

    def open_tab(address):
        page = context.new_page()
        for event in ("pageerror", "dialog"):
            page.on(event, lambda fault: faults.append(fault))
        page.goto(address)
        page.locator(".score .note").first.wait_for()
        return settled(page)

    yield open_tab
    expect.set_options(timeout=None)
    context.close()
    assert not faults


@pytest.fixture
def editor(tmp_path):
    return motivic.edit(*start(tmp_path))


@pytest.fixture
def page(editor, tab):
    with served(editor) as address:
        yield tab(address)


def settled(page):
    page.locator("body[data-busy=false], dialog[open]").first.wait_for()
    return page


def click(page, name, within="body"):
    page.locator(within).get_by_role("button", name=name).first.click()
    settled(page)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        settled(page)


def name_it(page, name):
    page.get_by_role("textbox", name="Name").select_text()
    page.keyboard.type(name)
    press(page, "Enter")


def centre(page, row, sheet=".score"):
    """Of a row's notehead, or its bar in the roll."""
    return page.locator(f"{sheet} .note").evaluate_all(
        """(notes, row) => {
          const note = notes.find((each) => report.rowsAt(each).includes(row));
          const box = (note.querySelector(":scope > use") ?? note).getBoundingClientRect();
          return [box.x + box.width / 2, box.y + box.height / 2];
        }""",
        row,
    )


def download(page, kind, title=None):
    click(page, "Print")
    if title:
        page.get_by_label("Title").select_text()
        page.keyboard.type(title)
    page.get_by_label("Format").select_option(kind)
    with page.expect_download() as started:
        page.get_by_role("button", name="Download").click()
    return started.value.path().read_bytes()


@pytest.mark.parametrize("piece", ["example", pytest.param("invention", marks=pytest.mark.shared)])
def test_from_discover_to_a_handout_in_two_colours(piece, request, tab, tmp_path):
    score = ROOT / "examples" / "example.musicxml"
    if piece == "invention":
        score = request.getfixturevalue("shared") / "scores" / "kern" / "bach_invention_01.krn"
    result = tmp_path / "result.json"
    assert run(["discover", str(score), "-o", str(result)]) == 0
    with served(motivic.edit(score, result)) as address:
        page = tab(address)
        page.locator(".card-head").first.click()
        name_it(page, "subject")
        click(page, "Split")
        click(page, "All inverted", "dialog")
        expect(page.get_by_role("textbox", name="Name")).to_be_focused()
        name_it(page, "inversion")
        click(page, "Colour")
        click(page, "red", "dialog")
        expect(page.locator(".message")).to_have_text("Recoloured inversion.")
        assert download(page, "pdf").startswith(b"%PDF")
        handout = ElementTree.fromstring(download(page, "svg"))
    subject, inversion = motivic.load_result(result).motifs[:2]
    assert (subject.name, inversion.name, inversion.colour) == ("subject", "inversion", "#cc2233")
    assert "inverted" not in subject.forms
    if piece == "invention":
        assert {1, 2, 7} <= {each.bar for each in subject.occurrences}
        assert {3, 4, 9} <= {each.bar for each in inversion.occurrences}
    assert {"subject", "inversion"} <= set(re.findall(r"\w+", " ".join(handout.itertext())))
    assert {"#0072b2", "#cc2233"} <= {element.get("color") for element in handout.iter()}


def test_notes_are_selected_by_click_shift_click_and_drag(page, editor):
    page.mouse.click(*centre(page, bar(1)[0]))
    page.keyboard.down("Shift")
    page.mouse.click(*centre(page, bar(1)[-1]))
    page.keyboard.up("Shift")
    page.mouse.click(*centre(page, bar(1)[0]))
    click(page, "Make a motif")
    assert editor["M3"].prototype.rows.tolist() == bar(1, 1)
    assert {2, 5, 8} <= {each.bar for each in editor["M3"].occurrences}

    click(page, "Piano roll")
    page.locator(".roll .note").first.wait_for()
    xs, ys = zip(*(centre(page, row, ".roll") for row in bar(2, 0, 4)), strict=True)
    page.mouse.move(min(xs), min(ys) - 1)
    page.mouse.down()
    page.mouse.move(max(xs), max(ys) + 1, steps=3)
    page.mouse.up()
    click(page, "Add to a motif")
    click(page, "M2", "dialog")
    expect(page.locator(".message")).to_have_text("Added an occurrence to M2.")
    assert editor["M2"].occurrences[0].rows.tolist() == bar(2, 0, 4)


def test_by_keyboard_alone_with_undo_and_redo(page, editor):
    before = bars_of(editor.result)
    press(page, "ArrowDown", "3", "a", "ArrowRight", "x", "f")
    expect(page.locator(".question")).to_contain_text("bar 8")
    press(page, "y", "Escape", "Shift+ArrowDown")
    assert list(bars_of(editor.result).items()) == [("M2", [4, 7]), ("M1", [1, 3, 5, 6, 8])]
    assert {len(each) for each in editor["M1"].occurrences} == {5}
    page.reload()
    press(settled(page), *["Control+z"] * 5)
    assert bars_of(motivic.load_result(editor.path)) == before
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()
    press(page, "Control+Shift+z", "Escape", "ArrowDown", "n", "ArrowRight")
    press(page, "Shift+ArrowRight", "Shift+ArrowRight", "ArrowRight", "ArrowDown", "Space", "Enter")
    assert editor.done[0] == "Trimmed the prototype of M1"
    assert editor["M3"].prototype.rows.tolist() == [0, *bar(1, 1, 4)]


def test_what_an_edit_leaves_alone_stays_on_the_page_and_still_answers(page):
    parts = '.card[data-label="M2"], .card[data-label="M2"] svg, .lane[data-label="M2"] i'
    page.locator('.card[data-label="M2"] .note').first.wait_for()
    before = page.locator(parts).element_handles()
    press(page, "ArrowDown", "x")
    assert all(each.evaluate("it => it.isConnected") for each in before)
    press(page, "Shift+ArrowDown", "Escape")
    assert page.locator(".card .chip").all_text_contents() == ["M2", "M1"]
    status = page.locator(".status")
    page.locator(parts).last.click()
    expect(status).to_contain_text("M2 2 of 2 · bar 7")
    press(page, "y")
    page.locator(".score .label tspan").first.click()
    expect(status).to_contain_text("M2 1 of 2 · bar 4")
    press(page, "d")
    expect(status).to_contain_text("of 4")
    press(page, "Control+z")
    expect(status).to_contain_text("M2 1 of 2")
    page.locator(".card-head").last.click()
    expect(status).to_contain_text("of 4")


def test_on_a_small_laptop_a_proposal_shows_its_keys_and_a_handout_takes_a_title(page):
    page.set_viewport_size({"width": 1280, "height": 720})
    press(page, "ArrowDown")
    expect(page.locator('[data-command="reject"] kbd')).to_be_visible()
    assert {row.bounding_box()["height"] for row in page.locator(".row:visible").all()} == {28}
    press(page, "f")
    expect(page.locator(".status")).to_have_text("Bar 8: not yet an occurrence")
    expect(page.locator('[data-command="leave"] kbd')).to_be_visible()
    press(page, "n")
    expect(page.get_by_role("button", name="Undo")).to_have_attribute(
        "title", re.compile("Left a proposal for M1")
    )
    words = "".join(ElementTree.fromstring(download(page, "svg", title="A tune")).itertext())
    assert "A tune" in words
    assert "tune.csv" not in words


def test_a_dialog_keeps_the_keys_and_the_focus_until_it_is_closed(page, editor):
    card = page.locator(".card-head").first
    card.focus()
    press(page, "Enter", "j")
    expect(page.locator(".option")).to_be_focused()
    press(page, "Shift+Tab")
    expect(page.get_by_role("button", name="Cancel")).to_be_focused()
    page.mouse.click(*centre(page, bar(1)[0]))
    press(page, "d", "Escape")
    expect(card).to_be_focused()
    assert not editor.done
    assert card.get_attribute("aria-pressed") == "true"


def test_names_and_comments_stay_text(page, editor):
    words = "</script><img src=x onerror=alert(1)>"
    press(page, "ArrowDown")
    name_it(page, words)
    click(page, "Comment")
    page.get_by_role("textbox", name="Comment").press_sequentially(words)
    click(page, "Save", "dialog")
    expect(page.locator(".card .comment")).to_have_text(words)
    page.reload()
    click(settled(page), "Print")
    expect(page.locator(".card .name")).to_have_text(words)
    expect(page.locator("dialog")).to_contain_text(words)
    assert page.locator("img").count() == 0


def test_two_tabs_and_an_outside_change_overwrite_nothing(page, editor, tab):
    other = tab(page.url)
    is_blind = True
    other.route(
        "**/state?*", lambda route: route.fulfill(json={}) if is_blind else route.fallback()
    )
    press(page, "ArrowDown")
    name_it(page, "turn")
    press(other, "ArrowDown", "d")
    expect(other.locator(".message")).to_contain_text("this edit was not made")
    assert motivic.load_result(editor.path)[0].name == "turn"
    is_blind = False
    expect(other.locator(".card .name")).to_have_text("turn")

    whole = editor.path.read_text()
    editor.path.write_text(whole[:100])
    expect(page.get_by_role("alert")).to_contain_text("not valid JSON")
    press(page, "d")
    assert editor.path.read_text() == whole[:100]
    editor.path.write_text(whole.replace('"turn"', '"arch"'))
    expect(page.locator(".card .name")).to_have_text("arch")
    expect(page.get_by_role("alert")).to_be_hidden()


def test_a_killed_server_loses_nothing_and_the_next_resumes(tab, tmp_path):
    score = shutil.copy(ROOT / "examples" / "example.musicxml", tmp_path)
    with command(score) as (process, address):
        page = tab(address)
        press(page, "ArrowDown")
        name_it(page, "call")
        process.kill()
        expect(page.get_by_role("alert")).to_contain_text("changes are in example.json")
    assert {path.name for path in tmp_path.iterdir()} == {"example.musicxml", "example.json"}
    with command(score) as (_, address):
        expect(tab(address).locator(".card .name")).to_have_text("call")


def test_a_page_without_the_token_or_of_another_origin_is_refused(page):
    address, other = page.url, page.context.new_page()
    assert other.goto(address.rsplit("/", 2)[0]).status == 403
    other.goto(f'data:text/html,<form method="post" action="{address}edit"><button>Send</button>')
    other.get_by_role("button").click()
    expect(other.locator("body")).to_contain_text("only the workbench's own page may ask")
