import csv
import gzip
import subprocess
import sys

import numpy as np
import pytest

from scoreio.errors import InputError, LimitError
from scoreio.load import load_score
from scoreio.tables import note_csv
from scoreio.tables.note_csv import write_note_csv
from tests.tables import bars_of, duet_analysis, everything_in, notes_of

CLEAN = "onset,pitch,duration\n-0.5,60,0.5\n0,62,0.33\n0.33,64,1.5\n"
NOTES = [(-0.5, 60, 0.5), (0, 62, 1 / 3), (1 / 3, 64, 1.5)]


@pytest.fixture
def read(tmp_path):
    def read(content, name="piece.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return load_score(tmp_path / name)

    return read


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r").rstrip(),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", ").replace("-", "\N{MINUS SIGN}"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Sonata, first movement\n,,\n" + CLEAN.replace("\n", ",,\n\n , ,\n"),
        ("Étude\n" + CLEAN).encode("cp1252"),
        ",Duration,MIDI Number,Onset (crotchets)\n0,.5,60.0,-.5\n1,1/3,62,0\n2,1.5,64,1/3\n",
        '"onset","pitch","duration"\n"-0,5","60","0,5"\n"0","62","0,33"\n"0,33","64","1,5"\n',
        "start,end,pitch\n-0.5,0,60\n0,0.33,62\n0.33,1.83,64\n",
        CLEAN.split("\n", 1)[1],
        "Title\n-0,5;60;0,5\n0;62;0,33\n0,33;64;1,5\n",
        "-0.50000, 60.0, 60.0, 0.5, 0\n0, 62, 61, 0.33333, 0\n0.33334, 64, 62, 1.5, 0\n",
        CLEAN + "0,62,4\n1,70,0\n",
    ],
)
def test_tables_as_people_save_them_give_the_same_notes(read, content):
    assert notes_of(read(content)) == NOTES


def test_gzip(read):
    assert notes_of(read(gzip.compress(CLEAN.encode()), "piece.CSV.gz")) == NOTES


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "the file is empty"),
        ("onset,pitch,duration\n", "there are no notes"),
        ("Dear reader\nthis is prose\n", "it is not a note table"),
        (CLEAN.encode("utf-16"), "it is not UTF-8"),
        (CLEAN + "\n1,6", "line 6: duration is empty"),
        (CLEAN + "nan,60,1\n", "line 5: onset 'nan' is not a number"),
        (CLEAN + "1,128,1\n", "line 5: pitch 128 is outside 0-127"),
        (CLEAN + "1,60.5,1\n", "line 5: pitch 60.5 is not a whole number"),
        (CLEAN + "1,60,-1\n", "line 5: the note has a negative duration"),
        (CLEAN + "1,5,60,1\n", "line 5 has 4 cells, not 3"),
        ("onset,pitch,held\n0,60,1\n", "no column is headed duration"),
        ("seconds,pitch,duration\n0,60,1\n", "no column is headed onset"),
        ("onset,pitch,duration,Pitch\n0,60,1,62\n", "two columns are headed pitch"),
        ("onset;pitch;duration\n1,200;60;1\n", "line 2: in '1,200' a mark could part"),
        ("onset;pitch;duration\n1.200;60;0,5\n", "line 2: in '1.200' a mark could part"),
        ('onset,pitch,duration,remark\n0,60,1,"sic\n1,62,1,\n', "it .* has an unpaired quote"),
        ("start,end,pitch\n" + "0,240,60\n" * 8, "its notes typically last 240, .* ticks"),
        ("bar,onset,pitch,duration\n1,0,60,4\n2,0,62,4\n", "its onsets start again in each bar"),
        (
            "onset,pitch,duration,beat_in_measure\n0,60,1,1\n1,62,1,2\n2,64,1,1\n",
            "beat_in_measure must count crotchets from 0",
        ),
        ("onset,pitch,duration,staff,doubled_by\n0,60,1,0,oboe\n", "line 2: doubled_by 'oboe'"),
        ("0,1,60\n1,1,62\n", "its second column does not look like pitch"),
        ("onset,pitch,duration,time_signature\n0,60,1,04-Mar\n", "line 2: time_signature .* date"),
    ],
)
def test_bad_tables_are_refused_with_the_cause(read, content, cause):
    with pytest.raises(InputError, match=rf"piece\.csv: {cause}"):
        read(content)


def test_too_many_rows_are_refused(read, monkeypatch):
    monkeypatch.setattr(note_csv, "MAX_NOTES", 100)
    with pytest.raises(LimitError, match="limit of 100 rows"):
        read(CLEAN * 100)


def test_the_notes_table_reads_back_as_the_same_score(read):
    analysis = duet_analysis()
    text = write_note_csv(analysis.score, analysis.probability, analysis.probability > 0.5)
    rows = list(csv.DictReader(text.splitlines()))
    assert [rows[-1][name] for name in ("onset", "probability", "motif")] == [
        "3.666666667",
        "0.9",
        "1",
    ]
    assert rows[0]["part"] == "'=Flûte, solo"
    assert everything_in(read(text)) == everything_in(analysis.score)


@pytest.mark.parametrize("separator", [",", ";"])
def test_unisons_take_one_row_and_read_back_in_every_part(read, separator):
    score = read(
        "onset,pitch,duration,part,voice\n"
        "0,60,1,Flute,1\n0,60,1/3,Oboe,1\n0,60,2,Oboe,2\n1,62,1,Oboe,1\n"
    )
    text = write_note_csv(score)
    assert [row["doubled_by"] for row in csv.DictReader(text.splitlines())] == [
        "staff 1 voice 0 duration 1/3 + staff 1 voice 1 duration 2",
        "",
    ]
    again = read(text.replace(",", separator))
    np.testing.assert_equal(vars(again.written), vars(score.written))
    assert everything_in(again) == everything_in(score)


def test_a_table_needs_no_heavy_library(tmp_path):
    (tmp_path / "piece.csv").write_text(CLEAN)
    code = "import sys, scoreio.load as l; l.load_score(sys.argv[1]); print(*sys.modules)"
    command = [sys.executable, "-c", code, tmp_path / "piece.csv"]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert not {"numba", "scipy", "pandas", "torch", "mido"} & set(loaded)


def test_corpus_notes_keep_their_bar_and_beat(shared):
    for path in sorted((shared / "data" / "corpus").glob("*/*.csv.gz"))[1::64]:
        onset, number, beat = np.loadtxt(path, delimiter=",", skiprows=1, usecols=(0, 5, 6)).T
        score = load_score(path)
        bar = score.bars.index_at(np.round(onset * score.ticks_per_crotchet))
        assert score.bars.number[bar].tolist() == number.tolist()
        starts = score.bars.start[bar] / score.ticks_per_crotchet
        np.testing.assert_allclose(starts, onset - beat, atol=1e-4)


def test_bps_motif_has_its_published_notes_and_bars(shared):
    scores = [load_score(path) for path in sorted(shared.glob("data/bps-motif/csv_notes/*.csv"))]
    assert sum(map(len, scores)) == 126_048
    assert all(10_080 % score.ticks_per_crotchet == 0 for score in scores)
    assert [bar[:2] for bar in bars_of(scores[0])] == [(4 * bar, 4) for bar in range(-1, 200)]
    assert scores[0].bars.number.max() == 152
