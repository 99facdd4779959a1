"""Fits an ensemble to some pieces, by cross-validation within them.

Member k never sees group k. What it says about that group is therefore as fallible as it will be
about a new score, and is what the next step's scorers learn from.
"""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
import torch
from msgspec.structs import replace

from mnid.line.ensemble import LineFilter, Member, of_rows
from mnid.line.examples import batch_of
from mnid.line.network import LineBatch, LineNetwork, LineShape
from mnid.network import arrays_of
from mnid.training.loop import fit
from mnid.training.runs import digest, exclusive
from mnid.training.scorers import fit_scorer
from mnid.training.settings import Count, FitSettings, Hardware, Settings
from pipelines.training.line.fine_tuning import between
from pipelines.training.line.sources import Sample, TrainingPiece, TrainingSource, chances
from pipelines.training.line.targets import reviewed_rows, targets_for
from rpd.learned.evidence import follow_lines
from rpd.learned.segments import Segmentation
from rpd.learned.steps import SCORERS, Question, steps
from rpd.melody.found import Found
from scoreio.arrays import Features, Floats
from scoreio.errors import ParameterError
from scoreio.networks.scorer import Scorer

# Each scorer learns from about so many rows for each piece.
_ROWS_PER_PIECE = 3000
# A question of n rows gives at most this many times n squared, so a tiny one cannot weigh much.
_MOST_DRAWS = 16
# A piece is searched in about so many of its arrangements.
_SEARCHES_PER_PIECE = 2.5
_INPUT_NOISE = 0.15

Groups = Sequence[Sequence[TrainingPiece]]


class EnsembleSettings(Settings, frozen=True):
    """``fit`` trains the line networks on pieces; ``scorer_fit`` the scorers on blocks of rows."""

    members: Count | None = 5
    network: LineShape = LineShape()
    fit: FitSettings = FitSettings()
    scorer_fit: FitSettings = msgspec.field(default=FitSettings(), name="judge_fit")
    hardware: Hardware = Hardware()


@dataclass(eq=False)
class HeldOut:
    """A sample, analysed by the member that never saw it. All the ``weight`` adds up to about 1."""

    sample: Sample
    source: TrainingSource
    group: int
    weight: float
    probability: Floats = field(init=False)
    motifs: Sequence[Found] = ()


class _Rows(NamedTuple):
    names: list[str]
    table: Floats
    targets: Floats


def fit_network(
    pieces: Sequence[TrainingPiece],
    settings: EnsembleSettings,
    folder: Path,
    start: LineNetwork | None = None,
) -> LineNetwork:
    """Its run in ``folder`` is named after what it learns from, so that ensembles can share it."""
    pieces = sorted(pieces, key=lambda each: each.fingerprint)
    recipe = settings.network, settings.fit, [each.identity for each in pieces]
    weights = [each.tobytes() for each in arrays_of(start).values()] if start else []
    run_dir = folder / digest([msgspec.json.encode(recipe), *weights])[:12]
    chance = chances(pieces)
    samples, bounds = list(chance), np.cumsum(list(chance.values()))

    def collate(slots: list[int], generator: np.random.Generator) -> LineBatch:
        # Each slot of an epoch draws from its own stretch of the chances, which evens out the mix.
        draws = (np.array(slots) + generator.random(len(slots))) / len(pieces) * bounds[-1]
        return batch_of([samples[at].example for at in np.searchsorted(bounds, draws)], generator)

    own = replace(settings.fit, seed=int(run_dir.name[:8], 16))
    torch.manual_seed(own.seed)
    network = deepcopy(start) or LineNetwork(settings.network, samples[0].example.names)
    with exclusive(run_dir, settings.hardware):
        fit(network, range(len(pieces)), collate, own, run_dir, None, settings.hardware)
    return network


