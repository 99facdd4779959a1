"""What the theme networks are told about each phrase. Times are in bars, and counts logarithms."""

from collections.abc import Sequence

import numpy as np

from rpd.levels.phrases import MOST_BARS, Phrases
from rpd.levels.printed import is_lone_part
from rpd.levels.repeats import Repeat, played_again
from rpd.search.texture import Texture
from scoreio.arrays import Features, Ints, Mask
from scoreio.lines import classes_of, row_hashes
from scoreio.score import Score


def phrase_features(texture: Texture, phrases: Phrases, repeats: Sequence[Repeat]) -> Features:
    """A column for each name, with a value for each phrase."""
    form, melody = _form(texture, phrases, repeats), _melody(texture, phrases)
    breaks = _breaks(phrases) | _contrasts(texture.score, phrases)
    return _length(phrases) | _returns(phrases) | breaks | form | melody


def _least(values: np.ndarray, counted: Mask) -> np.ndarray:
    return np.where(counted, values, np.inf).min(axis=1)


def _is_near(marks: Ints, times: Ints, bar: Ints) -> Mask:
    return np.searchsorted(marks, times + 0.6 * bar) > np.searchsorted(marks, times - 0.6 * bar)


def _length(phrases: Phrases) -> Features:
    notes = np.log2((phrases.stop - phrases.first).clip(1))
    return {
        "bars": np.log2(phrases.bars),
        "bars over 8": np.log2(phrases.bars / 8).clip(0),
        **{f"has {bars} bars": phrases.bars == bars for bars in (2, 4, 8)},
        **{f"bars divide by {bars}": phrases.bars % bars == 0 for bars in (2, 4)},
        "notes": notes[:, 0],
        "spread of the statements' sizes": phrases.mean(np.abs(notes - notes[:, :1])),
    }


