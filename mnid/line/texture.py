"""Features of each written note's place in the texture. None depends on the key."""

import numpy as np

from scoreio.arrays import Features, Ints, offsets_of, ranges
from scoreio.lines import Lines, class_sizes, row_hashes

# A long note is followed through so many onsets, which keeps the work linear.
_LONGEST_HOLD = 48


def texture_features(tops: Lines, place: Ints) -> Features:
    """Columns over the written notes, given each staff's top line and each note's place in it."""
    score = tops.score
    onset, pitch = score.onset[score.written.row], score.pitch[score.written.row]
    duration, staff = score.written.duration, tops.line[place]
    staff_mean = np.bincount(staff, pitch)[staff] / np.bincount(staff)[staff]
    class_share = np.bincount(pitch % 12)[pitch % 12] / len(pitch)
    return {
        "pitch": (pitch - pitch.mean()) / 12,
        "pitch in staff": (pitch - staff_mean) / 12,
        "register of staff": (staff_mean - staff_mean.max()) / 24,
        "in highest staff": staff_mean >= staff_mean.max(),
        "in lowest staff": staff_mean <= staff_mean.min(),
        "share of pitch class": np.log(12 * class_share),
        "duration": np.log2(duration / tops.usual_gap) / 2,
        "duration in bars": np.log2(duration / tops.bar_length[place]) / 2 + 1,
        "duration against top note": np.log2(duration / tops.duration[place]),
        "duration against gap": np.log2(duration / tops.gap[place]),
        **{f"doubled at {x:+}": score.rows_at(onset, pitch + x) >= 0 for x in (12, -12, 24, -24)},
        **_in_chord(tops, place, pitch),
        **_among_sounding(onset, duration, pitch),
    }


def doubling_features(tops: Lines) -> Features:
    """Columns over each staff's top line: who else plays a note, and what the staff's part is."""
    group, staff = tops.doubling, tops.line
    time, here = np.unique(tops.onset, return_inverse=True)[1], np.arange(len(tops))
    is_tune = (_greatest(tops.pitch, time) - tops.pitch) % 12 == 0
    tunes, notes = np.bincount(staff, is_tune)[staff], np.bincount(staff)[staff]
    rhythm = row_hashes(tops.onset, tops.keys("rhythm", here - 1, here + 2))
    return {
        "doublers": np.log(tops.doublers),
        "unisons": np.log(class_sizes(row_hashes(group, tops.pitch))),
        "octaves below highest doubler": (_greatest(tops.pitch, group) - tops.pitch) / 12,
        "octaves above lowest doubler": (tops.pitch + _greatest(-tops.pitch, group)) / 12,
        "tunes against best doubler": (tunes + 1) / (_greatest(tunes, group) + 1),
        "has the top pitch class": is_tune,
        "tunes against best staff": tunes / tunes.max(),
        "notes against busiest staff": notes / notes.max(),
        "other lines in this rhythm": np.log1p((class_sizes(rhythm) - tops.doublers).clip(0)),
    }


def _greatest(values: np.ndarray, group: Ints) -> np.ndarray:
    """For each value, the greatest in its group."""
    greatest = np.full(group.max() + 1, values.min())
    np.maximum.at(greatest, group, values)
    return greatest[group]


def _in_chord(tops: Lines, place: Ints, pitch: Ints) -> Features:
    bottom = np.full(len(tops), 127)
    np.minimum.at(bottom, place, pitch)
    features = {
        "top of chord": pitch == tops.pitch[place],
        "bottom of chord": pitch == bottom[place],
        "below top of chord": (tops.pitch[place] - pitch) / 12,
        "above bottom of chord": (pitch - bottom[place]) / 12,
        "chord size": np.log(np.bincount(place)[place]),
    }
    points = np.unique(place * 256 + pitch)
    for chords in (-2, -1, 1, 2):
        wanted = (place + chords) * 256 + pitch
        after = np.clip(np.searchsorted(points, wanted), 1, max(len(points) - 1, 1))
        nearest = np.minimum(*(np.abs(points[(after - k) % len(points)] - wanted) for k in (0, 1)))
        features[f"pitch in chord {chords:+}"] = nearest == 0
        features[f"step to chord {chords:+}"] = (nearest > 0) & (nearest <= 2)
    for chords in (1, -1):
        above = pitch - np.roll(bottom, -chords)[place]
        features[f"above bottom of chord {chords:+}"] = np.tanh(above / 6)
    return features


def _among_sounding(onset: Ints, duration: Ints, pitch: Ints) -> Features:
    times, start = np.unique(onset, return_inverse=True)
    stop = np.minimum(np.searchsorted(times, onset + duration), start + _LONGEST_HOLD)
    moment, sounding = ranges(start, stop), np.repeat(pitch, stop - start)
    highest, lowest = np.zeros(len(times), np.int64), np.full(len(times), 127)
    np.maximum.at(highest, moment, sounding)
    np.minimum.at(lowest, moment, sounding)
    firsts = offsets_of(stop - start)[:-1]
    on_top = np.add.reduceat(sounding == highest[moment], firsts, dtype=np.int64)
    return {
        "highest sounding": pitch == highest[start],
        "lowest sounding": pitch == lowest[start],
        "below highest": (highest[start] - pitch) / 12,
        "above lowest": (pitch - lowest[start]) / 24,
        "share of time on top": on_top / (stop - start),
        "onsets held through": np.log(stop - start),
        "notes sounding": np.log(np.bincount(moment)[start]),
        "notes starting": np.log(np.bincount(start)[start]),
    }
