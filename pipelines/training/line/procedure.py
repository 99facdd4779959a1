"""Trains the learned method: an ensemble for each fold, and one for new scores."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import msgspec
import numpy as np

from mnid.line.ensemble import LineFilter, Member
from mnid.metrics import note_metrics
from mnid.resources import fold_path
from mnid.training.loop import check_hardware
from mnid.training.runs import claim, exclusive, on_first_process, report
from pipelines.datasets import load_dataset
from pipelines.training.line.fitting import EnsembleSettings, HeldOut, fit_network, fit_scorers
from pipelines.training.line.sources import TrainingPiece, TrainingSource
from rpd.learned.ranked import confident
from rpd.melody.found import as_patterns
from rpd.metrics import Metrics, evaluate
from scoreio.errors import ParameterError
from scoreio.files import write_whole

_THRESHOLDS = np.arange(16, 51, 2) / 100
_WHOLE_PIECES = ("given", "printed", "bare")


class LearnedProcedure(EnsembleSettings, frozen=True, kw_only=True):
    """A config with ``procedure: learned``.

    Weights go to ``out/foldK.safetensors``, and those trained on every piece to
    ``out/all.safetensors``. With ``folds: false`` only the latter are made.
    """

    out: Path
    dataset: str | list[TrainingSource] = "bps-motif"
    folds: bool = True
    data_dir: Path | None = None

    def run(self, fold: int | None) -> None:
        """Train whichever ensembles are not finished: one fold's, or all."""
        check_hardware(self.hardware)
        sources = [TrainingSource(self.dataset)] if isinstance(self.dataset, str) else self.dataset
        pieces = [each for x in sources for each in x.pieces(load_dataset(x.name, self.data_dir))]
        folds = sorted({each.fold for each in pieces})
        if fold not in (None, *folds):
            raise ParameterError(f"there is no fold {fold}; the folds are 0 to {folds[-1]}")
        for tested in [fold, *folds] if fold is None and self.folds else [fold]:
            taken = {each.fingerprint for each in pieces if each.fold == tested}
            self.train([each for each in pieces if each.fingerprint not in taken], tested)

    def train(self, pieces: Sequence[TrainingPiece], fold: int | None) -> None:
        """Fit every stage and threshold of one ensemble on ``pieces`` alone."""
        pieces = list({each.fingerprint: each for each in pieces if each.samples}.values())
        groups = self._groups(pieces)
        weights = fold_path(self.out, fold)
        run_dir = weights.with_suffix("")
        settings = [self.members, self.network, self.fit, self.scorer_fit, self.dataset]
        with exclusive(run_dir, self.hardware):
            identities = sorted((each.identity for each in pieces), key=lambda each: each[0])
            claim(run_dir / "recipe.json", {"version": 2, "settings": settings, "data": identities})
            if weights.exists():
                report(f"{weights}: already trained")
                return
            # Without `members`, one more network leaves nothing out.
            networks = [
                fit_network([x for x in pieces if x not in group], self, self.out / "networks")
                for group in (groups if self.members else [*groups, []])
            ]
            members, held_out = fit_scorers(networks, groups, self, run_dir)
            seen = {each.fingerprint: each.piece.name for each in pieces}
            on_first_process(lambda: _save(members, held_out, seen, weights))

    def _groups(self, pieces: Sequence[TrainingPiece]) -> list[list[TrainingPiece]]:
        """The pieces dealt among the ``members``, or else as their datasets' folds have them."""
        groups = defaultdict(list)
        for index, each in enumerate(sorted(pieces, key=lambda x: (x.source.name, x.piece.name))):
            groups[index % self.members if self.members else each.fold].append(each)
        if len(groups) < 2:
            raise ParameterError(
                "training needs two members, and two pieces with motifs that recur"
            )
        return [groups[key] for key in sorted(groups)]


def _save(members: list[Member], held_out: list[HeldOut], seen: dict[str, str], path: Path) -> None:
    """Choose the two thresholds, and write the weights with their inner scores beside them."""

    @cache
    def of_best(each: HeldOut, count: int) -> Metrics:
        found = as_patterns(each.motifs[:count])
        return evaluate(each.sample.piece.truth, found, each.sample.piece.score)

    def metrics(each: HeldOut, least_confidence: float) -> Metrics:
        return of_best(each, len(confident(each.motifs, least_confidence)))

    def note_f1(each: HeldOut, threshold: float) -> float:
        return note_metrics(each.sample.piece.labels, each.probability >= threshold).f1

    whole = [each for each in held_out if each.sample.arrangement in _WHOLE_PIECES] or held_out
    threshold = _best_threshold(note_f1, whole)
    least = _best_threshold(lambda each, x: metrics(each, x).three_layer.f1, whole)
    rows = defaultdict(list)
    for each in held_out:
        found = metrics(each, least)
        f1 = found.establishment.f1, found.occurrence.f1, found.three_layer.f1
        rows[f"{each.source.name}, {each.sample.arrangement}"].append(
            (note_f1(each, threshold), *f1)
        )
    names = "notes", "establishment", "occurrence", "three_layer"
    scores = {
        kind: dict(zip(names, np.mean(rows[kind], axis=0).round(3).tolist(), strict=True))
        for kind in sorted(rows)
    }
    text = msgspec.json.encode({"version": 2, "inner_f1": scores})
    write_whole(path.with_suffix(".json"), msgspec.json.format(text))
    LineFilter(members, threshold, least).save(path, seen)
    for kind in (kind for kind in scores if kind.endswith("given")):
        report(f"{path}: inner cross-validation on {kind}: {scores[kind]}")


def _best_threshold(score: Callable[[HeldOut, float], float], held_out: list[HeldOut]) -> float:
    """The top of a parabola through the scores, which are too noisy to take the best of."""
    means = [sum(each.weight * score(each, x) for each in held_out) for x in _THRESHOLDS]
    smooth = np.polynomial.Polynomial.fit(_THRESHOLDS, means, 2)
    return float(_THRESHOLDS[smooth(_THRESHOLDS).argmax()])
