"""The search for a badly treated subgroup on half of the people, and its test on the other half.

A subgroup is a protected group, or a combination of them, in a setting given by features: women among part-timers.
It is compared with everyone else in that setting: otherwise the search would only find that features matter.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from fairdash.arrays import BoolArray, FloatArray, IntArray
from fairdash.data.roles.design import Design
from fairdash.progress import Progress, ignore_progress, part_of
from fairdash.stats.inference.by_group import estimate_rates
from fairdash.stats.inference.counts import divide
from fairdash.stats.inference.estimates import Estimates
from fairdash.stats.inference.folds import content_ranks, design_keys, one_of_each
from fairdash.stats.inference.significance import pooled_z

MOST_CONDITIONS = 3
_STARTING_GROUPS = 12
_BEAM_WIDTH = 6
_BINS = 10
# A candidate's gap is marked down by this many standard errors, more than the best of a thousand gains by luck.
_CAUTION = 4.0


@dataclass(frozen=True)
class Factor:
    """Codes from 0 to `levels` - 1, with -1 for unknown. Ordered codes are split at a point, others by equality."""

    codes: IntArray
    levels: int
    is_protected: bool = False
    is_ordered: bool = False


class Clause(NamedTuple):
    column: int
    relation: Literal["=", "<=", ">"]
    level: int


Rule = tuple[Clause, ...]


@dataclass(frozen=True)
class Subgroup:
    rule: Rule
    """The first condition is on the protected attribute from which the search began."""
    held_out: Estimates
    """Favourable decisions in the half that the search never saw: the subgroup's, then those of the others."""
    people: int
    """The subgroup's size in both halves."""


def bin_numbers(values: FloatArray, weights: IntArray | None) -> tuple[Factor, FloatArray]:
    """A number as ordered codes split near its deciles, and the largest value of each code but the last."""
    present = ~np.isnan(values)
    people = np.ones(present.sum()) if weights is None else weights[present]
    known = values[present][people > 0]
    edges = np.unique(known)
    if len(edges) > _BINS:
        deciles = np.arange(1, _BINS + 1) / _BINS
        edges = np.unique(np.quantile(known, deciles, weights=people[people > 0], method="inverted_cdf"))
    edges = edges[:-1]
    codes = np.where(present, np.searchsorted(edges, values), -1).astype(np.int8)
    return Factor(codes, len(edges) + 1, is_ordered=True), edges


def find_subgroups(
    columns: Sequence[Factor],
    favourable: IntArray,
    design: Design,
    min_size: int,
    seed: int,
    progress: Progress = ignore_progress,
) -> dict[int, Subgroup]:
    """For each protected column, the subgroup that looks worst treated, where any of `min_size` people looks so."""
    search_half, held_out_half = _halves(columns, favourable, design, np.random.default_rng(seed))
    starts = [index for index, column in enumerate(columns) if column.is_protected]
    found = {}
    for turn, start in enumerate(starts):
        if best := search_half.search(start, max(min_size, 1), part_of(progress, turn, len(starts))):
            held_out = held_out_half.rates(best)
            found[start] = Subgroup(best, held_out, int(held_out.sizes[0] + search_half.rates(best).sizes[0]))
    return found


def _halves(
    columns: Sequence[Factor], favourable: IntArray, design: Design, rng: np.random.Generator
) -> tuple[_Half, _Half]:
    columns, favourable, design = _distinct_rows(columns, favourable, design)
    people = design.counts
    assert people is not None
    if design.clusters is None:
        searched = rng.binomial(people, 0.5)
    else:
        # A cluster stays whole, or the held-out half would repeat what the search had seen.
        searched = people * rng.integers(2, size=design.clusters.max(initial=0) + 1)[design.clusters]
    first, second = (_Half(columns, favourable, replace(design, counts=half)) for half in (searched, people - searched))
    return first, second


def _distinct_rows(
    columns: Sequence[Factor], favourable: IntArray, design: Design
) -> tuple[list[Factor], IntArray, Design]:
    """Merge people who look alike, in an order that depends on neither the order of rows nor the names of groups.

    The split is then the same for a counts file as for the file that it stands for.
    """
    people = np.where(favourable < 0, 0, 1 if design.counts is None else design.counts)
    rows = np.flatnonzero(people)
    people, hit, design = people[rows], favourable[rows], design.take(rows)
    key = content_ranks([hit, *(_ranked(_take(column, rows), hit, people) for column in columns)])
    if apart := design_keys([key], design):
        key = content_ranks([key, *apart])
    if design.clusters is not None:
        design = replace(design, clusters=np.unique(apart[-1], return_inverse=True)[1])
    kept, counts = one_of_each(key), np.bincount(key, people).astype(np.int64)
    return [_take(column, rows[kept]) for column in columns], hit[kept], replace(design.take(kept), counts=counts)


