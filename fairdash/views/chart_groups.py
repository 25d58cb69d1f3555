"""Which groups a chart or table shows: for drawing only some of them, and for finding the people behind a mark."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest

from fairdash.audit import Audit
from fairdash.charts.layout_rows import some_rows
from fairdash.charts.scene import Place
from fairdash.charts.spec import Bars, Chart, Dots, HeatMap, Lines
from fairdash.data.roles.attributes import CROSS
from fairdash.data.summary import Grouping
from fairdash.metrics.base import ScopeNames
from fairdash.views.blocks import Grid
from fairdash.views.group_figures import with_reference

GroupsDrawn = Mapping[str, Sequence[str]]
"""The auditor's choice, for each attribute that is not drawn whole."""
_Styled = tuple[str, int | None]


@dataclass(frozen=True)
class Who:
    """The people behind one mark."""

    group: str | None = None
    part: ScopeNames = field(default_factory=dict)


def _group(grouping: Grouping, name: str, style: int | None) -> str | None:
    """A mark is a group's when it has both that group's style and its name."""
    if style is None or not 0 <= style < len(grouping.groups):
        return None
    group = grouping.groups[style]
    return group if group in name else None


def _categories(chart: Chart) -> list[_Styled]:
    if not isinstance(chart, Dots | Bars):
        return []
    return list(zip_longest(chart.categories, chart.category_styles))


def _series(chart: Chart) -> list[_Styled]:
    drawn = chart.series if isinstance(chart, Dots | Bars) else chart.curves if isinstance(chart, Lines) else ()
    return [(one.name, one.style) for one in drawn]


def _named(grouping: Grouping, names: Sequence[str]) -> list[str]:
    """The groups that some headings stand for."""
    return [group for group in grouping.groups if group in names or with_reference(grouping, group) in names]


def _group_named(grouping: Grouping, name: str) -> str | None:
    return next(iter(_named(grouping, [name])), None)


def _group_of_category(grouping: Grouping, name: str, style: int | None) -> str | None:
    """A category with no style of its own goes by its name alone."""
    return _group(grouping, name, style) or _group_named(grouping, name)


def _crossing(grouping: Grouping, chart: HeatMap, row: int, column: int) -> str | None:
    parts = sorted([*chart.rows[row].split(CROSS), chart.columns[column]])
    return next((group for group in grouping.groups if sorted(group.split(CROSS)) == parts), None)


def groups_in(grouping: Grouping, block: Chart | Grid) -> list[str]:
    if isinstance(block, Grid):
        firsts = [row[0] for row in block.rows if row and isinstance(row[0], str)]
        return _named(grouping, [*firsts, *(column.label for column in block.columns)])
    if isinstance(block, HeatMap):
        is_crossed = bool(block.rows and block.columns and _crossing(grouping, block, 0, 0))
        return list(grouping.groups) if is_crossed else _named(grouping, [*block.rows, *block.columns])
    styled = {_group(grouping, *mark) for mark in (*_categories(block), *_series(block))}
    unstyled = _named(grouping, [name for name, style in _categories(block) if style is None])
    return [group for group in grouping.groups if group in styled or group in unstyled]


def grouping_in(audit: Audit, block: Chart | Grid, likeliest: str | None = None) -> Grouping | None:
    """The attribute whose groups it shows, if any. Two may have the same groups, such as Yes and No."""

    def fit(grouping: Grouping) -> tuple[int, bool, bool]:
        is_in_title = audit.words.column(grouping.name) in block.title
        return len(groups_in(grouping, block)), is_in_title, grouping.name == likeliest

    best = max(audit.input.groupings, key=fit, default=None)
    return best if best and fit(best)[0] else None


def with_groups_drawn(audit: Audit, chart: Chart, drawn: GroupsDrawn, likeliest: str | None = None) -> Chart:
    """The chart without the groups that the auditor did not choose, and saying so."""
    grouping = grouping_in(audit, chart, likeliest) if drawn and isinstance(chart, Dots | Bars | Lines) else None
    if grouping is None or not drawn.get(grouping.name):
        return chart
    kept, shown = {None, *drawn[grouping.name]}, groups_in(grouping, chart)
    fewer, wanted = chart, [_group(grouping, *mark) in kept for mark in _series(chart)]
    if isinstance(chart, Lines):
        fewer = replace(chart, curves=[curve for curve, stays in zip(chart.curves, wanted, strict=True) if stays])
    elif isinstance(chart, Dots | Bars):
        by_row = [_group_of_category(grouping, *mark) for mark in _categories(chart)]
        series = [one for one, stays in zip(chart.series, wanted, strict=True) if stays]
        fewer = some_rows(replace(chart, series=series), [row for row, group in enumerate(by_row) if group in kept])
    left = groups_in(grouping, fewer)
    if left in ([], shown):
        return chart
    return replace(fewer, caption=f"{chart.caption} Drawn by choice: {len(left)} of {len(shown)} groups.")


def who_is_at(audit: Audit, grouping: Grouping, chart: Chart, place: Place) -> Who:
    """The group of a mark, and its segment, period or stage if it has one."""
    first, second = place
    if isinstance(chart, HeatMap):
        return Who(_crossing(grouping, chart, first, second) or _group_named(grouping, chart.rows[first]))
    if isinstance(chart, Dots | Bars):
        along = _categories(chart)[first]
    elif isinstance(chart, Lines):
        along = (chart.x.names.get(chart.curves[second].x[first], ""), None)
    else:
        return Who()
    if group := _group(grouping, *_series(chart)[second]):
        scopes = [scope for scope in parts_of(audit) if along[0].removesuffix("*") in scope.values()]
        return Who(group, scopes[0] if len(scopes) == 1 else {})
    return Who(_group_of_category(grouping, *along))


def parts_of(audit: Audit) -> list[ScopeNames]:
    """Every segment, period and stage."""
    return [row.scope for key in ("segment_size", "stage_size") for row in audit.select(key, scope=...) if row.scope]
