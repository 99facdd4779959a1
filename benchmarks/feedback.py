"""What answering "find more" adds on BPS-Motif: ``python -m benchmarks.feedback``.

A simulated user makes a motif of each annotated one's first occurrence, and then sees only the top
proposal. They take it if it matches an annotated occurrence that is still missing. F1 is that of
`benchmarks.search`, without the first occurrence; each piece has weights that never saw it.
"""

import numpy as np

import motivic
from benchmarks.search import retrieval
from pipelines.datasets import Piece, load_dataset
from rpd.search import Match
from scoreio.analysis import Analysis
from scoreio.patterns import Patterns

REPORTED = [0, 5, 10]
DESIGN_FOLDS = (0, 1)


def answer_curves(piece: Piece, motif: list[np.ndarray]) -> list[list[float]]:
    """F1 after each number of answers; and the same if the first order of proposals is kept."""
    truth = sorted(motif, key=lambda rows: rows[0])
    if len(truth[0]) < 2:  # no search can start from one note, so it scores 0
        return [[0] * (REPORTED[-1] + 1)] * 2
    nothing = motivic.Result(Analysis(piece.score, Patterns.from_lists([])))
    editor = motivic.edit(nothing, fold=piece.fold)
    made = editor.create(truth[0])
    first_order = editor.find_more(made, REPORTED[-1])

    def scored(occurrences: list[motivic.Occurrence]) -> tuple[float, ...]:
        return retrieval([Match(each.rows, 1) for each in occurrences], truth)

    curves = []
    for is_learning in True, False:
        kept = list(made.occurrences)
        curves.append([scored(kept)[2]])
        for answers in range(REPORTED[-1]):
            for proposal in editor.find_more(made, 1) if is_learning else first_order[answers:][:1]:
                is_missing = scored([*kept, proposal])[1] > scored(kept)[1]
                kept += [proposal] * is_missing
                if is_learning:
                    (editor.confirm if is_missing else editor.reject)(made, proposal)
            curves[-1].append(scored(kept)[2])
    return curves


def main() -> None:
    motifs = [(piece, motif) for piece in load_dataset("bps-motif") for motif in piece.truth]
    is_design = np.isin([piece.fold for piece, _ in motifs], DESIGN_FOLDS)
    curves = np.array([answer_curves(*each) for each in motifs])[:, :, REPORTED]
    groups = {"all": curves, "design folds": curves[is_design], "other folds": curves[~is_design]}
    for name, chosen in groups.items():
        learning, fixed = chosen.mean(axis=0).round(3)
        print(f"{name} ({len(chosen)} motifs): {learning}; in the first order {fixed}")


if __name__ == "__main__":
    main()