def _ranked(column: Factor, hit: IntArray, people: IntArray) -> IntArray:
    """Codes from 0 up. Those with no order of their own go by their people and decisions, and not by their names."""
    codes = column.codes.astype(np.intp) + 1
    if column.is_ordered:
        return codes
    totals = [np.bincount(codes, amount, column.levels + 1) for amount in (people * hit, people)]
    return np.argsort(np.lexsort(totals))[codes]


def _take(column: Factor, rows: IntArray) -> Factor:
    return Factor(column.codes[rows], column.levels, column.is_protected, column.is_ordered)


class _Half:
    def __init__(self, columns: Sequence[Factor], hit: IntArray, design: Design) -> None:
        assert design.counts is not None
        rows = np.flatnonzero(design.counts)
        self.columns = [_take(column, rows) for column in columns]
        self.hit, self.people, self.design = hit[rows], design.counts[rows].astype(float), design.take(rows)

    def sides(self, rule: Rule) -> tuple[BoolArray, BoolArray]:
        """Who is in the rule's setting with its attributes known, and who is in its protected groups."""
        setting, member = np.ones((2, len(self.hit)), dtype=bool)
        for index, relation, level in rule:
            column = self.columns[index]
            holds = {"=": np.equal, "<=": np.less_equal, ">": np.greater}[relation](column.codes, level)
            setting &= column.codes >= 0
            side = member if column.is_protected else setting
            side &= holds
        return setting, member

    def rates(self, rule: Rule) -> Estimates:
        setting, member = self.sides(rule)
        return estimate_rates(self.hit, np.where(setting, ~member, -1), 2, self.design)

    def search(self, start: int, min_size: int, progress: Progress) -> Rule | None:
        """A beam search that begins from one attribute's largest groups."""
        codes = self.columns[start].codes
        sizes = np.bincount(codes[codes >= 0], self.people[codes >= 0])
        largest = [int(level) for level in np.argsort(-sizes, kind="stable") if sizes[level] >= min_size]
        beam: list[Rule] = [(Clause(start, "=", level),) for level in largest[:_STARTING_GROUPS]]
        best, best_merit = None, -np.inf
        for depth in range(MOST_CONDITIONS - 1):
            merits: dict[Rule, float] = {}
            for step, rule in enumerate(beam):
                progress((depth + step / len(beam)) / (MOST_CONDITIONS - 1))
                for condition, merit in self._narrowings(rule, min_size):
                    narrower = (rule[0], *sorted([*rule[1:], condition]))
                    merits[narrower] = merit
                    if merit > best_merit + 1e-12:
                        best, best_merit = narrower, merit
            beam = sorted(merits, key=merits.__getitem__, reverse=True)[:_BEAM_WIDTH]
        return best

    def _narrowings(self, rule: Rule, min_size: int) -> Iterator[tuple[Clause, float]]:
        """The most promising further condition on each column."""
        setting, member = self.sides(rule)
        rows = np.flatnonzero(setting)
        kind, people = (2 * ~member[rows] + self.hit[rows] + 4).astype(np.intp), self.people[rows]
        members = float(people[member[rows]].sum())
        used = {condition.column for condition in rule}
        for index, column in enumerate(self.columns):
            if index in used and not column.is_ordered:
                continue
            cell = column.codes[rows].astype(np.intp) * 4 + kind
            # Level, then member or other, then unfavourable or favourable.
            cells = np.bincount(cell, people, 4 * (column.levels + 1)).reshape(-1, 2, 2)[1:]
            if column.is_protected:
                cells[:, 1] = cells.sum(axis=(0, 1)) - cells[:, 0]
            elif column.is_ordered:
                up_to = cells.cumsum(axis=0)
                cells = np.concatenate([up_to[:-1], up_to[-1] - up_to[:-1]])
            merit = _merit(cells, min_size, members)
            if np.isfinite(merit).any():
                place, splits = int(merit.argmax()), column.levels - 1
                if not column.is_ordered:
                    yield Clause(index, "=", place), float(merit[place])
                else:
                    yield Clause(index, "<=" if place < splits else ">", place % splits), float(merit[place])


def _merit(cells: FloatArray | IntArray, min_size: int, members: float) -> FloatArray:
    """How far each candidate falls behind the others, less what luck could add. -inf where it is not a candidate."""
    sizes = cells.sum(axis=2)
    (hits, other_hits), (size, other_size) = cells[:, :, 1].T, sizes.T
    behind = divide(other_hits, other_size) - divide(hits, size)
    z = -pooled_z(hits, size, other_hits, other_size)
    candidate = (sizes.min(axis=1) >= min_size) & (size < members) & (z > 0)
    return np.where(candidate, behind * (1 - _CAUTION / np.where(candidate, z, 1)), -np.inf)
