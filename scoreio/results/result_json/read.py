"""Reading a result, as it was written or as someone has edited it."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import msgspec
import numpy as np

from scoreio.analysis import Analysis
from scoreio.arrays import Floats, Ints
from scoreio.bars import Bars
from scoreio.build import make_score
from scoreio.errors import InputError
from scoreio.files import MEGABYTE, read_text
from scoreio.patterns import Details, Encoding, Exemplar
from scoreio.results.annotation import Annotation, nearest_rows
from scoreio.results.result_json import schema
from scoreio.score import Score

MAX_BYTES = 500 * MEGABYTE

_MAX_TICK = 2**55  # a Score packs tick and pitch into one integer
_OTHER_FORMATS = {
    schema.FORMAT: "it holds one score; open it with motivic.load_result",
    schema.JOINT_FORMAT: "it holds several scores; open it with motivic.load_together, or write a "
    "result for each with --together --out-dir DIR",
}

Stored = TypeVar("Stored")


def read_result_json(path: Path, score: Score | None = None) -> Analysis:
    """Read a result onto the rows of ``score``, or else of the score stored with it."""
    result = decode_result(path, schema.StoredResult, schema.FORMAT, schema.VERSION)
    motifs: list[schema.StoredMotif] = []
    details: list[Details] = []

    def occurrences() -> Iterator[list[list[tuple[float, float]]]]:
        decoder = msgspec.json.Decoder(schema.StoredMotif)
        for kind, listed in ("motif", result.motifs), ("rejected motif", result.rejected):
            for rank, raw in enumerate(listed, 1):
                try:
                    motif = _migrated(decoder.decode(raw), result.version)
                except msgspec.DecodeError as error:
                    raise InputError(f"{path}: {kind} {rank}: {_one_line(error)}") from error
                details.append(_details(motif, path))
                motifs.append(msgspec.structs.replace(motif, occurrences=[]))
                yield [occurrence.notes for occurrence in motif.occurrences]

    annotation = Annotation.from_lists(occurrences(), path)
    if any(motif.level for motif in motifs) or set(details) - {Details()}:
        annotation = replace(annotation, details=tuple(details))

    stored = result.score
    if score is None and stored is not None and stored.notes:
        score = stored_score(stored, path)
    analysis = annotation.on_own_score() if score is None else Analysis(score, annotation.on(score))
    if result.rejected:
        indices, both = np.arange(len(motifs)), analysis.patterns
        kept, rejected = map(both.take, np.split(indices, [len(result.motifs)]))
        analysis = replace(analysis, patterns=kept, rejected=rejected)
    elif result.encoding and (encoding := _encoding(result.encoding, motifs, analysis.score, path)):
        analysis = replace(analysis, patterns=replace(analysis.patterns, encoding=encoding))  # type: ignore[type-var]
    probability = None if stored is None else _probability(stored, analysis.score, path)
    return replace(analysis, settings=result.settings, probability=probability)


def decode_result(path: Path, shape: type[Stored], name: str, latest: int) -> Stored:
    """A file of the format with this ``name``, in any version up to the ``latest``."""
    text = read_text(path, MAX_BYTES, "keep fewer patterns")
    if not text or text.isspace():
        raise InputError(f"{path}: the file is empty")
    try:
        stated = msgspec.json.decode(text, type=schema.Version)
        if stated.format != name:
            other = _OTHER_FORMATS.get(str(stated.format))
            cause = other or f'it is not a Motivic result: no "format": "{name}"'
            raise InputError(f"{path}: {cause}")
        if stated.version not in (*range(1, latest + 1), None):  # the schema names a missing field
            raise InputError(
                f"{path}: its version is {str(stated.version)[:20]!r}, and this Motivic reads "
                f"up to version {latest}; upgrade Motivic"
            )
        return msgspec.json.decode(text, type=shape)
    except msgspec.ValidationError as error:
        raise InputError(f"{path}: it is not a valid result: {_one_line(error)}") from error
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{path}: it is not valid JSON: {_one_line(error)}") from error


def _migrated(motif: schema.StoredMotif, version: int) -> schema.StoredMotif:
    """In version 1 a motif is called after its place, whatever its ``label`` says."""
    return msgspec.structs.replace(motif, label="") if version == 1 else motif


def _one_line(error: Exception) -> str:
    return " ".join(str(error).split())[:200]


def _details(motif: schema.StoredMotif, path: Path) -> Details:
    prototype = next((at for at, each in enumerate(motif.occurrences) if each.prototype), 0)
    query = _query(motif.query, path) if motif.query else None
    statuses = tuple(each.status for each in motif.occurrences)
    return Details(
        motif.level or "motif",
        motif.confidence,
        prototype,
        query,
        motif.label,
        motif.name,
        motif.colour.lower(),
        motif.comment,
        motif.status,
        statuses if set(statuses) - {"found"} else (),
    )


def _query(stored: schema.StoredQuery, path: Path) -> Exemplar:
    crotchet, (onset, pitch, morphetic, duration) = (
        stored.ticks_per_crotchet,
        np.array(stored.notes).T,
    )
    onset, duration = _ticks(onset, crotchet, path), np.maximum(_ticks(duration, crotchet, path), 1)
    bars = Bars(*np.array([[onset.min()], [4 * crotchet], [1], [4], [4]]))
    score = make_score(onset, duration, pitch, crotchet, morphetic=morphetic, staff=0, bars=bars)
    return Exemplar(score, np.arange(len(score)), stored.timed)


def _ticks(crotchets: np.ndarray, ticks_per_crotchet: int, path: Path) -> Ints:
    ticks = np.round(crotchets * ticks_per_crotchet)
    if np.abs(ticks).max(initial=0) > _MAX_TICK:
        raise InputError(f"{path}: its times are too large for its ticks_per_crotchet")
    return ticks.astype(np.int64)


def stored_score(stored: schema.StoredScore, path: Path) -> Score:
    if (stored.bar_columns, stored.note_columns) != (schema.BAR_COLUMNS, schema.NOTE_COLUMNS):
        raise InputError(f"{path}: bar_columns and note_columns cannot be changed")
    start, length, *counts = (np.array(column) for column in zip(*stored.bars, strict=True))
    onset, pitch, morphetic, duration, staff, voice = np.array(stored.notes).T
    start, length, onset, duration = (
        _ticks(times, stored.ticks_per_crotchet, path) for times in (start, length, onset, duration)
    )
    if (np.diff(start) <= 0).any():
        raise InputError(f"{path}: its bars are not in order")
    score = make_score(
        onset,
        np.maximum(duration, 1),
        pitch,
        stored.ticks_per_crotchet,
        morphetic=morphetic,
        staff=staff,
        voice=voice,
        bars=Bars(start, np.maximum(length, 1), *counts),
        staff_names=stored.parts,
        estimated=stored.estimated,
        title=stored.title,
    )
    # The stored name is for messages and for writing again; it is never opened.
    source = Path(Path(stored.file).name) if stored.file else None
    return replace(score, source=source, assumed=stored.assumed)


def _encoding(
    summary: schema.EncodingSummary, motifs: list[schema.StoredMotif], score: Score, path: Path
) -> Encoding | None:
    """None if a motif has been added that the encoding does not cover."""
    if any(motif.pattern is None or motif.translators is None for motif in motifs):
        return None

    def in_ticks(pairs: list[tuple[float, int]] | None) -> Ints:
        times, pitches = np.array(pairs, np.float64).reshape(-1, 2).T
        ticks = _ticks(times, score.ticks_per_crotchet, path)
        return np.column_stack((ticks, pitches.astype(np.int64)))

    return Encoding(
        tuple(in_ticks(motif.pattern) for motif in motifs),
        tuple(in_ticks(motif.translators) for motif in motifs),
        summary.pitch,
        summary.compression_ratio,
    )


def _probability(stored: schema.StoredScore, score: Score, path: Path) -> Floats | None:
    """0 for notes that were not analysed."""
    if not stored.probability:
        return None
    if len(stored.probability) != len(stored.notes):
        raise InputError(f"{path}: it must have one probability for each note of its score")
    onset, pitch = np.array(stored.notes)[:, :2].T
    rows = nearest_rows(score, onset, pitch.astype(np.int64))
    probability = np.zeros(len(score), np.float32)
    probability[rows[rows >= 0]] = np.array(stored.probability)[rows >= 0]
    return probability
