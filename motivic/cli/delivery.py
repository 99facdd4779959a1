"""Runs a search on the scores of a command line, and puts the results where they are wanted."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from motivic import output
from motivic.tables.motifs import headline, motif_table
from motivic.tables.terminal import counted, display, printable, say, say_assumed
from pipelines.execution.progress import working
from pipelines.execution.workers import Workers
from pipelines.inputs import Reading, expand_folders
from scoreio.errors import MotivicError, ParameterError

if TYPE_CHECKING:
    from pipelines.batch import Search


@dataclass(frozen=True)
class Delivery:
    """The scores, and where their results go: ``outputs``, ``out_dir`` or else the terminal.

    ``other_inputs`` are further files that the search reads, which must not be overwritten.
    ``overwrite`` allows other files that people made or changed to be replaced.
    """

    scores: Sequence[Path]
    reading: Reading
    outputs: Sequence[Path]
    out_dir: Path | None
    formats: Sequence[str]
    workers: Workers
    other_inputs: Sequence[Path] = ()
    overwrite: bool = False

    def run(self, prepare: Callable[[], "Search"]) -> bool:
        """Whether every score succeeded. ``prepare`` may be slow, so the checks come first."""
        if self.out_dir:
            return self._run_batch(prepare, self.out_dir)
        if self.formats:
            raise ParameterError("--format goes with --out-dir; for one score, use -o FILE")
        paths = expand_folders(self.scores)
        if len(paths) == 1:
            self._run_one(prepare, paths[0])
            return True
        if self.outputs or self.workers != Workers():
            option = "-o" if self.outputs else "--jobs or --scheduler"
            raise ParameterError(f"{len(paths)} scores with {option}: give --out-dir DIR instead")
        return self._print_each(prepare(), paths)

    def _run_one(self, prepare: Callable[[], "Search"], path: Path) -> None:
        output.check(self.outputs, [path, *self.other_inputs], self.overwrite)
        with working(printable(f"Analysing {path.name}")):
            score = self.reading.read(path)
            for each in self.outputs:
                output.check_format(score, each.suffix.lower())
            analysis = prepare()(score)
            output.write_all(self.outputs, partial(output.encode, analysis), self.overwrite)
        say_assumed(score)
        if self.outputs:
            say(f"{headline(analysis)}; wrote {', '.join(map(str, self.outputs))}")
        else:
            display(motif_table(analysis))

    def _print_each(self, search: "Search", paths: Sequence[Path]) -> bool:
        succeeded = True
        for path in paths:
            try:
                with working(printable(f"Analysing {path.name}")):
                    analysis = search(self.reading.read(path))
            except MotivicError as error:
                say(str(error))
                succeeded = False
            else:
                say_assumed(analysis.score)
                display(motif_table(analysis), "")
        return succeeded

    def _run_batch(self, prepare: Callable[[], "Search"], out_dir: Path) -> bool:
        from motivic.report.summary import overview, summarise
        from pipelines.batch import INDEX_FILE, Batch, run_batch

        if self.outputs:
            raise ParameterError("give -o or --out-dir, not both")
        extensions = self.extensions()
        tally = run_batch(
            Batch(prepare, output.check_format, output.encode, extensions, summarise, self.reading),
            self.scores,
            out_dir,
            self.workers,
            say,
            partial(overview, extensions=extensions),
            self.other_inputs,
            self.overwrite,
        )
        entries, skipped = tally.entries, tally.skipped
        failed = sum(bool(entry.error) for entry in entries.values())
        say(
            f"{counted(len(entries), 'score')}: {len(entries) - skipped - failed:,} analysed, "
            f"{skipped:,} already done, {failed:,} failed; see {out_dir / INDEX_FILE}"
        )
        return not failed

    def extensions(self) -> tuple[str, ...]:
        """Of the files in ``out_dir``."""
        extensions = [f".{name.lower().removeprefix('.')}" for name in self.formats or ["json"]]
        if unknown := [each for each in extensions if each not in output.EXTENSIONS]:
            known = ", ".join(each[1:] for each in output.EXTENSIONS)
            raise ParameterError(f"unknown format {unknown[0][1:]!r}; choose from {known}")
        return tuple(dict.fromkeys(extensions))
