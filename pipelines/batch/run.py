"""Plans a batch, hands out its scores, and keeps what comes back."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pipelines.batch.folder import (
    EARLIER_FOLDER,
    INDEX_FILE,
    SUMMARY_FILE,
    ResultFolder,
)
from pipelines.batch.naming import distinct_names
from pipelines.batch.task import Batch, Outcome, Task
from pipelines.execution.isolated import Isolated
from pipelines.execution.ledger import Entry, Ledger
from pipelines.execution.outputs import check_outputs, check_unclaimed, locked
from pipelines.execution.progress import track
from pipelines.execution.workers import Workers, one_by_one
from pipelines.inputs import expand_folders
from scoreio.errors import OutputError
from scoreio.files import remove_partial_files


@dataclass(frozen=True)
class BatchTally:
    """Each score's entry, how many were finished already, and the edited results that were kept."""

    entries: dict[Path, Entry]
    skipped: int
    edited: frozenset[str]


def run_batch(
    batch: Batch,
    inputs: Sequence[Path],
    out_dir: Path,
    workers: Workers,
    say: Callable[[str], object],
    overview: Callable[[BatchTally], Mapping[str, bytes]],
    other_inputs: Sequence[Path] = (),
    overwrite: bool = False,
) -> BatchTally:
    """Write the results of each score in ``inputs``, which may include folders, into ``out_dir``.

    ``say`` is told of each failure, assumption and file that is kept. ``overview`` gives the
    contents of `SUMMARY_FILE` and `INDEX_FILE`. People's work is replaced only with ``overwrite``,
    and ``inputs`` and ``other_inputs`` never.
    """
    sources = _sources(inputs)
    check_outputs([out_dir / SUMMARY_FILE])
    with locked(out_dir), Isolated(batch) as worker:
        # A lone worker loads the models itself, so that they are not loaded twice.
        is_alone = workers == Workers()
        settings = worker.call("settings_digest") if is_alone else batch.settings_digest()
        folder = ResultFolder(out_dir, overwrite)
        _claim_files(folder, sources, batch.extensions, other_inputs)
        remove_partial_files(out_dir)
        ledger = folder.ledger

        def unsound_files(path: Path) -> list[str]:
            entry = ledger.entries[sources[path]]
            names = (entry.name + extension for extension in batch.extensions)
            return [name for name in names if not folder.is_intact(entry, name)]

        def is_finished(path: Path) -> bool:
            entry = ledger.entries[sources[path]]
            return (
                entry.settings_digest == settings
                and entry.input_digest == Task.read(path).digest
                and all(map(folder.is_protected, unsound_files(path)))
            )

        pending = [path for path in sources if not is_finished(path)]
        if pending:
            tasks = map(Task.read, pending)
            outcomes = (
                one_by_one(worker, tasks, Outcome.failed)
                if is_alone
                else workers.map(batch, tasks, Outcome.failed)
            )
            for outcome in track(outcomes, len(pending), "Analysing"):
                _keep(outcome, ledger.entries[sources[outcome.path]], settings, folder, say)
        ledger.save()

        entries = {path: ledger.entries[source] for path, source in sources.items()}
        edited = [n for path in sources for n in unsound_files(path) if folder.is_protected(n)]
        tally = BatchTally(entries, len(sources) - len(pending), frozenset(edited))
        for name, data in overview(tally).items():
            folder.put(name, data)
            edited += [name] * folder.is_protected(name)
        folder.written.sort()
    for name in edited:
        say(f"{out_dir / name}: was edited, so is kept as it is; --force replaces it")
    if folder.copied:
        say(f"{out_dir / EARLIER_FOLDER}: has copies of the earlier files that were replaced")
    return tally


def _keep(
    outcome: Outcome, old: Entry, settings: str, folder: ResultFolder, say: Callable[[str], object]
) -> None:
    entry = Entry(old.source, old.name, old.files, unverified=old.unverified)
    # First forget the old results, so that a kill cannot leave new ones passing for them.
    folder.ledger.record(entry)
    for assumption in outcome.assumed:
        say(f"{outcome.path}: {assumption}")
    digests, errors = {}, [outcome.error]
    for extension, data in outcome.files.items():
        name = entry.name + extension
        try:
            digests[name] = folder.put(name, data, old.unverified)
        except OutputError as error:
            errors.append(str(error))
    entry = replace(
        entry,
        summary=outcome.summary,
        error="; ".join(filter(None, errors)),
        assumed=outcome.assumed,
        digests=digests,
        unverified=tuple(name for name in old.unverified if name not in digests),
    )
    if entry.error:
        stale = [n for n in entry.files if n not in digests and (folder.path / n).exists()]
        say(entry.error + f" (left from an earlier run: {', '.join(stale)})" * bool(stale))
    else:
        entry = replace(entry, input_digest=outcome.digest, settings_digest=settings)
    folder.ledger.record(entry)


def _sources(inputs: Sequence[Path]) -> dict[Path, str]:
    """Each score once, with its absolute path."""
    paths: dict[str, Path] = {}
    for path in expand_folders(inputs):
        paths.setdefault(os.path.realpath(path), path)
    return {path: source for source, path in paths.items()}


def _claim_files(
    folder: ResultFolder,
    sources: dict[Path, str],
    extensions: Sequence[str],
    other_inputs: Sequence[Path],
) -> None:
    """Record the files to be written, once it is sure that none will replace someone else's."""
    ledger = folder.ledger
    owned = {name for entry in ledger.entries.values() for name in entry.files}
    owned |= set() if ledger.is_new else {SUMMARY_FILE, INDEX_FILE}
    folder.adopt_unrecorded()
    _name_newcomers(ledger, sources)
    outputs = [SUMMARY_FILE, INDEX_FILE]
    for source in sources.values():
        entry = ledger.entries[source]
        files = [entry.name + extension for extension in extensions]
        ledger.entries[source] = replace(entry, files=tuple(sorted({*entry.files, *files})))
        outputs += files
    check_outputs((folder.path / name for name in outputs), [*sources, *other_inputs])
    foreign = (name for name in outputs if name not in owned and folder.is_protected(name))
    check_unclaimed((folder.path / name for name in foreign), "batch")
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
