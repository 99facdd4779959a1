"""One page for several scores: a grid, the occurrences side by side, and each score's report."""

import base64
import gzip
import warnings
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from markupsafe import Markup

from motivic.report.excerpts import Excerpt, engrave_excerpts
from motivic.report.page import Page
from motivic.report.systems import Systems
from motivic.report.templates import fill
from motivic.report.view import PALETTE, make_view
from motivic.together import table
from motivic.together.motifs import SharedMotif, SharedMotifs, SharedOccurrence
from scoreio.notation.engraver import EngravingError

MOST_EXCERPTS = 1_200
MOST_EXCERPTS_OF_A_PIECE = 4  # for each motif
MOST_NOTES_IN_SCORES = 60_000

# It runs in each score's report, and chooses the occurrence that the page around it names.
_FOLLOWER = """
addEventListener("message", ({ source, data }) => {
  if (source === parent) report.choose(data.label && report.find(data.label, data.index));
});
parent.postMessage("ready", "*");
"""


class Example(NamedTuple):
    """Occurrences of one piece that look the same, by their index there. The first is drawn."""

    occurrence: SharedOccurrence
    indices: list[int]


def shared_page(result: SharedMotifs) -> bytes:
    colours = {motif: PALETTE[(motif.rank - 1) % len(PALETTE)] for motif in result}
    examples = {
        (motif, piece): _examples(motif, own)
        for motif in result
        for piece, own in motif.pieces.items()
    }
    # Every piece gets its closest before any gets a second.
    wanted = [
        (motif, own[turn].occurrence)
        for turn in range(MOST_EXCERPTS_OF_A_PIECE)
        for (motif, _), own in examples.items()
        if turn < len(own)
    ][:MOST_EXCERPTS]
    excerpts = [
        Excerpt(x.score, x.rows, colours[motif], x.comparison.differing) for motif, x in wanted
    ]
    shapes = Systems()
    drawn: dict[SharedOccurrence, Markup] = {}
    try:
        drawn |= zip((x for _, x in wanted), engrave_excerpts(excerpts, shapes), strict=True)
    except EngravingError as error:
        warnings.warn(f"the page has no excerpts: {error}", stacklevel=1)
    return fill(
        "together.html",
        result=result,
        headline=table.headline(result),
        remarks=table.remarks(result),
        colours=colours,
        examples=examples,
        drawn=drawn,
        shapes=shapes,
        reports=_reports(result),
        titles=_titles(result),
    )


def _examples(motif: SharedMotif, own: Sequence[SharedOccurrence]) -> list[Example]:
    """The prototype, and then the closest first."""
    alike: dict[tuple[tuple[int, float], ...], Example] = {}
    for at, each in sorted(
        enumerate(own), key=lambda x: (x[1] is not motif.prototype, -x[1].closeness)
    ):
        notes = tuple((note.pitch, round(note.onset - each.onset, 6)) for note in each.notes)
        alike.setdefault(notes, Example(each, [])).indices.append(at)
    return list(alike.values())


def _titles(result: SharedMotifs) -> dict[str, str]:
    """Those that tell a piece from the others."""
    counts = Counter(score.title for score in result.scores.values())
    titles = {piece: score.title for piece, score in result.scores.items()}
    return {piece: x for piece, x in titles.items() if x not in ("", piece) and counts[x] == 1}


def _reports(result: SharedMotifs) -> dict[str, str]:
    """Each score's own page, packed. If not all fit, those with the surest motifs go first."""
    worth = Counter[str]()
    for motif in result:
        worth.update(dict.fromkeys(motif.pieces, motif.confidence))
    reports, room = {}, MOST_NOTES_IN_SCORES
    for piece, _ in worth.most_common():
        if (notes := len(result.scores[piece].written.row)) <= room:
            view = make_view([result.analysis.of_piece(piece)], (), (), None)
            page = Page(view).html(view, script=_FOLLOWER)
            reports[piece] = base64.b64encode(gzip.compress(page, 6, mtime=0)).decode()
            room -= notes
    return reports
