"""A reproduced table, for the terminal."""

from collections.abc import Mapping, Sequence

from rich.console import RenderableType

from motivic.tables.terminal import plain_table
from pipelines.evaluation.reproduce.results import Reproduction, RowResult

_SOURCES = {
    "stored": "stored: these weights are not shipped, so the figures are those of our run. "
    "--train trains and measures them.",
    "trained": "trained: these weights are not shipped, and were trained on this machine.",
}
# What is printed under a filter's name, and the footnote on it.
_OUR_MODELS = {
    "cnn": (
        "(ours differs)",
        "The paper's CNN was never released. Ours is another network, with richer input that "
        "includes the skyline.",
    ),
    "cnn-paper": (
        "(as described)",
        "cnn-paper is the network as the paper describes it; the training settings are ours.",
    ),
    "midibert": (
        "(ours compact)",
        "Our MidiBERT is the compact model, not the paper's 111M-parameter one.",
    ),
}
_SPREAD = "± is the standard deviation over the five folds, of the figure before it."


def reproduction_tables(reproduction: Reproduction) -> list[RenderableType]:
    """The title, a line of ours above a line of the paper's for each row, and the footnotes."""
    results = reproduction.results
    labels = [
        key
        for key in results[0].row
        if len({result.row[key] for result in results}) > 1
        or (key in ("filter", "method") and results[0].row[key] != "none")
    ]
    rows = [
        [
            *(_label(result, key) for key in labels),
            f"ours{f' ({result.source})' if result.source in _SOURCES else ''}\npaper",
            *(_cell(result, names) for names in reproduction.columns.values()),
        ]
        for result in results
    ]
    table = plain_table([*map(str.capitalize, labels), "", *reproduction.columns], rows)
    notes = [text for source, text in _SOURCES.items() if any(r.source == source for r in results)]
    models = {_model(result.row["filter"]) for result in results}
    notes += [note for model, (_, note) in _OUR_MODELS.items() if model in models]
    notes += [_SPREAD] * any("±" in cell for row in rows for cell in row)
    return [reproduction.title, "", table, *([""] if notes else []), *notes]


def _model(note_filter: str) -> str:
    return note_filter.removesuffix("-pl").removesuffix("-mi")


def _label(result: RowResult, key: str) -> str:
    label = result.row[key]
    model = _model(label)
    return f"{label}\n{_OUR_MODELS[model][0]}" if model in _OUR_MODELS else label


def _cell(result: RowResult, names: Sequence[str]) -> str:
    ours = _figures(result.ours, names)
    if names[-1] != "minutes" and (spread := result.spread(names[-1])) is not None:
        ours += f" ±{_number(names[-1], spread)}"
    return f"{ours}\n{_figures(result.published, names)}"


def _figures(figures: Mapping[str, float | None], names: Sequence[str]) -> str:
    return "/".join(_number(name, figures[name]) for name in names)


def _number(name: str, value: float | None) -> str:
    decimals = {"patterns": 1, "minutes": 2}.get(name, 3)
    return "-" if value is None else f"{value:,.{decimals}f}"
