"""The figures of docs/together.md: ``python benchmarks/together.py accuracy|chance|speed``.

``accuracy [FOLDER]`` scores each group under FOLDER/KIND (by default ``groups`` in the data folder)
with weights that saw none of its pieces. ``chance`` and ``speed`` need ``corpus`` there.
"""

import csv
import random
import re
import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from timing import cpu_seconds, loop_seconds, peak_megabytes

import motivic
from mnid.resources import FOLD_COUNT, fold_path, shipped
from pipelines.datasets.location import find_data
from pipelines.inputs import scores_in, stem_of
from pipelines.together.method import shipped_background
from rpd.metrics import evaluate
from rpd.together.choice import SURE
from rpd.together.joined import Joined
from scoreio.networks.checkpoint import read_checkpoint
from scoreio.patterns import Patterns
from scoreio.results.annotation import nearest_rows
from scoreio.score import Score

# The method's constants were chosen on these groups, and on no others.
DEVELOPMENT = re.compile(
    "Mass_00(02|06|07|11)|Daar_ging|Een_Soudaan|Er_reed|Er_was_een_koopman|Femmes|Het_vrouwtje"
    "|Het_was|Lieve|Wat_zag|Zolang"
)
GROUPS = 20

Occurrences = Sequence[tuple[str, np.ndarray]]


def unseen_fold(group: str, scores: Mapping[str, Score]) -> int | None:
    """A tune family was trained on as one piece, under the group's name."""
    fingerprints = {score.fingerprint() for score in scores.values()}
    for fold in (None, *range(FOLD_COUNT)):
        seen = read_checkpoint(fold_path(shipped("checkpoints") / "line", fold)).header.seen
        if fingerprints.isdisjoint(seen) and {group, *scores}.isdisjoint(seen.values()):
            return fold
    sys.exit(f"{group}: every shipped model saw some of it")


def truth_of(path: Path, scores: Mapping[str, Score]) -> list[Occurrences]:
    notes: dict[str, dict[tuple[str, str], list[int]]] = defaultdict(lambda: defaultdict(list))
    with path.open() as file:
        for row in csv.DictReader(file, delimiter="\t"):
            place = np.array([float(row["onset"])]), np.array([int(row["pitch"])])
            (note,) = nearest_rows(scores[row["piece"]], *place)
            assert note >= 0, row
            notes[row["motif"]][row["piece"], row["occurrence"]].append(note)
    return [[(piece, np.unique(x)) for (piece, _), x in own.items()] for own in notes.values()]


def three_layer(group: Path) -> tuple[float, float, float]:
    scores = {stem_of(path): motivic.load(path) for path in scores_in(group)}
    fold = unseen_fold(group.name, scores)
    found = [x.occurrences for x in motivic.discover_together(scores, fold=fold).analysis.patterns]
    joined = Joined.of(list(scores.values()))
    first_row = dict(zip(scores, joined.offsets, strict=False))
    truth, estimate = (
        Patterns.from_lists([rows + first_row[piece] for piece, rows in each] for each in motifs)
        for motifs in (truth_of(group.with_name(f"{group.name}.tsv"), scores), found)
    )
    figures = evaluate(truth, estimate, joined.score).three_layer
    print(f"  {group.name:40} fold {fold}, {len(found):2} motifs: {figures.f1:.3f}", flush=True)
    return figures.precision, figures.recall, figures.f1


def accuracy(folder: str | None = None) -> None:
    root = Path(folder) if folder else find_data("groups", None, fetchable=False)
    for kind in sorted(path for path in root.iterdir() if path.is_dir()):
        groups = sorted(path for path in kind.iterdir() if path.is_dir())
        figures = np.array([three_layer(group) for group in groups])
        is_tuned = np.array([bool(DEVELOPMENT.match(group.name)) for group in groups])
        for name, part in (
            ("all", figures),
            ("development", figures[is_tuned]),
            ("held out", figures[~is_tuned]),
        ):
            if len(part):
                means = "precision {:.3f}, recall {:.3f}, F1 {:.3f}".format(*part.mean(axis=0))
                print(f"{kind.name}, {name} ({len(part)} groups): three-layer {means}")


def corpus() -> list[dict[str, str]]:
    """Its index, without the pieces from which the background was counted."""
    root, seen = find_data("corpus", None, fetchable=False), shipped_background().header.seen
    with (root / "index.tsv").open() as file:
        rows = [x | {"file": str(root / x["file"])} for x in csv.DictReader(file, delimiter="\t")]
    return [row for row in rows if stem_of(Path(row["file"])) not in seen.values()]


def chance() -> None:
    """Each random group has as many pieces as one of the real works, all by different composers."""
    rng, works, by_composer = random.Random(0), defaultdict(list), defaultdict(list)
    for row in corpus():
        by_composer[row["composer"]].append(row["file"])
        if "lieder" in row["file"]:
            works[str(Path(row["source_path"]).parents[1])].append(row["file"])
        elif named := re.search(
            r"(sonatas|quartets|corelli|suites)/.+?(?=[-_][^-]*$|[a-h][_.])", row["file"]
        ):
            works[row["file"][: named.end()]].append(row["file"])
    real = rng.sample([files for files in works.values() if 3 <= len(files) <= 9], GROUPS)
    composers = (rng.sample(sorted(by_composer), len(files)) for files in real)
    mixed = [[rng.choice(by_composer[name]) for name in names] for names in composers]
    for name, groups in ("real works", real), ("random groups", mixed):
        found = [[motif.confidence for motif in motivic.discover_together(x)] for x in groups]
        for files, own in zip(groups, found, strict=True):
            print(f"  {' '.join(stem_of(Path(file)) for file in files)[:70]:70} {own}")
        listed = np.concatenate(found)
        print(
            f"{len(groups)} {name}: {len(listed)} motifs listed, {np.sum(listed >= SURE)} of them "
            f"sure; the highest confidence is {listed.max(initial=0):.2f}",
            flush=True,
        )


def speed(*sizes: str) -> None:
    """The Beethoven in the corpus, and then the rest, up to so many notes."""
    rows = sorted(corpus(), key=lambda row: "beethoven_quartets" not in row["file"])
    notes = np.cumsum([int(row["notes"]) for row in rows])
    motivic.discover_together([row["file"] for row in rows[:2]])
    for size in map(int, sizes or ("50000", "500000")):
        count = int(np.searchsorted(notes, size)) + 1
        files = [row["file"] for row in rows[:count]]
        seconds = cpu_seconds(lambda: str(motivic.discover_together(files)))  # noqa: B023
        with TemporaryDirectory() as folder:
            peak = peak_megabytes("discover", *files, "--together", "-o", f"{folder}/result.json")
        time = f"{seconds / loop_seconds():.1f} L of CPU time"
        print(f"{notes[count - 1]:,} notes in {count} scores: {time}, {peak:,.0f} MB", flush=True)


if __name__ == "__main__":
    {"accuracy": accuracy, "chance": chance, "speed": speed}[sys.argv[1]](*sys.argv[2:])
