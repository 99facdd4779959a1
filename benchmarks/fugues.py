"""The subjects of the Well-Tempered Clavier, book II: ``python -m benchmarks.fugues``.

``fugue_subjects.tsv`` is model-labelled. It gives, as ``onset:pitch``, each subject's first and
last note, and one note from the middle of each entry.
"""

import csv
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

import motivic
from pipelines.datasets import find_data
from pipelines.discovery import Pipeline
from pipelines.recipe import Recipe
from rpd.levels.subject import find_subject
from rpd.search.texture import Texture
from scoreio.arrays import Ints
from scoreio.build import make_score
from scoreio.score import Score

LEAST_SHARE_OF_SUBJECT, LEAST_SHARE_OF_ENTRIES = 0.75, 0.7


class Fugue(NamedTuple):
    """The rows of the subject, and a row in each entry."""

    name: str
    score: Score
    subject: Ints
    entries: Ints

    def is_found(self, occurrences: Sequence[np.ndarray], prototype: int) -> bool:
        """Whether a pattern is the subject, with most of its entries and little else."""
        rows = occurrences[prototype]
        share = np.isin(rows, self.subject).sum() / max(len(rows), len(self.subject))
        holds = np.array([np.isin(self.entries, each) for each in occurrences])
        entries = min(holds.any(axis=0).mean(), holds.any(axis=1).mean())
        return bool(share >= LEAST_SHARE_OF_SUBJECT and entries >= LEAST_SHARE_OF_ENTRIES)


def fugues(folder: Path) -> Iterator[Fugue]:
    table = Path(__file__).with_name("fugue_subjects.tsv").read_text().splitlines()
    for name, *cells in csv.reader(table[1:], delimiter="\t"):
        score = motivic.load(folder / f"{name}.krn")
        onset, pitch = np.array([each.split(":") for each in " ".join(cells).split()], float).T
        ticks = np.round(onset * score.ticks_per_crotchet).astype(int)
        first, last, *entries = score.rows_at(ticks, pitch.astype(int))
        in_voice = (score.staff == score.staff[first]) & (score.voice == score.voice[first])
        yield Fugue(name, score, np.flatnonzero(in_voice[: last + 1]), np.array(entries))


def main() -> None:
    missed: dict[str, list[str]] = {"subject": [], "subject, bare": [], "first motif": []}
    labelled = list(fugues(find_data("fugues")))
    for fugue in labelled:
        score = fugue.score
        bare = make_score(score.onset, score.duration, score.pitch, score.ticks_per_crotchet)
        motifs = Pipeline.build(Recipe())(score).patterns
        found = [find_subject(Texture(each)) for each in (score, bare)]
        first_motif = motifs[0], motifs.details[0].prototype
        for names, pattern in zip(missed.values(), [*found, first_motif], strict=True):
            names += [fugue.name] * (not pattern or not fugue.is_found(*pattern[:2]))
    for label, names in missed.items():
        print(f"{label}: {len(labelled) - len(names)} of {len(labelled)}; missed", *names)


if __name__ == "__main__":
    main()
