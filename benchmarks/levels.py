"""The figures for voices, themes and sections: ``python -m benchmarks.levels``.

JKU-PDD's are for the settings that are best on the other four pieces, in all three versions,
and on generated pieces, which count as much.
"""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import product
from pathlib import Path

import numpy as np

import motivic
from benchmarks.commands import EXAMPLE, USUAL_NOTES, write_sonatas
from benchmarks.planted import Layout, fugue, sonata
from benchmarks.timing import cpu_seconds, loop_seconds
from pipelines.datasets import Piece, find_data, load_dataset
from pipelines.datasets.variants import bare
from pipelines.evaluation.top_line import cut_to_top_line
from pipelines.fit_estimators import corpus_scores
from rpd.levels import Settings, discover_levels
from rpd.metrics import evaluate
from scoreio.patterns import Patterns
from scoreio.score import Score
from scoreio.voices import voice_lines

DATASETS = ("jku-pdd-poly", "jku-pdd-mono", "jku-pdd")
LEVELS = ("theme", "section")
GRID = [Settings(*each) for each in product((8, 12, 16), (0.45, 0.6, 0.75), (0.15, 0.22, 0.3))]
LAYOUTS: tuple[Layout, ...] = ("parts", "keyboard", "bare")

SEEDS, SEEDS_FOR_CHOOSING = range(100, 140), range(200, 212)


def scores(piece: Piece, settings: Settings, top_line: bool = False) -> tuple[float, float]:
    patterns = discover_levels(piece.score, LEVELS, settings)
    if top_line:
        patterns = cut_to_top_line(patterns, piece.score)
    metrics = evaluate(piece.truth, patterns, piece.score)
    return metrics.establishment.f1, metrics.three_layer.f1


def precision_and_recall(found: Sequence[np.ndarray], true: Sequence[np.ndarray]) -> list[float]:
    """The mean cardinality score of each occurrence with its best match, from either side."""
    shared = [[len(np.intersect1d(a, b)) / max(len(a), len(b)) for b in true] for a in found]
    return [np.max(shared, axis).mean() for axis in (1, 0)] if len(found) else [0, 0]


@cache
def generated_pieces() -> list[Piece]:
    pieces = []
    for seed, compose in product(SEEDS_FOR_CHOOSING, (fugue, sonata)):
        score, planted = compose(seed, LAYOUTS[seed % len(LAYOUTS)])
        truth = Patterns.from_lists(planted.values())
        pieces.append(Piece(f"{compose.__name__} {seed}", score, truth, truth.covered(len(score))))
    return pieces


def leave_one_out() -> None:
    # The labels of `jku-pdd` are melodies, so it is scored as by `crossval --top-line`.
    pieces = [[(p, name == "jku-pdd") for p in load_dataset(name)] for name in DATASETS]
    table = np.array([[[scores(p, x, cut) for p, cut in each] for each in pieces] for x in GRID])
    by_piece = table.mean(axis=(1, 3))
    generated = np.array([np.mean([scores(p, each) for p in generated_pieces()]) for each in GRID])
    others = (by_piece.sum(axis=1, keepdims=True) - by_piece) / (by_piece.shape[1] - 1)
    chosen = (others + generated[:, None]).argmax(axis=0)
    held_out = table[chosen, :, np.arange(len(chosen))].mean(axis=0)
    print("best with all five:", GRID[(by_piece.mean(axis=1) + generated).argmax()])
    print("chosen without each:", *(GRID[at] for at in chosen), sep="\n  ")
    for at, name in enumerate(DATASETS):
        shipped, worst = table[GRID.index(Settings()), at].mean(0), table[:, at].mean(1).min(0)
        figures = {"held out": held_out[at], "shipped": shipped, "worst setting": worst}
        print(name, *(f"{label} {each.round(3)}" for label, each in figures.items()), sep=", ")


def bach_subject() -> None:
    piece = load_dataset(DATASETS[0])[0]
    for name, score in {"with staves": piece.score, "bare": bare(piece).score}.items():
        first = discover_levels(score, ["theme"]).take([0])
        found = evaluate(piece.truth.take([0]), first, score).occurrence
        print(f"fugue subject, {name}: precision {found.precision:.3f}, recall {found.recall:.3f}")


def planted_pieces() -> None:
    for layout in LAYOUTS:
        rows = []
        for score, planted in (fugue(seed, layout) for seed in SEEDS):
            themes = [*discover_levels(score, ["theme"]), [], []]
            rows.append(list(map(precision_and_recall, themes, planted.values())))
        print(f"fugues, {layout}: subject, counter-subject", *np.mean(rows, axis=0).round(2))
    for layout, repeated in product(LAYOUTS[1:], (False, True)):
        best = []
        for score, planted in (sonata(seed, layout, repeated=repeated) for seed in SEEDS):
            patterns = discover_levels(score, LEVELS)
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
    leave_one_out()
    bach_subject()
    planted_pieces()
    voice_separation()
    speed()
