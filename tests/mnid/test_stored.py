from pathlib import Path

import pytest

from mnid.baselines import StoredProbabilities
from scoreio.build import make_score
from scoreio.errors import InputError

TRIPLETS = make_score([0, 1, 2], [1, 1, 1], [60, 60, 64], 3, source=Path("far/away/tune.csv.gz"))


def stored(folder, text):
    folder.mkdir(exist_ok=True)
    (folder / "tune.csv").write_text(text)
    return folder


def test_rows_are_matched_by_rounded_onset_and_pitch_and_folders_are_averaged(tmp_path):
    first = stored(tmp_path / "a", "Probability, Pitch, Onset\n1,64,0.67\n\n.2,60,0\n.4,60,0.33\n")
    second = stored(tmp_path / "b", "onset,pitch,probability\n0,60,0\n.333,60,0\n.667,64,0\n9,1,1")
    assert StoredProbabilities([first]).probabilities(TRIPLETS) == pytest.approx([0.2, 0.4, 1])
    both = StoredProbabilities([first, second])
    assert both.probabilities(TRIPLETS) == pytest.approx([0.1, 0.2, 0.5])
    assert len(set(both.provenance.weights.values())) == 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("onset,pitch,probability\n0,60,1\n0.33,60,1", "1 of the notes, such as pitch 64"),
        ("onset,pitch\n0,60", "needs the comma-separated columns"),
        ("onset,pitch,probability\n0,60,high", "not a number"),
        ("onset,pitch,probability\n0,60", "missing"),
        ("onset,pitch,probability\n0,60,1.5", "from 0 to 1"),
    ],
)
def test_a_faulty_table_is_named(tmp_path, text, cause):
    with pytest.raises(InputError, match=rf"tune\.csv: .*{cause}"):
        StoredProbabilities([stored(tmp_path, text)]).probabilities(TRIPLETS)


def test_a_missing_table_is_named(tmp_path):
    with pytest.raises(InputError, match="holds no probabilities"):
        StoredProbabilities([tmp_path])
    (tmp_path / "other.csv").touch()
    with pytest.raises(InputError, match=r"tune\.csv: no such file"):
        StoredProbabilities([tmp_path]).probabilities(TRIPLETS)
