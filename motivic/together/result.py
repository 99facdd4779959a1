"""What discovery in several scores returns."""

import os
from functools import partial
from pathlib import Path

from motivic import output
from motivic.tables.terminal import as_text
from motivic.together import files, table
from motivic.together.motifs import SharedMotifs


class SharedResult(SharedMotifs):
    """The motifs that several scores share, best first. It prints as a table."""

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write .json, .csv or .html. A file that Motivic did not write needs ``overwrite``."""
        inputs = filter(None, (score.source for score in self.scores.values()))
        files.check([Path(path)], inputs, overwrite)
        output.write_all([Path(path)], partial(files.encode, self), overwrite)

    def __repr__(self) -> str:
        return f"<SharedResult {table.headline(self)}>"

    def __str__(self) -> str:
        return as_text(table.shared_table(self))
