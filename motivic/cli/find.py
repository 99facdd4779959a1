"""``motivic find``."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from motivic.cli import options

if TYPE_CHECKING:
    from motivic.cli.delivery import Delivery
    from pipelines.find import Finder

_PANEL = "Search"

QueryOption = Annotated[
    list[str],
    Option(
        "--query",
        "-q",
        metavar="QUERY",
        help='Notes ("G4 G4 G4 Eb4", or with crotchets "G4:1/2 G4 G4 Eb4:2"), a passage '
        '("5:1-6:3 Viola"), "rhythm: 1/2 1/2 1/2 2", "intervals: 1 1 -3", "contour: R R D", a '
        "small score file, or a saved motif (result.json:M2). Repeat it for several motifs.",
        rich_help_panel=_PANEL,
    ),
]
Source = Annotated[
    Path | None,
    Option(
        metavar="SCORE",
        help="Take the passage from this score, not from each one searched.",
        rich_help_panel=_PANEL,
    ),
]
Tolerance = Annotated[
    float | None,
    Option(
        metavar="T",
        help="From 0 (the very notes) through 0.1 (transposed, inverted or augmented too) to 1 "
        "(the loosest variants). Default: 0.6, or 1 for a rhythm, intervals or a contour.",
        rich_help_panel=_PANEL,
    ),
]
Forms = Annotated[
    str,
    Option(
        "--forms",
        metavar="FORMS",
        help="exact, transposed, diatonic, inverted, augmented, varied, several with commas, "
        "or all.",
        rich_help_panel=_PANEL,
    ),
]
Top = Annotated[
    int | None,
    Option(
        metavar="N",
        help="The best N matches of each query: over all the scores, or with --out-dir in each.",
        rich_help_panel=_PANEL,
    ),
]
Exhaustive = Annotated[
    bool,
    Option(
        "--exhaustive",
        help="Try every place in every score, to check the index. Much slower.",
        rich_help_panel=_PANEL,
    ),
]


def find(
    scores: options.Scores,
    queries: QueryOption,
    source: Source = None,
    tolerance: Tolerance = None,
    forms: Forms = "all",
    top: Top = None,
    exhaustive: Exhaustive = False,
    fold: options.Fold = None,
    repeats: options.Repeats = "written",
    parts: options.Parts = None,
    bars: options.Bars = None,
    outputs: options.Outputs = None,
    out_dir: options.OutDir = None,
    formats: options.Formats = None,
    force: options.Force = False,
    jobs: options.Jobs = 1,
    scheduler: options.Scheduler = None,
) -> None:
    """Find the occurrences of a motif that you name, in one score or in many."""
    from motivic.cli.delivery import Delivery
    from motivic.queries import query_file, resolve
    from motivic.tables.terminal import say_assumed
    from pipelines.execution.workers import Workers
    from pipelines.find import Finder, parse_forms
    from pipelines.inputs import Reading
    from rpd.search import Query
    from rpd.search.passage import Passage

    reading = options.parse_reading(repeats, parts, bars)
    wanted = resolve(queries, Reading(repeats).read(source) if source else None)
    for query, _ in wanted:
        if isinstance(query, Query):
            say_assumed(query.score)
    is_narrowed = reading != Reading(repeats) and len(scores) == 1 and scores[0].is_file()
    if is_narrowed and any(isinstance(query, Passage) for query, _ in wanted):
        # The passage may lie outside what is searched.
        whole = resolve(queries, Reading(repeats).read(scores[0]))
        wanted = tuple(x._replace(query=y.query) for x, y in zip(wanted, whole, strict=True))
    finder = Finder(wanted, tolerance, parse_forms(forms), top, fold)
    files = [named[0] for named in map(query_file, queries) if named]
    delivery = Delivery(
        scores,
        reading,
        outputs or (),
        out_dir,
        options.listed(formats),
        Workers(jobs, scheduler),
        other_inputs=[*files, source] if source else files,
        overwrite=force,
    )
    is_corpus = not (out_dir or formats) and (len(scores) > 1 or scores[0].is_dir())
    if not (_concord(delivery, finder, exhaustive) if is_corpus else delivery.run(lambda: finder)):
        raise typer.Exit(1)


def _concord(delivery: "Delivery", finder: "Finder", exhaustive: bool) -> bool:
    """Print or write one list for all the scores. Returns whether every one could be searched."""
    from motivic import output
    from motivic.concordance import files, table
    from motivic.concordance.result import Concordance
    from motivic.tables.motifs import LISTED_MATCHES
    from motivic.tables.terminal import display, say, say_assumed
    from pipelines.concordance.search import search_corpus
    from pipelines.inputs import expand_folders

    paths, outputs = expand_folders(delivery.scores), delivery.outputs
    files.check(outputs, [*paths, *delivery.other_inputs], delivery.overwrite)
    if not outputs:
        finder = replace(finder, top=finder.top or LISTED_MATCHES)
    found = Concordance(
        search_corpus(paths, finder, delivery.reading, delivery.workers, exhaustive)
    )
    for failure in found.failures:
        say(failure)
    if not found.paths:
        return False
    for score in {each.path: each.occurrence.score for each in found}.values():
        say_assumed(score)
    if outputs:
        output.write_all(outputs, partial(files.encode, found), delivery.overwrite)
        say(f"{table.headline(found)}; wrote {', '.join(map(str, outputs))}")
        for remark in table.remarks(found):
            say(remark)
    else:
        display(table.concordance_table(found))
    return not found.failures