def fit_scorers(
    members: Sequence[Member],
    groups: Groups,
    settings: EnsembleSettings,
    run_dir: Path,
    share: float = 1,
) -> list[HeldOut]:
    """Take the pieces through the search together, fitting each step's scorers on the way.

    The scorers that a member has are fine-tuned, and keep ``share`` of their change. One with
    neither scorers nor a group gets none.
    """
    generator = np.random.default_rng(settings.scorer_fit.seed)
    held_out = _to_search(groups, generator)
    searches = {}
    for each in held_out:
        score = each.sample.piece.score
        output = LineFilter([members[each.group]]).run(each.sample.example.inputs)
        each.probability = of_rows(score, output.probability[:, 0])
        searches[each] = steps(follow_lines(score, *output))
    questions = {each: next(search) for each, search in searches.items()}
    row_count = _ROWS_PER_PIECE * sum(map(len, groups))
    for name in SCORERS:
        features = {each: question.features() for each, question in questions.items()}
        rows = {x: _draw(x, questions[x], features[x], row_count, generator) for x in questions}
        for group, (_, scorers) in enumerate(members):
            others = [drawn for each, drawn in rows.items() if each.group != group and drawn]
            if others and (group < len(groups) or name in scorers):
                folder = run_dir / f"{name}{group}"
                scorers[name] = _fit_scorer(others, settings, folder, scorers.get(name), share)
            elif group < len(groups) and name not in scorers:
                raise ParameterError("too little to learn from; add pieces with several motifs")
        for each in list(questions):
            scorer, search = members[each.group].scorers[name], searches[each]
            try:
                questions[each] = search.send(scorer(features.pop(each)))
                while name == questions[each].SCORER:
                    questions[each] = search.send(scorer(questions[each].features()))
            except StopIteration as finished:
                each.motifs = finished.value
                del questions[each]
    return held_out


def _to_search(groups: Groups, generator: np.random.Generator) -> list[HeldOut]:
    """Every piece as it is given, and some of its other arrangements, weighted for the rest."""
    chance, held_out = chances([each for group in groups for each in group]), []
    for index, group in enumerate(groups):
        for piece in group:
            for sample in piece.samples:
                odds = min(_SEARCHES_PER_PIECE * sample.share, 1)
                odds = 1 if sample.arrangement == "given" else odds
                if generator.random() < odds:
                    held_out.append(HeldOut(sample, piece.source, index, chance[sample] / odds))
    return held_out


def _draw(
    held_out: HeldOut,
    question: Question,
    features: Features,
    row_count: int,
    generator: np.random.Generator,
) -> _Rows | None:
    """The sample's share of ``row_count`` rows, drawn by their weights."""
    sample = held_out.sample
    targets, weight = targets_for(question, sample.piece.truth, sample.unmarked)
    if not weight.any():
        return None
    if sample.start and sample.reviewed is not None:
        is_reviewed = reviewed_rows(question, sample.reviewed)[:, None]
        targets = np.where(is_reviewed, targets, sample.start.scorers[question.SCORER](features))
    trust = held_out.source.grouping if isinstance(question, Segmentation) else 1
    count = min(int(trust * held_out.weight * row_count) + 1, _MOST_DRAWS * len(weight) ** 2)
    drawn = generator.choice(len(weight), count, p=weight / weight.sum())
    table = np.array([column[drawn] for column in features.values()], np.float32).T
    return _Rows([*features], table, targets[drawn].astype(np.float32))


def _fit_scorer(
    rows: list[_Rows], settings: EnsembleSettings, run_dir: Path, start: Scorer | None, share: float
) -> Scorer:
    names, tables, targets = zip(*rows, strict=True)
    inputs = start.inputs if start else names[0]
    columns = [names[0].index(name) for name in inputs]
    fitted = fit_scorer(
        inputs,
        np.concatenate(tables)[:, columns] if start else np.concatenate(tables),
        np.concatenate(targets),
        settings.scorer_fit,
        run_dir,
        settings.hardware,
        width=settings.network.scorer_width,
        noise=_INPUT_NOISE,
        start=start,
    )
    return Scorer(inputs, between(start.weights, fitted.weights, share)) if start else fitted
