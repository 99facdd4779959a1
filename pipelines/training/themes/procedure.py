"""Fits the theme level's three scorers: a set for each fold, and one for new scores."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
from msgspec import Meta
from msgspec.structs import replace

from mnid.resources import FOLD_COUNT, fold_path
from mnid.training.loop import check_hardware
from mnid.training.runs import claim, digest, exclusive, on_first_process, report
from mnid.training.scorers import fit_scorer
from mnid.training.settings import Count, FitSettings, Hardware, Positive, Settings
from pipelines.datasets import Piece, load_dataset
from pipelines.execution.progress import track
from pipelines.training.themes.classical import classical_pieces, printed_piece
from pipelines.training.themes.forms import generated_piece
from rpd.levels import ThemeScorers
from rpd.levels.features import phrase_features
from rpd.levels.phrases import Phrases, find_phrases
from rpd.levels.picks import pick_phrases
from rpd.levels.repeats import find_repeats
from rpd.metrics.matching import Best, index_truth, match_block
from rpd.search.texture import Texture
from scoreio.arrays import Floats, offsets_of, ranges, table_of
from scoreio.errors import ParameterError
from scoreio.networks.scorer import Scorer
from scoreio.patterns import Patterns

GENERATED, CLASSICAL = "generated", "classical"

# Seeds below this are left to the tests and benchmarks.
_FIRST_SEED = 1000

# Against the start of a theme, the worth of a start that only goes on with the same material.
_CONTINUATION = 0.3


class ThemeSource(Settings, frozen=True):
    """A dataset, `GENERATED` or `CLASSICAL`. ``ends: false`` teaches only starts and melody."""

    dataset: str
    weight: Positive = 1
    ends: bool = True


class ThemeExamples(NamedTuple):
    """The phrases of a piece. ``share`` is the piece's part in the training.

    The ``fingerprint`` is of the piece as it was given, with any played repeats.
    """

    piece: Piece
    fingerprint: str
    share: float
    phrases: Phrases
    inputs: list[str]
    table: Floats
    start: np.ndarray
    extent: np.ndarray | None


# Phrases, with a target for each and its odds of being drawn.
_Lesson = tuple[ThemeExamples, Any, Any]


class ThemeProcedure(Settings, frozen=True, kw_only=True):
    """A config with ``procedure: themes``.

    Weights go to ``out/all.safetensors`` and ``out/foldK.safetensors``. The scorers of start and
    extent are each the mean of ``members`` networks, each with its own draw of ``rows`` phrases.
    """

    out: Path
    sources: Annotated[list[ThemeSource], Meta(min_length=1)]
    generated_pieces: Count = 400
    members: Count = 4
    width: Count = 48
    rows: Count = 250_000
    noise: Annotated[float, Meta(ge=0)] = 0.3
    fit: FitSettings = FitSettings()
    hardware: Hardware = Hardware()
    data_dir: Path | None = None

    def run(self, fold: int | None) -> None:
        """Train whichever sets are not finished: one fold's, or all."""
        check_hardware(self.hardware)
        if not any(source.ends for source in self.sources):
            raise ParameterError("sources: at least one must mark where its themes end")
        examples = [each for source in self.sources for each in self.examples(source)]
        for each in [None, *range(FOLD_COUNT)] if fold is None else [fold]:
            self.train(without_folds(examples, [] if each is None else [each]), each)

    def examples(self, source: ThemeSource) -> list[ThemeExamples]:
        """Of each piece that has a theme and a phrase that returns."""
        if source.dataset == GENERATED:
            pieces = [generated_piece(_FIRST_SEED + at) for at in range(self.generated_pieces)]
        elif source.dataset == CLASSICAL:
            pieces = list(classical_pieces(self.data_dir))
        else:
            pieces = load_dataset(source.dataset, self.data_dir)
        examples = []
        for given in track(pieces, len(pieces), f"Reading {source.dataset}"):
            piece = printed_piece(given) if source.dataset == CLASSICAL else given
            texture = Texture(piece.score)
            if len(piece.truth) and len(phrases := find_phrases(texture)):
                features = phrase_features(texture, phrases, find_repeats(texture))
                table = table_of(features, features)
                targets = (_targets if source.ends else _start_targets)(piece, phrases)
                share, music = source.weight / len(pieces), given.score.fingerprint()
                examples.append(
                    ThemeExamples(piece, music, share, phrases, list(features), table, *targets)
                )
        return examples

    def train(self, examples: Sequence[ThemeExamples], fold: int | None) -> None:
        """Fit and save one set, unless it is there."""
        weights = fold_path(self.out, fold)
        run_dir = weights.with_suffix("")
        recipe = {
            "version": 1,
            "settings": [self.sources, self.members, self.width, self.rows, self.noise, self.fit],
            "data": digest(each.table.tobytes() + each.start.tobytes() for each in examples),
        }
        seen = {
            each.fingerprint: each.piece.name
            for each in examples
            if each.piece.score.source  # generated pieces come from no file
        }
        with exclusive(run_dir, self.hardware):
            claim(run_dir / "recipe.json", recipe)
            if weights.exists():
                report(f"{weights}: already trained")
                return
            scorers = self.fit_scorers(examples, run_dir)
            on_first_process(lambda: scorers.save(weights, seen))
            report(f"{weights}: trained on {len(examples)} pieces")

    def fit_scorers(self, examples: Sequence[ThemeExamples], run_dir: Path) -> ThemeScorers:
        """The extent is learnt mostly from phrases that start well, since only they can win."""
        ended = [each for each in examples if each.extent is not None]
        if not ended:
            raise ParameterError("sources: no piece with a theme is left to train on")
        starts = [(each, each.start, np.ones(len(each.table))) for each in examples]
        extents = [(each, each.extent, 0.05 + each.start) for each in ended]
        start = self._fit(starts, run_dir / "start", self.members)
        extent = self._fit(extents, run_dir / "extent", self.members)
        picks = [_pick_lesson(each, start, extent) for each in examples]
        return ThemeScorers(start, extent, self._fit(picks, run_dir / "worth", 1))

    def _fit(self, lessons: list[_Lesson], run_dir: Path, count: int) -> Scorer:
        table = np.vstack([each.table for each, _, _ in lessons])
        targets = np.concatenate([target for _, target, _ in lessons])[:, None]
        odds = np.concatenate([each.share * odds / odds.sum() for each, _, odds in lessons])
        inputs, members = lessons[0][0].inputs, []
        for member in range(count):
            fit = replace(self.fit, seed=self.fit.seed + member)
            rows = np.random.default_rng(fit.seed).choice(len(odds), self.rows, p=odds / odds.sum())
            drawn, folder = (table[rows], targets[rows]), run_dir / str(member)
            members.append(
                fit_scorer(
                    inputs, *drawn, fit, folder, self.hardware, width=self.width, noise=self.noise
                )
            )
        return Scorer.mean_of(members)


