"""Pre-trains a MidiBERT encoder on a folder of scores."""

from collections.abc import Mapping
from pathlib import Path
from statistics import fmean
from typing import Annotated

import numpy as np
import torch
from msgspec import Meta

from mnid.checkpoint import save_checkpoint
from mnid.midibert.masking import MaskedMidiBert
from mnid.training.loop import check_hardware, fit
from mnid.training.models import ENCODER, MidiBertModel
from mnid.training.runs import claim, digest, exclusive, on_first_process, report
from mnid.training.settings import FitSettings, Hardware, Settings
from pipelines.training.unlabelled import load_unlabelled
from scoreio.errors import ParameterError
from scoreio.score import Score


class PreTrainingProcedure(Settings, frozen=True):
    """A config with ``procedure: pre-training``. It writes ``out/encoder.safetensors``."""

    out: Path
    scores: str
    model: MidiBertModel
    drawn_share: Annotated[float, Meta(gt=0, lt=1)] = 0.15
    held_out_share: Annotated[float, Meta(ge=0, lt=1)] = 0.15
    fit: FitSettings = FitSettings()
    hardware: Hardware = Hardware()
    data_dir: Path | None = None

    def run(self, fold: int | None) -> None:
        """Train the encoder, unless that is done. All folds share it."""
        if fold is not None:
            raise ParameterError("pre-training has no folds; leave out --fold")
        check_hardware(self.hardware)
        scores = load_unlabelled(self.scores, self.data_dir)
        with exclusive(self.out, self.hardware):
            self._train(scores, self.out / "encoder.safetensors")

    def _train(self, scores: Mapping[str, Score], weights: Path) -> None:
        seen = {score.fingerprint(): name for name, score in scores.items()}
        recipe = {
            "version": 1,
            "model": self.model,
            "fit": self.fit,
            "shares": [self.drawn_share, self.held_out_share],
            "pieces": digest(map(str.encode, seen)),
        }
        claim(self.out / "recipe.json", recipe)
        if weights.exists():
            report(f"{weights}: already trained")
            return

        torch.manual_seed(self.fit.seed)
        network = MaskedMidiBert(self.model, self.drawn_share)
        pieces = [network.examples(score) for score in scores.values()]
        generator = np.random.default_rng(self.fit.seed)
        generator.shuffle(pieces)
        held_out = int(self.held_out_share * len(pieces))
        validation, training = (
            [window for piece in part for window in piece]
            for part in (pieces[:held_out], pieces[held_out:])
        )
        size = self.fit.batch_size
        batches = [
            network.collate(validation[first : first + size], generator)
            for first in range(0, len(validation), size)
        ]

        def minus_loss(network: MaskedMidiBert) -> float:
            device = network.heads.weight.device
            return -fmean(network.loss([x.to(device) for x in batch]).item() for batch in batches)

        validate = minus_loss if batches else None
        fit(network, training, network.collate, self.fit, self.out, validate, self.hardware)
        on_first_process(
            lambda: save_checkpoint(weights, network.encoder, ENCODER, self.model, seen=seen)
        )
        report(f"{weights}: trained on {len(pieces)} pieces")
