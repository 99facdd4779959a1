"""Options that several commands share."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from scoreio.errors import ParameterError

if TYPE_CHECKING:
    from pipelines.inputs import Reading

_READING, _SEARCH, _OUTPUT, _WORKERS = "Reading", "Search", "Output", "Workers"

Scores = Annotated[
    list[Path],
    Argument(metavar="SCORE", help="MusicXML, kern, MEI, MIDI or CSV files, or folders of them."),
]

Repeats = Annotated[
    Literal["written", "expand"],
    Option(help="Take repeats as written, or play them out.", rich_help_panel=_READING),
]
Parts = Annotated[
    list[str] | None,
    Option(
        metavar="PARTS",
        help="Only these parts, by name or number: Viola,1.",
        rich_help_panel=_READING,
    ),
]
Bars = Annotated[
    str | None,
    Option("--bars", metavar="BARS", help="Only these bars: 1-8,17.", rich_help_panel=_READING),
]

Method = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="learned (the default), csa, siatec, siatec-cs, cosiatec, siatec-compress, "
        "or module:Class.",
        rich_help_panel=_SEARCH,
    ),
]
Preset = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="For csa: bps-motif or jku-pdd. For cosiatec and siatec-compress: mirex2013 or "
        "omnisia. The first is the default.",
        rich_help_panel=_SEARCH,
    ),
]
Mnid = Annotated[
    str | None,
    Option(
        metavar="FILTER",
        help="The note filter: line, cnn, midibert, skyline, oracle (datasets only), none, a "
        "checkpoint, a folder of probabilities, module:Class, or module:Class@WEIGHTS. A path may "
        "hold {fold}, and in crossval {seed}.",
        rich_help_panel=_SEARCH,
    ),
]
Threshold = Annotated[
    float | None,
    Option(
        metavar="P",
        help="Keep notes from this probability, in place of the filter's own threshold.",
        rich_help_panel=_SEARCH,
    ),
]
Fold = Annotated[
    int | None,
    Option(
        metavar="K",
        help="Use only weights that never saw this test fold (0-4) of BPS-Motif.",
        rich_help_panel=_SEARCH,
    ),
]
Level = Annotated[
    str,
    Option(
        metavar="LEVELS",
        help="motif, theme, section, several with commas, or all.",
        rich_help_panel=_SEARCH,
    ),
]
Top = Annotated[
    int | None,
    Option(metavar="N", help="At most N patterns of each level.", rich_help_panel=_SEARCH),
]
Tolerance = Annotated[
    float | None,
    Option(
        metavar="T",
        help="Keep only occurrences with a closeness of 1 - T or more: 0.1 for strict copies.",
        rich_help_panel=_SEARCH,
    ),
]
Set = Annotated[
    list[str] | None,
    Option(
        "--set",
        metavar="KEY=VALUE",
        help="Change a method's setting, or with mnid.KEY a filter's.",
        rich_help_panel=_SEARCH,
    ),
]
Device = Annotated[
    str,
    Option(metavar="NAME", help="Where networks run: cpu, cuda or mps.", rich_help_panel=_SEARCH),
]

Outputs = Annotated[
    list[Path] | None,
    Option(
        "--output",
        "-o",
        metavar="FILE",
        help="Write .html, .json, .txt (MIREX), .csv, .mid, .pdf, .png, .svg, .mei or .musicxml "
        "instead of printing a table. May be repeated.",
        rich_help_panel=_OUTPUT,
    ),
]
OutDir = Annotated[
    Path | None,
    Option(
        metavar="DIR",
        help="Write a result for each score, a summary and an index here. Run again to resume.",
        rich_help_panel=_OUTPUT,
    ),
]
Formats = Annotated[
    list[str] | None,
    Option(
        "--format",
        metavar="EXT",
        help="The formats for --out-dir: json (the default), html,csv...",
        rich_help_panel=_OUTPUT,
    ),
]
Force = Annotated[
    bool,
    Option(
        "--force",
        help="Replace files that were edited, or that Motivic did not write; never an input.",
        rich_help_panel=_OUTPUT,
    ),
]
Json = Annotated[bool, Option("--json", help="Print one JSON object instead of a table.")]

Jobs = Annotated[
    int,
    Option(metavar="N", help="Processes to use; -1 for every core.", rich_help_panel=_WORKERS),
]
Scheduler = Annotated[
    str | None,
    Option(metavar="ADDRESS", help="Use this Dask scheduler's workers.", rich_help_panel=_WORKERS),
]

DataDir = Annotated[
    Path | None,
    Option(metavar="DIR", help="Where the datasets are; else MOTIVIC_DATA, else your cache."),
]


def listed(values: Sequence[str] | None) -> list[str]:
    """The items of an option that may be repeated, or hold several with commas."""
    return [item.strip() for value in values or () for item in value.split(",") if item.strip()]


def parse_reading(repeats: Repeats, parts: Parts, bars: Bars) -> "Reading":
    """The three options that say how to read a score."""
    from pipelines.inputs import Reading

    return Reading(repeats, tuple(listed(parts)), bars)


def parse_settings(assignments: Set) -> dict[str, str]:
    """The values of ``--set``, still as text."""
    settings = {}
    for assignment in assignments or ():
        key, equals, value = assignment.partition("=")
        if not equals:
            raise ParameterError(f"--set {assignment}: write KEY=VALUE")
        settings[key.strip()] = value.strip()
    return settings
