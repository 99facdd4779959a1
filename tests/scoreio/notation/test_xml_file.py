import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from lxml import etree

from scoreio.errors import InputError, LimitError
from scoreio.notation import xml_file
from scoreio.notation.read import read_notation
from tests.scoreio.notation.scores import musicxml, note, told

SCORE = musicxml([note("C4", 1)])
DRUM = "<note><unpitched/><duration>1</duration></note>"


def zipped(folder, members):
    path = folder / "score.mxl"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return path


def written(folder, text):
    path = folder / "score.xml"
    path.write_text(text)
    return path


def test_an_archive_with_utf_16_and_a_percussion_part(tmp_path):
    members = {
        "other.xml": SCORE,
        "META-INF/container.xml": '<container><rootfile full-path="a/b.xml"/></container>',
        "a/b.xml": musicxml([DRUM], [note("G4", 1)]).encode("utf-16"),
    }
    assert told(read_notation(zipped(tmp_path, members))) == "G4@0+1"


def test_archives_that_are_too_large_damaged_or_without_a_score(tmp_path, monkeypatch):
    monkeypatch.setattr(xml_file, "MAX_XML_BYTES", 10**6)
    path = zipped(tmp_path, {"a.xml": SCORE + " " * 10**6})
    with pytest.raises(LimitError, match="unpacked, it is past the limit of 1 MB"):
        read_notation(path)
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(InputError, match="damaged"):
        read_notation(path)
    with pytest.raises(InputError, match="holds 0 MusicXML files"):
        read_notation(zipped(tmp_path, {"a.txt": "x"}))


def test_entities_are_refused(tmp_path):
    (tmp_path / "secret").write_text("secret")
    laughs = '<!ENTITY e0 "ha">' + "".join(
        f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(9)
    )
    for declared in (laughs, f'<!ENTITY e9 SYSTEM "{(tmp_path / "secret").as_uri()}">'):
        text = f"<!DOCTYPE score-partwise [{declared}]>" + SCORE.replace("Part 1", "&e9;")
        with pytest.raises(InputError, match="declares XML entities"):
            read_notation(written(tmp_path, text))


def test_the_dtd_is_not_opened(tmp_path):
    dtd = tmp_path / "broken.dtd"
    dtd.write_text("<!this would stop the parser")
    text = f'<!DOCTYPE score-partwise SYSTEM "{dtd.as_uri()}">{SCORE}'
    assert told(read_notation(written(tmp_path, text))) == "C4@0+1"


def test_the_dtd_is_not_opened_while_other_threads_parse(tmp_path):
    dtd = tmp_path / "broken.dtd"
    dtd.write_text("<!this would stop the parser")
    # The comments let a parse that began earlier end before this one meets its DTD.
    slow = f"<!--{'x' * 10**6}-->" * 30 + f'<!DOCTYPE a SYSTEM "{dtd.as_uri()}"><a/>'
    other = b"<a>" + b"<b/>" * 300_000 + b"</a>"
    with ThreadPoolExecutor(2) as pool:
        parses = (
            pool.submit(etree.fromstring, other),
            pool.submit(xml_file.parse_xml, slow.encode()),
        )
    assert [parse.result().tag for parse in parses] == ["a", "a"]


@pytest.mark.parametrize("doctype", ["", "<!DOCTYPE a>"])
def test_ids_may_repeat_or_be_numbers(doctype):
    root = xml_file.parse_xml(f'{doctype}<a><b xml:id="1"/><b xml:id="1"/></a>'.encode())
    assert [element.get(xml_file.XML_ID) for element in root] == ["1", "1"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32"])
def test_each_unicode_encoding_is_read(encoding):
    text = '<!DOCTYPE a SYSTEM "a.dtd"><a>Dvořák</a>'
    assert xml_file.parse_xml(text.encode(encoding)).text == "Dvořák"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('<!DOCTYPE mei SYSTEM "a.dtd"><mei xml:id="1"/>', "xml:id .* delete the DOCTYPE line"),
        ('<mei label="&nbsp;"/>', "'nbsp' not defined"),
        (SCORE[:-30], "not well-formed XML: .*line 1"),
        ("", "the file is empty"),
        ("<html/>", "neither MusicXML nor MEI"),
        ("<opus/>", "collection of scores"),
    ],
)
def test_other_xml_is_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read_notation(written(tmp_path, text))
