"""Each person's probability of each group, as read from columns of the file."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from fairdash.arrays import BoolArray, FloatArray
from fairdash.data.columns.values import quote_some
from fairdash.data.table import Table
from fairdash.errors import InputError

REMAINDER = "All others"
# Six probabilities that were each rounded to two places can miss 1 by this much.
ROUNDING = 0.03


@dataclass(frozen=True, eq=False)
class Probabilities:
    """For every row of a table."""

    groups: tuple[str, ...]
    values: FloatArray
    """A row sums to 1, or is all 0 where nothing can be said of the person."""
    source: str
    """Completes "The groups are estimated from …"."""
    tallies: tuple[tuple[str, BoolArray], ...] = ()
    """How rows were treated: words that follow a count of people, and the rows that they are true of."""
    faults: tuple[tuple[str, BoolArray], ...] = ()
    """The same, where that calls for a warning."""
    place_likelihoods: FloatArray | None = None
    """P(the row's place | group), up to a factor for each row."""


def read_probabilities(table: Table, columns: Mapping[str, str]) -> Probabilities:
    groups, values = tuple(columns), np.column_stack([table.numbers(column).values for column in columns.values()])
    is_blank = np.isnan(values.sum(axis=1))
    values = np.where(is_blank[:, None], 0, values).clip(-1, 1000)
    source = f"the probabilities in {quote_some(columns.values())}"
    usual = float(np.median(values[~is_blank].sum(axis=1))) if not is_blank.all() else 0.0
    if 2 < usual <= 100 * (1 + ROUNDING):
        values, usual, source = values / 100, usual / 100, f"{source}, read as percentages"
    if not 0 < usual <= 1 + ROUNDING:
        raise InputError(
            f"{quote_some(columns.values())} should hold each person's probability of each group, and so add up to 1, "
            f"but in most rows they add up to {usual:.3g}."
        )
    totals = values.sum(axis=1)
    if np.mean(totals[~is_blank] < 1 - ROUNDING) > 0.25:
        # Rescaling would count people of the groups that have no column among those that have.
        groups, values = (*groups, REMAINDER), np.column_stack([values, np.where(is_blank, 0, (1 - totals).clip(0))])
        source += f", with what they leave short of 1 taken as “{REMAINDER}”"
        totals = values.sum(axis=1)
    is_wrong = ~is_blank & ((np.abs(totals - 1) > ROUNDING + 1e-9) | (values < 0).any(axis=1))
    values *= np.where(is_blank | is_wrong, 0, 1 / np.maximum(totals, 0.5))[:, None]
    is_rescaled = ~is_blank & ~is_wrong & (np.abs(totals - 1) > 1e-4)
    return Probabilities(
        groups,
        values,
        source,
        tallies=(("missed 1 only by rounding, and were rescaled", is_rescaled),),
        faults=(
            ("lack a probability for some group, and count as of unknown group", is_blank),
            ("have probabilities that are negative or do not add up to 1, and count as of unknown group", is_wrong),
        ),
    )
