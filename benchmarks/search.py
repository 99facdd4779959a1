"""How well and how fast `find` retrieves occurrences: ``python -m benchmarks.search``.

The query is each motif's first occurrence, which is left out of the scoring.
"""

import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np

import motivic
from benchmarks.commands import USUAL_NOTES, write_sonatas
from benchmarks.timing import cpu_seconds, loop_seconds
from pipelines.datasets import Piece, load_dataset
from pipelines.find import shipped_scorers
from rpd.search import DEFAULT_TOLERANCE, Match, Query, Texture, find_matches

HIT = 0.5
DATASETS = "bps-motif", "renaissance", "folk"

Search = Callable[[Piece, Texture, Query], list[Match]]

SEARCHES: dict[str, Search] = {
    "exact transposition": lambda piece, texture, query: exact_transpositions(texture, query),
    "strict forms (tolerance 0.1)": lambda piece, texture, query: find_matches(
        texture, query, shipped_scorers(piece.fold), 0.1
    ),
    "default": lambda piece, texture, query: find_matches(
        texture, query, shipped_scorers(piece.fold)
    ),
}


def exact_transpositions(texture: Texture, query: Query) -> list[Match]:
    """Every translation of the query's points, whatever their voices."""
    score = texture.score
    onset, pitch = (
        x[query.rows] - x[query.rows[0]] + x[:, None] for x in (score.onset, score.pitch)
    )
    rows = score.rows_at(onset.ravel(), pitch.ravel()).reshape(onset.shape)
    return [Match(each, 1) for each in rows[rows.min(axis=1) >= 0]]


def retrieval(matches: Sequence[Match], occurrences: Sequence[np.ndarray]) -> tuple[float, ...]:
    """Precision, recall and F1 of the occurrences after the first, and F1 of them all."""
    true = [set(rows.tolist()) for rows in occurrences]
    taken: set[int] = set()
    for match in matches:
        rows = set(match.rows.tolist())
        scores = {at: len(rows & each) / max(len(rows), len(each)) for at, each in enumerate(true)}
        free = [at for at, score in scores.items() if score >= HIT and at not in taken]
        taken.update(sorted(free, key=scores.__getitem__)[-1:])
    hits, found, wanted = len(taken - {0}), len(matches) - (0 in taken), len(true) - 1
    with_query = 2 * len(taken) / (len(matches) + len(true))
    return hits / max(found, 1), hits / wanted, 2 * hits / (found + wanted), with_query


def retrievals(piece: Piece, search: Search) -> list[tuple[float, ...]]:
    """The `retrieval` of each motif from its first occurrence."""
    texture = Texture(piece.score)
    motifs = [sorted(motif, key=lambda rows: rows[0]) for motif in piece.truth]
    found = [search(piece, texture, Query(piece.score, motif[0])) for motif in motifs]
    return list(map(retrieval, found, motifs))


def quality(dataset: str) -> None:
    pieces = load_dataset(dataset)
    for name, search in SEARCHES.items():
        by_piece = [retrievals(piece, search) for piece in pieces]
        precision, recall, f1, with_query = np.concatenate(by_piece).mean(axis=0)
        over_pieces = np.mean([np.mean(rows, axis=0)[2] for rows in by_piece])
        print(
            f"{dataset}, {name}: precision {precision:.3f}, recall {recall:.3f}, F1 {f1:.3f} "
            f"(mean over pieces {over_pieces:.3f}; counting the query {with_query:.3f})"
        )


def discovered() -> None:
    """How much of each motif that `discover` gives for BPS-Motif is found from its prototype."""
    counts: dict[float, list[tuple[float, int]]] = {DEFAULT_TOLERANCE: [], 0.8: [], 1: []}
    for piece in load_dataset("bps-motif")[::4]:
        texture, scorers = Texture(piece.score), shipped_scorers(piece.fold)
        for motif in motivic.discover(piece.score, fold=piece.fold):
            query = Query(piece.score, motif.prototype.rows)
            others = [each.rows for each in motif.occurrences if each is not motif.prototype]
            for tolerance, found in counts.items():
                matches = find_matches(texture, query, scorers, tolerance)
                found.append((retrieval(matches, [query.rows, *others])[1], len(others)))
    for tolerance, found in counts.items():
        recall, size = np.transpose(found)
        print(f"discovered motifs, tolerance {tolerance}: {np.average(recall, weights=size):.0%}")


def speed() -> None:
    """Of `motivic.find` on a loaded score, with passages of 1 to 8 bars and typed notes."""
    queries = ["G4 G4 G4 Eb4", "G4:1/2 G4 G4 Eb4:2", "C4:1/4 D E F G A B C", "3", "3-4", "3-10"]
    with tempfile.TemporaryDirectory() as folder:
        for notes in (USUAL_NOTES, 10 * USUAL_NOTES):
            score = motivic.load(write_sonatas(Path(folder) / "sonatas.csv", notes))
            times = [cpu_seconds(partial(motivic.find, score, query), 3) for query in queries]
            middle, worst = np.percentile(times, [50, 100]) / loop_seconds()
            print(f"{notes:,} notes: median {middle:.3f} L, worst {worst:.3f} L")


if __name__ == "__main__":
    for dataset in DATASETS:
        quality(dataset)
    discovered()
    speed()
