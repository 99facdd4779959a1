"""The figures for voices, themes and sections: ``python -m benchmarks.levels``."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np

import motivic
from benchmarks.commands import EXAMPLE, USUAL_NOTES, write_sonatas
from benchmarks.planted import Layout, fugue, sonata
from benchmarks.timing import cpu_seconds, loop_seconds
from pipelines.datasets import find_data, load_dataset
from pipelines.datasets.variants import bare
from pipelines.fit_estimators import corpus_scores
from pipelines.learned import shipped_theme_model
from pipelines.training.themes.classical import classical_pieces
from rpd.levels import discover_levels
from rpd.metrics import evaluate
from scoreio.patterns import Level, Patterns
from scoreio.score import Score
from scoreio.voices import voice_lines

LEVELS = ("theme", "section")
LAYOUTS: tuple[Layout, ...] = ("parts", "keyboard", "bare")
SEEDS = range(100, 140)


def levels_of(score: Score, levels: Sequence[Level] = LEVELS) -> Patterns:
    return discover_levels(score, levels, shipped_theme_model().scorers)


def precision_and_recall(found: Sequence[np.ndarray], true: Sequence[np.ndarray]) -> list[float]:
    """The mean cardinality score of each occurrence with its best match, from either side."""
    shared = [[len(np.intersect1d(a, b)) / max(len(a), len(b)) for b in true] for a in found]
    return [np.max(shared, axis).mean() for axis in (1, 0)] if len(found) else [0, 0]


def bach_subject() -> None:
    piece = load_dataset("jku-pdd-poly")[0]
    for name, score in {"with staves": piece.score, "bare": bare(piece).score}.items():
        first = levels_of(score, ["theme"]).take([0])
        found = evaluate(piece.truth.take([0]), first, score).occurrence
        print(f"fugue subject, {name}: precision {found.precision:.3f}, recall {found.recall:.3f}")


def classical_themes() -> None:
    """Each piece with the weights that never saw its fold."""
    f1 = []
    for piece in classical_pieces():
        found = discover_levels(piece.score, ["theme"], shipped_theme_model(piece.fold).scorers)
        f1.append(evaluate(piece.truth, found, piece.score).three_layer.f1)
    print("classical themes: whole, melody alone", np.reshape(f1, (-1, 2)).mean(axis=0).round(3))


def planted_pieces() -> None:
    for layout in LAYOUTS:
        rows = []
        for score, planted in (fugue(seed, layout) for seed in SEEDS):
            themes = [*levels_of(score, ["theme"]), [], []]
            rows.append(list(map(precision_and_recall, themes, planted.values())))
        print(f"fugues, {layout}: subject, counter-subject", *np.mean(rows, axis=0).round(2))
    for layout, repeated in product(LAYOUTS[1:], (False, True)):
        best = []
        for score, planted in (sonata(seed, layout, repeated=repeated) for seed in SEEDS):
            patterns = levels_of(score, LEVELS)
            best.append(
                [max(min(precision_and_recall(p, t)) for p in patterns) for t in planted.values()]
            )
        print(f"sonatas, {layout}, {repeated=}: {', '.join(planted)}", np.mean(best, 0).round(2))


def voice_separation() -> None:
    """With the staves of the corpus's test quartets and trio sonatas hidden."""
    for scoring in ("string quartet", "chamber"):
        f1 = []
        for score in corpus_scores(find_data("corpus"), "test", scoring):
            true, found = (
                _links(each) for each in (score, replace(score, estimated=frozenset({"staves"})))
            )
            f1.append(2 * len(true & found) / (len(true) + len(found)))
        print(f"voices, {scoring} ({len(f1)} pieces): F1 of neighbouring notes {np.mean(f1):.3f}")


def _links(score: Score) -> set[tuple[int, int]]:
    lines = voice_lines(score)
    joined = np.flatnonzero(~lines.is_last)
    return set(zip(lines.row[joined].tolist(), lines.row[joined + 1].tolist(), strict=True))


def speed() -> None:
    with tempfile.TemporaryDirectory() as folder:
        sizes = (USUAL_NOTES, 10 * USUAL_NOTES)
        for path in (
            EXAMPLE,
            *(write_sonatas(Path(folder) / f"{size}.csv", size) for size in sizes),
        ):
            score = motivic.load(path)
            default, every = (
                cpu_seconds(partial(motivic.discover, score, level=level), 2) / loop_seconds()
                for level in ("motif", "all")
            )
            print(f"{len(score):,} notes: default {default:.3f} L, all levels {every:.3f} L")


if __name__ == "__main__":
    bach_subject()
    classical_themes()
    planted_pieces()
    voice_separation()
    speed()
