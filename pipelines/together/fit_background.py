"""Count how melodies usually move: ``python -m pipelines.together.fit_background SCORE...``."""

import sys
from collections.abc import Iterable
from pathlib import Path

from pipelines.inputs import expand_folders, stem_of
from pipelines.together.method import BACKGROUND, KIND
from rpd.together.surprise import learn_background
from scoreio.load import load_score
from scoreio.networks.checkpoint import Header, write_checkpoint
from scoreio.voices import voice_lines


def fit(paths: Iterable[Path], checkpoint: Path) -> None:
    scores = {path: load_score(path) for path in expand_folders(paths)}
    seen = {score.fingerprint(): stem_of(path) for path, score in scores.items()}
    background = learn_background(map(voice_lines, scores.values()))
    write_checkpoint(checkpoint, Header(KIND, seen=seen), background)


if __name__ == "__main__":
    fit(map(Path, sys.argv[1:]), BACKGROUND)
