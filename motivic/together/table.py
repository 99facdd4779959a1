"""Shared motifs on the terminal."""

from typing import TYPE_CHECKING

from motivic.tables.terminal import counted, plain_table, printable
from motivic.together.motifs import SharedMotif, SharedMotifs
from pipelines.together.pieces import originals
from rpd.together.choice import SURE

if TYPE_CHECKING:
    from rich.console import RenderableType


LISTED_PIECES = 12
LISTED_PLACES = 6
LISTED_FORMS = 4


def headline(result: SharedMotifs) -> str:
    """Such as "3 motifs shared among 8 scores (7,400 notes)"."""
    notes = counted(sum(map(len, result.scores.values())), "note")
    found = counted(len(result), "motif") if len(result) else "no motifs"
    return f"{found} shared among {len(result.scores):,} scores ({notes})"


def remarks(result: SharedMotifs) -> list[str]:
    return _on_copies(result) + _on_chance(result)


def _on_copies(result: SharedMotifs) -> list[str]:
    copies = [(piece, x) for piece, x in originals(result.scores).items() if piece != x]
    if not copies:
        return []
    others = f", and there are {len(copies):,} such copies" * (len(copies) > 1)
    return [printable("{} has the same notes as {}".format(*copies[0])) + f"{others}."]


def _on_chance(result: SharedMotifs) -> list[str]:
    if not len(result):
        is_all = result.settings.get("top") or "tolerance" in result.settings
        return [] if is_all else ["For the nearest likenesses, which may be chance, give --top N."]
    if doubtful := [motif.label for motif in result if motif.confidence < SURE]:
        which = doubtful[0] + " and those after it" * (len(doubtful) > 1)
        return [f"{which} may be slight, or chance: unrelated pieces reach {SURE:.1f} too."]
    return []


def shared_table(result: SharedMotifs) -> "RenderableType":
    from rich.console import Group

    headings = "Rank", "Notes", "Pieces", "Count", "Confidence", "Forms", "Where (bar:beat)"
    table: list[RenderableType] = ["", plain_table(headings, map(_row, result), headings[2:5])]
    return Group(
        headline(result),
        *table * bool(len(result)),
        *(line for x in remarks(result) for line in ("", x)),
    )


def _row(motif: SharedMotif) -> list[str]:
    forms = [f"{count:,} {form}" for form, count in motif.forms.items()]
    if others := sum([*motif.forms.values()][LISTED_FORMS:]):
        forms[LISTED_FORMS:] = [f"{others:,} more"]
    places = [
        f"{printable(piece)}: "
        + " ".join(f"{each.bar}:{round(each.beat, 2):g}" for each in own[:LISTED_PLACES])
        + f" and {len(own) - LISTED_PLACES:,} more" * (len(own) > LISTED_PLACES)
        for piece, own in motif.pieces.items()
    ]
    if len(places) > LISTED_PIECES:
        places[LISTED_PIECES:] = [f"and {counted(len(places) - LISTED_PIECES, 'more piece')}"]
    counts = (f"{len(each):,}" for each in (motif.pieces, motif.occurrences))
    notes, confidence = motif.prototype.names(), f"{motif.confidence:.2f}"
    return [motif.label, notes, *counts, confidence, "\n".join(forms), "\n".join(places)]
