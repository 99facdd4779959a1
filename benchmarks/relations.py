"""How well and how fast occurrences are described: ``python -m benchmarks.relations [SEED]``.

The seed chooses the pieces and the planted changes. It needs the annotated styles, the fugues and
the corpus in the data folder.
"""

import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from random import Random

import numpy as np

import motivic
from benchmarks.planted_changes import CLASHES, PLANTS, Plant, Tune
from benchmarks.timing import cpu_seconds
from pipelines.datasets import load_dataset
from pipelines.datasets.location import data_root
from rpd.melody.closeness import BEST_VARIED, closeness
from rpd.melody.comparison import compare
from rpd.melody.copies import is_distinctive
from rpd.melody.relation import Kind
from scoreio.arrays import offsets_of
from scoreio.lines import Lines
from scoreio.score import Score
from scoreio.voices import top_lines, voice_lines

SAMPLE = {
    "fugues/*.krn": 12,
    "styles/renaissance/*.csv.gz": 8,
    "styles/folk/*.csv.gz": 6,
    "styles/pop/*.csv.gz": 12,
    "styles/orchestra/*.csv.gz": 2,
    "corpus/*/*.csv.gz": 30,
}
TUNES_A_PIECE = 8
MIRRORED_RUN = 5


def tunes(voices: Lines, rng: Random) -> Iterator[Tune]:
    """Stretches of 6 to 16 notes of a voice, with three pitches or more, within two octaves."""
    for _ in range(TUNES_A_PIECE):
        size = rng.randint(6, 16)
        start = rng.randrange(len(voices) - size)
        rows = voices.row[start : start + size]
        if np.ptp(voices.score.pitch[rows]) > 24:
            continue
        if (
            len(set(voices.line[start : start + size]))
            == 1
            < len(set(voices.score.pitch[rows])) - 1
        ):
            yield Tune.of(voices.score, rows)


def planted(tune: Tune, plants: Sequence[Plant], rng: Random) -> tuple[bool, bool]:
    """Whether the words name every change, and whether they name nothing else."""
    variant = tune
    for plant in plants:
        variant = plant(variant, rng)
    old, new = tune.score(), variant.score()
    words = str(compare(new, np.arange(len(old)), [np.arange(len(new))], source=old)[0])
    is_named = all(re.search(PLANTS[plant], words) for plant in plants)
    return is_named, is_named and words.count(",") < len(plants)


def two_plants(rng: Random) -> list[Plant]:
    pair = set(rng.sample(list(PLANTS), 2))
    if any(pair <= clash for clash in CLASHES):
        return two_plants(rng)
    return [plant for plant in PLANTS if plant in pair]


def is_mirror(score: Score, model: np.ndarray, copy: np.ndarray) -> bool:
    """Whether, by the spelling, its longest run of the model's intervals is long and inverted."""
    if not (np.diff(score.onset[model]).all() and np.diff(score.onset[copy]).all()):
        return False
    old, new = np.diff(score.morphetic[model]), np.diff(score.morphetic[copy]).tolist()
    upright, mirrored = (
        SequenceMatcher(None, (way * old).tolist(), new, autojunk=False).find_longest_match().size
        for way in (1, -1)
    )
    return upright < mirrored >= MIRRORED_RUN


def copies_listed(voices: Lines, motif: motivic.Motif) -> Iterator[tuple[bool, bool]]:
    """For each copy of the rhythm and spelt intervals, whether an occurrence holds most of it, and
    whether one has its very onsets.
    """
    score, model = voices.score, motif.prototype.rows
    if not is_distinctive(score.pitch[model]) or not np.diff(score.onset[model]).all():
        return
    places = np.lib.stride_tricks.sliding_window_view(np.arange(len(voices)), len(model))
    rows = voices.row[places[voices.line[places[:, 0]] == voices.line[places[:, -1]]]]
    rows = rows[(np.diff(score.onset[rows]) == np.diff(score.onset[model])).all(axis=1)]
    steps, own = np.diff(score.morphetic[rows]), np.diff(score.morphetic[model])
    # By onset and pitch class, so that a doubling counts as listed.
    notes = score.onset * 12 + score.pitch % 12
    for copy in rows[(steps == own).all(axis=1) | (steps == -own).all(axis=1)]:
        listed = [each.rows for each in motif.occurrences]
        is_whole = any(np.array_equal(score.onset[copy], score.onset[each]) for each in listed)
        most = max(np.isin(notes[copy], notes[each]).sum() for each in listed)
        yield is_whole or 2 * most > len(copy), is_whole


