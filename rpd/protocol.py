"""What a discovery method has to offer."""

from typing import Protocol, runtime_checkable

from scoreio.patterns import PatternSet
from scoreio.score import Score


@runtime_checkable
class Method(Protocol):
    """Finds repeated patterns among the notes that the note filter kept.

    Its settings are its constructor's annotated keyword arguments. It may have a class attribute
    ``PRESETS``, a mapping from names to settings, of which the first is the default.
    """

    def discover(self, score: Score) -> PatternSet:
        """Patterns over the rows of ``score``, best first if the method ranks them."""
        ...
