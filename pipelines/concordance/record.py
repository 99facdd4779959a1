"""What the index keeps of one file. It is numbers and text, so loading it runs no code."""

import hashlib
import json
import zlib
from dataclasses import replace
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
import safetensors.numpy

from pipelines import version_of
from pipelines.inputs import Reading
from rpd.index.chance import counts_of
from rpd.index.sketch import Sketch, places_of
from rpd.search import Texture
from scoreio.bars import Bars
from scoreio.errors import MotivicError
from scoreio.score import Score, WrittenNotes

if TYPE_CHECKING:
    from pipelines.batch.task import Task

# The source behind a record, by package.
_SOURCES = {
    "scoreio": ("*.py", "estimators/*.*", "midi/*.py", "notation/**/*.py", "tables/*.py"),
    "rpd": ("index/sketch.py", "index/chance.py", "search/alignment.py", "search/texture.py"),
    "pipelines": ("concordance/record.py",),
}
_FIELDS = "ticks_per_crotchet", "staff_names", "estimated", "title", "assumed", "tempo"


class Record(NamedTuple):
    """A file's `counts_of`, `Sketch`, `places_of` and notes; or why it cannot be read."""

    error: str = ""
    counts: bytes = b""
    notes: bytes = b""
    links: bytes = b""
    places: bytes = b""
    score: bytes = b""

    @classmethod
    def of(cls, score: Score) -> Self:
        sketch = Sketch.of(texture := Texture(score))
        arrays = counts_of(sketch), sketch.notes, sketch.links, places_of(texture, sketch.notes)
        counts, notes, links, places = (each.tobytes() for each in arrays)
        return cls("", counts, notes, links, places, _packed(score))


class Recorded(NamedTuple):
    """A worker's answer. A record that ``lasts`` would be the same the next time."""

    path: Path
    digest: str
    record: Record
    lasts: bool = True

    @classmethod
    def lost(cls, task: "Task", cause: str) -> Self:
        return cls(task.path, task.digest, Record(cause), lasts=False)


def make_record(reading: Reading, task: "Task") -> Recorded:
    """Never raises, so that one bad file does not stop the others."""
    prefix = f"{task.path}: "
    if task.error:
        return Recorded.lost(task, task.error.removeprefix(prefix))
    try:
        return Recorded(task.path, task.digest, Record.of(task.load(reading)))
    except MotivicError as error:
        cause = str(error).removeprefix(prefix).encode(errors="replace").decode()
        return Recorded(task.path, task.digest, Record(cause))
    except Exception as error:
        return Recorded.lost(task, f"{type(error).__name__}: {error}")


@cache
def maker() -> str:
    """Changes whenever the same file might give another record, between releases too."""
    digest = hashlib.sha256(version_of("motivic").encode())
    for package, patterns in _SOURCES.items():
        for pattern in patterns:
            for path in sorted(Path(str(files(package))).glob(pattern)):
                digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def unpacked(data: bytes, source: Path) -> Score:
    """The score of a record. It has no notation."""
    arrays = safetensors.numpy.load(zlib.decompress(data))
    fields = json.loads(arrays["fields"].tobytes())
    row, duration, staff, voice = arrays["written"]
    written = WrittenNotes(row, duration, staff, voice, np.full(len(row), ""))
    onset, pitch, morphetic = arrays["notes"]
    score = Score(onset, pitch, morphetic, written, bars=Bars(*arrays["bars"]), **fields)
    return replace(
        score,
        staff_names=tuple(score.staff_names),
        estimated=frozenset(score.estimated),
        assumed=tuple(score.assumed),
        source=source,
    )


def _packed(score: Score) -> bytes:
    written, fields = score.written, {name: getattr(score, name) for name in _FIELDS}
    fields |= {"ticks_per_crotchet": int(score.ticks_per_crotchet), "estimated": [*score.estimated]}
    arrays = {
        "notes": np.array([score.onset, score.pitch, score.morphetic]),
        "written": np.array([written.row, written.duration, written.staff, written.voice]),
        "bars": np.array([*vars(score.bars).values()]),
        "fields": np.frombuffer(json.dumps(fields).encode(), np.uint8),
    }
    return zlib.compress(safetensors.numpy.save(arrays), 1)
