"""The public functions."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mnid.protocol import NoteFilter
from motivic.motifs import Motif, Occurrence
from motivic.result import Result, reopen
from pipelines.discovery import Pipeline
from pipelines.execution.workers import Workers
from pipelines.execution.written import digest_of
from pipelines.inputs import Reading, Repeats, expand_folders
from pipelines.recipe import Recipe, parse_levels
from rpd.protocol import Method
from scoreio.analysis import Analysis
from scoreio.errors import InputError
from scoreio.results.annotation import on_common_score
from scoreio.score import Score
from scoreio.tables.note_table import score_from_table

if TYPE_CHECKING:
    from motivic.concordance.result import Concordance
    from motivic.editing.editor import Editor
    from pipelines.evaluation.runs import Run
    from rpd.metrics import Metrics

FilePath = str | os.PathLike[str]


def load(
    source: FilePath | Score | Any,
    *,
    repeats: Repeats = "written",
    parts: str | int | Sequence[str | int] = (),
    bars: str | int | None = None,
) -> Score:
    """Read a score.

    Parameters
    ----------
    source
        A MusicXML, kern, MEI, MIDI or CSV file; or notes as an array, a dict of columns or a data
        frame, with onset and duration in crotchets and MIDI pitch.
    repeats
        "expand" plays out the repeat signs of notation.
    parts
        Only these parts, by name or by number from 1.
    bars
        Only these printed bars, such as "1-8,17".
    """
    chosen_parts = (parts,) if isinstance(parts, str | int) else tuple(parts)
    reading = Reading(repeats, chosen_parts, None if bars is None else str(bars))
    if isinstance(source, str | os.PathLike):
        return reading.read(Path(source))
    return reading.narrow(source if isinstance(source, Score) else score_from_table(source))


def discover(
    score: FilePath | Score | Any,
    method: str | Method | None = None,
    *,
    preset: str | None = None,
    mnid: str | Path | NoteFilter | None = None,
    fold: int | None = None,
    level: str | Iterable[str] = "motif",
    top: int | None = None,
    settings: Mapping[str, Any] | None = None,
    device: str = "cpu",
    tolerance: float | None = None,
    threshold: float | None = None,
) -> Result:
    """Find the motifs in a score.

    Parameters
    ----------
    score
        Anything that `load` takes.
    method
        "learned" (the default), "csa", "siatec", "siatec-cs", "cosiatec", "siatec-compress",
        "module:Class", or an object with ``discover(score)``.
    preset, settings
        One of the method's sets of settings, and changes to it. Keys such as "mnid.floor" go to the
        filter.
    mnid
        The note filter: "line", "cnn", "midibert", "skyline", "none", a checkpoint, a folder of
        probabilities, "module:Class", "module:Class@WEIGHTS", or an object with
        ``probabilities(score)``. The default is "line" for the learned method and "none" for any
        other.
    threshold
        Keep notes from this probability, in place of the filter's own threshold.
    fold
        Use only weights that never saw this test fold (0-4) of BPS-Motif.
    level
        "motif", "theme", "section", several of them, or "all".
    top
        At most this many patterns of each level.
    device
        Where networks run: "cpu", "cuda" or "mps".
    tolerance
        Keep only the occurrences whose closeness to the prototype is at least 1 minus this, as in
        `find`, and the patterns that still recur. By default all are kept.
    """
    loaded, levels = load(score), parse_levels(level)
    recipe = Recipe(
        method, preset, mnid, fold, levels, top, settings or {}, device, tolerance, threshold
    )
    return Result(Pipeline.build(recipe)(loaded))


def find(
    score: FilePath | Score | Any,
    query: FilePath | Score | Motif | Occurrence | Result | Any,
    *,
    source: FilePath | Score | Any = None,
    tolerance: float | None = None,
    forms: str | Iterable[str] = "all",
    top: int | None = None,
    fold: int | None = None,
) -> Result:
    """Find the occurrences of a motif, closest first. Each query with a match gives one motif.

    Parameters
    ----------
    score
        Anything that `load` takes.
    query
        Notes ("G4 G4 G4 Eb4", or with crotchets "G4:1/2 G4 G4 Eb4:2"); a passage ("5:1-6:3 Viola");
        "rhythm: 1/2 1/2 1/2 2", "intervals: 1 1 -3" or "contour: R R D"; a small score; a saved
        motif ("result.json:M2"); a motif or occurrence of a result; or a list of these.
    source
        The score that a passage is taken from, if not ``score``.
    tolerance
        Matches have a closeness of at least 1 minus this: 0 for the very notes, 0.1 for them
        transposed, inverted or augmented too, and up to 1 for ever looser variants. The default
        is 0.6, or 1 for a rhythm, intervals or a contour.
    forms
        "exact", "transposed", "diatonic", "inverted", "augmented", "varied", several, or "all".
    top
        At most this many matches.
    fold
        Use only weights that never saw this test fold (0-4) of BPS-Motif.
    """
    from motivic.queries import resolve
    from pipelines.find import Finder, parse_forms

    if isinstance(score, str | os.PathLike) and Path(score).is_dir():
        raise InputError(f"{score}: is a folder; search it with motivic.find_across")
    wanted = resolve(query, None if source is None else load(source))
    return Result(Finder(wanted, tolerance, parse_forms(forms), top, fold)(load(score)))


def find_across(
    scores: FilePath | Iterable[FilePath],
    query: FilePath | Score | Motif | Occurrence | Result | Any,
    *,
    source: FilePath | Score | Any = None,
    tolerance: float | None = None,
    forms: str | Iterable[str] = "all",
    top: int | None = None,
    exhaustive: bool = False,
    repeats: Repeats = "written",
    jobs: int = 1,
    scheduler: str | None = None,
) -> "Concordance":
    """Find a motif in many scores, as one ranked list. They are indexed on first use.

    Parameters
    ----------
    scores
        A folder, or files and folders. One that cannot be read gets a warning, and is left out.
    query, source, tolerance, forms
        As for `find`.
    top
        The best so many matches of each query. Without it all are listed, which is slower.
    exhaustive
        Try every place in every score, to check the index. It is much slower.
    repeats
        As for `load`.
    jobs, scheduler
        What builds the index: a number of local processes, or the address of a Dask scheduler.
    """
    from motivic.concordance.result import Concordance
    from motivic.queries import resolve
    from pipelines.concordance.search import search_corpus
    from pipelines.find import Finder, parse_forms

    wanted = resolve(query, None if source is None else load(source, repeats=repeats))
    finder = Finder(wanted, tolerance, parse_forms(forms), top)
    paths = expand_folders(map(Path, [scores] if isinstance(scores, str | os.PathLike) else scores))
    found = search_corpus(paths, finder, Reading(repeats), Workers(jobs, scheduler), exhaustive)
    for failure in found.failures:
        warnings.warn(failure, stacklevel=2)
    return Concordance(found)


def load_result(path: FilePath, score: FilePath | Score | Any = None) -> Result:
    """Open a saved result or an annotation (JSON or MIREX text), on ``score`` if that is given."""
    analysis = reopen(Path(path), None if score is None else load(score))
    return Result(analysis, digest_of(Path(path)))


def edit(
    source: FilePath | Score | Result | Any,
    path: FilePath | None = None,
    *,
    fold: int | None = None,
) -> "Editor":
    """Correct an analysis, with the actions of the workbench.

    Parameters
    ----------
    source
        A result to start from; or anything that `load` takes, to start from `discover`.
    path
        Result JSON, in which every change is saved. If it exists, its analysis is continued.
    fold
        Use only weights that never saw this test fold (0-4) of BPS-Motif.
    """
    from motivic.editing.editor import Editor

    file = None if path is None else Path(path)
    if not isinstance(source, Result):
        return Editor(load(source), file, None, fold)
    is_that_file = file is not None and source._loaded_from == digest_of(file)
    return Editor(source.score, file, None if is_that_file else source.analysis, fold)


def evaluate(truth: Result | FilePath, estimate: Result | FilePath) -> "Metrics":
    """The MIREX metrics of ``estimate``. Each side is a result, or a file as for `load_result`."""
    from rpd import metrics

    true, estimated = on_common_score(_analysis(truth), _analysis(estimate))
    return metrics.evaluate(true.patterns, estimated.patterns, true.score)


def crossval(
    dataset: FilePath,
    method: str | Method | None = None,
    *,
    preset: str | None = None,
    mnid: str | Path | NoteFilter | None = None,
    fold: int | None = None,
    level: str | Iterable[str] = "motif",
    top: int | None = None,
    settings: Mapping[str, Any] | None = None,
    device: str = "cpu",
    threshold: float | None = None,
    variants: str | Sequence[str] = (),
    data_dir: FilePath | None = None,
    out_dir: FilePath | None = None,
    overwrite: bool = False,
    jobs: int = 1,
    scheduler: str | None = None,
) -> "Run":
    """Score a filter and a method on a dataset, each piece with models that never saw it.

    Parameters
    ----------
    dataset
        "bps-motif", "jku-pdd", "jku-pdd-poly", "jku-pdd-mono", "mozart", or a folder of annotated
        scores.
    method, preset, mnid, level, top, settings, device, threshold
        As for `discover`. ``mnid`` may also be "oracle", and ``method`` "none". With "{seed}" in
        the path of ``mnid``, every seed is scored, and the run holds their means and ``seeds``.
    fold
        Test this fold alone.
    variants
        "bare" hides staves, spelling and bars; "without-repeats" cuts written-out repeats;
        "top-line" scores sections, and patterns that have no level, as their top line.
    data_dir
        Where the published datasets are.
    out_dir
        A folder for the figures and predictions, which `motivic compare` reads.
    overwrite
        Replace the files of an earlier run in ``out_dir`` even if they were edited.
    jobs, scheduler
        A number of local processes, or the address of a Dask scheduler.
    """
    from pipelines.evaluation.crossval import cross_validate

    levels, changes = parse_levels(level), settings or {}
    return cross_validate(
        dataset if isinstance(dataset, str) else Path(dataset),
        Recipe(method, preset, mnid, fold, levels, top, changes, device, threshold=threshold),
        data_dir=Path(data_dir) if data_dir else None,
        variants=[variants] if isinstance(variants, str) else variants,
        workers=Workers(jobs, scheduler),
        out_dir=Path(out_dir) if out_dir else None,
        overwrite=overwrite,
    )


def _analysis(result: Result | FilePath) -> Analysis:
    return (result if isinstance(result, Result) else load_result(result)).analysis
