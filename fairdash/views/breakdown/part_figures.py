"""What the views of segments, periods and stages share: the parts, the gaps that they show, and a grid of them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from fairdash.audit import Audit
from fairdash.charts.spec import Series
from fairdash.data.roles.amounts import score_is_the_result
from fairdash.data.summary import Grouping
from fairdash.findings.breakdown.segments import Segment
from fairdash.formatting import Unit, format_value
from fairdash.metrics.base import Result, ScopeNames
from fairdash.plan.quantities import decision_quantity, score_quantity
from fairdash.views.blocks import Aside, Block, Cell, Column, Estimate, Grid
from fairdash.views.charting import MOST_CHARTED, largest_groups, series_of
from fairdash.views.gaps.amounts import score_name
from fairdash.views.group_figures import is_small
from fairdash.views.section import by_attribute
from fairdash.views.tables import cell, continued_tables

_PER_CENT = "percent_of_reference"
SHOWN_IN_PARTS = (
    "positive_rate",
    "rate_difference",
    "rate_ratio",
    "mean_score",
    "score_difference",
    _PER_CENT,
    "adjusted_difference",
)
_GROUPS_ACROSS = 4

Parts = list[tuple[str, ScopeNames | None]]
"""The lines of a chart or table, each with its title and its scope. That of the overall figure is None."""


@dataclass(frozen=True)
class FollowedGap:
    """One kind of gap from the reference group, which is shown for each part."""

    metric: str
    form: str | None
    of: str
    """Completes "the gap in …"."""
    unit: Unit
    level: str
    """The measure of each group's own figure."""
    followed_as: str | None = None
    """How the keys of its tests across segments and over time begin. Only a raw gap has them."""

    def test(self, audit: Audit, kind: str, form: str | None, name: str) -> list[Result]:
        return audit.select(f"{self.followed_as}_gap_{kind}", form, name) if self.followed_as else []


def gaps_shown(audit: Audit) -> list[FollowedGap]:
    """The decision's gap, and the score's where that is an amount or stands alone; each also after any controls."""
    plan, raw = audit.plan, dict[str, FollowedGap]()
    if "rate_difference" in audit.computed:
        noun = decision_quantity(plan).noun
        raw["decision"] = FollowedGap("rate_difference", "positive_rate", noun, "points", "positive_rate", "rate")
    if score_is_the_result(plan) and "score_difference" in audit.computed:
        score = score_quantity(plan)
        raw["score"] = FollowedGap("score_difference", None, score.noun, score.gap_unit, "mean_score", "score")
    adjusted = [
        FollowedGap("adjusted_difference", form, f"{gap.of}, after controls", gap.unit, gap.level)
        for form, gap in raw.items()
    ]
    return [*raw.values(), *(gap for gap in adjusted if audit.select(gap.metric, gap.form))]


def per_cent_gaps(audit: Audit) -> list[FollowedGap]:
    """Those of means and of medians, which pay regulators ask for in each category of worker."""
    return [
        FollowedGap(_PER_CENT, form, f"{form} {score_name(audit.plan)}, in per cent", "share", "mean_score")
        for form in ("mean", "median")
        if audit.select(_PER_CENT, form)
    ]


def compared_groups(grouping: Grouping) -> list[str]:
    sized = zip(grouping.groups, grouping.sizes, strict=True)
    return [group for group, size in sized if size and group != grouping.reference]


def charted_groups(grouping: Grouping) -> tuple[list[str], str]:
    """The compared groups that a chart draws, and what its caption adds if that is not all of them."""
    compared = compared_groups(grouping)
    drawn = [group for group in largest_groups(grouping, MOST_CHARTED) if group in compared]
    return drawn, " Only the largest groups are drawn." if len(drawn) < len(compared) else ""


def series_across_parts(
    grouping: Grouping, groups: Sequence[str], parts: Parts, find: Callable[[str, ScopeNames | None], Result | None]
) -> list[Series]:
    """For each group, the figure that `find` gives it in each part."""
    return [
        series_of(group, [find(group, scope) for _, scope in parts], grouping.groups.index(group)) for group in groups
    ]


