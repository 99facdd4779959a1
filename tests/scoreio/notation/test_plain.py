"""Plain engraving, checked by reading it back."""

import numpy as np
import pytest

from scoreio.build import make_score
from scoreio.estimators.metre import bars_from_signatures
from scoreio.notation.engraver import EngravingError
from scoreio.notation.plain import notated
from scoreio.notation.xml_file import parse_xml
from tests.scoreio.notation.scores import read


def table(onset, duration, pitch, ticks, metre=(4, 4), **columns):
    onset, duration = np.asarray(onset), np.asarray(duration)
    bars = bars_from_signatures([(0, *metre)], onset, duration, ticks)
    return make_score(onset, duration, pitch, ticks, bars=bars, **{"staff": 0} | columns)


@pytest.mark.parametrize("metre", [(4, 4), (3, 8), (6, 8), (5, 8), (3, 2)])
def test_two_lines_read_back_with_their_times_spelling_and_ids(tmp_path, metre):
    random = np.random.default_rng(sum(metre))
    groups = [[6], [3, 3], [2, 2, 2], [9, 3], [3, 6, 3], [18], [30], [12, 24]]
    lines = [np.concatenate([groups[at] for at in random.integers(8, size=40)]) for _ in range(2)]
    onset = np.concatenate([np.cumsum(line) - line for line in lines])
    staff = np.repeat([0, 1], [len(line) for line in lines])
    pitch = random.integers(62, 84, len(onset)) - 24 * staff
    score = notated(table(onset, np.concatenate(lines), pitch, 12, metre, staff=staff))
    back = read(tmp_path, score.notation.text)
    for column in ("pitch", "morphetic", "staff", "note_id"):
        assert getattr(back, column).tolist() == getattr(score, column).tolist()
    for column in ("onset", "duration"):
        assert (
            getattr(back, column) * 12 == getattr(score, column) * back.ticks_per_crotchet
        ).all()


def test_every_note_of_a_dense_and_uneven_texture_has_a_head(tmp_path):
    random = np.random.default_rng(0)
    columns = (random.integers(*limits, 300) for limits in ((0, 9_000), (1, 900), (40, 90)))
    score = notated(table(*columns, 191))
    back = read(tmp_path, score.notation.text)
    assert set(back.written.note_id) == set(score.note_id)
    assert (np.diff(back.bars.start) == 4 * back.ticks_per_crotchet).all()


def test_a_held_note_is_tied_under_a_line_in_its_key():
    score = notated(table([0, 0, 1, 2, 3], [6, 1, 1, 1, 1], [62, 66, 67, 73, 72], 1))
    mei = parse_xml(score.notation.text.encode())
    assert mei.find(".//staffDef").get("keysig") == "1s"
    assert mei.xpath("//note/@accid") == ["s", "n"]
    assert mei.xpath("//measure[1]//layer[2]/note/@dur") == ["1"]
    assert score.notation.tied == {"note-0-0": ("note-0-0-1",)}


def test_an_endless_table_is_refused(monkeypatch):
    monkeypatch.setattr("scoreio.notation.plain.mei.MAX_STAFF_CROTCHETS", 7)
    with pytest.raises(EngravingError, match="over 7 crotchets"):
        notated(table([0, 4], [4, 4], [60, 62], 1))
