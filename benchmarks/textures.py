"""The default method's time for each 4,000 written notes, in L: ``python -m benchmarks.textures``.

It needs ``corpus`` and ``orchestra`` in the data folder.
"""

import random
from collections import defaultdict
from functools import partial
from statistics import median

import motivic
from benchmarks.timing import cpu_seconds, loop_seconds, wall_seconds
from pipelines.datasets import find_data, load_dataset
from pipelines.inputs import scores_in
from scoreio.score import Score

USUAL_NOTES, SAMPLE = 4_000, 600


def textures() -> dict[str, list[Score]]:
    """Corpus pieces of about the usual size, and every orchestral movement that is no smaller."""
    scores = defaultdict(list)
    paths = sorted(scores_in(find_data("corpus", None, fetchable=False)))
    for score in map(motivic.load, random.Random(0).sample(paths, SAMPLE)):
        if abs(len(score.written.row) - USUAL_NOTES) <= USUAL_NOTES / 8:
            kind = "Keyboard" if len(score.staff_names) <= 2 else "Songs and chamber music"
            scores[kind].append(score)
    movements = (piece.score for piece in load_dataset("orchestra"))
    scores["Orchestra"] = [each for each in movements if len(each.written.row) >= USUAL_NOTES]
    return scores


def main() -> None:
    print("| Texture | Pieces | Median | Slowest | Median, CPU |\n|---|--:|--:|--:|--:|")
    for kind, scores in sorted(textures().items()):
        wall, cpu = [], []
        for score in scores:
            scale = USUAL_NOTES / len(score.written.row) / loop_seconds()
            wall.append(scale * wall_seconds(partial(motivic.discover, score), 2))
            cpu.append(scale * cpu_seconds(partial(motivic.discover, score)))
        figures = " | ".join(f"{x:.2f}" for x in (median(wall), max(wall), median(cpu)))
        print(f"| {kind} | {len(scores)} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
