"""Every kind of thing that can be a query."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from motivic.motifs import Motif, Occurrence
from motivic.result import Result
from rpd.search import Query
from rpd.search.passage import Passage
from rpd.search.typed import parse_query
from scoreio.errors import ParameterError
from scoreio.load import ANALYSIS_EXTENSIONS, SCORE_EXTENSIONS, load_analysis, load_score
from scoreio.results import outline
from scoreio.score import Score
from scoreio.tables.note_table import score_from_table

_LABELLED = re.compile(r"(?P<file>.+\.(?:json|txt))[:#](?P<label>\w{1,12})", re.IGNORECASE)


def query_file(text: str) -> tuple[Path, str | None] | None:
    """The file that a query names, if it names one, and the label in "result.json:M2"."""
    if labelled := _LABELLED.fullmatch(text):
        return Path(labelled["file"]), labelled["label"]
    is_file = text.lower().endswith(SCORE_EXTENSIONS + ANALYSIS_EXTENSIONS)
    return (Path(text), None) if is_file else None


def resolve(query: Any, source: Score | None = None) -> tuple[Query | Passage, str]:
    """What to search for, and its name. A passage is taken from ``source`` if there is one."""
    found, name = _resolve(query)
    if source is None:
        return found, name
    if not isinstance(found, Passage):
        raise ParameterError(f"{source.name}: a source goes with a query that is a passage")
    return _alone(found.figure_in(source)), f"{name} of {Path(source.name).name}"


def _resolve(query: Any) -> tuple[Query | Passage, str]:
    if isinstance(query, os.PathLike):
        return _from_file(Path(query), None), Path(query).name
    if isinstance(query, str):
        file = query_file(query)
        return (_from_file(*file), Path(query).name) if file else (parse_query(query), query)
    if isinstance(query, Result):
        query = _motif(query, None, "the result")
    if isinstance(query, Motif):
        query = query.prototype
    if isinstance(query, Occurrence):
        return Query(query.score, query.rows), query.names()
    score = query if isinstance(query, Score) else score_from_table(query)
    return Query.whole(score), score.name


def _from_file(path: Path, label: str | None) -> Query:
    if path.suffix.lower() not in ANALYSIS_EXTENSIONS:
        return _alone(Query.whole(load_score(path)))
    prototype = _motif(Result(load_analysis(path)), label, str(path)).prototype
    return _alone(Query(prototype.score, prototype.rows))


def _motif(result: Result, label: str | None, name: str) -> Motif:
    labels = outline.labels(result.analysis.patterns)
    if not labels:
        raise ParameterError(f"{name}: it has no patterns to search for")
    wanted = f"M{label}" if label and label.isdecimal() else (label or labels[0]).upper()
    if wanted not in labels:
        listed = ", ".join(labels[:20]) + "..." * (len(labels) > 20)
        raise ParameterError(f"{name}: there is no pattern {wanted}; it has {listed}")
    return result[labels.index(wanted)]


def _alone(figure: Query) -> Query:
    """Without the rest of its score, which every worker would otherwise be sent."""
    score = figure.score.select(np.isin(np.arange(len(figure.score)), figure.rows))
    return Query.whole(replace(score, notation=None))
