"""Which groups' figures a publication can hold, in which of its tables."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from fairdash.arrays import BoolArray
from fairdash.audit import Audit
from fairdash.data.summary import Grouping
from fairdash.export.publication.sums import Sums
from fairdash.metrics.base import ScopeKey
from fairdash.metrics.head_counts import Coded, HeadCounts

Basis = Literal["group", "median", "errors", "stages", "strata"]
"""What a figure is worked out from: a group's decisions and scores, or those divided in one of four ways."""


class Tabulation(NamedTuple):
    """One table of a publication, with a cell for each of an attribute's groups."""

    basis: Basis
    attribute: str
    segment: ScopeKey = ()


class _Sum(NamedTuple):
    result: tuple[str, ...]
    """What is summed. Sums of one result can be subtracted from one another."""
    members: BoolArray
    counts: HeadCounts
    total: BoolArray | None = None
    """Those over whom the result's sum is known whatever is published."""


Cells = Mapping[Tabulation, Mapping[str, set[int]]]
"""For each group that a table can hold, the head counts that its figures may rest on."""


def publishable_cells(audit: Audit, threshold: int) -> Cells:
    """Tables in order of importance, and in each the largest groups first, for as long as every sum stays safe."""
    counts = audit.head_counts or _counts_of_one_attribute(audit)
    published: dict[tuple[str, ...], Sums] = {}
    sizes: dict[Tabulation, dict[str, set[int]]] = {}
    for table, sums_of in _tabulations(audit, counts):
        grouping, whole = audit.grouping(table.attribute), Tabulation("group", table.attribute)
        if any(Tabulation("group", part) not in sizes for part in grouping.parts):
            continue
        trial, kept = published, {}
        for group in _largest_first(grouping):
            sums = list(sums_of(group)) if table == whole or group in sizes.get(whole, ()) else None
            if sums is not None and (extended := _extended(trial, sums, threshold)) is not None:
                trial, kept[group] = extended, {int(one.counts.people @ one.members) for one in sums}
            elif group == grouping.reference:
                break
        # One group alone makes no comparison, and would only use up what another table could have had.
        if sum(any(heads) for heads in kept.values()) > 1:
            published, sizes[table] = trial, kept
    return sizes


def _largest_first(grouping: Grouping) -> list[str]:
    sizes = dict(zip(grouping.groups, grouping.sizes, strict=True))
    return sorted(sizes, key=lambda group: (group != grouping.reference, -sizes[group], group))


def _extended(
    published: dict[tuple[str, ...], Sums], sums: list[_Sum], threshold: int
) -> dict[tuple[str, ...], Sums] | None:
    changed: dict[tuple[str, ...], Sums] = {}
    for result, members, counts, total in sums:
        if 0 < counts.people @ members < threshold:
            return None
        so_far = changed.get(result) or published.get(result)
        if so_far is None:
            so_far = Sums.of_none(counts.people) if total is None else Sums.of_none(counts.people).with_sum(total)
        changed[result] = so_far.with_sum(members)
    return published | changed if all(one.rest_on_at_least(threshold) for one in changed.values()) else None


def _tabulations(audit: Audit, counts: HeadCounts) -> Iterator[tuple[Tabulation, Callable[[str], Iterator[_Sum]]]]:
    # A group of people left over costs an attribute its smallest group, which one of many groups can best spare.
    known = [grouping for grouping in audit.input.groupings if grouping.name in counts.groupings]
    names = [grouping.name for grouping in sorted(known, key=lambda one: (len(one.parts), len(one.groups)))]
    wanted: dict[Basis, Callable[[HeadCounts, str, str], Iterator[_Sum]] | None] = {
        "group": _of_a_group,
        "median": _of_the_median if audit.head_counts and counts.has_score.any() else None,
        "errors": _of_errors if (counts.outcome >= 0).any() else None,
        "stages": _of_stages if counts.stages else None,
        "strata": _of_strata if counts.strata else None,
    }
    for basis, sums_of in wanted.items():
        if sums_of:
            yield from ((Tabulation(basis, name), partial(sums_of, counts, name)) for name in names)
    for name in names:
        for column, segments in counts.segments.items():
            people = np.bincount(segments.codes, counts.people, len(segments.labels))
            for _, label in sorted(zip(-people, segments.labels, strict=True)):
                table = Tabulation("group", name, ((column, label),))
                yield table, partial(_of_a_group, counts, name, within=segments.holds(label))


def _of_a_group(counts: HeadCounts, name: str, group: str, within: BoolArray | bool = True) -> Iterator[_Sum]:
    coded = counts.groupings[name]
    members = coded.holds(group) & within
    if within is True:
        yield _Sum(("size", name), members, counts, total=coded.codes >= 0)
    yield _Sum(("decision",), members & (counts.decision >= 0), counts)
    yield _Sum(("score",), members & counts.has_score, counts)


def _of_the_median(counts: HeadCounts, name: str, group: str) -> Iterator[_Sum]:
    # Half of everyone is above the median, so that total is always known.
    yield _Sum(("median",), counts.groupings[name].holds(group) & counts.has_score, counts, total=counts.has_score)


def _of_errors(counts: HeadCounts, name: str, group: str) -> Iterator[_Sum]:
    judged = counts.groupings[name].holds(group) & (counts.decision >= 0) & (counts.outcome >= 0)
    for value in (0, 1):
        yield _Sum(("decision",), judged & (counts.outcome == value), counts)
        yield _Sum(("outcome",), judged & (counts.decision == value), counts)


def _of_stages(counts: HeadCounts, name: str, group: str) -> Iterator[_Sum]:
    # Those who pass one stage reach the next, whose size is published.
    for stage, reached in counts.stages.items():
        decided = reached.decision >= 0
        yield _Sum(("stage", stage), reached.groupings[name].holds(group) & decided, reached, total=decided)


def _of_strata(counts: HeadCounts, name: str, group: str) -> Iterator[_Sum]:
    assert counts.strata is not None
    for stratum in counts.strata.labels:
        yield from _of_a_group(counts, name, group, within=counts.strata.holds(stratum))


def _counts_of_one_attribute(audit: Audit) -> HeadCounts:
    """A saved result does not say how its attributes overlap, so only the first can be published from it."""
    figures = audit.with_supporting()
    recorded = [one for one in audit.input.groupings if not audit.plan.is_estimated(one.name)][:1]
    kinds = []
    for grouping in recorded:
        for code, (group, size) in enumerate(zip(grouping.groups, grouping.sizes, strict=True)):
            rows = (figures.find(key, None, grouping.name, group) for key in ("positive_rate", "mean_score"))
            decided, scored = (row.n if row and row.n else 0 for row in rows)
            # Decisions and scores are never subtracted from each other, so how they overlap does not matter.
            edges = sorted({0, decided, scored, size})
            kinds += [(end - start, code, end <= decided, end <= scored) for start, end in pairwise(edges)]
    people, codes, has_decision, has_score = np.array(kinds, np.int64).reshape(-1, 4).T
    return HeadCounts(
        people=people,
        groupings={grouping.name: Coded(grouping.groups, codes) for grouping in recorded},
        decision=has_decision - 1,
        outcome=np.full(len(people), -1),
        has_score=has_score > 0,
    )
