"""Staves in different metres whose barlines coincide, such as 2/4 over 6/8."""

from fractions import Fraction

from scoreio.notation.sheet import Measure, Metre, SheetNote


class LocalMetre:
    """Adds one part or staff to measures that already hold the staves above it."""

    def __init__(self) -> None:
        self.is_stretched = False
        self._last_choice: dict[Fraction, bool] = {}

    def add(
        self, measure: Measure, notes: list[SheetNote], length: Fraction, own: Metre | None
    ) -> None:
        """``length`` is 0 for a bar's rest. Time is counted in the top staff's crotchets."""
        shared = measure.metre = measure.metre or own
        if length and own and shared and own != shared:
            ratio = shared.crotchets / own.crotchets
            if self._needs(ratio, length, measure.length, shared):
                self.is_stretched = True
                length *= ratio
                notes = [
                    note._replace(offset=note.offset * ratio, duration=note.duration * ratio)
                    for note in notes
                ]
                measure.assumed[
                    f"A bar of {own.numerator}/{own.denominator} was fitted to the top staff's "
                    f"{shared.numerator}/{shared.denominator}"
                ] += 1
        measure.notes += notes
        measure.length = max(measure.length, length)

    def _needs(self, ratio: Fraction, length: Fraction, above: Fraction, shared: Metre) -> bool:
        """Some programs only print another signature, and give durations that already fit."""
        if above or ratio not in self._last_choice:
            target = above or shared.crotchets
            self._last_choice[ratio] = abs(length * ratio - target) < abs(length - target)
        return self._last_choice[ratio]
