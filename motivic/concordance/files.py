"""A concordance as CSV, JSON or a page."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from motivic import output
from motivic.concordance import table
from motivic.concordance.matches import CorpusMatch, RankedMatches

FORMAT, VERSION = "motivic-concordance", 1
MOST_ENGRAVED = 500


def check(paths: Sequence[Path], inputs: Iterable[Path], overwrite: bool) -> None:
    """As `output.check`, for the formats that hold matches in many scores."""
    advice = "for a file for each score, give --out-dir DIR"
    output.check_names(paths, _WRITERS, "a concordance's name must end in one of {}; " + advice)
    if paths:
        output.check(paths, inputs, overwrite)


def encode(concordance: RankedMatches, extension: str) -> Iterable[bytes]:
    return _WRITERS[extension](concordance)


def _csv(concordance: RankedMatches) -> Iterable[bytes]:
    """``occurrence`` is the rank."""
    rows = []
    for match in concordance:
        cells = {"motif": match.query + 1, "label": f"M{match.query + 1}", "occurrence": match.rank}
        place = {"piece": match.piece, "file": str(match.path), "chance": f"{match.chance:.3g}"}
        rows.append((match.occurrence, cells | place))
    return output.joint_csv(rows, "piece", "file", "chance")


def _json(concordance: RankedMatches) -> Iterator[bytes]:
    """A match to a line."""
    queries = zip(concordance.queries, concordance.coverage, strict=True)
    header = {
        "format": FORMAT,
        "version": VERSION,
        "settings": concordance.settings,
        "scores": len(concordance.paths),
        "notes": concordance.notes,
        "queries": [{"query": name, **coverage._asdict()} for name, coverage in queries],
        "failures": concordance.failures,
    }
    fields = "".join(f'  "{key}": {json.dumps(value)},\n' for key, value in header.items())
    matches = ",".join(f"\n    {json.dumps(_fields(each))}" for each in concordance)
    yield f'{{\n{fields}  "matches": [{matches}\n  ]\n}}\n'.encode()


def _fields(match: CorpusMatch) -> dict[str, Any]:
    occurrence, notes = match.occurrence, output.note_fields(match.occurrence)
    return {
        "rank": match.rank,
        "query": match.query,
        "piece": match.piece,
        "file": str(match.path),
        **{name: notes[0][name] for name in ("bar", "beat", "onset")},
        "staves": occurrence.staves,
        "parts": occurrence.parts,
        "closeness": occurrence.closeness,
        "relation": occurrence.relation,
        "chance": float(f"{match.chance:.3g}"),
        "notes": notes,
    }


def _html(concordance: RankedMatches) -> Iterator[bytes]:
    from motivic.report.excerpts import Excerpt, engrave_excerpts
    from motivic.report.systems import Systems
    from motivic.report.templates import fill

    shapes, rows = Systems(), [table.cells(concordance, each) for each in concordance]
    first = [each.occurrence for each in concordance.matches[:MOST_ENGRAVED]]
    excerpts = [Excerpt(x.score, x.rows, differ=x.comparison.differing) for x in first]
    yield fill(
        "concordance.html",
        concordance=concordance,
        headline=table.headline(concordance),
        remarks=table.remarks(concordance),
        headings=table.filled(rows),
        numeric=table.NUMERIC,
        rows=rows,
        excerpts=engrave_excerpts(excerpts, shapes),
        shapes=shapes,
    )


_WRITERS = {".csv": _csv, ".json": _json, ".html": _html}
