"""Choosing which cells to withhold, so that no small one can be had by subtracting the others from a total."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fairdash.arrays import IntArray
from fairdash.data.summary import Grouping
from fairdash.metrics.base import ScopeKey


class Cell(NamedTuple):
    """A group's people in one segment or in the whole file. With no attribute, everyone there."""

    attribute: str | None
    group: str | None
    segment: ScopeKey = ()


def everyone(segment: ScopeKey = ()) -> Cell:
    return Cell(None, None, segment)


@dataclass(frozen=True)
class _Sum:
    """Cells whose figures add up to those of another."""

    total: Cell
    parts: Sequence[Cell]
    across_segments: bool = False


class Layout:
    """How an audit's cells add up to one another, and how many people each holds."""

    def __init__(self, groupings: Iterable[Grouping], sizes: Mapping[Cell, int]) -> None:
        self.sizes = sizes
        self._groupings = {grouping.name: grouping for grouping in groupings}
        self._sums = [*self._sums_over_groups(), *self._sums_over_segments()]
        self._inside: dict[Cell, list[Cell]] = defaultdict(list)
        for one in self._sums:
            self._inside[one.total] += one.parts

    def _sums_over_groups(self) -> Iterator[_Sum]:
        parents = {name: self._parents(grouping) for name, grouping in self._groupings.items()}
        parts: dict[tuple[Cell, str], list[Cell]] = defaultdict(list)
        for cell in self.sizes:
            if cell.attribute is not None and cell.group is not None:
                parts[everyone(cell.segment), cell.attribute].append(cell)
                for attribute, group in parents[cell.attribute].get(cell.group, ()):
                    parts[Cell(attribute, group, cell.segment), cell.attribute].append(cell)
        return (_Sum(total, cells) for (total, _), cells in parts.items())

    def _parents(self, grouping: Grouping) -> dict[str, list[tuple[str, str]]]:
        """For each cell of an intersection, the groups that it crosses."""
        crossed = itertools.product(*(self._groupings[part].groups for part in grouping.parts))
        return {
            label: list(zip(grouping.parts, groups, strict=True))
            for label, groups in zip(grouping.groups, crossed, strict=bool(grouping.parts))
        }

    def _sums_over_segments(self) -> Iterator[_Sum]:
        parts: dict[tuple[Cell, tuple[str, ...]], list[Cell]] = defaultdict(list)
        for cell in self.sizes:
            names = tuple(name for name, _ in cell.segment)
            for kept in range(len(names)):
                for wider in itertools.combinations(cell.segment, kept):
                    if (total := cell._replace(segment=wider)) in self.sizes:
                        parts[total, names].append(cell)
        return (_Sum(total, cells, across_segments=True) for (total, _), cells in parts.items())

    def protect(self, people: Mapping[Cell, IntArray], threshold: int, already: Collection[Cell] = ()) -> set[Cell]:
        """The cells to withhold. `people` counts those behind each of a cell's figures, in one order for all cells."""
        small = {cell for cell, counts in people.items() if _any_few(counts, threshold)}
        hidden: set[Cell] = set()
        self._hide([*already, *small], hidden)
        known: set[Cell] = set()
        while True:
            before = len(hidden)
            for one in self._sums:
                while further := self._complement(one, people, threshold, hidden, known):
                    self._hide([further], hidden)
            if len(hidden) > before:
                known = set()
            elif known or not (known := self._determined(hidden)):
                # Nothing more to try along single sums: free a small cell that several of them pin down together.
                if not (known & small and (further := self._loosening(known, hidden))):
                    return hidden
                self._hide([further], hidden)
                known = set()

    def _hide(self, cells: Iterable[Cell], hidden: set[Cell]) -> None:
        waiting = list(cells)
        while waiting:
            if (cell := waiting.pop()) in hidden:
                continue
            hidden.add(cell)
            waiting += self._inside.get(cell, ())
            if self._is_reference(cell):
                # Every comparison is made with the reference group, and would give its figures away.
                waiting += [cell._replace(group=group) for group in self._groupings[str(cell.attribute)].groups]

    def _is_reference(self, cell: Cell) -> bool:
        return cell.attribute is not None and cell.group == self._groupings[cell.attribute].reference

    def _cheapest(self, cells: Iterable[Cell]) -> Cell | None:
        return min(cells, key=lambda cell: (self._is_reference(cell), self.sizes[cell], str(cell)), default=None)

    def _complement(
        self, one: _Sum, people: Mapping[Cell, IntArray], threshold: int, hidden: set[Cell], known: set[Cell]
    ) -> Cell | None:
        """A further cell to withhold, while subtracting from this total would isolate one cell or too few people."""
        counted = [cell for cell in one.parts if self.sizes[cell] and cell in people]
        shown = [cell for cell in counted if cell not in hidden]
        unseen = [cell for cell in counted if cell in hidden and cell not in known]
        if not shown:
            return None
        pooled = sum((people[cell] for cell in unseen), np.zeros_like(people[shown[0]]))
        if one.across_segments and one.total in people:
            in_a_segment = np.sum([people[cell] for cell in counted], axis=0)
            pooled += np.where(in_a_segment > 0, np.maximum(people[one.total] - in_a_segment, 0), 0)
        few = (pooled > 0) & (pooled < threshold)
        if helpful := [cell for cell in shown if people[cell][few].any()]:
            return self._cheapest(helpful)
        return self._cheapest(shown) if len(unseen) == 1 else None

    def _determined(self, hidden: set[Cell]) -> set[Cell]:
        """The withheld cells that follow from all the sums taken together, as unknowns follow from equations."""
        from scipy import linalg, sparse

        unknowns = {cell: at for at, cell in enumerate(cell for cell in hidden if self.sizes.get(cell))}
        terms = [
            (equation, unknowns[cell], -1.0 if cell == one.total else 1.0)
            for equation, one in enumerate(self._sums)
            for cell in (one.total, *one.parts)
            if cell in unknowns
        ]
        if not terms:
            return set()
        equations, columns, signs = zip(*terms, strict=True)
        rows = np.unique(equations, return_inverse=True)[1]
        system = sparse.csr_array((signs, (rows, columns)), shape=(rows.max() + 1, len(unknowns)))
        # An unknown is determined exactly when its leverage, the share of it that the equations span, is 1.
        inverse = linalg.pinvh((system @ system.T).toarray(), rtol=1e-10)
        leverage = system.T.multiply(system.T @ inverse).sum(axis=1)
        return {cell for cell, at in unknowns.items() if leverage[at] > 1 - 1e-7}

    def _loosening(self, known: set[Cell], hidden: set[Cell]) -> Cell | None:
        pinning = [one for one in self._sums if known.intersection(one.parts)]
        return self._cheapest(cell for one in pinning for cell in one.parts if self.sizes[cell] and cell not in hidden)


def _any_few(counts: IntArray, threshold: int) -> bool:
    return bool(((counts > 0) & (counts < threshold)).any())
