import pytest

from scoreio.analysis import Analysis
from scoreio.load import load_score
from scoreio.patterns import Patterns
from scoreio.results.result_midi import write_midi
from tests.scoreio.notation.scores import attributes, kern, measure, mei, musicxml, note, read

DOTTED = (
    "<direction><direction-type><metronome><beat-unit>quarter</beat-unit><beat-unit-dot/>"
    "<per-minute>c. 60</per-minute></metronome></direction-type></direction>"
)
MINIM = '<note pname="c" oct="4" dur="2"/>'


@pytest.mark.parametrize(
    ("text", "tempo"),
    [
        (musicxml([attributes() + '<sound tempo="0"/><sound tempo="164"/>' + note("C4", 4)]), 164),
        (musicxml([attributes() + DOTTED + note("C4", 4)]), 90),
        (musicxml([attributes() + note("C4", 4)]), None),
        (kern("**kern; *M2/4; *MM72.5; 2c; *MM40; *-"), 72.5),
        (mei(measure(MINIM, '<tempo tstamp="1" mm="66" mm.unit="2"/>')), 132),
    ],
    ids=["sound", "metronome", "none", "kern", "mei"],
)
def test_the_first_tempo_is_read_and_passes_through_midi(tmp_path, text, tempo):
    score = read(tmp_path, text)
    assert score.tempo == tempo
    path = tmp_path / "motifs.mid"
    path.write_bytes(b"".join(write_midi(Analysis(score, Patterns.from_lists([[[0]]])))))
    assert load_score(path).tempo == (tempo or 120)
