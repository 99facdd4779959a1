"""Whatever a file holds, reading it gives something that can be written out, or one clear line."""

import json
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoreio.analysis import Analysis
from scoreio.errors import LimitError, MotivicError
from scoreio.load import load_analysis, load_score
from scoreio.patterns import Patterns
from scoreio.results.save import WRITERS
from scoreio.tables.columns import HEADINGS
from scoreio.tables.note_csv import write_note_csv
from tests.midi_bytes import midi_file, played, signature, track_name
from tests.tables import duet_analysis

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

DUET = duet_analysis()
TEXTS = {extension: b"".join(WRITERS[extension](DUET)).decode() for extension in (".json", ".txt")}
TEXTS[".csv"] = write_note_csv(DUET.score)
MIDI = midi_file(
    [signature(0, 3, 4), track_name("a")], played([(t / 3, 60 + t, 1) for t in range(9)])
)

numbers = st.one_of(st.integers(-3, 130), st.integers(), st.floats(), st.floats(-9, 9))
odd_words = [
    "",
    " ",
    ",",
    ";",
    '"',
    "\n",
    "\r",
    "1e400",
    "1e10",
    "-1e10",
    "1/0",
    "7/999983",
    "null",
]
words = st.one_of(numbers.map(str), st.sampled_from(odd_words), st.text(max_size=4))
json_values = st.recursive(
    st.one_of(st.none(), st.booleans(), numbers, st.text(max_size=4)), st.lists, max_leaves=4
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


def check(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    message = None
    try:
        if path.suffix in (".json", ".txt"):
            analysis = load_analysis(path)
        else:
            analysis = Analysis(load_score(path), Patterns.from_lists([[[0]]]))
    except MotivicError as error:
        message = str(error)
    if message:
        assert message.startswith(f"{path}: ")
        assert "\n" not in message
        return
    assert (np.diff(analysis.score.bars.start) > 0).all()
    assert (analysis.score.bars.length > 0).all()
    for extension, writer in WRITERS.items():
        try:
            path.with_name(f"out{extension}").write_bytes(b"".join(writer(analysis)))
        except LimitError:
            assert extension == ".mid"
    assert len(load_analysis(path.with_name("out.json")).score) == len(analysis.score)


@pytest.mark.parametrize("extension", TEXTS)
@given(edits=st.lists(st.tuples(st.integers(0, 9999), words), min_size=1, max_size=3))
def test_text_with_words_replaced(folder, extension, edits):
    pieces = re.split(r"([\w.]+)", TEXTS[extension])
    for place, word in edits:
        pieces[place % len(pieces)] = word
    check(folder / f"in{extension}", "".join(pieces))


@pytest.mark.parametrize("extension", [*TEXTS, ".mid", ".csv.gz"])
@given(content=st.binary(max_size=40))
def test_any_bytes(folder, extension, content):
    check(folder / f"in{extension}", content)


@given(st.data(), st.sets(st.sampled_from(sorted(HEADINGS)), max_size=4), st.integers(1, 12))
def test_tables_of_plausible_cells(folder, data, extra, rows):
    times = st.one_of(st.integers(-9, 99), st.floats(0, 9), st.sampled_from([1e10, 1e-9]))
    kinds = dict.fromkeys(("onset", "duration", "end", "beat_in_measure"), times)
    kinds["time_signature"] = st.sampled_from(["3/4", "6/8", "1/999983", "999999/1"])
    headings = sorted(extra | {"onset", "pitch", "duration"})
    row = st.tuples(*(kinds.get(heading, st.integers(0, 9)) for heading in headings))
    table = [headings, *(data.draw(row) for _ in range(rows))]
    check(folder / "in.csv", "\n".join(",".join(map(str, cells)) for cells in table))


@given(st.data(), json_values)
def test_json_with_a_value_replaced(folder, data, value):
    child = result = json.loads(TEXTS[".json"])
    while child is result or (isinstance(child, dict | list) and data.draw(st.integers(0, 4))):
        parent = child
        key = data.draw(
            st.sampled_from(list(child) if isinstance(child, dict) else range(len(child) or 1))
        )
        child = parent[key] if parent else None
    if parent:
        parent[key] = value
    check(folder / "in.json", json.dumps(result))


@given(st.lists(st.tuples(st.integers(0, len(MIDI) - 1), st.integers(0, 255)), max_size=3))
def test_midi_with_bytes_replaced(folder, edits):
    content = bytearray(MIDI)
    for place, byte in edits:
        content[place] = byte
    check(folder / "in.mid", bytes(content))
