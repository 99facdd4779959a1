"""SIATEC and the methods built on it, word for word, on lists of (onset, pitch) points."""

from fractions import Fraction
from itertools import combinations
from typing import NamedTuple


def add(a, b):
    return a[0] + b[0], a[1] + b[1]


def subtract(a, b):
    return a[0] - b[0], a[1] - b[1]


def shape(pattern):
    return tuple(subtract(point, pattern[0]) for point in pattern)


class Tec(NamedTuple):
    pattern: list
    translators: list

    def occurrence(self, translator):
        return [add(point, translator) for point in self.pattern]

    def occurrences(self):
        return [self.occurrence(translator) for translator in self.translators]

    def covered(self):
        return {point for occurrence in self.occurrences() for point in occurrence}

    def cost(self):
        return len(self.pattern) + len(self.translators) - 1

    def ratio(self):
        return Fraction(len(self.covered()), self.cost())

    def conjugate(self):
        return Tec([add(self.pattern[0], v) for v in self.translators], list(shape(self.pattern)))

    def without_redundant(self):
        holders = {point: [] for point in self.covered()}
        for v in self.translators:
            for point in self.occurrence(v):
                holders[point].append(v)
        spare = {v for v in self.translators if all(holders[p] != [v] for p in self.occurrence(v))}
        marked = {max(vectors) for vectors in holders.values() if spare.issuperset(vectors)}
        return Tec(self.pattern, [v for v in self.translators if v not in spare - marked])


def widened(occurrence, points, mode):
    if mode == "raw":
        return occurrence
    segment = [point for point in points if occurrence[0][0] <= point[0] <= occurrence[-1][0]]
    pitches = sorted(pitch for _, pitch in occurrence)
    return [p for p in segment if mode == "segment" or pitches[0] <= p[1] <= pitches[-1]]


def merit(tec, occurrences, points):
    size, pitches = len(tec.pattern), [pitch for _, pitch in tec.pattern]
    compactness = max(Fraction(size, len(widened(o, points, "bb"))) for o in occurrences)
    width = tec.pattern[-1][0] - tec.pattern[0][0]
    area = width * (max(pitches) - min(pitches))
    return tec.ratio(), compactness, len(tec.covered()), size, -width, -area


def all_tecs(points):
    mtps, shapes, present = {}, {}, set(points)
    for a, b in combinations(points, 2):
        mtps.setdefault(subtract(b, a), []).append(a)
    for pattern in mtps.values():
        shapes.setdefault(shape(pattern), pattern)
    tecs = []
    for pattern in shapes.values():
        vectors = [subtract(point, pattern[0]) for point in points]
        tecs.append(
            Tec(pattern, [v for v in vectors if all(add(p, v) in present for p in pattern)])
        )
    return tecs


def siatec(points, settings):
    tecs = [t for t in all_tecs(points) if len(t.pattern) > 1 and t.ratio() >= settings.min_ratio]
    return sorted(tecs, key=Tec.ratio, reverse=True)


def one_pass(tecs, surplus):
    taken, covered = [], set()
    for tec in tecs:
        if len(tec.covered() - covered) >= tec.cost() + surplus:
            taken.append(tec)
            covered |= tec.covered()
    return taken, covered


def siatec_cs(points, _):
    tecs = sorted(all_tecs(points), key=lambda t: merit(t, [t.pattern], points), reverse=True)
    return one_pass(tecs, 2)[0]


def meredith_candidates(points, settings):
    """Pairs of a candidate and its conjugate."""
    tecs = sorted(all_tecs(points), key=lambda tec: (len(tec.pattern), shape(tec.pattern)))
    trim = Tec.without_redundant if settings.remove_redundant else lambda tec: tec
    return [(trim(tec), trim(tec.conjugate())) for tec in tecs]


def reported(tecs, settings):
    tecs = [tec for tec in tecs if len(tec.pattern) >= settings.min_notes]
    return tecs if any(len(tec.translators) > 1 for tec in tecs) else []


def cosiatec(points, settings):
    left, output = points, []
    while left:
        tried = [Tec(left, [(0, 0)])]
        for tec, conjugate in meredith_candidates(left, settings):
            tried += [conjugate, tec] if len(tec.pattern) > 1 else []
        output.append(max(tried, key=lambda tec: merit(tec, tec.occurrences(), points)))
        left = sorted(set(left) - output[-1].covered())
    return reported(output, settings)


def siatec_compress(points, settings):
    pairs = meredith_candidates(points, settings)
    tecs = [pair[side] for side in (0, 1) for pair in pairs]
    tecs.sort(key=lambda tec: merit(tec, tec.occurrences(), points), reverse=True)
    taken, covered = one_pass(tecs, 0)
    left = sorted(set(points) - covered)
    return reported([*taken, Tec(left, [(0, 0)])] if left else taken, settings)
