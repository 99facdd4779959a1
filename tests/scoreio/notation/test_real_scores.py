import csv

import numpy as np
import pytest

from scoreio.load import load_score

# Where the table's sum is not that of the printed notes.
PITCH_SUM_CORRECTIONS = {
    # Bar 26 carries its double flat, as the table's own remark allows.
    "mei/chopin_etude_op10_9.mei": -2,
    # The second part's D in bar 25 ends a tie that nothing starts. Its last D flat is in bar 18.
    "mei/bach_musical_offering_trio.mei": 1,
}
# The table strikes a note again where its tie has a start and no stop: notes, pitch sum and span.
WITH_TIES_CLOSED = {
    "musicxml/beethoven_op27_2_1.musicxml": (1146 - 2, 66884 - 2 * 57, 272),
    "musicxml/monteverdi_madrigal_3_9.mxl": (493, 32273, 268),
    "kern/haydn_op33_2_4.krn": (1589 - 2, 108684 - 68 - 56, 514),
}


def test_every_file_gives_its_confirmed_figures(shared):
    with (shared / "scores/sources.tsv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if "midi/" not in row["file"]]
    assert rows
    for row in rows:
        score = load_score(shared / "scores" / row["file"])
        found = len(score), score.pitch.sum(), np.ptp(score.onset) / score.ticks_per_crotchet
        pitch_sum = int(row["pitch_sum"]) + PITCH_SUM_CORRECTIONS.get(row["file"], 0)
        expected = int(row["notes"]), pitch_sum, pytest.approx(float(row["span"]))
        assert found == WITH_TIES_CLOSED.get(row["file"], expected), row["file"]


@pytest.mark.parametrize(
    "piece", ["beethovenOp2No1Mvt3", "bachBWV889Fg", "mozartK282Mvt2", "gibbonsSilverSwan1612"]
)
def test_kern_equals_the_note_table_of_jku_pdd(shared, piece):
    folder = shared / "data/jku-pdd/groundTruth" / piece / "polyphonic"
    score = load_score(next(folder.glob("kern/*.krn")))
    table = np.loadtxt(next(folder.glob("csv/*.csv")), delimiter=",")
    expected = {(round(24 * onset), pitch) for onset, pitch in table[:, :2]}
    assert (
        set(zip(24 * score.onset // score.ticks_per_crotchet, score.pitch, strict=True)) == expected
    )


def test_one_song_in_two_formats_is_one_score(shared):
    first, second = (
        load_score(shared / "scores" / name)
        for name in ("musicxml/mozart_das_veilchen.xml", "mei/mozart_das_veilchen.mei")
    )
    for column in ("onset", "duration", "pitch", "morphetic", "staff"):
        assert np.array_equal(getattr(first, column), getattr(second, column)), column
    assert np.array_equal(first.bars.start, second.bars.start)
