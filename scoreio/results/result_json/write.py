"""Writing a result, one occurrence to a line and a block of patterns at a time."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any
from weakref import WeakKeyDictionary

import msgspec
import numpy as np

from scoreio.analysis import Analysis
from scoreio.arrays import Ints
from scoreio.estimators.exact_time import decimal_text
from scoreio.estimators.metre import bar_and_beat
from scoreio.patterns import Details, Exemplar, PatternSet
from scoreio.results import outline
from scoreio.results.listing import Texts, join_nested, numbered_blocks, texts
from scoreio.results.result_json.schema import BAR_COLUMNS, FORMAT, NOTE_COLUMNS, VERSION
from scoreio.score import Score

_END_OF_MOTIF = "]}\n    ]}"

# The workbench saves after every edit, and most of the text is that of the unchanged score.
_SCORE_TEXTS: WeakKeyDictionary[Score, tuple[bytes, str]] = WeakKeyDictionary()
_NOTE_TEXTS: WeakKeyDictionary[Score, tuple[Texts, Texts, Texts, Texts]] = WeakKeyDictionary()


def write_result_json(analysis: Analysis) -> Iterator[bytes]:
    """The same analysis always gives the same bytes."""
    header: dict[str, Any] = {"format": FORMAT, "version": VERSION, "settings": analysis.settings}
    if encoding := analysis.patterns.encoding:
        header["encoding"] = {
            "pitch": encoding.pitch,
            "compression_ratio": encoding.compression_ratio,
        }
    fields = "".join(f'  "{key}": {json_text(value)},\n' for key, value in header.items())
    yield f"{{\n{fields}".encode()
    yield from _listed("motifs", analysis, _outline_fields(analysis.patterns))
    if rejected := analysis.rejected:
        labels = [f'"label": {json_text(each.label)}, ' for each in rejected.details]
        yield from _listed(
            "rejected", Analysis(analysis.score, rejected), labels or [""] * len(rejected)
        )
    yield f'  "score": {{\n{score_text(analysis)}\n  }}\n}}\n'.encode()


def _listed(key: str, analysis: Analysis, names: list[str]) -> Iterator[bytes]:
    yield f'  "{key}": ['.encode()
    yield from _motifs(analysis, names)
    yield f"{_END_OF_MOTIF if len(analysis.patterns) else ''}\n  ],\n".encode()


def _motifs(analysis: Analysis, names: list[str]) -> Iterator[bytes]:
    """Each head closes what came before it, so the last motif is left open."""
    first_notes, later_notes, places, plain_heads = _note_texts(analysis.score)
    for indices, block in numbered_blocks(analysis.patterns):
        starts = block.occurrence_offsets[:-1]
        notes = later_notes[block.notes]
        notes[starts] = first_notes[block.notes[starts]]
        heads = plain_heads[block.notes[starts]]
        for index, (first, last) in zip(indices, pairwise(block.pattern_offsets), strict=True):
            if block.details or index < len(analysis.descriptions):
                extras = texts(_occurrence_fields(analysis, index, last - first))
                heads[first:last] = (
                    "]}," + places[block.notes[starts[first:last]]] + extras + '"notes": ['
                )
        opening = block.pattern_offsets[:-1]
        heads[opening] = texts(head.removeprefix("]},") for head in heads[opening])
        motif_heads = texts(_motif_head(analysis, index, names[index]) for index in indices)
        yield join_nested(block, motif_heads, heads, notes)


def _note_texts(score: Score) -> tuple[Texts, Texts, Texts, Texts]:
    """Each note as the first of a list and as a later one; its place; and a plain head there."""
    if score not in _NOTE_TEXTS:
        notes = texts(map("[{}, {}]".format, time_texts(score, score.onset), score.pitch.tolist()))
        bar, beat = bar_and_beat(score, score.onset)
        places = texts(map('\n      {{"bar": {}, "beat": {}, '.format, bar, decimal_text(beat, 3)))
        _NOTE_TEXTS[score] = notes, ", " + notes, places, "]}," + places + '"notes": ['
    return _NOTE_TEXTS[score]


def _outline_fields(patterns: PatternSet) -> list[str]:
    """Labels, if any were given; with several levels, also those of the patterns that hold each."""
    labels = outline.labels(patterns)
    if len(set(outline.levels(patterns))) < 2:
        is_labelled = any(each.label for each in patterns.details)
        return [f'"label": "{label}", ' * is_labelled for label in labels]
    return [
        f'"label": "{label}", "within": {json_text([labels[outer] for outer in containers])}, '
        for label, containers in zip(labels, outline.containers(patterns), strict=True)
    ]


def _motif_head(analysis: Analysis, index: int, names: str) -> str:
    patterns, fields = analysis.patterns, f'"rank": {index + 1}, {names}'
    if patterns.details:
        details = patterns.details[index]
        for key in "name", "colour", "comment", "status":
            if getattr(details, key) != getattr(Details, key):
                fields += f'"{key}": {json_text(getattr(details, key))}, '
        fields += f'"level": "{details.level}", '
        if details.confidence is not None:
            fields += f'"confidence": {json_text(round(float(details.confidence), 6))}, '
        if details.query:
            fields += f'\n     "query": {_query(details.query)},\n     '
    if index < len(analysis.descriptions) and (related := analysis.descriptions[index].related):
        fields += f'"related": {json_text(related)}, '
    if encoding := patterns.encoding:
        for key, pairs in ("pattern", encoding.patterns), ("translators", encoding.translators):
            rows = _rows(time_texts(analysis.score, pairs[index][:, 0]), pairs[index][:, 1])
            fields += f'\n     "{key}": [{", ".join(rows)}],'
        fields += "\n     "
    before = f"{_END_OF_MOTIF}," if index else ""
    return f'{before}\n    {{{fields}"occurrences": ['.replace(" \n", "\n")


def _occurrence_fields(analysis: Analysis, index: int, count: int) -> Iterator[str]:
    details = analysis.patterns.details[index] if analysis.patterns.details else Details()
    for at in range(count):
        fields = '"prototype": true, ' * (at == details.prototype)
        if details.statuses and details.statuses[at] != "found":
            fields += f'"status": "{details.statuses[at]}", '
        if index < len(analysis.descriptions):
            relations, closeness, variants, models, _ = analysis.descriptions[index]
            if len(models) > 1:
                fields += f'"variant": "{variants[at]}", ' + '"model": true, ' * (at in models)
            fields += f'"relation": {json_text(relations[at])}, "closeness": {closeness[at]}, '
        yield fields


def _query(query: Exemplar) -> str:
    score, rows, timed = query
    onset, duration = time_texts(score, score.onset[rows]), time_texts(score, score.duration[rows])
    notes = ", ".join(_rows(onset, score.pitch[rows], score.morphetic[rows], duration))
    head = f'"ticks_per_crotchet": {score.ticks_per_crotchet}, "timed": {json_text(timed)}'
    return f'{{{head}, "notes": [{notes}]}}'


def score_text(analysis: Analysis) -> str:
    probability = b"" if analysis.probability is None else analysis.probability.tobytes()
    known = _SCORE_TEXTS.get(analysis.score)
    if not known or known[0] != probability:
        known = _SCORE_TEXTS[analysis.score] = probability, _score_fields(analysis)
    return known[1]


def _score_fields(analysis: Analysis) -> str:
    score, bars = analysis.score, analysis.score.bars
    bar_times = time_texts(score, bars.start), time_texts(score, bars.length)
    notes = _rows(
        time_texts(score, score.onset),
        score.pitch,
        score.morphetic,
        time_texts(score, score.duration),
        score.staff,
        score.voice,
    )
    fields = {
        "title": json_text(score.title),
        "file": json_text(score.source.name if score.source else ""),
        "estimated": json_text(sorted(score.estimated)),
        **({"assumed": json_text(score.assumed)} if score.assumed else {}),
        "parts": json_text(score.staff_names),
        "ticks_per_crotchet": str(score.ticks_per_crotchet),
        "bar_columns": json_text(BAR_COLUMNS),
        "bars": _wrapped(_rows(*bar_times, bars.number, bars.numerator, bars.denominator), 4),
        "note_columns": json_text(NOTE_COLUMNS),
        "notes": _wrapped(notes, 3),
    }
    if analysis.probability is not None:
        probability = decimal_text(analysis.probability.astype(np.float64), 4)
        fields["probability"] = _wrapped(probability.tolist(), 12)
    return ",\n".join(f'    "{key}": {text}' for key, text in fields.items())


def time_texts(score: Score, ticks: Ints) -> Texts:
    decimals = max(6, len(str(2 * score.ticks_per_crotchet - 1)))
    return decimal_text(ticks / score.ticks_per_crotchet, decimals)


def _rows(*columns: np.ndarray) -> list[str]:
    rows = zip(*(column.tolist() for column in columns), strict=True)
    return [f"[{', '.join(map(str, row))}]" for row in rows]


def _wrapped(items: Sequence[str], per_line: int) -> str:
    lines = (", ".join(items[at : at + per_line]) for at in range(0, len(items), per_line))
    return "[\n      " + ",\n      ".join(lines) + "\n    ]"


def json_text(value: object) -> str:
    if isinstance(value, str):  # a file name may hold bytes that are not text
        value = value.encode(errors="replace").decode()
    return msgspec.json.format(msgspec.json.encode(value, enc_hook=_plain), indent=0).decode()


def _plain(value: Any) -> object:
    """NumPy's numbers and read-only mappings, which settings may hold."""
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else dict(value)
