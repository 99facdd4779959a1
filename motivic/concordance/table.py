"""A concordance in words, and on the terminal."""

from typing import TYPE_CHECKING

from motivic.concordance.matches import CorpusMatch, RankedMatches
from motivic.tables.motifs import match_row
from motivic.tables.terminal import counted, plain_table, printable
from rpd.search.outline import Outline

if TYPE_CHECKING:
    from rich.console import RenderableType


NUMERIC = "Rank", "By chance", "Closeness"


def headline(concordance: RankedMatches) -> str:
    """Such as "the best 100 matches, in 43 of 1,430 scores (1,879,017 notes)"."""
    count, top = len(concordance), concordance.settings["top"]
    scores = f"{counted(len(concordance.paths), 'score')} ({counted(concordance.notes, 'note')})"
    if not count:
        return f"no match in {scores}"
    queries = [each.query for each in concordance]
    is_cut = any(queries.count(number) == top for number in range(len(concordance.queries)))
    found = f"{'the best ' * is_cut}{count:,} match{'es' * (count > 1)}"
    return f"{found}, in {len({each.path for each in concordance}):,} of {scores}"


def remarks(concordance: RankedMatches) -> list[str]:
    """What chance would give."""
    is_several = len(concordance.queries) > 1
    lines = [
        f"{printable(name)}: " * is_several
        + f"Chance would give {_strict_matches(chance)} in so many notes."
        for name, (_, chance) in zip(concordance.queries, concordance.coverage, strict=True)
        if chance is not None
    ]
    if any(isinstance(query, Outline) for query, _ in concordance._findings.finder.queries):
        lines.append(
            "For an outline, closeness and form are relative to the first place in a score."
        )
    return lines


def _strict_matches(chance: float) -> str:
    if chance < 0.001:
        return "no strict match"
    return f"about {chance_text(chance)} strict match{'es' * (chance_text(chance) != '1')}"


def chance_text(chance: float) -> str:
    """To two figures, which is more than the estimate can bear."""
    return "<0.001" if chance < 0.001 else f"{float(f'{chance:.2g}'):,.10g}"


def cells(concordance: RankedMatches, match: CorpusMatch) -> dict[str, str]:
    occurrence = match.occurrence
    row = match_row(occurrence, len(set(occurrence.score.staff_names) - {""}) > 1)
    return {
        "Rank": str(match.rank),
        "Query": printable(concordance.queries[match.query]) * (len(concordance.queries) > 1),
        "Piece": printable(match.label).replace("/", " / "),
        "Bar:beat": row["Bar:beat"],
        "Part": printable(row["Part"] or (row["Staff"] and f"staff {row['Staff']}")),
        "By chance": chance_text(match.chance),
        "Closeness": row["Closeness"],
        "Notes": row["Notes"],
        "Form": row["Form"],
    }


def filled(rows: list[dict[str, str]]) -> list[str]:
    """The headings of the columns that are not empty."""
    return [heading for heading in (rows or [{}])[0] if any(row[heading] for row in rows)]


def concordance_table(concordance: RankedMatches) -> "RenderableType":
    from rich.console import Group

    rows = [cells(concordance, each) for each in concordance]
    headings, title = filled(rows), headline(concordance)
    table = plain_table(headings, ([row[each] for each in headings] for row in rows), NUMERIC)
    body: list[RenderableType] = ["", table, ""] if rows else []
    return Group(title[0].upper() + title[1:], *body, *remarks(concordance))
