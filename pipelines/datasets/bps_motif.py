"""BPS-Motif (Hsiao et al., 2023), with the ground truth and folds of Wang et al. (2025)."""

from collections import defaultdict, deque
from pathlib import Path

import mido
import numpy as np
from numpy.typing import NDArray

from pipelines.datasets.bps_bars import bps_bars
from pipelines.datasets.location import find_data
from pipelines.datasets.piece import Piece
from pipelines.datasets.tables import numbers, read_columns, read_sheet_numbers
from scoreio.arrays import Ints
from scoreio.build import make_score
from scoreio.patterns import Patterns
from scoreio.results.annotation import patterns_on
from scoreio.score import Score
from scoreio.spelling import estimate_morphetic, natural_pitch

FOLDS = (range(1, 8), range(8, 15), range(15, 21), range(21, 27), range(27, 33))

# The coarsest grid that holds every tuplet in the dataset.
_TICKS = 10_080


def load_bps_motif(data_dir: Path | None = None) -> list[Piece]:
    """The 32 first movements of Beethoven's piano sonatas, named "01-1" to "32-1"."""
    folder = find_data("bps-motif", data_dir)
    downbeats = find_data("tismir2025/datasets/BPS_FH_Dataset", data_dir)
    return [
        read_piece(folder, downbeats, sonata, fold)
        for fold, sonatas in enumerate(FOLDS)
        for sonata in sonatas
    ]


def read_piece(folder: Path, downbeats_folder: Path, sonata: int, fold: int) -> Piece:
    """One movement, from the dataset's folder and that of BPS-FH's downbeats."""
    name = f"{sonata:02}-1"
    labels = read_columns(folder / "csv_label" / f"{name}.csv")
    sheet = downbeats_folder / str(sonata) / "dBeats.xlsx"
    sheet = next(sheet.parent.glob("d[Bb]eats.xlsx"), sheet)
    score = _read_score(folder / "csv_notes" / f"{name}.csv", read_sheet_numbers(sheet), labels)
    truth = _read_truth(folder / "motif_midi" / f"{name}.mid", labels, score)
    return Piece(name, score, truth, truth.covered(len(score)), fold)


def _read_score(
    path: Path, downbeats: NDArray[np.float64], labels: dict[str, tuple[str, ...]]
) -> Score:
    notes = read_columns(path)
    times = [numbers(notes["onset"]), numbers(notes["duration"]), downbeats]
    fine = [np.rint(crotchets * _TICKS).astype(np.int64) for crotchets in times]
    unit = int(np.gcd.reduce(np.concatenate([*fine, [_TICKS]])))
    onset, duration, starts = (ticks // unit for ticks in fine)
    pitch = numbers(notes["midi_number"]).astype(np.int64)
    signatures = list(zip(numbers(labels["start"]), labels["TS"], strict=True))
    return make_score(
        onset,
        duration,
        pitch,
        _TICKS // unit,
        morphetic=_repair_spelling(numbers(notes["morphetic_number"]), pitch),
        staff=numbers(notes["staff_number"]),
        bars=bps_bars(starts, onset, numbers(notes["measure"]), signatures, _TICKS // unit),
        title=path.stem,
        source=path,
    )


def _repair_spelling(morphetic: NDArray[np.float64], pitch: Ints) -> Ints:
    """Estimate the few spellings that are blank or need more than a double accidental."""
    steps = np.nan_to_num(morphetic).astype(np.int64)
    faulty = np.isnan(morphetic) | (np.abs(natural_pitch(steps) - pitch) > 2)
    return np.where(faulty, estimate_morphetic(pitch), steps) if faulty.any() else steps


def _read_truth(path: Path, labels: dict[str, tuple[str, ...]], score: Score) -> Patterns:
    """Each label is a span of one track, in a MIDI file that holds only motif notes."""
    midi = mido.MidiFile(path)
    tracks = [_sounding_notes(track) for track in midi.tracks]
    motifs = defaultdict(list)
    spans = (numbers(labels[column]) for column in ("track", "start", "start_midi", "end_midi"))
    for letter, track, start, start_midi, end_midi in zip(labels["type"], *spans, strict=True):
        ticks, pitch = tracks[int(track)]
        time = ticks / midi.ticks_per_beat
        inside = (start_midi <= time) & (time < end_midi)
        motifs[letter].append(np.column_stack((time - start_midi + start, pitch))[inside])
    return patterns_on(score, (motifs[letter] for letter in sorted(motifs)), name=path)


def _sounding_notes(track: mido.MidiTrack) -> Ints:
    """A row of onsets in ticks and a row of pitches, without the notes of no length."""
    held: dict[int, deque[int]] = defaultdict(deque)
    notes, now = [], 0
    for message in track:
        now += message.time
        if message.type != "note_on":
            continue
        if message.velocity:
            held[message.note].append(now)
        elif (onset := held[message.note].popleft()) < now:
            notes.append((onset, message.note))
    return np.array(notes, np.int64).reshape(-1, 2).T
