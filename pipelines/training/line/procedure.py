"""Trains the learned method: an ensemble for each fold, and one for new scores."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np
from msgspec import Meta
from msgspec.structs import replace

from mnid.checkpoint import checkpoint_paths, load_checkpoint
from mnid.line.ensemble import KIND, LineFilter, Member
from mnid.metrics import note_metrics
from mnid.protocol import provenance_of
from mnid.resources import fold_path
from mnid.training.loop import check_hardware
from mnid.training.runs import claim, exclusive, on_first_process, report
from mnid.training.settings import Count
from pipelines.datasets import load_dataset
from pipelines.training.line.fine_tuning import hold_back_networks
from pipelines.training.line.fitting import (
    EnsembleSettings,
    Groups,
    HeldOut,
    fit_network,
    fit_scorers,
)
from pipelines.training.line.sources import TrainingPiece, TrainingSource
from rpd.learned.ranked import confident
from rpd.melody.found import as_patterns
from rpd.metrics import Metrics, evaluate
from scoreio.errors import ParameterError
from scoreio.files import write_whole
from scoreio.networks.scorer import Scorer

_THRESHOLDS = np.arange(16, 51, 2) / 100
# Far enough that runs with neighbouring seeds share no network.
_SEEDS_APART = 2**20
_WHOLE_PIECES = ("given", "printed", "bare")


class LearnedProcedure(EnsembleSettings, frozen=True, kw_only=True):
    """A config with ``procedure: learned``.

    Weights go to ``out/foldK.safetensors``, and those trained on every piece to
    ``out/all.safetensors``. With ``folds: false`` only the latter are made. ``init`` names a
    line model to fine-tune, which then decides the members and ``network``. ``whole_members``
    more networks, without scorers, see every piece. Each member's scorers are the mean of
    ``judge_rounds`` trainings.
    """

    out: Path
    dataset: str | list[TrainingSource] = "bps-motif"
    init: str | None = None
    whole_members: Annotated[int, Meta(ge=0)] = 0
    scorer_rounds: Count = msgspec.field(default=1, name="judge_rounds")
    folds: bool = True
    data_dir: Path | None = None

    def run(self, fold: int | None) -> None:
        """Train whichever ensembles are not finished: one fold's, or all."""
        check_hardware(self.hardware)
        sources = [TrainingSource(self.dataset)] if isinstance(self.dataset, str) else self.dataset
        datasets = [(x, load_dataset(x.name, self.data_dir)) for x in sources]

        def pieces_for(start: LineFilter | None) -> list[TrainingPiece]:
            return [each for source, loaded in datasets for each in source.pieces(loaded, start)]

        shared = pieces_for(None)
        folds = sorted({each.fold for each in shared})
        if fold not in (None, *folds):
            raise ParameterError(f"there is no fold {fold}; the folds are 0 to {folds[-1]}")
        for tested in [fold, *folds] if fold is None and self.folds else [fold]:
            pieces = pieces_for(start) if (start := self._start(tested)) else shared
            taken = {each.fingerprint: each.piece.name for each in pieces if each.fold == tested}
            if leaked := [taken[x] for x in provenance_of(start).seen if x in taken]:
                raise ParameterError(
                    f"{self.init} learnt from {leaked[0]}, which fold {tested} tests"
                )
            self.train([each for each in pieces if each.fingerprint not in taken], tested, start)

    def train(
        self, pieces: Sequence[TrainingPiece], fold: int | None, start: LineFilter | None = None
    ) -> None:
        """Fit every stage and threshold of one ensemble on ``pieces`` alone."""
        pieces = list({each.fingerprint: each for each in pieces if each.samples}.values())
        groups = self._groups(pieces, start)
        weights = fold_path(self.out, fold)
        run_dir = weights.with_suffix("")
        settings = [self.members, self.network, self.fit, self.scorer_fit, self.dataset]
        settings += [self.whole_members, self.scorer_rounds, *provenance_of(start).weights.values()]
        with exclusive(run_dir, self.hardware):
            identities = sorted((each.identity for each in pieces), key=lambda each: each[0])
            claim(run_dir / "recipe.json", {"version": 2, "settings": settings, "data": identities})
            if weights.exists():
                report(f"{weights}: already trained")
                return
            members = self._members(pieces, groups, start)
            share = hold_back_networks(start.members, members, groups) if start else 1
            held_out = fit_scorers(members, groups, self, run_dir, share)
            if self.scorer_rounds > 1 and not start:
                self._average_scorers(members, pieces, groups, run_dir)
            seen = {each.fingerprint: each.piece.name for each in pieces}
            seen |= provenance_of(start).seen
            on_first_process(lambda: _save(members, held_out, seen, weights, start))
            if start:
                report(f"{weights}: keeps {share:.0%} of the change, as suits held-out pieces")

    def _start(self, fold: int | None) -> LineFilter | None:
        if self.init is None:
            return None
        paths = checkpoint_paths(self.init, fold)
        return LineFilter.from_checkpoints([load_checkpoint(path, KIND) for path in paths])

    def _members(
        self, pieces: Sequence[TrainingPiece], groups: Groups, start: LineFilter | None
    ) -> list[Member]:
        """With their networks trained. Those past the groups leave nothing out."""
        count = len(start.members) if start else len(groups) + self.whole_members
        members = []
        for index in range(count):
            network, scorers = start.members[index] if start else (None, {})
            own = [x for x in pieces if index >= len(groups) or x not in groups[index]]
            seed = self.fit.seed + _SEEDS_APART * max(index - len(groups), 0)
            settings = replace(self, fit=replace(self.fit, seed=seed))
            network = fit_network(own, settings, self.out / "networks", network)
            members.append(Member(network, dict(scorers)))
        return members

    def _average_scorers(
        self, members: list[Member], pieces: Sequence[TrainingPiece], groups: Groups, run_dir: Path
    ) -> None:
        """Scorers learn one network's quirks, so each further round gives them fresh networks."""
        rounds = [members[: len(groups)]]
        for number in range(1, self.scorer_rounds):
            fit, scorer_fit = (
                replace(each, seed=each.seed + _SEEDS_APART * number)
                for each in (self.fit, self.scorer_fit)
            )
            again = replace(self, fit=fit, scorer_fit=scorer_fit, whole_members=0)
            rounds.append(again._members(pieces, groups, None))
            fit_scorers(rounds[-1], groups, again, run_dir / f"round{number}")
        for member, *twins in zip(*rounds, strict=True):
            for name, scorer in member.scorers.items():
                member.scorers[name] = Scorer.mean_of([scorer, *(x.scorers[name] for x in twins)])

    def _groups(self, pieces: Sequence[TrainingPiece], start: LineFilter | None) -> Groups:
        """The pieces dealt among the members, or else as their datasets' folds have them."""
        count = sum(bool(each.scorers) for each in start.members) if start else self.members
        groups = defaultdict(list)
        for index, each in enumerate(sorted(pieces, key=lambda x: (x.source.name, x.piece.name))):
            groups[index % count if count else each.fold].append(each)
        if len(groups) < 2:
            raise ParameterError(
                "fine-tuning needs two pieces that are annotated, or reviewed in `motivic edit`, "
                "besides any that a fold tests; --set folds=false tests none"
                if start
                else "training needs two members, and two pieces with motifs that recur"
            )
        return [groups[key] for key in sorted(groups)]


