"""Which groups a chart shows: for drawing only some of them, and for finding the people behind a mark."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest

from fairdash.audit import Audit
from fairdash.charts.layout_rows import some_rows
from fairdash.charts.scene import Place
from fairdash.charts.spec import Bars, Chart, Dots, HeatMap, Lines
from fairdash.data.summary import Grouping
from fairdash.metrics.base import ScopeNames
from fairdash.views.group_figures import with_reference

GroupsDrawn = Mapping[str, Sequence[str]]
"""The auditor's choice, for each attribute that is not drawn whole."""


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


def _of_series(grouping: Grouping, chart: Dots | Bars | Lines) -> list[str | None]:
    drawn = chart.curves if isinstance(chart, Lines) else chart.series
    return [_group(grouping, one.name, one.style) for one in drawn]


def _of_categories(grouping: Grouping, chart: Dots | Bars) -> list[str | None]:
    """Where the series are groups, the categories are something else, whatever they are called."""
    if any(_of_series(grouping, chart)):
        return [None] * len(chart.categories)
    named = {name: group for group in grouping.groups for name in (group, with_reference(grouping, group))}
    styled = zip_longest(chart.categories, chart.category_styles)
    return [_group(grouping, name, style) or named.get(name) for name, style in styled]


def with_groups_drawn(audit: Audit, chart: Chart, drawn: GroupsDrawn) -> Chart:
    """The chart without the groups that the auditor did not choose, and saying so."""
    if not (chart.attribute and drawn.get(chart.attribute) and isinstance(chart, Dots | Bars | Lines)):
        return chart
    grouping, kept = audit.grouping(chart.attribute), {None, *drawn[chart.attribute]}
    by_series = _of_series(grouping, chart)
    by_row = [] if isinstance(chart, Lines) else _of_categories(grouping, chart)
    shown = {*by_series, *by_row} - {None}
    if shown <= kept or shown.isdisjoint(kept):
        return chart
    caption = f"{chart.caption} Drawn by choice: {len(shown & kept)} of {len(shown)} groups."
    places = [place for place, group in enumerate(by_series) if group in kept]
    if isinstance(chart, Lines):
        return replace(chart, curves=[chart.curves[place] for place in places], caption=caption)
    fewer = replace(chart, series=[chart.series[place] for place in places], caption=caption)
    return some_rows(fewer, [row for row, group in enumerate(by_row) if group in kept])


def who_is_at(audit: Audit, chart: Chart, place: Place) -> Who:
    """The group of a mark, and its segment, period or stage if it has one."""
    along, series = place
    if isinstance(chart, HeatMap) and chart.groups:
        return Who(chart.groups[along][series])
    if not (chart.attribute and isinstance(chart, Dots | Bars | Lines)):
        return Who()
    grouping = audit.grouping(chart.attribute)
    group = _of_series(grouping, chart)[series]
    if isinstance(chart, Lines):
        label = chart.x.names.get(chart.curves[series].x[along], "")
    else:
        label, group = chart.categories[along], group or _of_categories(grouping, chart)[along]
    return Who(group, chart.parts.get(label, {}))


def parts_of(audit: Audit) -> list[ScopeNames]:
    """Every segment, period and stage."""
    return [row.scope for key in ("segment_size", "stage_size") for row in audit.select(key, scope=...) if row.scope]
