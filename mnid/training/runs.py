"""Keeps a run's folder consistent between restarts and between processes."""

import hashlib
import sys
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

import msgspec
from filelock import FileLock
from lightning.pytorch.utilities import rank_zero_only
from torch import distributed

from mnid.training.settings import Hardware
from scoreio.errors import ParameterError
from scoreio.files import write_whole


def on_first_process(action: Callable[[], object]) -> None:
    """Run ``action``, which writes files, in one of the processes while the others wait."""
    rank_zero_only(action)()
    if distributed.is_available() and distributed.is_initialized():
        distributed.barrier()


@rank_zero_only
def report(message: str) -> None:
    """Write a line to standard error, from one of the processes."""
    print(message, file=sys.stderr)


def exclusive(run_dir: Path, hardware: Hardware) -> AbstractContextManager[object]:
    """Makes the jobs of an array take turns at a step that they share.

    The processes of one DDP job have to enter a step together, so they take no lock.
    """
    run_dir.mkdir(parents=True, exist_ok=True)
    return FileLock(run_dir / "lock") if hardware.processes == 1 else nullcontext()


def digest(parts: Iterable[bytes]) -> str:
    """Stands for bulky data in a recipe."""
    return hashlib.sha256(b"".join(parts)).hexdigest()


def claim(record: Path, recipe: object) -> None:
    """Note what a folder's run is made from, and refuse to go on with one made otherwise."""
    text = msgspec.json.format(msgspec.json.encode(recipe, order="deterministic"))
    if not record.exists():
        rank_zero_only(write_whole)(record, text)
    elif record.read_bytes() != text:
        raise ParameterError(
            f"{record}: this run was started with other settings or data; "
            "choose another folder with --set out=FOLDER"
        )
