"""The writers of plain formats. Each yields the file in chunks, for `files.write_whole`."""

from collections.abc import Callable, Iterator

from scoreio.analysis import Analysis
from scoreio.results.mirex import write_mirex
from scoreio.results.result_csv import write_result_csv
from scoreio.results.result_json import write_result_json
from scoreio.results.result_midi import write_midi

WRITERS: dict[str, Callable[[Analysis], Iterator[bytes]]] = {
    ".json": write_result_json,
    ".txt": write_mirex,
    ".csv": write_result_csv,
    ".mid": write_midi,
}
