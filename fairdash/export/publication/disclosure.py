"""Whether each figure and table row may be published, going by whom its measure says that it rests on."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from fairdash.arrays import IntArray
from fairdash.export.publication.small_cells import Cell, Layout, everyone
from fairdash.figures import Figures
from fairdash.metrics.base import SYSTEM, Detail, Metric, Need, Result, ScopeKey, ScopeNames, scope_key
from fairdash.metrics.privacy import RestsOn, TableRestsOn
from fairdash.metrics.registry import METRICS
from fairdash.plan.breakdown import STAGE

_SAME_PEOPLE = (STAGE, SYSTEM)
"""Scopes that look again at a group's people, where a segment or a period holds a separate share of them."""
_ON_A_GROUP = (RestsOn.GROUP, RestsOn.GROUP_IN_EACH_PART)


class _Family(NamedTuple):
    """Figures from which one another's can be worked out, and which are therefore withheld together.

    With a group's decisions known, any one error rate gives the others; and those who pass a stage reach the next.
    """

    needs: frozenset[Need]
    scopes: tuple[str, ...] = ()


def _segment(scope: ScopeNames | None) -> ScopeKey:
    return tuple(pair for pair in scope_key(scope) if pair[0] not in _SAME_PEOPLE)


def _family(metric: Metric, form: str | None, scope: ScopeNames | None) -> _Family:
    needs = {Need.SCORE if need is Need.MEDIAN else need for need in metric.needs} - {Need.ROWS}
    if Need.OUTCOME in needs or (metric.privacy is not None and form in metric.privacy.outcome_forms):
        needs = {Need.OUTCOME}
    return _Family(frozenset(needs), tuple(name for name in _SAME_PEOPLE if name in (scope or {})))


