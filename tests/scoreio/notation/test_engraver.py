from lxml import etree

from scoreio.notation.engraver import as_mei, engrave
from tests.scoreio.notation.scores import measure, mei, read

NOTE = '<note pname="c" oct="4" dur="2"/>'


def systems(folder, text):
    return engrave([(as_mei(read(folder, text).notation), 800)])[0]


def test_a_short_name_that_starts_with_a_line_break_is_engraved(tmp_path):
    names = "><label>Flute</label><labelAbbr><lb/>Fl.</labelAbbr></staffDef></staffGrp>"
    text = mei(measure(NOTE) * 16).replace("/></staffGrp>", names)
    assert "Fl." in systems(tmp_path, text)[1]


def test_a_staff_has_five_lines_unless_it_says_otherwise(tmp_path):
    (svg,) = systems(tmp_path, mei(measure(NOTE)).replace('lines="5"', ""))
    assert len(etree.fromstring(svg).findall(".//{*}g[@class='staff']/{*}path")) == 5


def test_words_heaped_on_one_beat_are_left_out(tmp_path):
    words = '<dir staff="1" tstamp="1">heaped</dir>' * 9 + '<dir staff="1" tstamp="2">dolce</dir>'
    (svg,) = systems(tmp_path, mei(measure(NOTE, words)))
    assert "dolce" in svg
    assert "heaped" not in svg
