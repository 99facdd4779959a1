"""CSA, word for word and with no shortcuts."""

from fractions import Fraction
from itertools import pairwise


def similarity(a, b):
    return Fraction(len(set(a) & set(b)), max(len(a), len(b)))


def csa(score, settings):
    t = [Fraction(onset, score.ticks_per_crotchet) for onset in score.onset.tolist()]
    p, staff, n = score.pitch.tolist(), score.staff.tolist(), len(score)
    h = Fraction(str(settings.similarity))
    # Whole numbers compare much faster than fractions.
    ticks = score.onset.tolist()
    slack = settings.onset_tolerance * score.ticks_per_crotchet

    def gap_cut(notes):
        gaps = [k for k, (x, y) in enumerate(pairwise(notes)) if t[y] - t[x] > settings.max_gap]
        return notes[: gaps[0]] if gaps else notes

    def between_cut(notes):
        for k, (x, y) in enumerate(pairwise(notes)):
            if any(min(p[x], p[y]) <= p[z] <= max(p[x], p[y]) for z in range(x + 1, y)):
                return notes[: k + 1]
        return notes

    def context(i):
        later = [j for j in range(i + 1, n) if staff[j] == staff[i]]
        return gap_cut(
            [j for j in later if settings.window is None or t[j] - t[i] < settings.window]
        )

    contexts = [context(i) for i in range(n)]
    starts = [i for i in range(n) if len(contexts[i]) >= settings.min_notes - 1]

    def match(a, b):
        notes = [a]
        for y in contexts[b]:
            e = p[y] - p[b]
            fitting = [
                (abs(p[x] - p[a] - e), x)
                for x in contexts[a]
                if x > notes[-1]
                and abs(ticks[x] - ticks[a] - ticks[y] + ticks[b]) <= slack
                and abs(p[x] - p[a] - e) <= settings.pitch_tolerance
                and (p[x] - p[a]) * e >= 0
            ]
            notes += [min(fitting)[1]] if fitting else []
        notes = between_cut(gap_cut(notes))
        return notes if len({t[x] for x in notes}) == len(notes) >= settings.min_notes else None

    def candidate(i):
        later = [j for j in starts if j > i and t[j] - t[i] >= settings.min_distance]
        pairs = [(a, b) for j in later if (a := match(i, j)) and (b := match(j, i))]
        groups = []
        for a, b in sorted(pairs, key=lambda pair: len(pair[0])):
            group = max(groups, key=lambda group: similarity(group[0], a), default=None)
            if group and similarity(group[0], a) >= h:
                groups.remove(group)
                groups.append([*group, b])
            else:
                groups.append([a, b])
        return sorted(max(groups, key=len, default=[]), key=lambda notes: notes[0])

    return merge(filter(None, map(candidate, starts)), h)


def merge(candidates, h):
    motifs = []
    for found in candidates:
        scores = [max(similarity(found[0], notes) for notes in motif) for motif in motifs]
        if not motifs or max(scores) < h:
            motifs.append(list(found))
            continue
        motif = motifs[scores.index(max(scores))]
        for notes in found:
            scores = [similarity(notes, other) for other in motif]
            k = scores.index(max(scores))
            if scores[k] <= h:
                motif.append(notes)
            elif len(notes) >= len(motif[k]):
                motif[k] = notes
        motif.sort(key=lambda notes: (notes[0], -len(notes)))
    return motifs