def without_folds(examples: Sequence[ThemeExamples], folds: Sequence[int]) -> list[ThemeExamples]:
    """Less the music of these folds, even where another fold has it too."""
    tested = {each.fingerprint for each in examples if each.piece.fold in folds}
    return [each for each in examples if each.fingerprint not in tested]


def _pick_lesson(each: ThemeExamples, start: Scorer, extent: Scorer) -> _Lesson:
    """What the first two scorers pick from a piece, and how right each pick is."""
    features = dict(zip(each.inputs, each.table.T, strict=True))
    taken = np.zeros(len(each.piece.score), bool)
    picks, added = pick_phrases(each.phrases, features, start, extent, taken)
    starts, cubes = (_start_targets if each.extent is None else _targets)(each.piece, picks)
    worth = np.sqrt(starts) if cubes is None else np.cbrt(cubes)
    lesson = each._replace(inputs=list(added), table=table_of(added, added))
    return lesson, worth, np.ones(len(picks))


def _targets(piece: Piece, phrases: Phrases) -> tuple[np.ndarray, np.ndarray | None]:
    """The share of a phrase's statements that start a true one, and its three-layer F1, cubed."""
    first, stop = phrases.first[phrases.has], phrases.stop[phrases.has]
    rows = phrases.openings.lines.row[ranges(first, stop)].astype(np.int32)
    patterns = Patterns(rows, offsets_of(stop - first), offsets_of(phrases.has.sum(axis=1)))
    f1 = match_block(index_truth(piece.truth, piece.score), patterns).estimated.best
    occurrences = [rows for pattern in piece.truth for rows in pattern]
    return phrases.mean(_starts(piece, phrases, occurrences)), f1[:, Best.THREE_LAYER] ** 3


def _start_targets(piece: Piece, phrases: Phrases) -> tuple[np.ndarray, np.ndarray | None]:
    """For labels that follow the main melody, and mark each new start but no ends."""
    occurrences = [rows for pattern in piece.truth for rows in pattern]
    in_melody = phrases.mean(phrases.share(_among(piece, phrases, occurrences))).clip(max=0.8) / 0.8
    starts = np.sqrt(phrases.mean(_starts(piece, phrases, occurrences)))
    is_first = phrases.mean(_starts(piece, phrases, [pattern[0] for pattern in piece.truth])) > 0
    return starts * in_melody * np.where(is_first, 1, _CONTINUATION), None


def _starts(piece: Piece, phrases: Phrases, occurrences: Sequence[np.ndarray]) -> np.ndarray:
    """For each phrase and return, whether it starts with an occurrence, to within a note."""
    first, second = (_among(piece, phrases, (x[:size] for x in occurrences)) for size in (1, 2))
    return (second | np.roll(first, -1)).take(phrases.first, mode="clip")


def _among(piece: Piece, phrases: Phrases, occurrences: Iterable[np.ndarray]) -> np.ndarray:
    """For each place in the lines, whether it is one of these notes, or doubles one."""
    key = 12 * piece.score.onset + piece.score.pitch % 12
    return np.isin(key[phrases.openings.lines.row], key[np.concatenate(list(occurrences))])
