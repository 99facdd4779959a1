"""What each step of the learned method contributes, and how steady its results are.

Run ``python -m benchmarks.learned``, with BPS-Motif fetched. Each piece gets its own test fold's
weights.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import combinations

import numpy as np
from scipy.spatial.distance import squareform

import motivic
from mnid.checkpoint import load_filter
from pipelines.datasets import Piece, load_dataset
from rpd.learned.candidates import CandidatePassages
from rpd.learned.clusters import cluster_tree
from rpd.learned.evidence import follow_lines
from rpd.learned.segments import Segmentation
from rpd.metrics import evaluate
from scoreio.build import make_score
from scoreio.patterns import Patterns, PatternSet
from scoreio.score import Score

# For the steps that cannot choose their own number: chosen on fold 0's inner cross-validation.
GROUPS, CUT = 9, 0.5


def discovered(score: Score, fold: int | None) -> PatternSet:
    return motivic.discover(score, fold=fold).analysis.patterns


def early_steps(piece: Piece) -> dict[str, PatternSet]:
    """The results of stopping after step 1 and after step 2."""
    model = load_filter("line", piece.fold)
    candidates = CandidatePassages.of(follow_lines(piece.score, *model.read(piece.score)))
    figures = Segmentation.of(candidates, model.scorers["passage"](candidates.features()))
    similarity = squareform(model.scorers["pair"](figures.features())[:, 0])
    tree = cluster_tree(similarity, np.sqrt(figures.figure_weight))

    def weightiest(groups: np.ndarray) -> Patterns:
        groups = groups[groups[:, figures.figure].sum(axis=1) > 1]
        best = groups[np.argsort(-(groups @ figures.figure_weight))[:GROUPS]]
        return Patterns.from_lists(figures.segments[g[figures.figure]].rows() for g in best)

    return {
        "step 1: segments, equal figures grouped": weightiest(
            np.eye(figures.figure_count, dtype=bool)
        ),
        "step 2: variants grouped": weightiest(
            tree.members[(tree.cohesion >= CUT) & (tree.rival < CUT)]
        ),
    }


def occurrences(patterns: Iterable[list[np.ndarray]]) -> set[bytes]:
    return {rows.tobytes() for pattern in patterns for rows in pattern}


def changed(score: Score) -> dict[str, Score]:
    """Without its first bar, and with a new staff that doubles the first."""
    written, copied = score.written, np.flatnonzero(score.written.staff == 0)
    note = np.concatenate((np.arange(len(written.row)), copied))
    row, is_copy = written.row[note], np.arange(len(note)) >= len(written.row)

    def doubled(octaves: int) -> Score:
        return make_score(
            score.onset[row],
            written.duration[note],
            score.pitch[row] + 12 * octaves * is_copy,
            score.ticks_per_crotchet,
            morphetic=score.morphetic[row] + 7 * octaves * is_copy,
            staff=np.where(is_copy, len(score.staff_names), written.staff[note]),
            voice=written.voice[note],
            bars=score.bars,
        )

    bar = score.bars.index_at(score.onset)
    return {
        "motifs, doubled in unison": doubled(0),
        "motifs, doubled at the octave": doubled(1),
        "motifs, first bar cut": score.select(bar > bar[0]),
    }


def motifs_kept(score: Score, found: PatternSet, other: Score, fold: int | None) -> float:
    """The share of the motifs that have half their notes in one motif of the other score."""
    row = score.rows_at(other.onset, other.pitch)
    theirs = [row[np.concatenate(motif)] for motif in discovered(other, fold)]
    shares = [[np.isin(np.concatenate(motif), x).mean() for x in theirs] for motif in found]
    return float(np.mean(np.max(shares, axis=1) >= 0.5))


def steadiness(piece: Piece, found: PatternSet) -> dict[str, float]:
    """The share of occurrences that stay when the piece is moved, as given and as bare notes."""
    score, silence = piece.score, 3 * piece.score.bars.length[0]

    def bare(later: int = 0, higher: int = 0) -> Score:
        onset, pitch = score.onset + later, score.pitch + higher
        return make_score(onset, score.duration, pitch, score.ticks_per_crotchet)

    def kept(before: PatternSet, moved: Score) -> float:
        old = occurrences(before)
        return len(old & occurrences(discovered(moved, piece.fold))) / len(old)

    bars, plain = (
        replace(score.bars, start=score.bars.start + silence),
        discovered(bare(), piece.fold),
    )
    return {
        **{name: motifs_kept(score, found, x, piece.fold) for name, x in changed(score).items()},
        "transposed": kept(
            found, replace(score, pitch=score.pitch + 5, morphetic=score.morphetic + 3)
        ),
        "three empty bars first": kept(
            found, replace(score, onset=score.onset + silence, bars=bars)
        ),
        "bare, transposed and later": kept(plain, bare(silence, -3)),
    }


def most_shared(patterns: PatternSet) -> float:
    notes = [set(np.concatenate(pattern)) for pattern in patterns]
    return max(len(a & b) / min(len(a), len(b)) for a, b in combinations(notes, 2))


def main() -> None:
    scores, shares = defaultdict(list), defaultdict(list)
    for piece in load_dataset("bps-motif"):
        found = discovered(piece.score, piece.fold)
        for name, patterns in (early_steps(piece) | {"steps 3 and 4": found}).items():
            m = evaluate(piece.truth, patterns, piece.score)
            scores[name].append((m.establishment.f1, m.occurrence.f1, m.three_layer.f1))
        checks = steadiness(piece, found) | {"most notes shared by two motifs": most_shared(found)}
        for name, share in checks.items():
            shares[name].append(share)
    print("F1: establishment, occurrence, three-layer")
    for name, rows in scores.items():
        print(f"  {name}: {np.mean(rows, axis=0).round(3)}")
    print("Share, least, mean and greatest over pieces")
    for name, values in shares.items():
        print(f"  {name}: {min(values):.3f}, {np.mean(values):.3f}, {max(values):.3f}")


if __name__ == "__main__":
    main()
