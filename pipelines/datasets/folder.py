"""A user's own dataset: scores, each beside an annotation of the same name."""

import warnings
from pathlib import Path

from mnid.resources import FOLD_COUNT
from pipelines.datasets.piece import Piece, Review
from pipelines.inputs import scores_in, stem_of
from scoreio.analysis import Analysis
from scoreio.errors import InputError
from scoreio.load import ANALYSIS_EXTENSIONS, load_analysis, load_score
from scoreio.patterns import Patterns


def load_folder(folder: Path) -> list[Piece]:
    """Every score under ``folder``, dealt into the folds in turn, in order of path."""
    paths: dict[str, Path] = {}
    for path in scores_in(folder):
        if (other := paths.setdefault(stem_of(path).casefold(), path)) != path:
            raise InputError(f"{path}: {other} has the same name; each piece needs its own")
    return [_read_piece(path, index % FOLD_COUNT) for index, path in enumerate(paths.values())]


def _read_piece(path: Path, fold: int) -> Piece:
    name = stem_of(path)
    candidates = [path.with_name(name + extension) for extension in ANALYSIS_EXTENSIONS]
    annotations = [candidate for candidate in candidates if candidate.is_file()]
    if len(annotations) != 1:
        raise InputError(
            f"{path}: needs one annotation beside it, {name}.json or {name}.txt, "
            f"and has {'both' if annotations else 'neither'}"
        )
    score = load_score(path)
    analysis = load_analysis(annotations[0], score)
    if not len(analysis.patterns):
        warnings.warn(f"{annotations[0]}: has no patterns, so its piece scores 0", stacklevel=1)
    truth = analysis.patterns.take(range(len(analysis.patterns)))
    return Piece(name, score, truth, truth.covered(len(score)), fold, _review(analysis, truth))


def _review(analysis: Analysis, truth: Patterns) -> Review | None:
    """A motif that was confirmed as a whole vouches for its prototype."""
    if not analysis.settings.get("method"):
        return None
    accepted, details = [], []
    for occurrences, each in zip(truth, truth.details, strict=False):
        judged = {at for at, status in enumerate(each.statuses) if status != "found"}
        if judged := judged | ({each.prototype} if each.status != "found" else set()):
            accepted.append([occurrences[at] for at in sorted(judged)])
            details.append(each)
    return Review(Patterns.from_lists(accepted, details), analysis.rejected or truth.take([]))
