"""Note spelling: its estimate from MIDI pitch, and the names of notes."""

import numpy as np

from scoreio.arrays import Ints

LETTERS = "CDEFGAB"
NATURAL_SEMITONES = (0, 2, 4, 5, 7, 9, 11)
MIDDLE_C = 60

# Places on the line of fifths, where C is 0 and G is 1. All were chosen on validation pieces.
_USUAL_CENTRE = 2.5
_SHARPWARD_LEAN = 0.7
_LEADING_NOTE_PULL = 1.25
_PULL_OF_HOME_KEY = 0.2
_CONTEXT_NOTES = 20
_RESOLUTION_NOTES = 12


def estimate_morphetic(pitch: Ints) -> Ints:
    """Morphetic pitch for notes in order of onset.

    Each note takes the spelling that lies nearest, on the line of fifths, to the mean of the notes
    around it. One that moves on by a semitone leans towards being that note's leading note.
    Transposing a piece does not change the intervals of its spelling.
    """
    fifths = 7 * pitch % 12
    on_circle = np.exp(2j * np.pi * (fifths - fifths[0]) / 12)
    home = on_circle.mean() + 1e-6
    window = np.bartlett(4 * _CONTEXT_NOTES + 1)
    around = np.convolve(on_circle, window / window.sum())[2 * _CONTEXT_NOTES :][: len(pitch)]
    home_centre = (fifths[0] + np.angle(home) * 6 / np.pi - _USUAL_CENTRE + 6) % 12 - 6
    modulation = np.angle(around / home + _PULL_OF_HOME_KEY) * 6 / np.pi
    centre = _USUAL_CENTRE + home_centre + modulation + _SHARPWARD_LEAN

    resolution = np.zeros(len(pitch), np.int64)
    for ahead in range(min(_RESOLUTION_NOTES, len(pitch) - 1), 0, -1):
        move = pitch[ahead:] - pitch[:-ahead]
        np.copyto(resolution[:-ahead], move, where=(move != 0) & (np.abs(move) <= 2))
    centre += _LEADING_NOTE_PULL * resolution * (np.abs(resolution) == 1)

    fifths += 12 * np.round((centre - fifths) / 12).astype(np.int64)
    return MIDDLE_C + (7 * (pitch - MIDDLE_C) - fifths) // 12


def natural_pitch(morphetic: Ints) -> Ints:
    """The MIDI pitch of each staff position when it has no accidental."""
    octave, step = np.divmod(morphetic - MIDDLE_C, 7)
    return MIDDLE_C + 12 * octave + np.take(NATURAL_SEMITONES, step)


def note_name(pitch: int, morphetic: int, *, octave: bool = True) -> str:
    """Such as "F#4" or "Bb3"."""
    octaves, step = divmod(int(morphetic) - MIDDLE_C, 7)
    sharps = int(pitch) - MIDDLE_C - 12 * octaves - NATURAL_SEMITONES[step]
    if abs(sharps) > 2:  # the file's spelling does not belong to this pitch
        return note_name(pitch, estimate_morphetic(np.array([pitch]))[0], octave=octave)
    return f"{LETTERS[step]}{'#' * sharps}{'b' * -sharps}{octaves + 4 if octave else ''}"


def ordinal(number: int) -> str:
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
