"""Plans a batch, hands out its scores, and keeps what comes back."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from pipelines.batch.ledger import Entry, Ledger
from pipelines.batch.naming import distinct_names
from pipelines.batch.task import Batch, Task
from pipelines.inputs import expand_folders
from pipelines.outputs import check_outputs, check_unclaimed
from pipelines.progress import track
from pipelines.workers import Workers
from scoreio.errors import InputError
from scoreio.files import remove_partial_files, write_whole

SUMMARY_FILE = "summary.csv"
INDEX_FILE = "index.html"


def run_batch(
    batch: Batch,
    inputs: Sequence[Path],
    out_dir: Path,
    workers: Workers,
    say: Callable[[str], object],
    other_inputs: Sequence[Path] = (),
) -> tuple[dict[Path, Entry], int]:
    """Write the results of each score in ``inputs``, which may include folders, into ``out_dir``.

    ``say`` is told of each failure and warning. `SUMMARY_FILE` and `INDEX_FILE` are left free for
    the caller, and ``other_inputs`` are never overwritten. Returns each score's entry, and how many
    were finished already.
    """
    ledger = Ledger(out_dir)
    sources = _sources(inputs, out_dir, ledger)
    _claim_files(ledger, sources, batch.extensions, out_dir, other_inputs)
    remove_partial_files(out_dir)

    settings = batch.settings_digest()

    def is_finished(path: Path) -> bool:
        entry = ledger.entries[sources[path]]
        return (
            entry.settings_digest == settings
            and entry.input_digest == Task.read(path).digest
            and all((out_dir / (entry.name + each)).exists() for each in batch.extensions)
        )

    pending = [path for path in sources if not is_finished(path)]
    outcomes = workers.map(batch, map(Task.read, pending)) if pending else ()
    for outcome in track(outcomes, len(pending), "Analysing"):
        old = ledger.entries[sources[outcome.path]]
        entry = Entry(old.source, old.name, old.files, error=outcome.error)
        # First forget the old results, so that a kill cannot leave new ones passing for them.
        ledger.record(entry)
        for caution in outcome.cautions:
            say(caution)
        if outcome.error:
            stale = ", ".join(name for name in entry.files if (out_dir / name).exists())
            say(outcome.error + f" (left from an earlier run: {stale})" * bool(stale))
            continue
        for extension, data in outcome.files.items():
            write_whole(out_dir / (entry.name + extension), data)
        ledger.record(
            replace(
                entry,
                input_digest=outcome.digest,
                settings_digest=settings,
                summary=outcome.summary,
            )
        )
    ledger.save()
    entries = {path: ledger.entries[source] for path, source in sources.items()}
    return entries, len(sources) - len(pending)


def _sources(inputs: Sequence[Path], out_dir: Path, ledger: Ledger) -> dict[Path, str]:
    """Each score once, with its absolute path, leaving out results found in an input folder."""
    own = [name for entry in ledger.entries.values() for name in entry.files]
    own += [] if ledger.is_new else [SUMMARY_FILE]
    results = {os.path.realpath(out_dir / name) for name in own}
    named = set(inputs)
    paths: dict[str, Path] = {}
    for path in expand_folders(inputs):
        if (source := os.path.realpath(path)) not in results or path in named:
            paths.setdefault(source, path)
    if not paths:
        raise InputError(f"{inputs[0]}: holds results, but no scores")
    return {path: source for source, path in paths.items()}


def _claim_files(
    ledger: Ledger,
    sources: dict[Path, str],
    extensions: Sequence[str],
    out_dir: Path,
    other_inputs: Sequence[Path],
) -> None:
    """Record the files to be written, once it is sure that none will replace someone else's."""
    owned = {name for entry in ledger.entries.values() for name in entry.files}
    owned |= set() if ledger.is_new else {SUMMARY_FILE, INDEX_FILE}
    _name_newcomers(ledger, sources)
    outputs = [SUMMARY_FILE, INDEX_FILE]
    for source in sources.values():
        entry = ledger.entries[source]
        files = [entry.name + extension for extension in extensions]
        ledger.entries[source] = replace(entry, files=tuple(sorted({*entry.files, *files})))
        outputs += files
    check_outputs((out_dir / name for name in outputs), [*sources, *other_inputs])
    check_unclaimed((out_dir / name for name in outputs if name not in owned), "batch")
    ledger.save()


def _name_newcomers(ledger: Ledger, sources: dict[Path, str]) -> None:
    """A file that has only moved keeps its results; any other gets a name that is still free."""
    new = {path.absolute(): s for path, s in sources.items() if s not in ledger.entries}
    vanished = {
        (Path(source).name, entry.input_digest): entry
        for source, entry in ledger.entries.items()
        if new and not os.path.exists(source)  # noqa: PTH110
    }
    for path, source in list(new.items()) if vanished else ():
        if moved := vanished.pop((Path(source).name, Task.read(path).digest), None):
            del new[path], ledger.entries[moved.source]
            ledger.entries[source] = replace(moved, source=source)
    taken = [entry.name for entry in ledger.entries.values()]
    taken += [Path(name).stem for name in (SUMMARY_FILE, INDEX_FILE)]
    for path, name in distinct_names(new, taken).items():
        ledger.entries[new[path]] = Entry(new[path], name, ())