def _returns(phrases: Phrases) -> Features:
    """How the returns follow the phrase, and how they would follow a longer or shorter one."""
    openings, opening, bars, has = phrases.openings, phrases.opening, phrases.bars, phrases.has
    lag, zero = openings.lag[opening] / openings.bar_length[opening, None], 0 * bars
    others, strays, count = has & (lag != 0), ~has & (lag != 0), has.sum(axis=1) - 1
    overlaps = (np.abs(lag) < bars[:, None]) & (lag != 0)
    spans = {
        "whole": (zero, bars),
        "bar before": (zero - 1, zero),
        "first bar": (zero, zero + 1),
        "first half": (zero, (bars + 1) // 2),
        "second half": (bars // 2, bars),
        "last bar": (bars - 1, bars),
        "bar after": (bars, bars + 1),
        "two bars after": (bars, bars + 2),
        "same length after": (bars, np.minimum(2 * bars, MOST_BARS + 2)),
    }
    likeness = {name: openings.likeness(opening, *span) for name, span in spans.items()}
    features = {}
    for name, each in likeness.items():
        features[f"mean likeness of the {name}"] = (each * others).sum(axis=1) / count
        features[f"least likeness of the {name}"] = _least(each, others)
        features[f"other places with the {name}"] = np.log1p(((each > 0.65) & strays).sum(axis=1))
    for size in (2, 4):
        head = openings.likeness(opening, zero, zero + size) * (strays & (bars > size)[:, None])
        features[f"share more with its first {size} bars"] = (head > 0.65).sum(axis=1) / (count + 1)
        features[f"restates its first {size} bars"] = (head * (lag > 0) * overlaps).max(axis=1)
    between = np.diff(np.sort(np.where(has, lag, np.nan), axis=1)) - bars[:, None]
    staff = openings.lines.line.take(phrases.first, mode="clip")
    return features | {
        "statements": np.log2(count + 1),
        "share back to back": (np.abs(between) < 0.1).sum(axis=1) / count,
        "share a bar or two apart": ((between > 0.1) & (between < 2.1)).sum(axis=1) / count,
        "least time between statements": np.log2(2 + np.nanmin(between, axis=1).clip(0)),
        "restates its first half": (likeness["first half"] * (2 * lag == bars[:, None])).max(1),
        "restates its first bar": (likeness["first bar"] * (overlaps & (lag > 0))).max(axis=1),
        "likest return that overlaps it": (likeness["whole"] * overlaps).max(axis=1),
        "likest return left out": (likeness["whole"] * (strays & ~overlaps)).max(axis=1),
        "share transposed": phrases.mean(openings.semitones[opening] % 12 != 0),
        "share moved within the bar": phrases.mean(lag % 1 != 0),
        "share in another staff": phrases.mean(staff != staff[:, :1]),
        "share in stretto": (between < -0.1 * bars[:, None]).sum(axis=1) / count,
        "share a multiple of 8 bars away": (others & (lag % 8 == 0)).sum(axis=1) / count,
        "first bar was heard before": (likeness["first bar"] * (strays & (lag < 0))).max(axis=1),
        "share earlier": phrases.mean(lag < 0),
    }


def _breaks(phrases: Phrases) -> Features:
    """The gaps and rests in the line, at the ends of the statements and at bar lines near them."""
    lines, opening, bars = phrases.openings.lines, phrases.opening, phrases.bars
    gap, rest = (
        np.append(4, np.where(lines.is_last, 4, ticks / lines.bar_length)).clip(0, 4)
        for ticks in (lines.gap, lines.gap - lines.duration)
    )
    gap, features = np.log2(gap + 0.03), {}
    near: dict[str, Ints | int]
    near = {"bar before": -1, "second bar": 1, "middle": bars // 2, "last bar": bars - 1}
    near |= {"start": 0, "end": bars, "bar after": bars + 1}
    for name, bar in near.items():
        features[f"mean gap at the {name}"] = phrases.mean(gap[phrases.border(bar)])
    for name, place in {"start": phrases.first, "end": phrases.stop}.items():
        features[f"least gap at the {name}"] = _least(gap[place], phrases.has)
        features[f"greatest gap at the {name}"] = -_least(-gap[place], phrases.has)
        features[f"mean rest at the {name}"] = phrases.mean(np.sqrt(rest[place]))
    own = phrases.openings.border[:, 0, 1:]
    due = lines.onset.take(phrases.first, mode="clip") - phrases.openings.lag[opening]
    greatest, is_empty = np.maximum.accumulate(gap[own[:, 1:]], axis=1), np.diff(own) == 0
    return features | {
        "greatest gap inside": np.where(bars > 1, greatest[opening, bars - 2], -5),
        "share with the same upbeat": phrases.mean(due == due[:, :1]),
        "last bar is empty": is_empty[opening, bars - 1],
        "empty bars": np.cumsum(is_empty, axis=1)[opening, bars - 1].clip(max=4),
        "place of the first note in its bar": (lines.since_downbeat / lines.bar_length)[
            phrases.first[:, 0]
        ],
    }


def _contrasts(score: Score, phrases: Phrases) -> Features:
    """How the whole texture of four bars from each statement differs from the four before."""
    openings = phrases.openings
    start = openings.lines.onset.take(openings.border[:, :, 1], mode="clip")
    times = start + np.multiply.outer([-4, 0, 4], openings.bar_length)[..., None]
    counted = np.column_stack((score.pitch[:, None] % 12 == np.arange(12), score.pitch / 12))
    sums = np.insert(counted.cumsum(axis=0), 0, 0, axis=0)
    rows = np.searchsorted(score.onset, times)
    notes = np.diff(rows, axis=0) + 1
    change = np.diff(np.diff(sums[rows], axis=0) / notes[..., None], axis=0)[0]
    by_return = {
        "change of harmony": np.abs(change[..., :12]).sum(axis=2),
        "change of register": np.abs(change[..., 12]).clip(max=1),
        "change of density": np.abs(np.log2(notes[1] / notes[0])).clip(max=2),
    }
    return {name: phrases.mean(each[phrases.opening]) for name, each in by_return.items()}


def _form(texture: Texture, phrases: Phrases, repeats: Sequence[Repeat]) -> Features:
    """Where the statements lie in the piece, and among its long repeats."""
    score, lines, has = texture.score, phrases.openings.lines, phrases.has
    bar, count = phrases.openings.bar_length[phrases.opening, None], has.sum(axis=1)
    onset = lines.onset.take(phrases.first, mode="clip")
    time, piece = (onset - score.onset[0]) / bar, np.ptp(score.onset) / bar[:, 0]
    earliest = _least(time, has)
    faithful = [each for each in repeats if each.is_faithful]
    edges = np.unique([score.onset[0], *(x.start + lag for x in faithful for lag in (0, x.lag))])
    ends = np.unique([score.onset[-1], *(x.stop + lag for x in faithful for lag in (0, x.lag))])
    middle = lines.row.take((phrases.first + phrases.stop) // 2, mode="clip")
    is_fresh = ~played_again(score, faithful)[middle]
    comes_in = np.roll(lines.is_last | (lines.gap - lines.duration >= lines.bar_length), 1)
    came_in = lines.onset[np.maximum.accumulate(comes_in * np.arange(len(lines)))]
    since = np.round((onset - came_in.take(phrases.first, mode="clip")) / bar)
    # Rivals are the phrases, in any line, that have a statement over the same bars.
    span = classes_of(row_hashes(np.round(time)[has], np.repeat(phrases.bars, count)))
    most, rivals = np.zeros(len(span)), np.zeros(has.shape)
    np.maximum.at(most, span, np.repeat(count, count))
    rivals[has] = np.log2(most[span])
    # For each place, the most statements of a phrase of three bars or more that starts there.
    stated = np.ones(len(lines) + 1)
    np.maximum.at(stated, phrases.first[has], np.repeat(count * (phrases.bars > 2), count))
    inside = np.maximum.accumulate(stated[phrases.openings.border[:, 0, 3:]], axis=1)
    return {
        "statements that a rival has more": phrases.mean(rivals) - np.log2(count),
        "statements that a phrase inside has more": (phrases.bars > 4)
        * np.log2(inside[phrases.opening, (phrases.bars - 5).clip(0)] / count).clip(0),
        "opens the piece": earliest < 1,
        "time before": np.log2(1 + earliest),
        "share of the piece before": earliest / piece,
        "share of the piece filled": np.log2(count * phrases.bars / piece),
        "length of the piece": np.log2(1 + piece),
        "share that open a long repeat": phrases.mean(_is_near(edges, onset, bar)),
        "share that follow a long repeat": phrases.mean(_is_near(ends, onset, bar)),
        "share that close a long repeat": phrases.mean(
            _is_near(ends, onset + phrases.bars[:, None] * bar, bar)
        ),
        "statements outside long repeats": np.log1p((has & is_fresh).sum(axis=1)),
        **{
            f"share a multiple of {bars} bars after a long rest": phrases.mean(since % bars == 0)
            for bars in (2, 4, 8)
        },
    }


def _melody(texture: Texture, phrases: Phrases) -> Features:
    """Means over the notes of the statements: is it a tune, and is it heard?"""
    lines, pitch = texture.staff_tops, texture.staff_tops.pitch
    step, gap = np.abs(lines.step), np.minimum(lines.gap, lines.bar_length)
    by_note = {
        "on top": texture.is_top[lines.row],
        "on the first staff": lines.line == 0,
        "on the last of several staves": (lines.line == lines.line[-1]) & (lines.line > 0),
        "doubled an octave higher": texture.is_doubled[lines.row],
        "notes struck together": texture.thickness[lines.row],
        "octaves above the piece's mean": (pitch - texture.score.pitch.mean()) / 12,
        "repeated notes": step == 0,
        "steps": step == 1,
        "leaps": step > 2,
        "goes back and forth": (pitch == np.roll(pitch, 2)) | (pitch == np.roll(pitch, 4)),
        "changes of note value": gap != np.roll(gap, 1),
        "rests": lines.gap > lines.duration,
        "slowness": np.log2(gap / lines.usual_gap),
    }
    features = {name: phrases.mean(phrases.share(values)) for name, values in by_note.items()}
    since, _, beat = (each[lines.row] for each in texture.metre)
    to_beat = -since % beat * texture.score.ticks_per_crotchet
    of_piece = {
        "piece is accompanied": min(3 * (1 - texture.is_top.mean()), 1),
        "piece is syncopated": np.sqrt(np.mean((to_beat > 0.5) & (to_beat + 0.5 < gap))),
        "piece is a part with long rests": is_lone_part(texture),
    }
    return features | {name: np.full(len(phrases), value) for name, value in of_piece.items()}
