"""Small scores with a known answer, and a filter and a method as a researcher would write them."""

import os
import signal
import time
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Literal

import numpy as np

from mnid.protocol import Provenance
from scoreio.patterns import Details, Patterns

METHOD = "tests.pipelines.toys:Echoes"
MOTIF = (72, 76, 79, 74)
STARTS = (0, 8, 16)
HEADER = "onset,pitch,duration,staff,morphetic_pitch,measure,beat_in_measure,time_signature"


def write_score(path, seed=0):
    """C5 E5 G5 D5 in bars 1, 3 and 5, over a random bass that sounds alone in bars 2 and 4."""
    bass = np.random.default_rng(seed).choice(np.arange(30, 54), 10, replace=False)
    notes = [(2 * at, pitch, 2, 1, 60 + (pitch - 60) * 7 // 12) for at, pitch in enumerate(bass)]
    for start in STARTS:
        notes += [(start + at, MOTIF[at], 1, 0, (67, 69, 71, 68)[at]) for at in range(4)]
    rows = [",".join(map(str, (*note, note[0] // 4 + 1, note[0] % 4, "4/4"))) for note in notes]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join([HEADER, *rows]) + "\n")
    return path


def write_annotation(path, starts=STARTS):
    """The motif's statements at ``starts``, as MIREX text."""
    lines = ["pattern1"]
    for number, start in enumerate(starts, 1):
        lines += [f"occurrence{number}", *(f"{start + at}, {p}" for at, p in enumerate(MOTIF))]
    path.write_text("\n".join(lines))
    return path


def write_dataset(folder, pieces=5):
    for number in range(pieces):
        write_score(folder / f"piece{number}.csv", seed=number)
        write_annotation(folder / f"piece{number}.txt")
    return folder


def contents(folder):
    """Every file under ``folder``, by relative path."""
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@dataclass(frozen=True)
class Echoes:
    """Takes the notes above ``floor`` in groups of ``size``, as one pattern."""

    PRESETS: ClassVar = {"fours": {}, "pairs": {"size": 2}}

    size: int = 4
    floor: int | None = 60
    mood: Literal["plain", "fussy"] = "plain"
    keep: tuple[int, ...] = ()
    pause: float = 0.0

    def discover(self, score):
        time.sleep(self.pause)
        if self.mood == "fussy" and "fussy" in score.name:
            raise ZeroDivisionError("a fault in the method")
        if self.mood == "fussy" and "fatal" in score.name:
            os.kill(os.getpid(), signal.SIGKILL)
        rows = np.flatnonzero(score.pitch > (self.floor or 0))
        groups = [rows[at : at + self.size] for at in range(0, len(rows), self.size)]
        return Patterns.from_lists([[groups[at] for at in self.keep] or groups] if groups else [])


class Nested:
    """A guided method: the motif, a pair from the bass, and a section over the first two bars."""

    def analyse(self, score, note_filter, levels):
        melody, bass = (np.flatnonzero(score.staff == staff) for staff in (0, 1))
        patterns = [melody.reshape(3, 4), bass[-4:].reshape(2, 2)]
        details = [Details("motif", 0.9, 1), Details("motif", 0.25)]
        if "section" in levels:
            patterns.append([np.flatnonzero(score.onset < 8 * score.ticks_per_crotchet)])
            details.append(Details("section"))
        return Patterns.from_lists(patterns, details), (score.staff == 0).astype(np.float32)


class Treble:
    """Keeps the upper staff in even folds, and everything in odd ones."""

    def __init__(self, fold=None, seen=()):
        self.fold = fold or 0
        self.provenance = Provenance(seen=dict.fromkeys(seen, "a training piece"))

    def probabilities(self, score):
        return np.where(score.staff == 0, 0.9, 0.1 + self.fold % 2 * 0.5)


@dataclass
class CountedJob:
    """Leaves a file in ``folder`` each time that it arrives in a process."""

    folder: Path

    def __setstate__(self, state):
        vars(self).update(state)
        (self.folder / f"{os.getpid()}-{time.monotonic_ns()}").touch()

    def __call__(self, item):
        return item, os.environ.get("NUMBA_NUM_THREADS")