def _save(
    members: list[Member],
    held_out: list[HeldOut],
    seen: dict[str, str],
    path: Path,
    start: LineFilter | None,
) -> None:
    """Choose or keep the two thresholds, and write the weights with their inner scores."""

    @cache
    def of_best(each: HeldOut, count: int) -> Metrics:
        found = as_patterns(each.motifs[:count])
        return evaluate(each.sample.piece.truth, found, each.sample.piece.score)

    def metrics(each: HeldOut, least_confidence: float) -> Metrics:
        return of_best(each, len(confident(each.motifs, least_confidence)))

    def note_f1(each: HeldOut, threshold: float) -> float:
        return note_metrics(each.sample.piece.labels, each.probability >= threshold).f1

    # A review says nothing of how much a piece holds.
    held_out = [each for each in held_out if each.sample.reviewed is None]
    if start:
        # A few pieces would choose them by chance, and the fitted weights shift the scores anyway.
        threshold, least = start.threshold, start.least_confidence
    else:
        whole = [each for each in held_out if each.sample.arrangement in _WHOLE_PIECES] or held_out
        threshold = _best_threshold(note_f1, whole)
        least = _best_threshold(lambda each, x: metrics(each, x).three_layer.f1, whole)
    rows = defaultdict(list)
    for each in held_out:
        found = metrics(each, least)
        f1 = found.establishment.f1, found.occurrence.f1, found.three_layer.f1
        rows[f"{each.source.name}, {each.sample.arrangement}"].append(
            (note_f1(each, threshold), *f1)
        )
    names = "notes", "establishment", "occurrence", "three_layer"
    scores = {
        kind: dict(zip(names, np.mean(rows[kind], axis=0).round(3).tolist(), strict=True))
        for kind in sorted(rows)
    }
    text = msgspec.json.encode({"version": 2, "inner_f1": scores})
    write_whole(path.with_suffix(".json"), msgspec.json.format(text))
    LineFilter(members, threshold, least).save(path, seen)
    for kind in (kind for kind in scores if kind.endswith("given")):
        report(f"{path}: inner cross-validation on {kind}: {scores[kind]}")


def _best_threshold(score: Callable[[HeldOut, float], float], held_out: list[HeldOut]) -> float:
    """The top of a parabola through the scores, which are too noisy to take the best of."""
    means = [sum(each.weight * score(each, x) for each in held_out) for x in _THRESHOLDS]
    smooth = np.polynomial.Polynomial.fit(_THRESHOLDS, means, 2)
    return float(_THRESHOLDS[smooth(_THRESHOLDS).argmax()])
