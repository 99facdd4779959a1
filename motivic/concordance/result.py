"""What a search over many scores returns."""

import os
from functools import partial
from pathlib import Path

from motivic import output
from motivic.concordance import files
from motivic.concordance.matches import RankedMatches
from motivic.concordance.table import concordance_table, headline
from motivic.tables.terminal import as_text


class Concordance(RankedMatches):
    """The matches in many scores, best first. It prints as a table."""

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write .csv, .json or .html. Only ``overwrite`` replaces a file that is not Motivic's."""
        files.check([Path(path)], self.paths, overwrite)
        output.write_all([Path(path)], partial(files.encode, self), overwrite)

    def __repr__(self) -> str:
        return f"<Concordance: {headline(self)}>"

    def __str__(self) -> str:
        return as_text(concordance_table(self))
