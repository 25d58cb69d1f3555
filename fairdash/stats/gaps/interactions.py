"""Whether the gap between one attribute's groups depends on another attribute."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from fairdash.arrays import IntArray
from fairdash.stats.breakdown.part_gaps import CorrelatedEstimates, gap_correlations
from fairdash.stats.inference.counts import divide
from fairdash.stats.inference.estimates import Estimates
from fairdash.stats.inference.intervals import critical_z
from fairdash.stats.inference.robust import RobustEstimates

# The tests solve a system with an equation for each cell, so only the largest cells enter.
_MOST_CELLS = 200


class Interaction(NamedTuple):
    p: float
    """That each attribute's gaps are the same within every group of the other."""
    cell: int
    """The cell that lies furthest from everyone else, in standard errors."""
    rest_p: float
    """That the other cells are all alike."""
    tested: IntArray
    """The cells that have enough people."""


def find_interaction(cells: Estimates, columns: int, min_size: int, *, is_rate: bool) -> Interaction | None:
    """From the cells of a table, row by row. None where too few have `min_size` people to tell."""
    largest = np.lexsort((cells.values, cells.sizes))[::-1][:_MOST_CELLS]
    figures = _with_cautious_variances(cells, is_rate)
    tested = largest[(cells.sizes[largest] >= min_size) & (figures.variances[largest] > 0)]
    if len(tested) < 4:
        return None
    main_effects = np.hstack([np.equal.outer(codes, np.unique(codes)) for codes in np.divmod(tested, columns)])
    p = _among(cells, figures, tested).lack_of_fit(main_effects.astype(float))
    if np.isnan(p):
        return None
    distances = np.abs(cells.with_rests().z(tested, tested + len(cells)))
    cell = int(tested[np.nan_to_num(distances).round(9).argmax()])
    rest = tested[tested != cell]
    return Interaction(p, cell, _among(cells, figures, rest).lack_of_fit(np.ones((len(rest), 1))), tested)


def _with_cautious_variances(cells: Estimates, is_rate: bool) -> CorrelatedEstimates:
    """Each cell with the larger of its own variance and that of a cell of its size whose people vary as everyone does.

    A small cell that happens to vary little would otherwise decide the test.
    """
    own, masses = cells.interval(), np.where(cells.is_defined, cells.masses, 0)
    sizes = cells.effective_sizes if isinstance(cells, RobustEstimates) else cells.sizes
    if is_rate:
        rate = divide(np.nansum(cells.values * masses), masses.sum())
        variance = float(rate * (1 - rate))
    else:
        assert isinstance(cells, RobustEstimates)
        variance = float(divide(np.nansum(cells.spreads * masses), masses.sum()))
    return CorrelatedEstimates(
        cells.values, np.maximum(((own.high - own.low) / (2 * critical_z())) ** 2, divide(variance, sizes))
    )


def _among(cells: Estimates, figures: CorrelatedEstimates, chosen: IntArray) -> CorrelatedEstimates:
    correlations = gap_correlations(cells, chosen) if isinstance(cells, RobustEstimates) else ()
    return CorrelatedEstimates(figures.values[chosen], figures.variances[chosen], correlations)