def gap_caption(grouping: Grouping) -> str:
    return f"Each group's figure less that of “{grouping.reference}”, with its 95% interval."


def gap_row(audit: Audit, gap: FollowedGap, grouping: Grouping, group: str, scope: ScopeNames | None) -> Result | None:
    return audit.find(gap.metric, gap.form, grouping.name, group, scope)


def rests_on_few(audit: Audit, gap: FollowedGap, grouping: Grouping, row: Result) -> bool:
    """Whether either side of the comparison is a small group."""
    return is_small(row) or is_small(audit.find(gap.level, None, grouping.name, grouping.reference, row.scope))


def _gap_cell(audit: Audit, gap: FollowedGap, grouping: Grouping, group: str, scope: ScopeNames | None) -> Cell:
    row = gap_row(audit, gap, grouping, group, scope)
    if row is None:
        return "not computed"
    if row.n == 0:
        return "nobody"
    if row.value is None:
        return cell(row)
    notes = [f"of {row.n:,}"]
    if (count := row.number("count")) is not None and gap.metric == "rate_difference":
        ratio = audit.find("rate_ratio", "positive_rate", grouping.name, group, scope)
        # A weighted or estimated share is not the one count over the other.
        notes = notes if audit.plan.weight or row.extra.get("estimated") else [f"{count:,} of {row.n:,}"]
        notes += [f"ratio {format_value(ratio.value, 'ratio')}"] if ratio and ratio.value is not None else []
    notes += ["small"] if rests_on_few(audit, gap, grouping, row) else []
    return cell(row, ", ".join(notes))


def _level_cell(audit: Audit, gap: FollowedGap, grouping: Grouping, scope: ScopeNames | None) -> Cell:
    row = audit.find(gap.level, None, grouping.name, grouping.reference, scope)
    if row is None or row.value is None:
        return "nobody" if row and row.n == 0 else cell(row)
    level = row.number("median") if gap.form == "median" else row.value
    return Estimate(level, note=f"of {row.n:,}" + (", small" if is_small(row) else ""))


def gap_grids(
    audit: Audit, gap: FollowedGap, grouping: Grouping, segments: Sequence[Segment], order: str
) -> list[Grid]:
    """Segment by group, in as many tables as it takes to fit a page. The overall figure closes each."""
    by = audit.words.column(segments[0].column)
    lines: Parts = [*((part.title, part.scope) for part in segments), ("Overall", None)]
    level_unit = "share" if gap.level == "positive_rate" else score_quantity(audit.plan).unit
    level = Column(f"{grouping.reference} (reference)", level_unit)
    caption = (
        f"The reference's own figure, then each group's gap from it. {order} Among many 95% intervals, some miss 0 by "
        "chance."
    )
    grids: list[Grid] = []
    title = f"Gap in {gap.of}, by {by} and {audit.words.column(grouping.name)}"
    for own_title, shown in continued_tables(title, compared_groups(grouping), _GROUPS_ACROSS):
        rows: list[list[Cell]] = [
            [label, _level_cell(audit, gap, grouping, scope)]
            + [_gap_cell(audit, gap, grouping, group, scope) for group in shown]
            for label, scope in lines
        ]
        columns = [Column(by), level, *(Column(group, gap.unit) for group in shown)]
        grids.append(Grid(own_title, columns, rows, "" if grids else caption, attribute=grouping.name))
    return grids


def for_each_attribute(audit: Audit, names: Sequence[str], build: Callable[[Audit, str], list[Block]]) -> list[Block]:
    """Under a heading each. Intersections are too finely divided to print within parts as well."""
    plain = [name for name in names if not audit.grouping(name).parts]
    crossed = [(name, build(audit, name)) for name in names if name not in plain]
    asides = [Aside(f"By {audit.words.column(name)}", blocks) for name, blocks in crossed if blocks]
    return [*by_attribute(audit, plain, build), *asides]
