"""Every kind of thing that can be a query."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from motivic.motifs import Motif, Occurrence
from motivic.result import Result
from pipelines.find import NamedQuery
from rpd.search import Query
from rpd.search.outline import Outline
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


def resolve(queries: Any, source: Score | None = None) -> tuple[NamedQuery, ...]:
    """What to search for: one query or a list. Passages come from ``source`` if there is one."""
    is_list = isinstance(queries, list | tuple) and not all(isinstance(x, Mapping) for x in queries)
    found = [NamedQuery(*_resolve(query)) for query in (queries if is_list else [queries])]
    if source is None:
        return tuple(found)
    if not any(isinstance(query, Passage) for query, _ in found):
        raise ParameterError(f"{source.name}: a source goes with a query that is a passage")
    return tuple(
        NamedQuery(_alone(query.query_in(source)), f"{name} of {Path(source.name).name}")
        if isinstance(query, Passage)
        else NamedQuery(query, name)
        for query, name in found
    )


def _resolve(query: Any) -> tuple[Query | Passage | Outline, str]:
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
        return Query(query.score, query.rows), f"{query.names()} (bar {query.bar})"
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


def _alone(query: Query) -> Query:
    """Without the rest of its score, which every worker would otherwise be sent."""
    score = query.score.select(np.isin(np.arange(len(query.score)), query.rows))
    return Query.whole(replace(score, notation=None))
