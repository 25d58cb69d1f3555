"""One attribute's favourable rates within the strata: exact, robust to the design, or for estimated groups."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import astuple, dataclass
from functools import partial

import numpy as np

from fairdash.arrays import BoolArray, IntArray
from fairdash.data.dataset import Dataset
from fairdash.data.roles.attributes import Attribute
from fairdash.errors import UndefinedError
from fairdash.metrics.context import Context, once
from fairdash.metrics.gaps.group_rates import favourable_rows
from fairdash.metrics.like_with_like.regressions import comparable
from fairdash.metrics.like_with_like.responses import as_numbers
from fairdash.stats.gaps.parity import Gap
from fairdash.stats.inference.by_group import estimate_means
from fairdash.stats.inference.counts import Tally, divide
from fairdash.stats.inference.estimates import Estimates, ExactRates
from fairdash.stats.inference.intervals import Interval
from fairdash.stats.inference.robust import RobustEstimates, end_to_end
from fairdash.stats.like_with_like.regression.within import gap_within_strata, gaps_by_stratum, homogeneity_p
from fairdash.stats.like_with_like.strata import Stratified, compare_within_strata, conditional_gap, tally_by_stratum
from fairdash.stats.like_with_like.strata_robust import RobustStrata, expects_too_few, widest_by_bonferroni

MOST_CELLS = 1_000_000


@dataclass(frozen=True, eq=False)
class WithinStrata:
    labels: tuple[str, ...]
    """The strata that `cells` covers: all of them or, for estimated groups, the largest."""
    cells: Estimates
    """Running through every group of each stratum in turn."""
    decided: IntArray
    """Each group's people who have a decision, in all the strata."""
    stratified: Stratified
    widest_gap: Callable[[int, int], tuple[Gap, BoolArray]]
    """Given the smallest group size and a seed."""
    reasons: dict[int, str]
    """Why an estimated group has no figure."""

    @property
    def sizes(self) -> IntArray:
        """With a row for each stratum and a column for each group."""
        return self.cells.sizes.reshape(len(self.labels), len(self.decided))


@once("decision", "strata", "intersections")
def within_strata(context: Context, name: str) -> WithinStrata:
    data = context.data
    assert data.strata is not None
    grouping, labels, hit = data.attribute(name), data.strata.labels, favourable_rows(context)
    if grouping.membership is not None:
        return _for_estimated_groups(data, grouping, hit)
    strata, groups, reference = len(labels), len(grouping.labels), grouping.reference
    if strata * groups > MOST_CELLS:
        raise UndefinedError(
            f"{strata:,} strata by {groups:,} groups of “{name}” make more than {MOST_CELLS:,} cells. "
            "Choose strata columns with fewer values."
        )
    tally = tally_by_stratum(grouping.codes, groups, data.strata.codes, strata, hit, data.counts)
    decided = tally.sizes.sum(axis=0)
    if data.design.is_simple:
        exact = ExactRates(Tally(tally.hits.ravel(), tally.sizes.ravel()))
        widest = partial(conditional_gap, tally, reference)
        return WithinStrata(labels, exact, decided, compare_within_strata(tally, reference), widest, {})
    codes = np.where((grouping.codes < 0) | (hit < 0), -1, data.strata.codes.astype(np.intp) * groups + grouping.codes)
    centres = np.repeat(divide(tally.hits.sum(axis=1), tally.sizes.sum(axis=1)), groups)
    cells = estimate_means(hit.astype(float), codes, strata * groups, data.design, is_rate=True, centres=centres)
    robust = RobustStrata(cells, groups, reference)
    return WithinStrata(labels, cells, decided, robust.compare(), robust.conditional_gap, {})


def _for_estimated_groups(data: Dataset, grouping: Attribute, hit: IntArray) -> WithinStrata:
    """A linear fit with a level for each stratum, as for amounts. It has no odds ratio."""
    assert data.strata is not None
    people = comparable(data, grouping, as_numbers(hit), is_yes_or_no=True)
    strata, count, reference = data.strata.codes[people.rows], len(grouping.labels), grouping.reference
    by_stratum = people.means_by_stratum(strata, is_rate=True)
    figures, compared = np.full((count, 5), np.nan), np.zeros(count, np.int64)
    reasons: dict[int, str] = {}
    for group in people.others:
        try:
            people.require_figures(group, "a decision")
            figure, compared[group] = gap_within_strata(people.sample, strata, group)
            figures[group] = astuple(figure)
        except UndefinedError as reason:
            reasons[group] = str(reason)
    value, low, high, p, error = figures.T
    rates = people.rates_or_means(is_rate=True)
    other_rate = (rates - value).clip(0, 1)
    middle = (rates + other_rate) / 2
    effective_size = divide(middle * (1 - middle), np.maximum(error, 1e-9) ** 2)
    stratified = Stratified(
        odds_ratio=Interval(*np.full((3, count), np.nan)),
        difference=Interval(*np.clip([value, low, high], -1, 1)),
        p=p,
        homogeneity_p=np.array([homogeneity_p(gaps_by_stratum(by_stratum, g, reference)) for g in range(count)]),
        standard_error=error,
        other_rate=other_rate,
        is_sparse=expects_too_few(effective_size, middle),
        compared=compared,
    )
    parts = [means for means in by_stratum.values() if isinstance(means, RobustEstimates)]
    cells = end_to_end(parts) if parts else ExactRates(Tally(*np.zeros((2, 0), np.int64)))
    labels = tuple(data.strata.labels[stratum] for stratum in by_stratum)
    return WithinStrata(
        labels, cells, people.sizes, stratified, lambda size, _: widest_by_bonferroni(stratified, size), reasons
    )
