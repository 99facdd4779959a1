"""Fits a panel to some pieces, by cross-validation within them.

Member k never sees group k. What it says about that group is therefore as fallible as it will be
about a new score, and is what the next step's judges learn from.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch
from msgspec.structs import replace

from mnid.line.examples import disguised, line_example
from mnid.line.filter import of_rows
from mnid.line.judge import Judge
from mnid.line.network import LineExample, LineNetwork, LineShape
from mnid.line.panel import Member, Panel
from mnid.training.loop import fit
from mnid.training.settings import Count, FitSettings, Hardware, Settings
from pipelines.datasets import Piece
from pipelines.learned.forms import SHARES, forms_of
from pipelines.learned.lessons import lesson
from rpd.learned.motif import Motif
from rpd.learned.passages import follow_lines
from rpd.learned.search import JUDGES, Question, search
from scoreio.arrays import Floats
from scoreio.errors import ParameterError

_ROWS_PER_BLOCK = 256
_ROWS_PER_FORM = 2000
# Questions with few rows are drawn this many times over, and so get more steps.
_MOST_DRAWS = 16


class PanelSettings(Settings, frozen=True):
    """``fit`` trains the line networks on pieces; ``judge_fit`` the judges on blocks of rows."""

    members: Count = 5
    network: LineShape = LineShape()
    fit: FitSettings = FitSettings()
    judge_fit: FitSettings = FitSettings()
    hardware: Hardware = Hardware()


@dataclass(eq=False)
class Trial:
    """One form of one piece, analysed by the member that never saw it."""

    piece: Piece
    form: str
    group: int
    example: LineExample
    probability: Floats = field(init=False)
    motifs: Sequence[Motif] = ()


def fit_panel(
    pieces: Sequence[Piece], settings: PanelSettings, run_dir: Path
) -> tuple[Panel, list[Trial]]:
    """The panel, and its members' analyses of the pieces that they did not see."""
    generator = np.random.default_rng(settings.fit.seed)
    trials = [
        [
            Trial(form, name, index % settings.members, line_example(form.score, form.truth))
            for name, form in forms_of(piece, generator).items()
        ]
        for index, piece in enumerate(pieces)
    ]
    members = [
        Member(_fit_line(trials, group, settings, run_dir), {}) for group in range(settings.members)
    ]
    every_trial = [trial for forms in trials for trial in forms]
    _fit_judges(members, every_trial, settings, run_dir)
    return Panel(members), every_trial


def _fit_line(
    trials: list[list[Trial]], group: int, settings: PanelSettings, run_dir: Path
) -> LineNetwork:
    def collate(some: list[list[Trial]], generator: np.random.Generator) -> list[LineExample]:
        batch = []
        for forms in some:
            shares = np.array([SHARES[trial.form] for trial in forms])
            trial = forms[generator.choice(len(forms), p=shares / shares.sum())]
            batch.append(disguised(trial.example, generator))
        return batch

    torch.manual_seed(settings.fit.seed + group)
    network = LineNetwork(settings.network)
    examples = [forms for forms in trials if forms[0].group != group]
    own = replace(settings.fit, seed=settings.fit.seed + group)
    fit(network, examples, collate, own, run_dir / f"line{group}", None, settings.hardware)
    return network


def _fit_judges(
    members: list[Member], trials: list[Trial], settings: PanelSettings, run_dir: Path
) -> None:
    """Take every trial through the search together, fitting each step's judges on the way."""
    searches = {}
    for trial in trials:
        reading = Panel([members[trial.group]]).read(trial.example.inputs)
        trial.probability = of_rows(trial.piece.score, reading.probability[:, 0])
        searches[trial] = search(follow_lines(trial.piece.score, *reading))
    questions = {trial: next(each) for trial, each in searches.items()}
    generator = np.random.default_rng(settings.judge_fit.seed)
    for name in JUDGES:
        rows = {trial: _draw(each, trial.piece, generator) for trial, each in questions.items()}
        for group, member in enumerate(members):
            others = [drawn for trial, drawn in rows.items() if trial.group != group and drawn]
            member.judges[name] = _fit_judge(others, settings, run_dir / f"{name}{group}")
        for trial, question in list(questions.items()):
            answers = Panel([members[trial.group]]).answer(name, question.features)
            try:
                questions[trial] = searches[trial].send(answers)
            except StopIteration as finished:
                trial.motifs = finished.value
                del questions[trial]


def _draw(
    question: Question, piece: Piece, generator: np.random.Generator
) -> tuple[Floats, Floats] | None:
    """Rows of features and answers, drawn by their weights so that every piece counts alike."""
    answers, weight = lesson(question, piece.truth)
    if not weight.any():
        return None
    count = min(_ROWS_PER_FORM, _MOST_DRAWS * int(np.count_nonzero(weight)))
    drawn = generator.choice(len(weight), count, p=weight / weight.sum())
    return question.features[drawn], answers[drawn].astype(np.float32)


def _fit_judge(rows: list[tuple[Floats, Floats]], settings: PanelSettings, run_dir: Path) -> Judge:
    if not rows:
        raise ParameterError("too little to learn from; add pieces with several motifs each")
    features, answers = (torch.from_numpy(np.concatenate(each)) for each in zip(*rows, strict=True))

    def collate(blocks: list[torch.Tensor], _: np.random.Generator) -> tuple[torch.Tensor, ...]:
        chosen = torch.cat(blocks)
        return features[chosen], answers[chosen]

    torch.manual_seed(settings.judge_fit.seed)
    judge = Judge(features.shape[1], settings.network.judge_width, answers.shape[1])
    judge.standardise_to(features)
    blocks = torch.randperm(len(features)).split(_ROWS_PER_BLOCK)
    # Half precision would blur the features before they are standardised.
    hardware = replace(settings.hardware, precision="32-true")
    fit(judge, blocks, collate, settings.judge_fit, run_dir, None, hardware)
    return judge
