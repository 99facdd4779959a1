"""The table of MTPs, and the ceilings that COSIATEC keeps on it."""

from collections import defaultdict
from itertools import combinations

import numpy as np
import pytest

from rpd.tec import ceilings, mtps
from rpd.tec.candidates import TecSearch, candidates_from
from rpd.tec.ceilings import Ceilings, Round
from rpd.tec.points import points_of, without


def naive_mtps(codes):
    patterns = defaultdict(list)
    for code, later in combinations(codes.tolist(), 2):
        patterns[later - code].append(code)
    return {vector: pattern for vector, pattern in patterns.items() if len(pattern) > 1}


def naive_places(codes, pattern):
    occurrences = np.add.outer(codes, np.subtract(pattern, pattern[0]))
    return codes[np.isin(occurrences, codes).all(axis=1)].tolist()


def listed(codes, table, indices):
    return {
        record["vector"]: codes[table.numbers[record["start"] :][: record["length"]]].tolist()
        for record in table.records[indices]
    }


def random_codes(rng, count):
    return np.unique(rng.choice([0, 1, 1, 2], count).cumsum() * 256 + rng.integers(0, 5, count))


def test_narrow_and_wide_bands_in_one_job_file_every_pair(monkeypatch):
    monkeypatch.setattr(mtps, "BAND_PAIRS", 500)
    monkeypatch.setattr(mtps, "BAND_PAIRS_PER_POINT", 0)
    passage = random_codes(np.random.default_rng(0), 50)
    codes = np.concatenate([passage + bar * mtps.DIRECT_SLOTS for bar in (0, 2, 7)])
    assert listed(codes, mtps.find_mtps(codes), slice(None)) == naive_mtps(codes)


@pytest.mark.parametrize("seed", range(4))
def test_after_removals_the_contenders_include_all_that_can_win_with_exact_tecs(seed, monkeypatch):
    monkeypatch.setattr(ceilings, "FEW_MTPS", 0)
    monkeypatch.setattr(ceilings, "JOB_MTPS", 700)
    rng = np.random.default_rng(seed)
    codes = random_codes(rng, 140)
    points, table = points_of(codes), mtps.find_mtps(codes)
    kept, removed = Ceilings(table), np.zeros(len(codes), bool)
    for ratio in 2.2, 2.2, 1.9, 2.1, 2.0, 2.0, 1.9, 1.8, 1.8:
        left, patterns = without(points, removed), naive_mtps(codes[~removed])
        places = {v: naive_places(codes[~removed], pattern) for v, pattern in patterns.items()}
        sizes = {v: (len(patterns[v]), len(places[v])) for v in patterns}
        able = {v for v, (p, t) in sizes.items() if p * t / (p + t - 1) >= ratio}

        contenders = kept.contenders(Round(left, removed, ratio))
        found = listed(codes, table, contenders)
        assert found.items() <= patterns.items()
        assert able <= found.keys()
        assert 0 < len(able) <= len(found) < 0.6 * len(patterns)

        tecs = candidates_from(left, table, contenders, TecSearch(after_removal=True))
        assert {
            table.records["vector"][record["mtp"]]: codes[
                tecs.anchors[record["anchor_start"] :][: record["anchor_count"]]
            ].tolist()
            for record in tecs.records
        } == {vector: places[vector] for vector in found}
        removed[rng.choice(len(codes), 5)] = True
