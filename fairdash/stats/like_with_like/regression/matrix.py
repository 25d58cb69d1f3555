"""A regression's terms, and the sums over rows that every fit is made of."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from fairdash.arrays import BoolArray, FloatArray, IntArray
from fairdash.data.estimated.membership import Membership
from fairdash.data.roles.controls import Control
from fairdash.errors import UndefinedError
from fairdash.stats.like_with_like.regression.solving import on_one_thread
from fairdash.stats.like_with_like.regression.splines import curve_basis

MOST_TERMS = 2500
_MOST_DENSE_LEVELS = 8
_ROWS_IN_A_BLOCK = 4096
# Absorbing keeps a mean of each term in each level.
_MOST_LEVEL_MEANS = 50_000_000


@dataclass(frozen=True)
class Term:
    kind: Literal["constant", "group", "number", "missing", "level", "curve"]
    control: str | None = None
    level: int = 0
    """The code of a group, or of a control's category."""
    centre: float = 0.0
    spread: float = 1.0
    """A number is stored less its centre and over its spread."""


@dataclass(frozen=True, eq=False)
class Groups:
    """Who is in which group, for rows whose group is known."""

    codes: IntArray
    count: int
    reference: int
    membership: Membership | None = None
    """Where groups are estimated, the probabilities take the place of indicators."""

    @property
    def is_estimated(self) -> bool:
        return self.membership is not None

    def others_present(self, masses: FloatArray) -> list[int]:
        """The groups that have anyone, apart from the reference."""
        return [group for group in np.flatnonzero(self.totals(masses)).tolist() if group != self.reference]

    def share(self, group: int) -> FloatArray:
        if self.membership is None:
            return (self.codes == group).astype(float)
        return self.membership.probabilities[:, group]

    @cached_property
    def members(self) -> list[IntArray]:
        """The rows of each recorded group."""
        ends = np.cumsum(np.bincount(self.codes, minlength=self.count))
        return np.split(np.argsort(self.codes.astype(np.min_scalar_type(self.count)), kind="stable"), ends[:-1])

    def totals(self, values: FloatArray) -> FloatArray:
        if self.membership is None:
            return np.bincount(self.codes, values, self.count).astype(float)
        return values @ self.membership.probabilities

    def take(self, rows: IntArray | BoolArray) -> Groups:
        membership = None if self.membership is None else self.membership[rows]
        return replace(self, codes=self.codes[rows], membership=membership)


class Absorbed(NamedTuple):
    """A control whose levels have no terms: each is fitted an intercept of its own, in place of the constant."""

    control: str
    codes: IntArray
    """Every level has a row."""
    levels: int


@dataclass(frozen=True, eq=False)
class ModelMatrix:
    """The constant is the first term. Indicators of many levels come last, and are stored sparsely."""

    terms: tuple[Term, ...]
    dense: FloatArray
    """Indexed by term, then row."""
    indicators: sparse.csr_array
    """Indexed by row, then term."""
    absorbed: Absorbed | None = None

    def __len__(self) -> int:
        return self.dense.shape[1]

    def of_control(self, name: str) -> BoolArray:
        return self._controls == name

    @cached_property
    def _controls(self) -> NDArray[np.object_]:
        return np.array([term.control for term in self.terms], dtype=object)

    @cached_property
    def is_group(self) -> BoolArray:
        return np.array([term.kind == "group" for term in self.terms])

    @cached_property
    def group_terms(self) -> dict[int, int]:
        """The position of each group's term. The reference has none."""
        return {term.level: place for place, term in enumerate(self.terms) if term.kind == "group"}

    def take(self, rows: IntArray) -> ModelMatrix:
        return ModelMatrix(self.terms, self.dense.take(rows, axis=1), self.indicators[rows])

    def with_groups(self, columns: Mapping[int, FloatArray]) -> ModelMatrix:
        """With other columns for estimated groups' terms, which are all dense."""
        dense = self.dense.copy()
        for group, term in self.group_terms.items():
            dense[term] = columns[group]
        return replace(self, dense=dense)

    def times(self, coefficients: FloatArray) -> FloatArray:
        """Each row's sum of terms times coefficients."""
        split = len(self.dense)
        product = coefficients[:split] @ self.dense
        return product + self.indicators @ coefficients[split:] if self.indicators.nnz else product

    def totals(self, weights: FloatArray) -> FloatArray:
        """Each term's weighted sum over the rows."""
        totals = self.dense @ weights
        return np.concatenate([totals, self._by_term @ weights]) if self.indicators.shape[1] else totals

    @cached_property
    def _by_term(self) -> sparse.csc_array:
        return self.indicators.T

    def gram(self, weights: FloatArray) -> FloatArray:
        """The weighted sum of every product of two terms."""
        roots, among_dense = np.sqrt(weights), np.zeros((len(self.dense),) * 2)
        with on_one_thread():
            for start in range(0, len(self), _ROWS_IN_A_BLOCK):
                rows = slice(start, start + _ROWS_IN_A_BLOCK)
                block = self.dense[:, rows] * roots[rows]
                among_dense += block @ block.T
        if not self.indicators.shape[1]:
            return among_dense
        weighted = self.indicators.multiply(weights[:, None]).T.tocsr()
        across = np.array([weighted @ term for term in self.dense])
        return np.block([[among_dense, across], [across.T, (weighted @ self.indicators).toarray()]])

    def summed_within(self, clusters: IntArray, weights: FloatArray) -> ModelMatrix:
        """A row for each cluster, holding its weighted sums."""
        adding = sparse.csr_array((weights, (clusters, np.arange(len(self)))))
        return ModelMatrix(self.terms, np.array([adding @ term for term in self.dense]), adding @ self.indicators)


