"""Features of each written note's place in the texture. None depends on the key."""

import numpy as np

from scoreio.arrays import Ints, offsets_of, ranges
from scoreio.lines import Lines

# A long note is followed through so many onsets, which keeps the work linear.
_LONGEST_HOLD = 48


def texture_features(tops: Lines, place: Ints) -> list[np.ndarray]:
    """Columns over the written notes, given each staff's top line and each note's place in it."""
    score = tops.score
    onset, pitch = score.onset[score.written.row], score.pitch[score.written.row]
    duration, staff = score.written.duration, tops.line[place]
    staff_mean = np.bincount(staff, pitch)[staff] / np.bincount(staff)[staff]
    class_share = np.bincount(pitch % 12)[pitch % 12] / len(pitch)
    return [
        (pitch - pitch.mean()) / 12,
        (pitch - staff_mean) / 12,
        (staff_mean - staff_mean.max()) / 24,
        staff_mean >= staff_mean.max(),
        staff_mean <= staff_mean.min(),
        np.log(12 * class_share),
        np.log2(duration / tops.usual_gap) / 2,
        np.log2(duration / tops.bar_length[place]) / 2 + 1,
        np.log2(duration / tops.duration[place]),
        np.log2(duration / tops.gap[place]),
        *(score.rows_at(onset, pitch + shift) >= 0 for shift in (12, -12, 24, -24)),
        *_in_chord(tops, place, pitch),
        *_among_sounding(onset, duration, pitch),
    ]


def _in_chord(tops: Lines, place: Ints, pitch: Ints) -> list[np.ndarray]:
    bottom = np.full(len(tops), 127)
    np.minimum.at(bottom, place, pitch)
    columns = [
        pitch == tops.pitch[place],
        pitch == bottom[place],
        (tops.pitch[place] - pitch) / 12,
        (pitch - bottom[place]) / 12,
        np.log(np.bincount(place)[place]),
    ]
    points = np.unique(place * 256 + pitch)
    for shift in (-2, -1, 1, 2):
        wanted = (place + shift) * 256 + pitch
        after = np.clip(np.searchsorted(points, wanted), 1, max(len(points) - 1, 1))
        nearest = np.minimum(*(np.abs(points[(after - k) % len(points)] - wanted) for k in (0, 1)))
        columns += [nearest == 0, (nearest > 0) & (nearest <= 2)]
    columns += [np.tanh((pitch - np.roll(bottom, shift)[place]) / 6) for shift in (-1, 1)]
    return columns


def _among_sounding(onset: Ints, duration: Ints, pitch: Ints) -> list[np.ndarray]:
    times, start = np.unique(onset, return_inverse=True)
    stop = np.minimum(np.searchsorted(times, onset + duration), start + _LONGEST_HOLD)
    moment, sounding = ranges(start, stop), np.repeat(pitch, stop - start)
    highest, lowest = np.zeros(len(times), np.int64), np.full(len(times), 127)
    np.maximum.at(highest, moment, sounding)
    np.minimum.at(lowest, moment, sounding)
    firsts = offsets_of(stop - start)[:-1]
    return [
        pitch == highest[start],
        pitch == lowest[start],
        (highest[start] - pitch) / 12,
        (pitch - lowest[start]) / 24,
        np.add.reduceat(sounding == highest[moment], firsts, dtype=np.int64) / (stop - start),
        np.log(stop - start),
        np.log(np.bincount(moment)[start]),
        np.log(np.bincount(start)[start]),
    ]
