"""Trains one network on one fold, unless that is already done."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from statistics import fmean

import msgspec
import numpy as np
import torch

from mnid.checkpoint import checkpoint_paths, load_checkpoint, load_filter, save_checkpoint
from mnid.metrics import note_metrics
from mnid.network import NoteNetwork, build_network
from mnid.protocol import NoteFilter, Provenance, motif_notes
from mnid.resources import fold_path
from mnid.training.loop import RESUME_FILE, fit
from mnid.training.models import AnyModel, UserModel
from mnid.training.runs import claim, digest, exclusive, on_first_process, report
from mnid.training.settings import FitSettings, Hardware, Settings, Share
from mnid.user_network import UserNetwork
from pipelines.datasets import Piece
from pipelines.registry import make_module, trained_network
from pipelines.training.folds import Split
from scoreio.arrays import Mask
from scoreio.errors import ParameterError
from scoreio.files import write_whole
from scoreio.networks.checkpoint import Checkpoint
from scoreio.score import Score


class Training(Settings, frozen=True):
    """The keys of a config that every step shares. ``init`` names weights to start from."""

    out: Path
    model: AnyModel
    init: str | None = None
    fit: FitSettings = FitSettings()
    threshold: Share = 0.5
    hardware: Hardware = Hardware()
    data_dir: Path | None = None


@dataclass(frozen=True)
class Labelled:
    """Scores and their labels by name, with the labels' makers and the pieces that those saw."""

    scores: Mapping[str, Score] = field(default_factory=dict)
    labels: Mapping[str, Mask] = field(default_factory=dict)
    makers: Provenance = field(default_factory=Provenance)


def train_fold(training: Training, split: Split, folder: Path, extra: Labelled) -> None:
    """Write ``foldK.safetensors`` and its scores, from the fold's pieces and the ``extra`` ones."""
    weights, run_dir = fold_path(folder, split.fold), folder / f"fold{split.fold}"
    network, start = starting_network(training, split)
    pieces = [(piece.score, piece.labels) for piece in split.training]
    pieces += [(extra.scores[name], labels) for name, labels in extra.labels.items()]
    seen = {**(start.header.seen if start else {}), **extra.makers.seen}
    seen |= {extra.scores[name].fingerprint(): name for name in extra.labels}
    seen |= {piece.score.fingerprint(): piece.name for piece in split.training + split.validation}
    _refuse_leak(seen, split, "a teacher")
    recipe = {
        "version": 1,
        "model": training.model,
        "init": start and start.sha256,
        "fit": training.fit,
        "threshold": training.threshold,
        "pieces": digest(score.fingerprint().encode() for score, _ in pieces),
        "labels": digest(piece.labels.tobytes() for piece in split.training + split.validation),
        "pseudo_labels": sorted(extra.makers.weights.values()),
    }
    with exclusive(run_dir, training.hardware):
        claim(run_dir / "recipe.json", recipe)
        if weights.exists() and weights.with_suffix(".json").exists():
            report(f"{weights}: already trained")
            return
        generator = np.random.default_rng(training.fit.seed)
        examples = [each for piece in pieces for each in network.examples(*piece, generator)]

        def validate(network: NoteNetwork) -> float:
            return _pooled_f1(network, split.validation, training.threshold)

        fit(network, examples, network.collate, training.fit, run_dir, validate, training.hardware)

        def save() -> None:
            model, threshold = network.model, training.threshold
            save_checkpoint(weights, network, model.kind(), model, threshold=threshold, seen=seen)
            _write_scores(trained_filter(training, weights), weights, split)
            (run_dir / RESUME_FILE).unlink()

        on_first_process(save)


def starting_network(training: Training, split: Split) -> tuple[NoteNetwork, Checkpoint | None]:
    """The network before training, and the checkpoint that it starts from, if any."""
    torch.manual_seed(training.fit.seed)
    if training.init is None:
        return _new_network(training.model), None
    (path,) = checkpoint_paths(training.init, split.fold)
    start = load_checkpoint(path)
    network = _new_network(training.model.suited_to(start.header.hyperparameters))
    network.start_from(start)
    _refuse_leak(start.header.seen, split, str(path))
    return network, start


def trained_filter(training: Training, weights: Path) -> NoteFilter:
    """What a step of this training saved. A user's class is the one that the config names."""
    model, device = training.model, training.hardware.accelerator
    if isinstance(model, UserModel):
        return trained_network(model.network, weights, None, device)
    return load_filter(weights, device=device)


def _new_network(model: AnyModel) -> NoteNetwork:
    if isinstance(model, UserModel):
        return UserNetwork(model, partial(make_module, model.network))
    return build_network(model)


def _refuse_leak(seen: Mapping[str, str], split: Split, learner: str) -> None:
    for piece in split.test:
        if piece.score.fingerprint() in seen:
            raise ParameterError(
                f"{learner} learnt from {piece.name}, which fold {split.fold} tests"
            )


def _pooled_f1(network: NoteNetwork, pieces: Sequence[Piece], threshold: float) -> float:
    logits = torch.cat([network.quick_logits(piece.score) for piece in pieces])
    labels = np.concatenate([piece.labels for piece in pieces])
    return note_metrics(labels, logits.sigmoid().numpy() >= threshold).f1


def _write_scores(trained: NoteFilter, weights: Path, split: Split) -> None:
    """Score the weights as they were saved, piece by piece."""
    scores = {
        part: {
            piece.name: note_metrics(
                piece.labels, motif_notes(trained, trained.probabilities(piece.score))
            )
            for piece in pieces
        }
        for part, pieces in (("validation", split.validation), ("test", split.test))
    }
    text = msgspec.json.encode({"version": 1, **scores})
    write_whole(weights.with_suffix(".json"), msgspec.json.format(text))
    means = (f"{part} F1 {fmean(m.f1 for m in each.values()):.3f}" for part, each in scores.items())
    report(f"{weights}: {', '.join(means)}")
