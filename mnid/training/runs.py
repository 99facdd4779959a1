"""Keeps a run's folder consistent between restarts and between processes."""

from collections.abc import Callable
from pathlib import Path

import msgspec
from lightning.pytorch.utilities import rank_zero_only
from torch import distributed

from scoreio.errors import ParameterError
from scoreio.files import write_whole


def on_first_process(action: Callable[[], object]) -> None:
    """Run ``action``, which writes files, in one of the processes while the others wait."""
    rank_zero_only(action)()
    if distributed.is_available() and distributed.is_initialized():
        distributed.barrier()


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
