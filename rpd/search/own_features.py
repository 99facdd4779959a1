"""A candidate's own features: how it and its surroundings differ from a model statement."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rpd.melody.closeness import EXACT
from rpd.search.comparison import Comparison
from rpd.search.paths import OTHER_VOICE
from rpd.search.texture import LONGEST_GAP, SAME_TIME, is_multiple
from scoreio.arrays import Features, Mask


@dataclass(frozen=True, eq=False)
class Candidates(Comparison):
    """Paths with the features that the scorers read. The last few are ``decorated`` returns."""

    decorated: int = 0

    @cached_property
    def features(self) -> Features:
        return self.differences | self._traits()

    @cached_property
    def differences(self) -> Features:
        """For each path, features of which more always means less like the query."""
        return self._in_notes() | self._in_setting() | self._in_texture()

    @cached_property
    def may_be_chance(self) -> Mask:
        """Copies of a plain passage of this score that any of its scales or chords may throw up."""
        query, size = self.query, len(self.query.rows)
        is_plain = self._is_own and query.timed and not query.is_distinctive
        is_slight = ((self.grade < EXACT) | (size < 4)) & ~self.paths.is_rescaled
        return is_plain & is_slight & (self.differences["place in bar"] | (size < 3))

    def _traits(self) -> Features:
        """How easily the query is matched by chance in this score."""
        paths, (_, bar, _) = self.paths, self.texture.metre
        is_plain = ~paths.is_altered
        is_inner = ~self.texture.is_staff_top[paths.row]
        flaws = paths.total((self._rhythm_error > 0) | (paths.added != 0) | is_inner)
        same_rhythm = is_plain & (paths.sizes == len(self.query)) & (flaws == 0)
        rhythm, melody = (bits.sum() / max(len(bits), 1) for bits in self._bits)
        traits = {
            "notes": np.log(len(self.query)),
            "bars": np.log(self.time[-1] / bar[self.model[0]] + 0.1),
            "rhythm's rarity": rhythm,
            "melody's rarity": melody,
            "same rhythm": np.log1p(same_rhythm.sum()),
            "strict": np.log1p((is_plain & self.is_strict).sum()),
            "score's notes": np.log(len(self.texture.score)),
            "score's single lines": self.texture.is_staff_top.mean(),
        }
        return {name: np.full(len(paths), value) for name, value in traits.items()}

    def _in_notes(self) -> Features:
        paths, size, graph = self.paths, len(self.query), self.texture.graph
        leap, wanted = self._leap, self._wanted(self.query.pitch)
        by_step = np.abs(self._step) == 1, np.abs(self._wanted(self.query.step)) == 1
        length = graph.length[self.model] / (1 if self._is_own else paths.speed[self.nearest])
        held = np.abs(np.log2(graph.length[paths.row] / (length[paths.index] * self._speed)))
        rhythm_bits, melody_bits = self._matched_bits
        other_gap, other_step = self._rhythm_error > 0, self._step_error > 0
        changes = other_gap.astype(np.int64) + other_step
        return {
            "cost": np.sqrt(paths.cost / size),
            "head missing": paths.index[paths.first] / size,
            "tail missing": 1 - (paths.index[paths.last] + 1) / size,
            "missing": 1 - paths.sizes / size,
            "added": self._per_link(paths.added.clip(0)),
            "change of voice": self._per_link(paths.added == OTHER_VOICE),
            "inverted": paths.direction < 0,
            "rescaled": paths.is_rescaled,
            "any interval": paths.total(self._step_error) > 0,
            "any gap": paths.total(other_gap) > 0,
            "gaps": self._per_link(other_gap),
            "intervals": self._per_link(other_step),
            "semitones": self._per_link(leap != wanted),
            "head changed": paths.total(changes * (paths.index <= 2)) / 4,
            "tail changed": paths.total(changes * (paths.index == size - 1)) / 2,
            "interval size": self._per_link(np.minimum(self._step_error, 8)) / 4,
            "contour": self._per_link(np.sign(leap) != np.sign(wanted)),
            "repeated notes": self._per_link((leap == 0) != (wanted == 0)),
            "steps and leaps": self._per_link(by_step[0] != by_step[1]),
            "rhythm": 1 - rhythm_bits / (self._bits[0].sum() + 1e-9),
            "little evidence": 3 - np.log1p(rhythm_bits + melody_bits),
            "durations": self._per_note(held > 2 * SAME_TIME),
            "duration size": self._per_note(np.minimum(held, 2)),
            "first duration": np.minimum(held[paths.first], 2) / 2,
        }

    def _in_setting(self) -> Features:
        """Where a path lies in the bar, and how it is set off from the notes before and after."""
        paths, model = self.paths, self.model
        (before, after), (since, bar, beat) = self.texture.links, self.texture.metre
        first, last = paths.row[paths.first], paths.row[paths.last]
        shift = since[first] - self.time[paths.index[paths.first]] * paths.speed - since[model[0]]
        features: Features = {
            f"place in {name}": ~is_multiple(shift, unit[first])
            for name, unit in {"bar": bar, "half bar": bar / 2, "beat": beat}.items()
        }
        features["accents"] = self._per_note(np.abs(self._beside_model(self.texture.accent))) / 2
        ends = {
            "opening": (before, after, first, model[0]),
            "close": (after, before, last, model[-1]),
        }
        for name, (outside, inside, row, model_row) in ends.items():
            gaps = (np.minimum(outside.gap[each], LONGEST_GAP) for each in (model_row, row))
            has_no_rest = outside.rest[row] == 0
            features |= {
                f"weaker {name}": np.log2(next(gaps) / next(gaps)).clip(0, 2) / 2,
                f"no rest at {name}": has_no_rest,
                f"step at {name}": has_no_rest & (np.abs(outside.step[row]) <= 1),
                f"even at {name}": np.isclose(outside.gap[row], inside.gap[row], SAME_TIME),
                f"interval at {name}": outside.step[row] != outside.step[model_row],
            }
        return features | {"rests": self._per_note(self._beside_model(np.sign(after.rest)) != 0)}

    def _in_texture(self) -> Features:
        paths, texture, model = self.paths, self.texture, self.model
        graph, staff = texture.graph, texture.score.staff
        first, last = paths.row[paths.first], paths.row[paths.last]
        covered = self._per_note(~texture.is_top[paths.row])
        onsets = (graph.chord[last] - graph.chord[first] + 1) / paths.sizes
        model_onsets = (graph.chord[model[-1]] - graph.chord[model[0]] + 1) / len(model)
        moved = graph.pitch[first] - graph.pitch[model[paths.index[paths.first]]]
        returns = self._leap + self._leap[self._before] == 0
        model_returns = np.sum(self.query.pitch[2:] == self.query.pitch[:-2]) / len(model)
        return {
            "inner": self._per_note(~texture.is_staff_top[paths.row]),
            "covered": covered,
            "more covered": (covered - np.mean(~texture.is_top[model])).clip(0),
            "doubling": self._per_note(texture.is_doubled[paths.row]),
            "change of staff": self._per_link(staff[paths.row] != staff[paths.row[self._before]]),
            "accompaniment": np.abs(np.log2(onsets / model_onsets)),
            "rocking": (self._per_note(returns & (paths.index > 1)) - model_returns).clip(0),
            "register": np.abs(moved) / 24,
            "transposed": moved % 12 != 0,
            "other notes": self._per_note(self._beside_model(graph.pitch) % 12 != 0) / 2,
            "other staff": self._per_note(self._beside_model(staff) != 0) / 2,
            "other chords": self._per_note(np.abs(self._beside_model(texture.thickness))),
        }

    def _beside_model(self, column: np.ndarray) -> np.ndarray:
        """For each note, its value less that of the model's note in its place."""
        return column[self.paths.row] - column[self.model][self.paths.index]
