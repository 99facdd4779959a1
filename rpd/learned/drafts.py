"""Step 4: draft a motif from each seed, ask how good each is, and choose some that differ."""

from dataclasses import dataclass
from itertools import pairwise
from typing import ClassVar, NamedTuple, Self

import numpy as np

from rpd.learned.figures import Figures
from rpd.learned.interest import confidence
from rpd.learned.memberships import Memberships
from rpd.learned.motif import Motif
from rpd.learned.passages import Passages
from rpd.learned.repeats import really_repeats
from scoreio.arrays import Floats, Ints

# An occurrence needs this answer in step 3, and this share of its motif's best answer.
_LEAST_FIT = 0.03
_LEAST_RELATIVE_FIT = 0.33
_EXACT_BONUS = 0.3
_PLAIN_LIKENESS = 0.65
# Of the smaller motif's notes.
_MOST_SHARED = 0.5


class Draft(NamedTuple):
    """Indices into the shortlist in order of time, and step 3's answers for them."""

    seed: int
    passage: Ints
    fit: Floats

    def prototype(self, shortlist: Passages) -> int:
        """Musicians name a motif after its first clear statement, above all an opening one."""
        needed = np.where(shortlist.opens_the_piece[self.passage], 0.3, 0.75)
        return int(np.argmax(self.fit[:, 2] >= needed * self.fit[:, 2].max()))


@dataclass(frozen=True, eq=False)
class Drafts:
    """Rival readings, many of them near-duplicates. ``shared`` is as for `_MOST_SHARED`.

    The answer is each one's three-layer F1 against the true motif that is most like it.
    """

    JUDGE: ClassVar[str] = "draft"

    figures: Figures
    drafts: list[Draft]
    shared: np.ndarray
    features: Floats

    @classmethod
    def of(cls, memberships: Memberships, fit: Floats) -> Self:
        figures, drafts, rows = memberships.figures, [], []
        offsets = np.searchsorted(memberships.seed, np.arange(len(memberships.seeds.members) + 1))
        for seed, (start, stop) in enumerate(pairwise(offsets)):
            asked = Draft(seed, memberships.passage[start:stop], fit[start:stop])
            draft = _drafted(figures, asked)
            if really_repeats(figures.shortlist[draft.passage]):
                drafts.append(draft)
                widest = _narrowed(figures, asked, asked.fit[:, 0] - 0.1)
                rows.append(_describe(memberships, draft, widest))
        if not drafts:
            return cls(figures, [], np.zeros((0, 0)), np.zeros((0, 0), np.float32))

        lines = figures.evidence.lines
        notes = np.zeros((len(drafts), len(lines.score)), np.float32)
        for covered, draft in zip(notes, drafts, strict=True):
            covered[lines.row[figures.shortlist[draft.passage].places()]] = 1
        common = notes @ notes.T
        size, own = common.diagonal(), np.array(rows).T
        shared, dice = common / np.minimum(size[:, None], size), 2 * common / (size[:, None] + size)
        among_rivals = [
            np.log(dice.sum(axis=1)),
            np.log(shared.sum(axis=1)),
            (dice * shared).sum(axis=1) / shared.sum(axis=1),
            np.log(size * shared.sum(axis=1) / (shared @ size)),
            own[0] - own[0].max(),
        ]
        return cls(figures, drafts, shared, np.array([*own, *among_rivals], np.float32).T)

    def ranked(self, merit: Floats) -> list[Motif]:
        """Best first. A draft loses by what it shares with a better one, or drops out."""
        shortlist = self.figures.shortlist
        readings = [(shortlist[d.passage], d.prototype(shortlist)) for d in self.drafts]
        left = np.array([confidence(x, *each) for x, each in zip(merit, readings, strict=True)])
        models = shortlist[np.array([d.passage[d.prototype(shortlist)] for d in self.drafts])]
        named_alike = models.keys("figure")[:, None] == models.keys("figure")
        named_alike |= models.first[:, None] == models.first
        motifs = []
        while left.max() > 0:
            best = int(left.argmax())
            motifs.append(Motif(*readings[best], float(left[best])))
            duplicate = named_alike[best] | (self.shared[best] > _MOST_SHARED)
            left *= np.where(duplicate, 0, 1 - self.shared[best] / 2)
        return motifs


def _drafted(figures: Figures, asked: Draft) -> Draft:
    """Choose occurrences, then choose again in favour of those that are like the prototype.

    Analysts group loosely, and so do the judges. A reader must be able to see the likeness.
    """
    shortlist, fit = figures.shortlist, asked.fit[:, 2]
    least = max(_LEAST_FIT, _LEAST_RELATIVE_FIT * fit.max())
    rough = _narrowed(figures, asked, fit - least)
    if len(rough.passage) < 2:
        return rough
    prototype = rough.passage[[rough.prototype(shortlist)]]
    same = figures.shortlist_figure[asked.passage] == figures.shortlist_figure[prototype]
    value = fit + _EXACT_BONUS * fit.max() * same
    hopeful = np.flatnonzero(value > least)
    likeness = figures.likeness.plain(shortlist[prototype], shortlist[asked.passage[hopeful]])[0]
    value[hopeful] *= np.minimum(likeness / _PLAIN_LIKENESS, 1) ** 2
    return _narrowed(figures, asked, value - least)


def _narrowed(figures: Figures, asked: Draft, value: np.ndarray) -> Draft:
    chosen = figures.shortlist[asked.passage].best_apart(value)
    return Draft(asked.seed, asked.passage[chosen], asked.fit[chosen])


def _describe(memberships: Memberships, draft: Draft, widest: Draft) -> list[float]:
    figures, seeds = memberships.figures, memberships.seeds
    shortlist, lines, chosen = figures.shortlist, figures.evidence.lines, draft.passage
    novelty, time, end = shortlist.novelty[chosen], shortlist.time[chosen], shortlist.time.max() + 1
    log_size = np.log(shortlist.size[chosen])
    found, findable = (shortlist.novelty[d.passage] @ d.fit[:, 0] for d in (draft, widest))
    varieties = (
        (12 * time / end).astype(int),
        figures.shortlist_figure[chosen],
        lines.pitch[shortlist.first[chosen]] % 12,
    )
    return [
        np.log(novelty @ draft.fit[:, 1]),
        np.log(novelty.sum()),
        *np.average(draft.fit, axis=0, weights=novelty),
        *np.average(figures.quality[chosen], axis=0, weights=novelty),
        draft.fit[:, 1].max(),
        found / max(found, findable),
        figures.evidence.inside[shortlist[chosen].places()].mean(),
        log_size.mean(),
        log_size.std(),
        np.log(shortlist.span[chosen] / lines.bar_length[shortlist.first[chosen]]).mean(),
        np.exp(-time[0] / 4),
        time[0] / end,
        *(np.log(len(set(values.tolist()))) for values in varieties),
        seeds.cohesion[draft.seed],
        seeds.rival[draft.seed],
        np.log(seeds.members[draft.seed] @ figures.weight),
    ]
