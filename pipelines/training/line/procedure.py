"""Trains the learned method: an ensemble for each fold, and one for new scores."""

from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean

import msgspec
import numpy as np

from mnid.line.ensemble import LineFilter, Member
from mnid.metrics import note_metrics
from mnid.resources import fold_path
from mnid.training.loop import check_hardware
from mnid.training.runs import claim, digest, exclusive, on_first_process, report
from pipelines.datasets import Piece, load_dataset
from pipelines.training.folds import splits_of
from pipelines.training.line.fitting import EnsembleSettings, HeldOut, fit_ensemble
from rpd.learned.inner_voices import PlainMotif, with_inner_voices
from rpd.learned.ranked import confident, covered
from rpd.melody.copies import without_doublings
from rpd.metrics import Metrics, evaluate
from scoreio.errors import ParameterError
from scoreio.files import write_whole

_THRESHOLDS = np.arange(20, 51, 2) / 100
_WHOLE_PIECES = ("given", "printed", "bare")


class LearnedProcedure(EnsembleSettings, frozen=True, kw_only=True):
    """A config with ``procedure: learned``.

    Weights go to ``out/foldK.safetensors``, and those trained on every piece to
    ``out/all.safetensors``. With ``folds: false`` only the latter are made.
    """

    out: Path
    dataset: str = "bps-motif"
    folds: bool = True
    data_dir: Path | None = None

    def run(self, fold: int | None) -> None:
        """Train whichever ensembles are not finished: one fold's, or all."""
        check_hardware(self.hardware)
        pieces = load_dataset(self.dataset, self.data_dir)
        splits = splits_of(pieces, self.dataset, fold)
        if fold is None:
            self.train(pieces, None)
        for split in splits if self.folds or fold is not None else ():
            self.train(split.training + split.validation, split.fold)

    def train(self, pieces: Sequence[Piece], fold: int | None) -> None:
        """Fit every stage and threshold of one ensemble on ``pieces`` alone."""
        by_music = {piece.score.fingerprint(): piece for piece in pieces if len(piece.truth)}
        pieces = sorted(by_music.values(), key=lambda piece: piece.name)
        if not 2 <= self.members <= len(pieces):
            raise ParameterError(f"members must be from 2 to the {len(pieces)} annotated pieces")
        weights = fold_path(self.out, fold)
        run_dir = weights.with_suffix("")
        recipe = {
            "version": 1,
            "settings": [self.members, self.network, self.fit, self.scorer_fit],
            "pieces": sorted(by_music),
            "labels": digest(
                np.concatenate(
                    (p.truth.notes, p.truth.occurrence_offsets, p.truth.pattern_offsets)
                ).tobytes()
                for p in pieces
            ),
        }
        with exclusive(run_dir, self.hardware):
            claim(run_dir / "recipe.json", recipe)
            if weights.exists():
                report(f"{weights}: already trained")
                return
            members, held_out = fit_ensemble(pieces, self, run_dir)
            seen = {key: piece.name for key, piece in by_music.items()}
            on_first_process(lambda: self._save(members, held_out, seen, weights))

    def _save(
        self, members: list[Member], held_out: list[HeldOut], seen: dict[str, str], path: Path
    ) -> None:
        whole = [each for each in held_out if each.arrangement in _WHOLE_PIECES]
        threshold = _best_threshold(_note_f1, whole)
        least = _best_threshold(lambda each, x: _metrics(each, x).three_layer.f1, whole)
        scores = {
            name: _mean_scores(
                [each for each in held_out if each.arrangement == name], threshold, least
            )
            for name in dict.fromkeys(each.arrangement for each in held_out)
        }
        text = msgspec.json.encode({"version": 1, "inner_f1": scores})
        write_whole(path.with_suffix(".json"), msgspec.json.format(text))
        LineFilter(members, threshold, least).save(path, seen)
        report(f"{path}: inner cross-validation {scores['given']}")


def _best_threshold(score: Callable[[HeldOut, float], float], held_out: list[HeldOut]) -> float:
    """The top of a parabola through the scores, which are too noisy to take the best of."""
    means = [fmean(score(each, threshold) for each in held_out) for threshold in _THRESHOLDS]
    smooth = np.polynomial.Polynomial.fit(_THRESHOLDS, means, 2)
    return float(_THRESHOLDS[smooth(_THRESHOLDS).argmax()])


def _note_f1(each: HeldOut, threshold: float) -> float:
    return note_metrics(each.piece.labels, each.probability >= threshold).f1


def _metrics(each: HeldOut, least_confidence: float) -> Metrics:
    usual = confident(each.motifs, least_confidence)
    score = each.piece.score
    plain = [PlainMotif(x.occurrences.rows(), x.prototype, x.confidence) for x in usual]
    found = with_inner_voices(score, plain, covered(usual, len(score)))
    return evaluate(each.piece.truth, without_doublings(score, found), score)


def _mean_scores(held_out: list[HeldOut], threshold: float, least: float) -> dict[str, float]:
    metrics = [_metrics(each, least) for each in held_out]
    scores = {"notes": fmean(_note_f1(each, threshold) for each in held_out)} | {
        name: fmean(getattr(each, name).f1 for each in metrics)
        for name in ("establishment", "occurrence", "three_layer")
    }
    return {name: round(value, 3) for name, value in scores.items()}
