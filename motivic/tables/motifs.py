"""The table of motifs on the terminal."""

from collections import Counter, defaultdict
from itertools import zip_longest
from typing import TYPE_CHECKING

from motivic.motifs import Motif, Motifs, Occurrence
from motivic.tables.terminal import counted, plain_table, printable
from scoreio.analysis import Analysis
from scoreio.results import outline

if TYPE_CHECKING:
    from rich.console import RenderableType

LISTED_MOTIFS = 20
LISTED_OCCURRENCES = 12
LISTED_MATCHES = 40
LISTED_FORMS = 4
VARIANT_ONSETS = 6
_ALWAYS_LISTED = ("inverted", "augmented", "diminished", "retrograde")


def tally(analysis: Analysis) -> str:
    """What was found, such as "3 motifs and 1 theme" or "no sections"."""
    counts = Counter(outline.levels(analysis.patterns))
    kinds = [counted(number, level) for level, number in counts.items()]
    found = " and ".join(kinds).replace(" and", ",", max(len(kinds) - 2, 0))
    sought = " or ".join(f"{level}s" for level in analysis.settings.get("levels", ["motif"]))
    nothing = "no match" if "query" in analysis.settings else f"no {sought}"
    if found and "query" in analysis.settings:
        found = counted(sum(map(len, analysis.patterns)), "occurrence")
    return found or nothing


def headline(analysis: Analysis) -> str:
    """Such as "song.mid: 3 motifs and 1 theme in 412 notes"."""
    notes = counted(len(analysis.score), "note")
    return printable(f"{analysis.score.name}: {tally(analysis)} in {notes}")


def motif_table(analysis: Analysis) -> "RenderableType":
    """The best patterns of each level, with the columns that their method can fill."""
    from rich.console import Group

    motifs = Motifs(analysis.score, analysis.patterns)
    top = analysis.settings.get("top")
    name_parts = len(set(analysis.score.staff_names) - {""}) > 1
    if "query" in analysis.settings:
        names, rows, unlisted = analysis.settings.get("matched", ()), [], 0
        for motif, name in zip_longest(motifs, names[: len(motifs)]):
            listed = motif.occurrences[: top or LISTED_MATCHES]
            heading = printable(f"{motif.label}: {name}") if name else ""
            for each in listed:
                rows.append({"Query": heading * (each is listed[0])} | match_row(each, name_parts))
            unlisted += len(motif.occurrences) - len(listed)
    else:
        ranks = enumerate(outline.ranks(analysis.patterns))
        rows = [
            _row(motifs[at], name_parts) for at, rank in ranks if rank <= (top or LISTED_MOTIFS)
        ]
        unlisted = len(motifs) - len(rows)
    if not rows:
        return headline(analysis)
    headings = [heading for heading in rows[0] if any(row[heading] for row in rows)]
    cells = ([row[heading] for heading in headings] for row in rows)
    table = plain_table(headings, cells, numeric=("Count", "Confidence", "Closeness"))
    return Group(headline(analysis), "", table, *_remarks(analysis, unlisted))


def _row(motif: Motif, name_parts: bool) -> dict[str, str]:
    return {
        "Rank": motif.label,
        "Name": printable(motif.name),
        "Notes": _notes(motif),
        "Count": f"{len(motif.occurrences):,}",
        "Confidence": "" if motif.confidence is None else f"{motif.confidence:.2f}",
        "Within": " ".join(motif.within),
        "Forms": _forms(motif),
        "Where (bar:beat)": _places(motif.occurrences, name_parts),
    }


def match_row(match: Occurrence, name_parts: bool) -> dict[str, str]:
    staves = match.staves * (len(match.score.staff_names) > 1)
    return {
        "Closeness": f"{match.closeness:.2f}",
        "Bar:beat": _place(match),
        "Part": " + ".join(match.parts) * name_parts,
        "Staff": " + ".join(str(staff + 1) for staff in staves) * (not name_parts),
        "Notes": match.names(),
        "Form": match.relation,
    }


def _place(occurrence: Occurrence) -> str:
    return f"{occurrence.bar}:{round(occurrence.beat, 2):g}"


def _notes(motif: Motif) -> str:
    """The prototype and what it derives from; then the size and model of each other variant."""
    lines = [motif.prototype.names(), *(f"= {each}" for each in motif.related)]
    for variant in motif.variants[1:]:
        opening = variant.model.names(VARIANT_ONSETS).partition(" (")[0]
        lines.append(f"{variant.label} ({len(variant.occurrences):,}): {opening}")
    return "\n".join(lines)


def _forms(motif: Motif) -> str:
    """The commonest forms, and any inversions and changes of speed however few they are."""
    forms = motif.forms
    listed = [*forms][:LISTED_FORMS]
    listed += [form for form in _ALWAYS_LISTED if form in forms and form not in listed]
    lines = [f"{forms[form]:,} {form}" for form in listed]
    others = sum(count for form, count in forms.items() if form not in listed)
    return "\n".join(lines + [f"{others:,} more"] * bool(others))


def _places(occurrences: tuple[Occurrence, ...], name_parts: bool) -> str:
    """Where the first occurrences start, on a line for each part."""
    in_order = sorted(occurrences, key=lambda each: each.rows[0])
    by_part = defaultdict(list)
    for each in in_order[:LISTED_OCCURRENCES]:
        part = " + ".join(each.parts) if name_parts else ""
        by_part[part].append(_place(each))
    lines = [f"{part}: " * bool(part) + " ".join(places) for part, places in by_part.items()]
    unlisted = len(occurrences) - LISTED_OCCURRENCES
    return "\n".join(lines) + (f" and {unlisted:,} more" if unlisted > 0 else "")


def _remarks(analysis: Analysis, unlisted: int) -> list[str]:
    remarks = []
    if unlisted:
        remarks.append(f"{unlisted:,} more: list them with --top, or save them all with -o.")
    if analysis.patterns.encoding:
        remarks.append(f"Compression ratio: {analysis.patterns.encoding.compression_ratio:.2f}")
    if estimated := sorted(analysis.score.estimated):
        remarks.append(f"Estimated from the notes: {', '.join(estimated)}.")
    return ["", *remarks] if remarks else []
