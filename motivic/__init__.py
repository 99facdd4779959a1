"""Finds the motifs in a score.

>>> result = motivic.discover("sonata.musicxml")
>>> [note.name for note in result.motifs[0].prototype.notes]
>>> result.save("report.html")
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from motivic.api import crossval, discover, edit, evaluate, find, find_across, load, load_result
    from motivic.motifs import Motif, Note, Occurrence
    from motivic.research.api import compare, embed, load_dataset, to_frame, train
    from motivic.result import Result
    from motivic.together.api import discover_together, load_together
    from scoreio.errors import InputError, LimitError, MotivicError, OutputError, ParameterError
    from scoreio.patterns import Patterns
    from scoreio.score import Score

__all__ = [
    "InputError",
    "LimitError",
    "Motif",
    "MotivicError",
    "Note",
    "Occurrence",
    "OutputError",
    "ParameterError",
    "Patterns",
    "Result",
    "Score",
    "compare",
    "crossval",
    "discover",
    "discover_together",
    "edit",
    "embed",
    "evaluate",
    "find",
    "find_across",
    "load",
    "load_dataset",
    "load_result",
    "load_together",
    "to_frame",
    "train",
]

# Searched in turn for a public name when it is first used, so that `import motivic` is instant.
_MODULES = (
    "scoreio.errors",
    "scoreio.patterns",
    "motivic.motifs",
    "motivic.api",
    "motivic.research.api",
    "motivic.together.api",
)


def __getattr__(name: str) -> object:
    if name in __all__:
        return next(getattr(m, name) for m in map(import_module, _MODULES) if hasattr(m, name))
    if name == "__version__":
        return import_module("pipelines").version_of("motivic")
    raise AttributeError(f"module 'motivic' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
