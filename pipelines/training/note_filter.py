"""Trains a note filter fold by fold, and then its students, as Wang et al. (2025) do.

1. Train MeloID.  2. Mark the melody of the unlabelled scores.  3. Train the teacher.
4. Let it label those scores (PL).  5. Keep the labels in the melody (MI).  6. Train a student.
"""

from pathlib import Path
from typing import Self

from msgspec.structs import replace

from mnid.checkpoint import checkpoint_paths
from mnid.resources import fold_path
from mnid.training.loop import check_hardware
from pipelines.datasets import load_dataset
from pipelines.datasets.mozart import released_pseudo_labels
from pipelines.training.config import load_procedure
from pipelines.training.folds import Split, splits_of
from pipelines.training.pseudo_labels import (
    PseudoLabelling,
    intersected,
    melody_labels,
    teacher_labels,
)
from pipelines.training.step import (
    Labelled,
    Training,
    starting_network,
    train_fold,
    trained_filter,
)
from pipelines.training.unlabelled import load_unlabelled
from scoreio.errors import ParameterError

TEACHER, MELODY = "supervised", "meloid"


class NoteFilterProcedure(Training, frozen=True):
    """A config with ``procedure: note-filter``. Weights go to ``out/VARIANT/foldK.safetensors``."""

    dataset: str = "bps-motif"
    pseudo_labels: PseudoLabelling | None = None

    def run(self, fold: int | None) -> None:
        """Take whichever steps are not finished, for one fold or for all."""
        check_hardware(self.hardware)
        splits = splits_of(load_dataset(self.dataset, self.data_dir), self.dataset, fold)
        for split in splits:
            starting_network(self, split)
        students = _Students(self, self.pseudo_labels) if self.pseudo_labels else None
        for split in splits:
            train_fold(self, split, self.out / TEACHER, Labelled())
            if students:
                students.train(split)

    def with_shared_steps_fixed(self) -> Self:
        """With MeloID's folder spelt out, so that runs with another ``out`` share it."""
        if not (section := self.pseudo_labels) or section.melody_out:
            return self
        return replace(self, pseudo_labels=replace(section, melody_out=self.out / MELODY))


class _Students:
    """What all folds' students share. Making it checks their inputs, and trains MeloID."""

    def __init__(self, procedure: NoteFilterProcedure, settings: PseudoLabelling) -> None:
        if settings.released and (procedure.dataset, settings.scores) != ("bps-motif", "mozart"):
            raise ParameterError("pseudo_labels.released: they exist only for bps-motif and mozart")
        self.procedure, self.settings = procedure, settings
        self.device = procedure.hardware.accelerator
        self.scores = load_unlabelled(settings.scores, procedure.data_dir)
        if "mi" in settings.variants and not settings.released:
            self.melody = melody_labels(self._melody_checkpoints(), self.scores, self.device)

    def _melody_checkpoints(self) -> list[Path]:
        if not self.settings.melody.endswith((".yaml", ".yml")):
            return checkpoint_paths(self.settings.melody, None)
        own, out = self.procedure, self.settings.melody_out or self.procedure.out / MELODY
        melody = load_procedure(self.settings.melody)
        if not isinstance(melody, NoteFilterProcedure) or melody.model.kind() != "meloid":
            raise ParameterError(f"{self.settings.melody}: is not a config that trains MeloID")
        replace(melody, out=out, data_dir=own.data_dir, hardware=own.hardware).run(None)
        return checkpoint_paths(out / TEACHER, None)

    def train(self, split: Split) -> None:
        """Train the fold's students on its own teacher's labels."""
        procedure, fold = self.procedure, split.fold
        held_out = {piece.score.fingerprint() for piece in split.validation + split.test}
        scores = {name: s for name, s in self.scores.items() if s.fingerprint() not in held_out}
        if not self.settings.released:
            teacher = trained_filter(procedure, fold_path(procedure.out / TEACHER, fold))
            plain = teacher_labels(teacher, scores)
        for variant in self.settings.variants:
            if self.settings.released:
                labels = released_pseudo_labels(scores, variant, fold, procedure.data_dir)
                extra = Labelled(scores, labels)
            else:
                extra = intersected(plain, self.melody) if variant == "mi" else plain
            train_fold(procedure, split, procedure.out / variant, extra)