class Disclosure:
    """The cells of one audit that are withheld at a threshold, and what follows for each figure."""

    def __init__(self, audit: Figures, threshold: int) -> None:
        self.threshold = threshold
        self._plan = audit.plan
        self._details = {detail.key: detail for detail in audit.details}
        self._metrics = {metric.key: metric for metric in METRICS}
        self._groupings = {grouping.name: grouping for grouping in audit.input.groupings}
        self._sizes = {everyone(): audit.input.people} | {
            Cell(grouping.name, group): size
            for grouping in audit.input.groupings
            for group, size in zip(grouping.groups, grouping.sizes, strict=True)
        }
        self._rows: dict[_Family, list[tuple[Cell, Result]]] = defaultdict(list)
        self._count(audit.results)
        self._layout = Layout(audit.input.groupings, self._sizes)
        sizes = {cell: np.array([size]) for cell, size in self._sizes.items()}
        self._always_hidden = self._layout.protect(sizes, threshold)
        self._people: dict[_Family, dict[Cell, IntArray]] = {}
        self._hidden: dict[_Family, set[Cell]] = {}

    def _count(self, results: Iterable[Result]) -> None:
        """Sort the figures about one group by family, and take the segments' sizes from them."""
        for result in results:
            metric = self._metrics.get(result.metric)
            is_about_a_group = Cell(result.attribute, result.group) in self._sizes and result.group is not None
            privacy = metric.privacy if metric else None
            if metric and privacy and privacy.of(result) is RestsOn.GROUP and is_about_a_group and not privacy.quotes:
                cell = Cell(result.attribute, result.group, _segment(result.scope))
                self._rows[_family(metric, result.form, result.scope)].append((cell, result))
                if cell.segment:
                    self._sizes[cell] = max(self._sizes.get(cell, 0), result.n or 0)
        totals: Counter[tuple[str | None, ScopeKey]] = Counter()
        for cell, size in self._sizes.items():
            totals[cell.attribute, cell.segment] += size
        for (_, segment), total in totals.items():
            self._sizes[everyone(segment)] = max(self._sizes.get(everyone(segment), 0), total)

    def withheld_groups(self, attribute: str) -> set[str]:
        """Those of which nothing at all is published."""
        return {group for group in self._groupings[attribute].groups if Cell(attribute, group) in self._always_hidden}

    def withholds_from(self, attribute: str) -> bool:
        """Whether any figure of any of its groups is withheld for the whole file."""
        families = [family for family in self._rows if not family.scopes]
        hidden = self._always_hidden.union(*map(self._hidden_in, families))
        return any(cell.attribute == attribute and not cell.segment for cell in hidden)

    def is_few(self, people: object) -> bool:
        return isinstance(people, int | float) and 0 < people < self.threshold

    def _people_in(self, family: _Family) -> dict[Cell, IntArray]:
        """For each cell, how many people each of the family's figures rests on."""
        if family not in self._people:
            counts: dict[Cell, dict[object, int]] = defaultdict(dict)
            for cell, result in self._rows.get(family, ()):
                privacy, scope = self._metrics[result.metric].privacy, result.scope or {}
                assert privacy is not None
                figure = (result.metric, result.form, *(scope[name] for name in family.scopes))
                counts[cell][figure] = result.n or 0
                counts[cell] |= {(figure, key): int(result.extra.get(key) or 0) for key in privacy.people}
            if family.scopes == (SYSTEM,) and Need.OUTCOME not in family.needs:
                # Systems are compared on the rows that they share, so the whole file's figures give those of the rest.
                for cell, own in counts.items():
                    own["not shared"] = self._sizes[cell] - max(own.values())
            figures = list(dict.fromkeys(figure for own in counts.values() for figure in own))
            self._people[family] = {
                cell: np.array([own.get(figure, 0) for figure in figures]) for cell, own in counts.items()
            }
        return self._people[family]

    def _hidden_in(self, family: _Family) -> set[Cell]:
        if family not in self._hidden:
            already = self._hidden_in(_Family(family.needs)) if family.scopes else self._always_hidden
            self._hidden[family] = self._layout.protect(self._people_in(family), self.threshold, already)
        return self._hidden[family]

    def allows_whole(self, result: Result) -> bool:
        privacy = self._metrics[result.metric].privacy if result.metric in self._metrics else None
        return privacy is not None and self.allows(result, privacy.of(result))

    def allows(self, result: Result, rests_on: RestsOn, *, alone: bool = False) -> bool:
        """Whether something in this row that rests on these people may be shown; `alone`, without the other group."""
        metric = self._metrics[result.metric]
        assert metric.privacy is not None
        if any(map(self.is_few, (result.n, *map(result.extra.get, metric.privacy.people)))):
            return False
        groups = [result.group] if alone else [result.group, result.extra.get("compared_with", ...)]
        if metric.privacy.quotes and not self._is_whole_in(metric.privacy.quotes, result):
            return False
        family = _family(metric, result.form, result.scope)
        return self._allows(rests_on, family, result.attribute, _segment(result.scope), groups)

    def _is_whole_in(self, table: str, result: Result) -> bool:
        """Whether a table keeps every row of the figure's group and of the reference."""
        detail = self._details.get((table, result.attribute, result.key.scope))
        declared = detail and self._declaration(detail)
        if not (detail and declared and (keep := self.rows_allowed(detail))):
            return False
        compared = (result.group, self._groupings[str(result.attribute)].reference)
        groups = detail.columns[declared[1].groups[0]]
        return result.group in groups and all(
            kept for kept, group in zip(keep, groups, strict=True) if group in compared
        )

    def _allows(
        self, rests_on: RestsOn, family: _Family, attribute: str | None, segment: ScopeKey, groups: Iterable[object]
    ) -> bool:
        """Among `groups`, `...` stands for the reference."""
        hidden, grouping = self._hidden_in(family), self._groupings.get(attribute or "")
        if everyone(segment) in hidden or everyone(segment) not in self._sizes:
            return False
        if rests_on is RestsOn.ANY_ATTRIBUTE:
            return not any(cell.segment == segment for cell in hidden)
        if grouping is None:
            # The sizes of the cells of all attributes crossed are not on record.
            return rests_on is RestsOn.EVERYONE and attribute is None
        if Cell(attribute, grouping.reference, segment) in hidden:
            return False
        if rests_on in _ON_A_GROUP:
            named = [grouping.reference if group in (..., None) else str(group) for group in groups]
            if rests_on is RestsOn.GROUP_IN_EACH_PART:
                return self._is_shown_in_each_part(grouping.name, named, hidden)
            cells = [Cell(attribute, group, segment) for group in named]
            return all(Cell(attribute, group) in self._sizes for group in named) and hidden.isdisjoint(cells)
        cells = [Cell(attribute, group, segment) for group in grouping.groups]
        unseen = [cell for cell in cells if cell in hidden and self._sizes.get(cell)]
        if rests_on is RestsOn.LARGE_GROUPS and unseen:
            return self._passes_over(unseen, [cell for cell in cells if cell not in hidden], family)
        return rests_on is RestsOn.EVERYONE or (rests_on is not RestsOn.ONE_PERSON and not unseen)

    def _is_shown_in_each_part(self, attribute: str, groups: list[str], hidden: set[Cell]) -> bool:
        by_stage = [self._hidden_in(family) for family in self._rows if STAGE in family.scopes]
        cells = hidden.union(*by_stage)
        return not any(cell.attribute == attribute and cell.group in groups for cell in cells)

    def _passes_over(self, unseen: list[Cell], shown: list[Cell], family: _Family) -> bool:
        """Whether a figure over the large groups is sure to leave out the withheld ones."""
        least, people = self._plan.min_group_size, self._people_in(family)
        # With any of these, the uncertainty of each group's figure is estimated from all the groups.
        is_estimated = any(one.probabilities or one.estimate for one in self._plan.attributes.values())
        if self._plan.weight or self._plan.cluster or is_estimated:
            return False
        if any(self._sizes[cell] >= least for cell in unseen):
            return False
        counts = np.array([people[cell] for cell in shown if cell in people])
        if not counts.size:
            return sum(self._sizes.get(cell, 0) >= least for cell in shown) >= 2
        # Where fewer than two groups are large enough in a rate, every group counts. Comparisons have no row for the
        # reference, so only the figures that it has are looked at.
        reference = shown[0]._replace(group=self._groupings[str(shown[0].attribute)].reference)
        rates = counts[:, people[reference] > 0] if reference in people else counts
        return bool(((rates >= least).sum(axis=0) >= 2).all())

    def rows_allowed(self, detail: Detail) -> list[bool] | None:
        """Which of a table's rows may be published, or None if the table may not be."""
        declared = self._declaration(detail)
        if declared is None:
            return None
        metric, table = declared
        family, segment = _family(metric, None, detail.scope), _segment(detail.scope)
        rows = [dict(zip(detail.columns, row, strict=True)) for row in zip(*detail.columns.values(), strict=True)]
        if table.people and (table.people not in detail.columns or self._repeats_the_segments(metric)):
            return None
        is_by_group = table.rows in _ON_A_GROUP and table.groups and set(table.groups) <= set(detail.columns)
        if not is_by_group:
            rests_on = RestsOn.EACH_GROUP if table.rows in _ON_A_GROUP else table.rows
            if not self._allows(rests_on, family, detail.attribute, segment, ()):
                return None
            return self._without_small_parts(rows, [True] * len(rows), None, table.people)
        named = [tuple(row[column] for column in table.groups) for row in rows]
        allowed = {groups: self._allows(table.rows, family, detail.attribute, segment, groups) for groups in set(named)}
        return self._without_small_parts(rows, [allowed[groups] for groups in named], table.groups[0], table.people)

    def _declaration(self, detail: Detail) -> tuple[Metric, TableRestsOn] | None:
        for metric in self._metrics.values():
            if metric.privacy and detail.name in metric.privacy.tables:
                return metric, metric.privacy.tables[detail.name]
        return None

    def _repeats_the_segments(self, metric: Metric) -> bool:
        """Strata that are also segments would show in one table what the other withholds."""
        segments = {name for cell in self._sizes for name, _ in cell.segment}
        return Need.STRATA in metric.needs and not segments.isdisjoint(self._plan.strata)

    def _without_small_parts(
        self, rows: list[dict[str, Any]], keep: list[bool], group: str | None, people: str | None
    ) -> list[bool]:
        """Drop small strata or bands, and more of the same group until its total isolates no few people."""
        if people is None:
            return keep
        by_group: dict[object, list[int]] = defaultdict(list)
        for at, row in enumerate(rows):
            if keep[at] and row[people]:
                by_group[row[group] if group else None].append(at)
        for places in by_group.values():
            dropped: list[int] = []
            for at in sorted(places, key=lambda at: rows[at][people]):
                if not (self.is_few(rows[at][people]) or len(dropped) == 1 or self.is_few(sum(dropped))):
                    break
                keep[at] = False
                dropped.append(rows[at][people])
        return keep
