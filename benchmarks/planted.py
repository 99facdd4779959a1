"""Generated pieces whose themes and sections are known. Times are in semiquavers."""

import numpy as np

from pipelines.training.themes.counterpoint import BAR, Counterpoint, Layout, fugue
from scoreio.score import Score

__all__ = ["BAR", "Counterpoint", "Layout", "fugue", "sonata"]


def sonata(
    seed: int, layout: Layout = "keyboard", *, repeated: bool = False
) -> tuple[Score, dict[str, list[np.ndarray]]]:
    """Two groups over broken chords, each opening with a theme; the second returns transposed."""
    rng = np.random.default_rng(seed)
    draft = Counterpoint(rng, (68, 53))
    themes = {name: [*draft.tune(3 * BAR + 8), (3 * BAR + 8, 4, 0)] for name in ("first", "second")}
    sequels = {name: draft.tune(8 * BAR - 4) for name in themes}
    roots = {name: rng.integers(-2, 3, 16).tolist() for name in themes}

    def accompany(start: int, bars: list[int], step: int) -> None:
        for bar, root in enumerate(bars):
            figure = [(2 * at, 2, rise) for at, rise in enumerate((0, 4, 2, 4) * 2)]
            draft.put(1, start + bar * BAR, figure, draft.centres[1] + root + step)

    def group(name: str, start: int, step: int) -> int:
        before = len(draft.notes)
        for turn in (0, 1):
            draft.put(0, start + 4 * BAR * turn, themes[name], 67 + step + turn, f"{name} theme")
        draft.put(0, start + 8 * BAR, sequels[name], 68 + step)
        accompany(start, roots[name], step)
        draft.planted.setdefault(f"{name} group", []).append([x[:3] for x in draft.notes[before:]])
        return start + 16 * BAR

    def free(start: int, bars: int) -> int:
        draft.put(0, start, draft.tune(bars * BAR - 4), 68)
        accompany(start, rng.integers(-2, 3, bars).tolist(), 0)
        return start + bars * BAR

    time = 0
    for _ in range(1 + repeated):
        time = group("second", group("first", time, 0), 4)
    group("second", free(group("first", free(time, 14), 0), 3), 0)
    return draft.finish(layout)
