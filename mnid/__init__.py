"""Stage 1, which notes matter: note filters and their training."""

import os
from pkgutil import resolve_name
from typing import Any

# The trained filters, by the kind in a checkpoint's header, which also names their shipped weights.
# Each class offers `from_checkpoints(checkpoints, device)`.
TRAINED_FILTERS = {
    "line": "mnid.line.ensemble:LineFilter",
    "cnn": "mnid.cnn.motif:CnnFilter",
    "midibert": "mnid.midibert.filter:MidiBertFilter",
    "meloid": "mnid.cnn.meloid:MeloIdFilter",
}
# With the kinds of which no weights are shipped.
FILTER_KINDS = TRAINED_FILTERS | {"dense-cnn": "mnid.cnn.dense:DenseCnnFilter"}

# Set in each of the processes of `--jobs`, so that they take different GPUs.
WORKER_NUMBER = "MOTIVIC_WORKER_NUMBER"


def import_cleanly(name: str) -> Any:
    """Import ``module:object``, but drop the environment variables that this adds.

    threadpoolctl, joblib and transformers would leave some in the calling program.
    """
    before = set(os.environ)
    try:
        return resolve_name(name)
    finally:
        for variable in set(os.environ) - before:
            os.environ.pop(variable, None)
