"""``motivic discover --together``."""

import os
from functools import partial

from motivic import output
from motivic.cli.delivery import Delivery
from motivic.tables.terminal import display, say, say_assumed
from motivic.together import files, table
from motivic.together.result import SharedResult
from pipelines.execution.progress import working
from pipelines.execution.workers import Workers
from pipelines.inputs import expand_folders
from pipelines.recipe import Recipe
from pipelines.together.pieces import named_files, read_pieces
from scoreio.errors import OutputError, ParameterError


def run_together(delivery: Delivery, recipe: Recipe) -> bool:
    """Whether every score was read. ``--out-dir`` gets each score's part of the result."""
    outputs, out_dir, overwrite = delivery.outputs, delivery.out_dir, delivery.overwrite
    if delivery.workers != Workers():
        raise ParameterError("--together runs in one process; leave out --jobs and --scheduler")
    if delivery.formats and not out_dir:
        raise ParameterError("--format goes with --out-dir; for one file, use -o FILE")
    paths, extensions = named_files(expand_folders(delivery.scores)), delivery.extensions()
    own = (
        {piece: [out_dir / f"{piece}{x}" for x in extensions] for piece in paths} if out_dir else {}
    )
    in_folder = [path for each in own.values() for path in each]
    taken = set(map(os.path.realpath, in_folder))
    if clashing := [path for path in outputs if os.path.realpath(path) in taken]:
        raise OutputError(f"{clashing[0]}: --out-dir writes this file too; choose another name")
    files.check(outputs, paths.values(), overwrite)
    output.check(in_folder, paths.values(), overwrite)
    from pipelines.together.method import JointPipeline

    pipeline = JointPipeline.build(recipe)
    readers = {piece: partial(delivery.reading.read, path) for piece, path in paths.items()}
    pieces = read_pieces(readers, say)
    for score in pieces.scores.values():
        say_assumed(score)
        for extension in extensions if out_dir else ():
            output.check_format(score, extension)
    with working(f"Analysing {len(pieces.scores):,} scores"):
        result = SharedResult(pipeline(pieces))
        output.write_all(outputs, partial(files.encode, result), overwrite)
        for piece in pieces.scores if out_dir else ():
            contents = partial(output.encode, result.analysis.of_piece(piece))
            output.write_all(own[piece], contents, overwrite)
    if written := [*outputs, *filter(None, [out_dir])]:
        say(f"{table.headline(result)}; wrote {', '.join(map(str, written))}")
    else:
        display(table.shared_table(result))
    return not pieces.failures
