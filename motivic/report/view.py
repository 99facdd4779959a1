"""What every picture shows: which patterns, in which colours, on which written notes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import get_args

import numpy as np

from motivic.motifs import Motif, Motifs, Variant
from motivic.report.statements import Statement, StatementMaker
from motivic.tables.motifs import tally
from motivic.tables.terminal import counted
from scoreio.analysis import Analysis
from scoreio.arrays import Floats, Mask
from scoreio.errors import ParameterError
from scoreio.patterns import Level
from scoreio.results import outline
from scoreio.score import Score
from scoreio.selection import select

MAX_PATTERNS = 36  # of each level
MAX_OCCURRENCES = 1_000  # of each pattern
MAX_PATTERN_NOTES = 100_000
MAX_RESULT_NOTES = 500_000

# From Okabe and Ito's and Paul Tol's schemes for colour-blind readers, with the palest darkened.
PALETTE = ("#0072b2", "#d55e00", "#009e73", "#aa4499", "#b07a00", "#332288", "#2e93c9", "#882255")
BAND_PALETTE = ("#3d5a80", "#8a6d3b", "#4f7465", "#7a5c7e")
_COLOURS_BETWEEN_RESULTS = 3


@dataclass(frozen=True, eq=False)
class Shown:
    """A pattern as it is drawn. A band is marked over the music, and leaves its notes alone."""

    motif: Motif
    colour: str
    is_band: bool
    statements: list[Statement]
    prototype: Statement

    @property
    def label(self) -> str:
        return self.motif.label

    @property
    def name(self) -> str:
        return self.motif.name

    @property
    def title(self) -> str:
        return f"{self.label} {self.name}".strip()

    @property
    def forms(self) -> str:
        """Of the statements besides the prototype, such as "3 transposed, 2 exact"."""
        occurrences = (each.occurrence for each in self.statements)
        forms = Counter(x.comparison.form for x in occurrences if not self.motif.is_model(x))
        return ", ".join(f"{count} {form}" for form, count in forms.most_common())

    @property
    def variants(self) -> list[tuple[Variant, int]]:
        """If the motif has several, those whose models are drawn, with their `statements` index."""
        places = {each.occurrence: at for at, each in enumerate(self.statements)}
        drawn = [(each, places[each.model]) for each in self.motif.variants if each.model in places]
        return drawn if len(self.motif.variants) > 1 else []

    def description(self, statement: Statement) -> str:
        occurrence = statement.occurrence
        return "prototype" if self.motif.is_model(occurrence) else occurrence.relation


@dataclass(frozen=True, eq=False)
class Panel:
    """One result. ``remarks`` say what was left out.

    The default method's ``probability`` ``is_blend``ed with the motifs that it found.
    """

    name: str
    summary: str
    patterns: list[Shown]
    probability: Floats | None
    remarks: list[str]
    is_blend: bool = False

    def levels(self) -> list[tuple[Level, list[Shown]]]:
        """The levels that have patterns, from the smallest."""
        groups = [
            (level, [shown for shown in self.patterns if shown.motif.level == level])
            for level in get_args(Level)
        ]
        return [(level, patterns) for level, patterns in groups if patterns]

    def colours(self) -> dict[int, str]:
        """The colour of each written note: that of the best pattern that holds it."""
        return {
            note: shown.colour
            for shown in reversed(self.patterns)
            if not shown.is_band
            for statement in shown.statements
            for note in statement.written.tolist()
        }


@dataclass(frozen=True, eq=False)
class View:
    """``passages`` marks the rows of each chosen range of bars; it is empty for the whole piece."""

    score: Score
    panels: list[Panel]
    passages: list[Mask]
    visible: Mask

    @property
    def title(self) -> str:
        source = self.score.source
        return self.score.title or (source.name if source else "Untitled")

    @cached_property
    def notated(self) -> Score:
        """The score with notation and note ids, which are made for it if it has none."""
        from scoreio.notation.plain import notated

        return notated(self.score)

    def note_ids(self, written: Sequence[int]) -> list[str]:
        """The ids of some written notes, each followed by those tied to it."""
        tied = self.notated.notation.tied if self.notated.notation else {}
        heads = self.notated.written.note_id[list(written)].tolist()
        return [name for head in heads for name in (head, *tied.get(head, ()))]


def make_view(
    analyses: Sequence[Analysis], names: Sequence[str], motifs: Sequence[str], bars: str | None
) -> View:
    score = analyses[0].score
    passages = [_rows_in(score, each) for each in (bars or "").split(",") if each.strip()]
    visible = np.any(passages, axis=0) if passages else np.ones(len(score), bool)
    wanted = [label for each in motifs for label in _labels_called(each, analyses)]
    if wanted:
        known = {label for analysis in analyses for label in outline.labels(analysis.patterns)}
        if unknown := [label for label in wanted if label not in known]:
            found = "; ".join(tally(analysis) for analysis in analyses)
            raise ParameterError(f"there is no pattern {unknown[0]} (the result has {found})")
    maker = StatementMaker(score, visible)
    names = names or [f"Result {number}" for number in range(1, len(analyses) + 1)]
    panels = [
        _panel(analysis, name, wanted, maker, number * _COLOURS_BETWEEN_RESULTS)
        for number, (analysis, name) in enumerate(zip(analyses, names, strict=True))
    ]
    return View(score, panels, passages, visible)


def _labels_called(text: str, analyses: Sequence[Analysis]) -> list[str]:
    """The label that ``text`` is or abbreviates; failing that, those of patterns with that name."""
    label = f"M{text}" if text.isdecimal() else text.upper()
    named = []
    for patterns in (analysis.patterns for analysis in analyses):
        for own, details in zip(outline.labels(patterns), patterns.details, strict=False):
            if own == label:
                return [label]
            if details.name and details.name.casefold() == text.casefold():
                named.append(own)
    return named or [label]


def _rows_in(score: Score, bars: str) -> Mask:
    return np.isin(score.onset, select(score, bars=bars).onset)


def _panel(
    analysis: Analysis, name: str, wanted: list[str], maker: StatementMaker, first_colour: int
) -> Panel:
    patterns = analysis.patterns
    if wanted:
        candidates = [at for at, label in enumerate(outline.labels(patterns)) if label in wanted]
    else:
        candidates = [at for at, rank in enumerate(outline.ranks(patterns)) if rank <= MAX_PATTERNS]
    motifs = Motifs(analysis.score, patterns)
    levels = outline.levels(patterns)
    coloured = "motif" if any(levels[at] == "motif" for at in candidates) else "theme"
    shown: list[Shown] = []
    remarks: list[str] = []
    notes = examined = 0
    for index in candidates:
        if notes > MAX_RESULT_NOTES:
            break
        examined += 1
        motif = motifs[index]
        statements, left_out = maker.statements(motif, MAX_OCCURRENCES, MAX_PATTERN_NOTES)
        if not statements:
            continue
        notes += sum(len(statement.rows) for statement in statements)
        is_band = motif.level != coloured
        palette = BAND_PALETTE if is_band else PALETTE
        model = max(statements, key=lambda each: (each.is_prototype, each.is_whole))
        # By label, so that a pattern keeps its colour when others are moved or deleted.
        usual = palette[(first_colour + motif.number - 1) % len(palette)]
        colour = motif.colour or usual
        shown.append(Shown(motif, colour, is_band, statements, model))
        if left_out:
            remarks.append(f"{motif.label}: the first {len(statements):,} occurrences are drawn.")
    if examined < (len(candidates) if wanted else len(patterns)):
        remarks.insert(
            0,
            f"Showing the first {examined} of {len(patterns):,} patterns. "
            "Draw others with motivic show --motifs.",
        )
    if len(shown) < examined:
        remarks.append(f"Not in these bars: {counted(examined - len(shown), 'pattern')}.")
    is_blend = _is_default_method(analysis)
    return Panel(name, _summary(analysis), shown, analysis.probability, remarks, is_blend)


def _is_default_method(analysis: Analysis) -> bool:
    return [analysis.settings.get(key) for key in ("method", "mnid")] == ["learned", "line"]


def _summary(analysis: Analysis) -> str:
    settings = analysis.settings
    if "query" in settings:
        matches = sum(map(len, analysis.patterns))
        return f"{counted(matches, 'occurrence')} of {settings['query']}"
    how = [
        f"{name}: {value}"
        for name, value in (("method", settings.get("method")), ("filter", settings.get("mnid")))
        if value not in ("none", None) and not _is_default_method(analysis)
    ]
    return tally(analysis) + (f" ({', '.join(how)})" if how else "")
