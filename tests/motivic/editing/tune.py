"""A tune whose bars each hold six quavers and a rest, over a bass note."""

import motivic
from scoreio.analysis import Analysis
from scoreio.patterns import Details, Patterns

FIGURE = [0, 2, 4, 7, 5, 4]
BARS = [
    [60 + step for step in FIGURE],
    [67 + step for step in FIGURE],
    [76 - step for step in FIGURE],
    [72, 60, 72, 61, 72, 62],
    [65 + step for step in FIGURE],
    [81 - step for step in FIGURE],
    [74, 62, 74, 63, 74, 64],
    [62 + step for step in FIGURE],
]
TABLE = "onset,pitch,duration,staff,time_signature\n" + "".join(
    f"{4 * at},{36 + at * at % 11},4,1,4/4\n"
    + "".join(f"{4 * at + note / 2},{pitch},0.5,0,4/4\n" for note, pitch in enumerate(pitches))
    for at, pitches in enumerate(BARS)
)


def bar(number, first=0, stop=6):
    """The rows of the tune in a bar, counted from 1."""
    return list(range(7 * number - 6 + first, 7 * number - 6 + stop))


def start(folder):
    """Writes the tune, and a result in which M1 lacks bar 8. Gives their paths."""
    score, result = folder / "tune.csv", folder / "tune.json"
    score.write_text(TABLE)
    motifs = [[bar(n) for n in (1, 2, 3, 5, 6)], [bar(4), bar(7)]]
    patterns = Patterns.from_lists(motifs, [Details(confidence=0.9), Details(confidence=0.5)])
    motivic.Result(Analysis(motivic.load(score), patterns)).save(result)
    return score, result


def bars_of(result):
    return {motif.label: [each.bar for each in motif.occurrences] for motif in result}
