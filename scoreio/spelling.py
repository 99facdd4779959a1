"""Note spelling: its estimate from MIDI pitch, and the names of notes and intervals."""

import numpy as np

from scoreio.arrays import Ints

LETTERS = "CDEFGAB"
NATURAL_SEMITONES = (0, 2, 4, 5, 7, 9, 11)
MIDDLE_C = 60

_CHROMATIC_STEPS = np.array([0, 1, 1, 2, 2, 3, 3, 4, 5, 5, 6, 6])


def estimate_morphetic(pitch: Ints) -> Ints:
    """Morphetic pitch for notes in order of onset."""
    chroma = pitch % 12
    seen = np.vstack((np.zeros(12), np.cumsum(chroma[:, None] == np.arange(12), axis=0)))
    at = np.arange(len(pitch))
    context = seen[np.minimum(at + 42, len(pitch))] - seen[np.maximum(at - 10, 0)]
    tonics = np.arange(12)
    tonic_step = _CHROMATIC_STEPS[chroma[0]] - _CHROMATIC_STEPS[(chroma[0] - tonics) % 12]
    implied = (_CHROMATIC_STEPS[(chroma[:, None] - tonics) % 12] + tonic_step) % 7
    step = np.argmax([(context * (implied == each)).sum(1) for each in range(7)], axis=0)
    octave = np.round((pitch - MIDDLE_C - np.take(NATURAL_SEMITONES, step)) / 12).astype(np.int64)
    return MIDDLE_C + 7 * octave + step


def natural_pitch(morphetic: Ints) -> Ints:
    """The MIDI pitch of each staff position when it has no accidental."""
    octave, step = np.divmod(morphetic - MIDDLE_C, 7)
    return MIDDLE_C + 12 * octave + np.take(NATURAL_SEMITONES, step)


def note_name(pitch: int, morphetic: int, *, octave: bool = True) -> str:
    """Such as "F#4" or "Bb3"."""
    octaves, step = divmod(int(morphetic) - MIDDLE_C, 7)
    sharps = int(pitch) - MIDDLE_C - 12 * octaves - NATURAL_SEMITONES[step]
    return f"{LETTERS[step]}{'#' * sharps}{'b' * -sharps}{octaves + 4 if octave else ''}"


def interval_name(semitones: int, steps: int) -> str:
    """Such as "perfect 5th" or "octave", whichever way it goes. ``steps`` is morphetic."""
    if (steps, semitones) < (0, 0):
        semitones, steps = -semitones, -steps
    octaves, step = divmod(int(steps), 7)
    excess = int(semitones) - 12 * octaves - NATURAL_SEMITONES[step]
    if step in (0, 3, 4):
        quality = {-1: "diminished", 0: "perfect", 1: "augmented"}.get(excess)
    else:
        quality = {-2: "diminished", -1: "minor", 0: "major", 1: "augmented"}.get(excess)
    if quality is None:
        return f"{abs(semitones)}-semitone interval"
    if step:
        return f"{quality} {_ordinal(steps + 1)}"
    size = {0: "unison", 1: "octave", 2: "double octave"}.get(octaves, _ordinal(steps + 1))
    return size if quality == "perfect" else f"{quality} {size}"


def _ordinal(number: int) -> str:
    suffix = "th" if 10 < number % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{suffix}"


def complete_morphetic(pitch: Ints, morphetic: np.ndarray) -> Ints:
    """Fill each NaN from the nearest spelt note of its pitch class, or else by estimate."""
    filled = estimate_morphetic(pitch)
    spelt = ~np.isnan(morphetic)
    for chroma in np.unique(pitch[spelt] % 12):
        members = np.flatnonzero(pitch % 12 == chroma)
        models = members[spelt[members]]
        nearest = models[np.searchsorted((models[:-1] + models[1:]) / 2, members)]
        filled[members] = morphetic[nearest] + 7 * (pitch[members] - pitch[nearest]) // 12
    return filled