def described(seed: int) -> None:
    rng, data = Random(seed), data_root()
    found: dict[str, list[bool]] = {}
    by_plant: Counter[str] = Counter()
    seconds = count = 0.0

    def record(name: str, *values: bool) -> None:
        found.setdefault(name, []).extend(values)

    for path in (x for glob, n in SAMPLE.items() for x in rng.sample(sorted(data.glob(glob)), n)):
        result = motivic.discover(path, level="all")
        score, voices = result.score, voice_lines(result.score)
        for motif in result:
            others = [each for each in motif.occurrences if each is not motif.prototype]
            seconds += cpu_seconds(lambda: [each.relation for each in others])  # noqa: B023
            count += len(others)
            record("only varied", *(Kind.VARIED in each.comparison.kinds for each in others))
            mirrors = (x for x in others if is_mirror(score, motif.prototype.rows, x.rows))
            record("mirrors called inverted", *(each.comparison.inverted for each in mirrors))
            for is_listed, is_whole in copies_listed(voices, motif):
                record(f"strict copies of a {motif.level} listed", is_listed)
                record(f"strict copies of a {motif.level}, whole", is_whole)
        for tune in tunes(voices, rng):
            for plants in [*([each] for each in PLANTS), *(two_plants(rng) for _ in PLANTS)]:
                is_named, is_alone = planted(tune, plants, rng)
                record(f"{len(plants)} planted: named", is_named)
                record(f"{len(plants)} planted: named, and nothing else", is_alone)
                by_plant[plants[0].__name__] += len(plants) == 1 and not is_named
    for name, values in sorted(found.items()):
        if values:
            print(f"{name:40} {np.mean(values):6.1%} of {len(values):,}")
    print("single changes missed:", dict(+by_plant))
    print(f"{1000 * seconds / count:.2f} ms for each occurrence, in words")


def separation(dataset: str, rng: np.random.Generator) -> None:
    """Annotated occurrences against unmarked stretches as long, in pieces 2, 4, 6 and so on."""
    near: list[float] = []
    far: list[float] = []
    for piece in load_dataset(dataset)[1::2]:
        line = top_lines(piece.score, by_staff=True).row
        for model, *others in filter(lambda pattern: len(pattern) > 1, piece.truth):
            marked = np.concatenate([model, *others])
            starts = zip(others * 5, rng.integers(len(line), size=5 * len(others)), strict=True)
            stretches = [np.unique(line[start : start + len(rows)]) for rows, start in starts]
            unmarked = [rows for rows in stretches if not np.isin(rows, marked).any()]
            for passages, found in (others[:20], near), (unmarked[:100], far):
                if passages:
                    flat = np.concatenate(passages), offsets_of([*map(len, passages)])
                    found += closeness(piece.score, model, *flat).tolist()
    varied = np.array([each for each in near if each <= BEST_VARIED])
    print(
        f"{dataset:12} at 0.5 or more: {np.mean(np.array(near) >= 0.5):.0%} of occurrences, "
        f"{np.mean(varied >= 0.5):.0%} of varied ones, {np.mean(np.array(far) >= 0.5):.0%} of "
        f"unmarked stretches, whose median is {np.median(far):.2f}"
    )


if __name__ == "__main__":
    chosen = int(sys.argv[1]) if sys.argv[1:] else 0
    described(chosen)
    for name in "bps-motif", "renaissance", "folk":
        separation(name, np.random.default_rng(chosen))
