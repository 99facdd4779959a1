"""Opens line checkpoints of format version 1, whose inputs went by position."""

import json
import re
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np

from scoreio.networks.checkpoint import Checkpoint

_UNBOUNDED = float(np.finfo(np.float16).max)
_SCORERS = {"passage": "passage", "pair": "pair", "member": "member", "draft": "motif"}
_SCORER_ARRAY = re.compile(r"weights\.(\d+)\.judges\.(\w+)\.(.+)")


def migrated(checkpoint: Checkpoint) -> Checkpoint:
    """The checkpoint as today's format would hold it."""
    if checkpoint.header.version > 1:
        return checkpoint
    arrays = {}
    for name, array in checkpoint.arrays.items():
        if not (found := _SCORER_ARRAY.fullmatch(name)):
            arrays[name.removeprefix("weights.").replace(".line.", ".network.")] = array
            continue
        prefix = f"{found[1]}.{_SCORERS[found[2]]}."
        arrays[prefix + found[3].removesuffix(".weight").replace(".", "_")] = array.T
        if found[3] == "mean":
            arrays[prefix + "low"], arrays[prefix + "high"] = np.outer(
                [-_UNBOUNDED, _UNBOUNDED], np.ones(len(array))
            )
    shape = dict(checkpoint.header.hyperparameters)
    shape["scorers"] = [_SCORERS[name] for name in shape.pop("judges")]
    inputs = json.loads(Path(__file__).with_name("inputs-v1.json").read_bytes())
    header = msgspec.structs.replace(checkpoint.header, hyperparameters=shape, inputs=inputs)
    return replace(checkpoint, header=header, arrays=arrays)
