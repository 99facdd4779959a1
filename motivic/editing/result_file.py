"""The file that an editor saves to, which others may write as well."""

import hashlib
from pathlib import Path

from motivic import output
from motivic.editing.draft import check_size
from motivic.result import reopen
from pipelines.execution.outputs import check_outputs
from pipelines.execution.written import digest_of, holds_nothing
from pipelines.inputs import stem_of
from scoreio.analysis import Analysis
from scoreio.errors import OutputError, located
from scoreio.files import write_whole
from scoreio.score import Score


class OutsideChangeError(OutputError):
    """The result file is no longer as the editor left it, so the edit was not made."""


def result_beside(score: Path) -> Path:
    """The name under which a folder of annotated scores has it."""
    return score.with_name(f"{stem_of(score)}.json")


class ResultFile:
    def __init__(self, path: Path, score: Score) -> None:
        if path.suffix.lower() != ".json":
            raise OutputError(
                f"{path}: edits are saved as result JSON; give a name ending in .json"
            )
        check_outputs([path], filter(None, [score.source]))
        self.path, self._score = path.absolute(), score
        self._digest = ""

    @property
    def has_changed(self) -> bool:
        """Whether it holds something that was neither read nor written here."""
        return not holds_nothing(self.path) and digest_of(self.path) != self._digest

    def read(self) -> Analysis:
        digest = digest_of(self.path)  # first, so that a change during the reading is noticed
        analysis = reopen(self.path, self._score)
        with located(self.path):
            check_size(analysis.patterns)
        self._digest = digest
        return analysis

    def write(self, analysis: Analysis) -> None:
        """It is not put on record as Motivic's output, so no later command replaces it."""
        contents = b"".join(output.encode(analysis, ".json"))
        if self.has_changed:
            raise OutsideChangeError(
                f"{self.path.name}: it was changed by another program, so this edit was not made; "
                "reload() takes that change in"
            )
        write_whole(self.path, contents)
        self._digest = hashlib.sha256(contents).hexdigest()
