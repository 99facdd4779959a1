"""The methods against the outputs of their authors' programs."""

import gzip
import json

import numpy as np
import pytest

from rpd.cosiatec import Cosiatec
from rpd.csa import Csa
from rpd.siatec import Siatec
from rpd.siatec_compress import SiatecCompress
from rpd.siatec_cs import SiatecCS
from tests.rpd.scores import score_of

OMNISIA = Cosiatec.PRESETS["omnisia"]
TRIMMED = OMNISIA | {"remove_redundant": True}
METHODS = {
    "csa_bps.json": Csa(**Csa.PRESETS["bps-motif"]),
    "csa_jku.json": Csa(**Csa.PRESETS["jku-pdd"]),
    "siatec.json.gz": Siatec(),
    "siatec_cs_raw.json": SiatecCS(mode="raw"),
    "siatec_cs.json": SiatecCS(),
    "omnisia_cosiatec.json": Cosiatec(**OMNISIA),
    "omnisia_cosiatec_rrt.json": Cosiatec(**TRIMMED),
    "omnisia_siateccompress.json": SiatecCompress(**OMNISIA),
    "omnisia_siateccompress_rrt.json": SiatecCompress(**TRIMMED),
}


@pytest.mark.parametrize("file", METHODS)
def test_equals_the_golden_files(shared, file):
    cases = sorted(shared.glob("golden/*/input.csv"))
    assert len(cases) == 10
    for case in cases:
        onset, pitch, _, _, staff = np.loadtxt(case, delimiter=",", skiprows=1).T
        points = np.column_stack((onset, pitch))
        patterns = METHODS[file].discover(score_of((points * (8, 1)).astype(int), 8, staff=staff))
        found = [sorted(points[rows].tolist() for rows in pattern) for pattern in patterns]
        with (gzip.open if file.endswith(".gz") else open)(case.with_name(file)) as golden:
            expected = [sorted(map(sorted, pattern)) for pattern in json.load(golden)["patterns"]]
        if file == "siatec.json.gz":
            found, expected = sorted(found), sorted(expected)
        assert found == expected, case.parent.name
