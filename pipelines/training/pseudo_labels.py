"""Labels for unannotated scores, from a teacher alone (PL) or intersected with the melody (MI)."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Literal

from mnid.checkpoint import load_checkpoint
from mnid.cnn.meloid import MeloIdFilter
from mnid.network import joint_provenance
from mnid.protocol import NoteFilter, Provenance, motif_notes, provenance_of
from mnid.training.settings import Settings
from pipelines.training.step import Labelled
from scoreio.errors import ParameterError
from scoreio.score import Score


class PseudoLabelling(Settings, frozen=True):
    """The ``pseudo_labels`` section of a config.

    ``scores`` is "mozart" or a folder. ``melody`` is "meloid" (the shipped weights), a path to
    MeloID checkpoints, or a ``.yaml`` config that trains them into ``melody_out``. With
    ``released``, the labels that Wang et al. published replace our teacher's and MeloID's.
    """

    variants: tuple[Literal["pl", "mi"], ...] = ("pl", "mi")
    scores: str = "mozart"
    melody: str = "meloid"
    melody_out: Path | None = None
    released: bool = False


def intersected(plain: Labelled, melody: Labelled) -> Labelled:
    """MI: only the notes that both mark."""
    labels = {name: mask & melody.labels[name] for name, mask in plain.labels.items()}
    melody_weights = {f"melody/{name}": digest for name, digest in melody.makers.weights.items()}
    makers = plain.makers | Provenance(melody.makers.seen, melody_weights)
    return Labelled(plain.scores, labels, makers)


def teacher_labels(teacher: NoteFilter, scores: Mapping[str, Score]) -> Labelled:
    """The notes that a trained filter of any kind keeps."""
    masks = {name: motif_notes(teacher, teacher.probabilities(s)) for name, s in scores.items()}
    return Labelled(scores, masks, provenance_of(teacher))


def melody_labels(checkpoints: list[Path], scores: Mapping[str, Score], device: str) -> Labelled:
    """Each score's melody, as predicted by those of the MeloID folds that never saw it."""
    opened = [load_checkpoint(path, "meloid") for path in checkpoints]
    folds = [MeloIdFilter.from_checkpoints([each], device) for each in opened]
    masks = {}
    for name, score in scores.items():
        unseen = [fold for fold in folds if score.fingerprint() not in fold.provenance.seen]
        if not unseen:
            raise ParameterError(f"{name}: every MeloID given learnt from it; give all five folds")
        melody = replace(unseen[0], networks=[fold.networks[0] for fold in unseen])
        masks[name] = motif_notes(melody, melody.probabilities(score))
    return Labelled(scores, masks, joint_provenance(opened))