class _Factor(NamedTuple):
    """Categories, with a term for each that is compared with the base."""

    control: str | None
    codes: IntArray
    terms: list[Term]


def build_matrix(
    groups: Groups, controls: Sequence[Control], masses: FloatArray, knots: Mapping[str, int]
) -> ModelMatrix:
    """Terms for the groups and controls. A number named in `knots` is also allowed to curve.

    Where the terms would be too many, the control with most levels is absorbed.
    """
    group_terms = [Term("group", level=group) for group in groups.others_present(masses)]
    columns: list[tuple[Term, FloatArray | BoolArray]] = [(Term("constant"), np.ones(len(masses)))]
    factors = []
    if groups.is_estimated:
        columns += [(term, groups.share(term.level)) for term in group_terms]
    else:
        factors.append(_Factor(None, groups.codes, group_terms))
    for control in controls:
        if control.levels is None:
            columns += _number_columns(control, masses, knots.get(control.name))
        else:
            factors.append(_factor(control, masses))
    absorbed = _absorb_widest(factors, len(columns)) if _count_terms(factors) + len(columns) > MOST_TERMS else None
    factors = [factor for factor in factors if not absorbed or factor.control != absorbed.control]
    sparse_factors = [factor for factor in factors if len(factor.terms) > _MOST_DENSE_LEVELS]
    for _, codes, terms in factors:
        if len(terms) <= _MOST_DENSE_LEVELS:
            columns += [(term, codes == term.level) for term in terms]
    terms = [term for term, _ in columns] + [term for factor in sparse_factors for term in factor.terms]
    dense = np.empty((len(columns), len(masses)))
    for stored, (term, values) in zip(dense, columns, strict=True):
        np.subtract(values, term.centre, out=stored)
        if term.kind == "number":
            stored *= 1 / term.spread
    empty = sparse.csr_array((len(masses), 0))
    indicators = sparse.hstack([*map(_indicators, sparse_factors)], format="csr") if sparse_factors else empty
    return ModelMatrix(tuple(terms), dense, indicators, absorbed)


def _number_columns(
    control: Control, masses: FloatArray, knots: int | None
) -> Iterator[tuple[Term, FloatArray | BoolArray]]:
    values, missing = control.values, np.isnan(control.values)
    if missing.all():
        return
    known = ~missing if missing.any() else slice(None)
    numbers, weights = values[known], masses[known]
    centre, spread = float(numbers @ (weights / weights.sum())), float(np.ptp(numbers))
    if missing.any():
        yield Term("missing", control.name), missing
        values = np.where(missing, centre, values)
    if not spread:
        return
    yield Term("number", control.name, centre=centre, spread=spread / 4), values
    for curve in curve_basis(numbers, weights, knots) if knots else ():
        filled = np.zeros(len(values))
        filled[known] = curve
        yield Term("curve", control.name), filled


def base_level(control: Control, masses: FloatArray) -> int:
    """The category that the others are compared with: the commonest."""
    return int(np.bincount(control.values, masses).argmax())


def _factor(control: Control, masses: FloatArray) -> _Factor:
    base, present = base_level(control, masses), np.flatnonzero(np.bincount(control.values)).tolist()
    terms = [Term("level", control.name, level) for level in present if level != base]
    return _Factor(control.name, control.values, terms)


def _indicators(factor: _Factor) -> sparse.csr_array:
    places = np.full(factor.codes.max() + 1, -1)
    places[[term.level for term in factor.terms]] = np.arange(len(factor.terms))
    rows = np.flatnonzero(places[factor.codes] >= 0)
    shape = (len(factor.codes), len(factor.terms))
    return sparse.csr_array((np.ones(len(rows)), (rows, places[factor.codes[rows]])), shape=shape)


def _count_terms(factors: Sequence[_Factor]) -> int:
    return sum(len(factor.terms) for factor in factors)


def _absorb_widest(factors: Sequence[_Factor], other_terms: int) -> Absorbed:
    """Raises `UndefinedError` where too many terms would still be left."""
    widest = max((factor for factor in factors if factor.control), key=lambda factor: len(factor.terms), default=None)
    levels = len(widest.terms) + 1 if widest else 1
    left, most = other_terms + _count_terms(factors) - (levels - 1), min(MOST_TERMS, _MOST_LEVEL_MEANS // levels)
    if not widest or not widest.control or left > most:
        besides = f", besides the {levels:,} values of “{widest.control}”" if widest else ""
        raise UndefinedError(
            f"This regression can have {most:,} terms at most{besides}, and would have {left:,}. Merge some groups or "
            "values, or use a control as a stratum, which can have any number."
        )
    places = np.cumsum(np.bincount(widest.codes) > 0) - 1
    return Absorbed(widest.control, places[widest.codes], levels)
