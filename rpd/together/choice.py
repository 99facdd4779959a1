"""The shared motifs: those that are surely shared, and that matter most in their pieces."""

from typing import NamedTuple

import numpy as np

from rpd.melody.found import Found
from rpd.melody.passages import Passages
from rpd.together.coincidence import shared_bits
from rpd.together.pool import Pool
from rpd.together.returns import Returns
from rpd.together.runs import shared_runs, with_variants
from rpd.together.surprise import Background, Surprise

# The confidence from which a motif is listed, and which unrelated pieces seldom reach.
SURE = 0.33
# If fewer are sure, the list is made up to this many with those that are plausible.
_FEWEST_MOTIFS, _PLAUSIBLE = 3, 0.12
_MOST_MOTIFS = 20

# A motif's weight is the sum over pieces of this power of its weight in each.
_PIECE_POWER = 0.4
# Before its notes are seen, a motif is expected in so many other pieces, or at most this share.
_OTHER_PIECES, _MOST_OF_THEM = 2, 0.4
# A piece whose passages speak against the motif counts for less, and below this ratio not at all.
_DOUBT_POWER, _LEAST_RATIO = 0.2, 2**-8
# The bits of evidence at which a motif is as likely shared as not, and that multiply its odds by e.
_EVEN_ODDS, _BITS_TO_A_LOGIT = 6, 4
# Pieces that surely share some motifs probably share more: the bits that this is worth, at most.
_RELATED = 15
_RELATED_POWER = 3
_LEAST_RUN_EVIDENCE, _RUN_HEAD_START, _MOST_RUNS = -6, 3, 40
# What an occurrence of the only run weighs. Among many runs none stands out, by this power.
_RUN_WEIGHT, _RUN_POWER = 3, 1.5
# A figure with fewer bits than this for each move tends to a scale, a trill or a broken chord.
_PLAIN_RATE, _FEWEST_PLAIN_MOVES = 3.2, 3
# If the leading motif has only this weight, all confidences are halved.
_SLIGHT_WEIGHT = 0.7
# No two motifs share more of the smaller one's notes.
_MOST_SHARED = 0.4
_PROTOTYPES_TRIED, _PROTOTYPE_JUDGES = 10, 60


class Rival(NamedTuple):
    """A motif that may be listed.

    ``evidence`` is in bits, that it is no coincidence. ``character`` is 1, or less if it is plain.
    """

    occurrences: Passages
    prototype: int
    weight: float
    evidence: float
    character: float


def shared_motifs(pool: Pool, returns: list[Returns], background: Background) -> list[Found]:
    """Best first, as rows of the joined score. A motif loses by what it shares with a better."""
    figures = _figures(pool, returns, Surprise(pool.passages.lines, background))
    if not (rivals := figures + _runs(pool, Surprise(pool.voices, background))):
        return []
    weight, evidence, character = np.array([each[2:] for each in rivals]).T
    related = sum(each.evidence > _EVEN_ODDS for each in figures) / max(len(returns), 1)
    # Pieces that share many figures share runs too, and most of those are cadences.
    weight[len(figures) :] *= (1 - related) ** _RELATED_POWER
    belief = _belief(evidence + _RELATED * related) * character
    leading = np.full(len(rivals), weight[np.argmax(weight * belief)])
    if count := len(figures):  # a lone run outweighs them all, and should not bury them
        leading[:count] = np.sqrt(leading[0] * weight[np.argmax((weight * belief)[:count])])
    left = belief * np.minimum(weight, leading) / (leading + _SLIGHT_WEIGHT)

    moment = 12 * pool.joined.score.onset + pool.joined.score.pitch % 12
    notes = [np.unique(moment[x.lines.row[x.places()]]) for x, *_ in rivals]
    size, motifs = np.array([len(each) for each in notes]), []
    owner, every = np.repeat(np.arange(len(rivals)), size), np.concatenate(notes)
    while left.max() > 0:
        at = int(left.argmax())
        occurrences, prototype = rivals[at][:2]
        motifs.append(Found(occurrences.rows(), _central(occurrences, prototype), float(left[at])))
        shared = np.bincount(owner, np.isin(every, notes[at])) / np.minimum(size, size[at])
        left *= np.where(shared > _MOST_SHARED, 0, 1 - shared / 2)
    return motifs


