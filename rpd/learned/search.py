"""The four steps in order, each waiting for a network's answer."""

from collections.abc import Generator

from rpd.learned.candidates import Candidates
from rpd.learned.drafts import Drafts
from rpd.learned.figures import Figures
from rpd.learned.memberships import Memberships
from rpd.learned.motif import Motif
from rpd.learned.passages import Evidence
from rpd.learned.repeats import leftover_repeats
from scoreio.arrays import Floats

Question = Candidates | Figures | Memberships | Drafts
Search = Generator[Question, Floats, list[Motif]]

JUDGES = tuple(step.JUDGE for step in (Candidates, Figures, Memberships, Drafts))


def search(evidence: Evidence) -> Search:
    """Yield each question, be sent a row of answers for each row of its ``features``, and so on.

    Returns the motifs, best first. Asking, and not calling, keeps torch out of this package, and
    lets training stop every piece at one step while it fits that step's judge.
    """
    candidates = Candidates.of(evidence)
    figures = Figures.of(candidates, (yield candidates))
    motifs = []
    if len(figures.segment):
        memberships = Memberships.of(figures, (yield figures))
        drafts = Drafts.of(memberships, (yield memberships))
        if drafts.drafts:
            motifs = drafts.ranked((yield drafts)[:, 0])
    motifs += leftover_repeats(figures, motifs)
    return sorted(motifs, key=lambda motif: -motif.confidence)
