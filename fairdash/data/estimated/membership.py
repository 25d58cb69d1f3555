"""What is known of each row's group where it was not recorded."""

from __future__ import annotations

from dataclasses import dataclass

from fairdash.arrays import BoolArray, FloatArray, IntArray


@dataclass(frozen=True, eq=False)
class Membership:
    """Each array has an entry for every row. Place is known in one of two ways, or not at all."""

    probabilities: FloatArray
    """With a column for each group."""
    from_place: FloatArray | None = None
    """The probabilities that the row's place alone would give."""
    places: IntArray | None = None
    """A code for the row's place, from 0 up."""

    @property
    def knows_place(self) -> bool:
        return self.from_place is not None or self.places is not None

    def __getitem__(self, rows: IntArray | BoolArray) -> Membership:
        return Membership(
            self.probabilities[rows],
            None if self.from_place is None else self.from_place[rows],
            None if self.places is None else self.places[rows],
        )
