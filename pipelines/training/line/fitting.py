"""Fits an ensemble to some pieces, by cross-validation within them.

Member k never sees group k. What it says about that group is therefore as fallible as it will be
about a new score, and is what the next step's scorers learn from.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
import numpy as np
import torch
from msgspec.structs import replace

from mnid.line.ensemble import LineFilter, Member, of_rows
from mnid.line.examples import augmented, line_example
from mnid.line.inputs import InputNames, line_features
from mnid.line.network import LineExample, LineNetwork, LineShape
from mnid.training.loop import fit
from mnid.training.scorers import fit_scorer
from mnid.training.settings import Count, FitSettings, Hardware, Settings
from pipelines.datasets import Piece
from pipelines.training.line.augmentation import SHARES, arrangements_of
from pipelines.training.line.targets import targets_for
from rpd.learned.evidence import follow_lines
from rpd.learned.ranked import RankedMotif
from rpd.learned.steps import SCORERS, Question, steps
from scoreio.arrays import Features, Floats, table_of
from scoreio.errors import ParameterError
from scoreio.networks.scorer import Scorer

_ROWS_PER_ARRANGEMENT = 2000
# Questions with few rows are drawn this many times over, and so get more steps.
_MOST_DRAWS = 16


class EnsembleSettings(Settings, frozen=True):
    """``fit`` trains the line networks on pieces; ``scorer_fit`` the scorers on blocks of rows."""

    members: Count = 5
    network: LineShape = LineShape()
    fit: FitSettings = FitSettings()
    scorer_fit: FitSettings = msgspec.field(default=FitSettings(), name="judge_fit")
    hardware: Hardware = Hardware()


@dataclass(eq=False)
class HeldOut:
    """One arrangement of one piece, analysed by the member that never saw it."""

    piece: Piece
    arrangement: str
    group: int
    example: LineExample
    probability: Floats = field(init=False)
    motifs: Sequence[RankedMotif] = ()


def fit_ensemble(
    pieces: Sequence[Piece], settings: EnsembleSettings, run_dir: Path
) -> tuple[list[Member], list[HeldOut]]:
    """The members, and their analyses of the pieces that they did not see."""
    generator = np.random.default_rng(settings.fit.seed)
    names = line_features(pieces[0].score).names
    by_piece = [
        [
            HeldOut(each, name, index % settings.members, line_example(each.score, each.truth))
            for name, each in arrangements_of(piece, generator).items()
        ]
        for index, piece in enumerate(pieces)
    ]
    members = [
        Member(_fit_network(by_piece, group, names, settings, run_dir), {})
        for group in range(settings.members)
    ]
    held_out = [each for arrangements in by_piece for each in arrangements]
    _fit_scorers(members, held_out, settings, run_dir)
    return members, held_out


def _fit_network(
    by_piece: list[list[HeldOut]],
    group: int,
    names: InputNames,
    settings: EnsembleSettings,
    run_dir: Path,
) -> LineNetwork:
    def collate(some: list[list[HeldOut]], generator: np.random.Generator) -> list[LineExample]:
        batch = []
        for arrangements in some:
            shares = np.array([SHARES[each.arrangement] for each in arrangements])
            drawn = arrangements[generator.choice(len(shares), p=shares / shares.sum())]
            batch.append(augmented(drawn.example, names, generator))
        return batch

    torch.manual_seed(settings.fit.seed + group)
    network = LineNetwork(settings.network, names)
    examples = [each for each in by_piece if each[0].group != group]
    own = replace(settings.fit, seed=settings.fit.seed + group)
    fit(network, examples, collate, own, run_dir / f"line{group}", None, settings.hardware)
    return network


def _fit_scorers(
    members: list[Member], held_out: list[HeldOut], settings: EnsembleSettings, run_dir: Path
) -> None:
    """Take every piece through the search together, fitting each step's scorers on the way."""
    searches = {}
    for each in held_out:
        output = LineFilter([members[each.group]]).run(each.example.inputs)
        each.probability = of_rows(each.piece.score, output.probability[:, 0])
        searches[each] = steps(follow_lines(each.piece.score, *output))
    questions = {each: next(search) for each, search in searches.items()}
    generator = np.random.default_rng(settings.scorer_fit.seed)
    for name in SCORERS:
        features = {each: question.features() for each, question in questions.items()}
        rows = {x: _draw(questions[x], features[x], x.piece, generator) for x in questions}
        for group, member in enumerate(members):
            others = [drawn for each, drawn in rows.items() if each.group != group and drawn]
            member.scorers[name] = _fit_scorer(others, settings, run_dir / f"{name}{group}")
        for each in list(questions):
            scorer, search = members[each.group].scorers[name], searches[each]
            try:
                questions[each] = search.send(scorer(features.pop(each)))
                while name == questions[each].SCORER:
                    questions[each] = search.send(scorer(questions[each].features()))
            except StopIteration as finished:
                each.motifs = finished.value
                del questions[each]


def _draw(
    question: Question, features: Features, piece: Piece, generator: np.random.Generator
) -> tuple[list[str], Floats, Floats] | None:
    """Names, and rows of features and targets drawn by weight, so that every piece counts alike."""
    targets, weight = targets_for(question, piece.truth)
    if not weight.any():
        return None
    count = min(_ROWS_PER_ARRANGEMENT, _MOST_DRAWS * int(np.count_nonzero(weight)))
    drawn = generator.choice(len(weight), count, p=weight / weight.sum())
    return [*features], table_of(features, features)[drawn], targets[drawn].astype(np.float32)


def _fit_scorer(
    rows: list[tuple[list[str], Floats, Floats]], settings: EnsembleSettings, run_dir: Path
) -> Scorer:
    if not rows:
        raise ParameterError("too little to learn from; add pieces with several motifs each")
    names, tables, targets = zip(*rows, strict=True)
    return fit_scorer(
        names[0],
        np.concatenate(tables),
        np.concatenate(targets),
        settings.scorer_fit,
        run_dir,
        settings.hardware,
        width=settings.network.scorer_width,
    )
