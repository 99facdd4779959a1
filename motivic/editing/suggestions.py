"""Motifs that an analysis lacks."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from motivic.editing.draft import Draft, DraftMotif, Notes, drafts_of
from motivic.editing.proposals import repeats_any
from pipelines.discovery import Pipeline

MOST_AT_ONCE = 5


def with_suggestions(draft: Draft, pipeline: Pipeline) -> Draft:
    """With the best motifs that lie mostly outside those that it has or had.

    Once the whole score gives no more, the notes that are in no motif are searched by themselves.
    """
    score = draft.origin.score
    is_taken = np.zeros(len(score), bool)
    refused: list[Notes] = []
    for motif in (*draft.motifs, *draft.deleted):
        refused += motif.rejected
        if motif.details.level == "motif":
            is_taken[np.concatenate(motif.family.occurrences)] = True
    refused += [notes for motif in draft.deleted for notes in motif.occurrences]

    def discovered() -> Iterator[DraftMotif]:
        yield from drafts_of(score, pipeline(score).patterns)
        if is_taken.any() and len(rest := np.flatnonzero(~is_taken)):
            yield from drafts_of(score, pipeline(score.select(~is_taken)).patterns.renumbered(rest))

    most = len(draft.motifs) + MOST_AT_ONCE
    for found in discovered():
        is_refused = repeats_any([*found.occurrences], refused)
        motif = found.rejecting(
            x for x, no in zip(found.occurrences, is_refused, strict=True) if no
        )
        if len(motif.occurrences) < max(2, len(found.occurrences) / 2):
            continue
        if is_taken[rows := np.concatenate(motif.family.occurrences)].mean() < 0.5:
            is_taken[rows] = True
            draft = draft.having(replace(motif, rejected=()).described(label=draft.next_label()))
        if len(draft.motifs) == most:
            break
    return draft