def usual_count(ranked: list[Found]) -> int:
    """How many to show when the user has not asked for a number."""
    sure = sum(motif.confidence >= SURE for motif in ranked[:_MOST_MOTIFS])
    return max(sure, sum(motif.confidence >= _PLAUSIBLE for motif in ranked[:_FEWEST_MOTIFS]))


def _figures(pool: Pool, returns: list[Returns], surprise: Surprise) -> list[Rival]:
    passages, count = pool.passages, len(pool.joined)
    share = pool.quality / np.bincount(pool.piece, pool.quality)[pool.piece]
    prior, rivals = min(_OTHER_PIECES / count, _MOST_OF_THEM), []
    for index, chosen, fit in returns:
        model, piece = passages[[index]], pool.piece[chosen]
        if len(np.unique(piece)) < 2:
            continue
        # For each piece, how much likelier its passages are if it has the motif than if not.
        bits = shared_bits(surprise, model, passages[chosen])
        ratio = np.bincount(piece, share[chosen] * 2**bits, count)
        ratio[pool.piece[index]] = 1
        kept = ratio[piece] >= _LEAST_RATIO
        chosen, fit, piece = chosen[kept], fit[kept], piece[kept]
        if len(np.unique(piece)) < 2:
            continue
        weights = np.bincount(piece, fit * pool.quality[chosen], count) ** _PIECE_POWER
        rival = Rival(
            passages[chosen],
            prototype=int(np.argmax(fit + (chosen == index))),
            weight=float(weights @ np.minimum(ratio, 1) ** _DOUBT_POWER),
            evidence=np.log2(1 - prior + prior * ratio).sum(),
            character=_character(surprise, model),
        )
        rivals.append(rival)
    return rivals


def _runs(pool: Pool, surprise: Surprise) -> list[Rival]:
    runs = shared_runs(pool.joined, surprise, _LEAST_RUN_EVIDENCE)[:_MOST_RUNS]
    evidence = np.array([run.evidence for run in runs]) + _RUN_HEAD_START
    each, rivals = _RUN_WEIGHT / max((_belief(evidence) ** 2).sum(), 1) ** _RUN_POWER, []
    for (found, _), bits in zip(runs, evidence, strict=True):
        counts = np.bincount(pool.joined.piece[pool.voices.row[found.first]])
        weight = ((each * counts) ** _PIECE_POWER).sum()
        character = _character(surprise, found[[0]])
        rivals.append(Rival(*with_variants(found, surprise), weight, bits, character))
    return rivals


def _central(occurrences: Passages, model: int) -> int:
    """The occurrence that the others are closest to, of those nearest to the ``model``."""
    near = occurrences.closeness_to(occurrences[[model]])
    tried = np.unique(occurrences.keys("figure"), return_index=True)[1]
    tried = tried[np.argsort(-near[tried], kind="stable")[:_PROTOTYPES_TRIED]]
    some = occurrences[np.arange(0, len(occurrences), len(occurrences) // _PROTOTYPE_JUDGES + 1)]
    return int(max(tried, key=lambda at: some.closeness_to(occurrences[[at]]).sum()))


def _belief(evidence: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh((evidence - _EVEN_ODDS) / _BITS_TO_A_LOGIT / 2)


def _character(surprise: Surprise, model: Passages) -> float:
    moves = int(model.size[0]) - 1
    rate = surprise.of(model)[0] / moves
    return min(rate / _PLAIN_RATE, 1) ** 2 if moves >= _FEWEST_PLAIN_MOVES else 1
