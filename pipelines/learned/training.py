"""The training procedure of the learned method: a panel for each fold, and one for new scores."""

from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean

import msgspec
import numpy as np

from mnid.checkpoint import save_checkpoint
from mnid.line.filter import KIND, panel_path
from mnid.line.panel import Panel, PanelShape
from mnid.metrics import note_metrics
from mnid.training.loop import check_hardware
from mnid.training.runs import claim, digest, exclusive, on_first_process, report
from pipelines.datasets import Piece, load_dataset
from pipelines.learned.fitting import PanelSettings, Trial, fit_panel
from pipelines.learned.motifs import reported
from pipelines.training.folds import splits_of
from rpd.learned.echoes import with_echoes
from rpd.metrics import Metrics, evaluate
from scoreio.errors import ParameterError
from scoreio.files import write_whole
from scoreio.patterns import Patterns

_THRESHOLDS = np.arange(20, 51, 2) / 100
_WHOLE_FORMS = ("given", "printed", "bare")


class LearnedProcedure(PanelSettings, frozen=True, kw_only=True):
    """A config with ``procedure: learned``.

    Weights go to ``out/foldK.safetensors``, and those trained on every piece to
    ``out/all.safetensors``. With ``folds: false`` only the latter are made.
    """

    out: Path
    dataset: str = "bps-motif"
    folds: bool = True
    data_dir: Path | None = None

    def run(self, fold: int | None) -> None:
        """Train whichever panels are not finished: one fold's, or all."""
        check_hardware(self.hardware)
        pieces = load_dataset(self.dataset, self.data_dir)
        splits = splits_of(pieces, self.dataset, fold)
        if fold is None:
            self.train(pieces, None)
        for split in splits if self.folds or fold is not None else ():
            self.train(split.training + split.validation, split.fold)

    def train(self, pieces: Sequence[Piece], fold: int | None) -> None:
        """Fit every stage and threshold of one panel on ``pieces`` alone."""
        by_music = {piece.score.fingerprint(): piece for piece in pieces if len(piece.truth)}
        pieces = sorted(by_music.values(), key=lambda piece: piece.name)
        if not 2 <= self.members <= len(pieces):
            raise ParameterError(f"members must be from 2 to the {len(pieces)} annotated pieces")
        weights = panel_path(self.out, fold)
        run_dir = weights.with_suffix("")
        recipe = {
            "version": 1,
            "settings": [self.members, self.network, self.fit, self.judge_fit],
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
            panel, trials = fit_panel(pieces, self, run_dir)
            seen = {key: piece.name for key, piece in by_music.items()}
            on_first_process(lambda: self._save(panel, trials, seen, weights))

    def _save(self, panel: Panel, trials: list[Trial], seen: dict[str, str], path: Path) -> None:
        whole = [trial for trial in trials if trial.form in _WHOLE_FORMS]
        threshold = _best_threshold(_note_f1, whole)
        least = _best_threshold(lambda trial, x: _metrics(trial, x).three_layer.f1, whole)
        shape = PanelShape(
            network=self.network,
            members=self.members,
            judges=panel.judge_sizes(),
            least_confidence=least,
        )
        scores = {
            form: _mean_scores([trial for trial in trials if trial.form == form], threshold, least)
            for form in dict.fromkeys(trial.form for trial in trials)
        }
        text = msgspec.json.encode({"version": 1, "inner_f1": scores})
        write_whole(path.with_suffix(".json"), msgspec.json.format(text))
        save_checkpoint(path, panel, KIND, shape, threshold=threshold, seen=seen)
        report(f"{path}: inner cross-validation {scores['given']}")


def _best_threshold(score: Callable[[Trial, float], float], trials: list[Trial]) -> float:
    """The top of a parabola through the scores, which are too noisy to take the best of."""
    means = [fmean(score(trial, threshold) for trial in trials) for threshold in _THRESHOLDS]
    smooth = np.polynomial.Polynomial.fit(_THRESHOLDS, means, 2)
    return float(_THRESHOLDS[smooth(_THRESHOLDS).argmax()])


def _note_f1(trial: Trial, threshold: float) -> float:
    return note_metrics(trial.piece.labels, trial.probability >= threshold).f1


def _metrics(trial: Trial, least_confidence: float) -> Metrics:
    usual = reported(trial.motifs, least_confidence)
    completed = with_echoes(usual, usual)
    found = Patterns.from_lists(rows for rows, _ in completed)
    return evaluate(trial.piece.truth, found, trial.piece.score)


def _mean_scores(trials: list[Trial], threshold: float, least: float) -> dict[str, float]:
    metrics = [_metrics(trial, least) for trial in trials]
    scores = {"notes": fmean(_note_f1(trial, threshold) for trial in trials)} | {
        name: fmean(getattr(each, name).f1 for each in metrics)
        for name in ("establishment", "occurrence", "three_layer")
    }
    return {name: round(value, 3) for name, value in scores.items()}
