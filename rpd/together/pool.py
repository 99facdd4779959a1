"""The passages of every piece that the default method takes for likely occurrences of something."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from rpd.learned.candidates import CandidatePassages
from rpd.learned.evidence import follow_lines
from rpd.melody.passages import Passages
from rpd.together.joined import Joined
from scoreio.arrays import Floats, Ints, offsets_of
from scoreio.lines import Lines
from scoreio.networks.scorer import Scorer
from scoreio.score import Score
from scoreio.voices import top_lines, voice_lines

# The line model's probabilities and embeddings for a score's written notes.
Reader = Callable[[Score], tuple[Floats, Floats]]

# A tune is too short to show what repeats in it, so tunes are read end to end, so many at a time.
_SHORT_PIECE, _NOTES_READ_TOGETHER = 150, 2_000
_PASSAGES_PER_NOTE, _SPARE_PASSAGES = 0.5, 800
_MOST_DOUBLINGS = 3


@dataclass(frozen=True, eq=False)
class Pool:
    """``passages`` are in order of their last notes, and none leaves its piece.

    Attributes
    ----------
    voices
        Every note in its voice, and the top line of each part that has chords. The passages follow
        only the likeliest line of each part.
    quality
        How much of a true occurrence each passage is expected to be, from 0 to 1.
    direction
        Unit vectors, which are near for passages that the line model hears as one motif.
    """

    joined: Joined
    voices: Lines
    passages: Passages
    quality: Floats
    direction: Floats

    @classmethod
    def of(cls, scores: Sequence[Score], read: Reader, scorer: Scorer) -> Self:
        """From scores with a staff for each part, shortest first. All are brought to one pace."""
        voices = [voice_lines(score) for score in scores]
        pace = np.log2([each.usual_gap / each.score.ticks_per_crotchet for each in voices])
        usual = np.sort(pace)[len(pace) // 2]
        stretches = 2 ** np.round(usual - pace).clip(-_MOST_DOUBLINGS, _MOST_DOUBLINGS)
        likely = [
            _likely_passages(Joined.of(scores[batch], stretches[batch]), read, scorer)
            for batch in _batches(scores)
        ]
        parts, quality, direction = zip(*likely, strict=True)
        joined, shifts = Joined.of(scores, stretches), offsets_of([len(x.lines) for x in parts])
        ends = [np.array([x.first, x.last]) + by for x, by in zip(parts, shifts, strict=False)]
        passages = Passages(joined.lines([x.lines for x in parts]), *np.hstack(ends))
        return cls(
            joined,
            joined.lines([*map(_with_tops, voices)]),
            passages,
            np.concatenate(quality),
            np.vstack(direction),
        )

    @cached_property
    def piece(self) -> Ints:
        return self.joined.piece[self.passages.lines.row[self.passages.first]]


def _with_tops(voices: Lines) -> Lines:
    """Among chords, a melody passes from one of the separated voices to another."""
    score = voices.score
    tops, staff = top_lines(score, by_staff=True), score.written.staff
    is_kept = (np.bincount(tops.line) < np.bincount(staff))[tops.line]
    line = np.append(voices.line, voices.line[-1] + 1 + tops.line[is_kept])
    return Lines(score, np.append(voices.note, tops.note[is_kept]), line)


def _batches(scores: Sequence[Score]) -> Iterator[slice]:
    start = notes = 0
    for stop, score in enumerate(scores):
        if stop > start and (len(score) > _SHORT_PIECE or notes > _NOTES_READ_TOGETHER):
            yield slice(start, stop)
            start, notes = stop, 0
        notes += len(score)
    yield slice(start, len(scores))


def _likely_passages(
    batch: Joined, read: Reader, scorer: Scorer
) -> tuple[Passages, Floats, Floats]:
    evidence = follow_lines(batch.score, *read(batch.score))
    evidence = replace(evidence, lines=batch.parted(evidence.lines))
    candidates = CandidatePassages.of(evidence)
    passages, quality = candidates.passages, np.zeros(0, np.float32)
    if not len(passages):
        return passages, quality, np.zeros((0, evidence.embedding[0].size), np.float32)
    quality = scorer(candidates.features())[:, 2]
    count = int(_PASSAGES_PER_NOTE * len(evidence.lines)) + _SPARE_PASSAGES * (len(batch) > 1) + 200
    kept = np.sort(np.argsort(-quality, kind="stable")[:count])
    return passages[kept], quality[kept], passages[kept].directions(evidence.embedding)
