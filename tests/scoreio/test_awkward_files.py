"""The reference data's small file for each way in which real scores are awkward."""

import csv
from fractions import Fraction

import numpy as np

from scoreio.errors import InputError
from scoreio.load import load_score


def fault_in(path, notes, word):
    """A malformed file, which has a ``word``, may be refused with it."""
    try:
        score = load_score(path)
    except InputError as error:
        return None if word and word in str(error).removeprefix(str(path)) else str(error)
    expected = [[float(Fraction(each)) for each in note.split(":")] for note in notes.split()]
    crotchet = score.ticks_per_crotchet
    found = np.column_stack((score.onset / crotchet, score.pitch, score.duration / crotchet))
    is_right = len(found) == len(expected) and np.allclose(found, expected, rtol=0, atol=2e-5)
    return None if is_right else found.tolist()


def test_every_file_gives_its_expected_notes(shared):
    with (shared / "cases/expected.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    faults = {
        row["file"]: fault_in(
            shared / "cases" / row["file"], row["notes"], row["or_refusal_naming"]
        )
        for row in rows
    }
    assert faults
    assert {name: fault for name, fault in faults.items() if fault} == {}
