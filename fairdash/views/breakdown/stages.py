"""A funnel by group: where in the process a gap arises."""

from __future__ import annotations

from functools import partial

from fairdash.audit import Audit
from fairdash.charts.spec import Axis, Dots, Mark
from fairdash.data.summary import Grouping
from fairdash.metrics.base import Result, ScopeNames
from fairdash.metrics.breakdown.stages import irregularities
from fairdash.plan.breakdown import STAGE
from fairdash.views.blocks import Block, Cell, Column, Grid, Paragraph
from fairdash.views.breakdown.part_figures import (
    Parts,
    charted_groups,
    compared_groups,
    for_each_attribute,
    series_across_parts,
)
from fairdash.views.group_figures import extra_number, noting_unknown, with_reference
from fairdash.views.section import Section
from fairdash.views.tables import cell, rate_cell

_ALL = "All stages"


def _ratio(audit: Audit, grouping: Grouping, group: str, scope: ScopeNames | None) -> Result | None:
    if scope is None:
        return audit.find("funnel_ratio", None, grouping.name, group)
    return audit.find("rate_ratio", "positive_rate", grouping.name, group, scope)


def _scopes(audit: Audit) -> Parts:
    return [*((stage.name, {STAGE: stage.name}) for stage in audit.plan.stages), (_ALL, None)]


def _chart(audit: Audit, grouping: Grouping) -> Dots:
    groups, left_out = charted_groups(grouping)
    whose = f"The chance that “{groups[0]}” passes" if len(groups) == 1 else "Each group's chance of passing"
    caption = f"{whose}, among those who got that far, over that of “{grouping.reference}”.{left_out}"
    return Dots(
        title=f"Chance of passing each stage, by {audit.words.column(grouping.name)}",
        caption=caption,
        categories=[name for name, _ in _scopes(audit)],
        series=series_across_parts(grouping, groups, _scopes(audit), partial(_ratio, audit, grouping)),
        x=Axis(f"Ratio to {grouping.reference}", "ratio", log=True),
        marks=[Mark("Equal", x=1)],
        attribute=grouping.name,
        parts={name: scope for name, scope in _scopes(audit) if scope},
    )


def _part_cell(part: Result | None) -> Cell:
    """Why there is no part would be the same on every line, so the caption says it once."""
    return "" if part is None or (part.value is None and part.n is not None) else cell(part)


def _grid(audit: Audit, grouping: Grouping) -> Grid:
    rows: list[list[Cell]] = []
    for group in (grouping.reference, *compared_groups(grouping)):
        for stage, scope in _scopes(audit):
            ratio = _ratio(audit, grouping, group, scope)
            if scope:
                passed = rate_cell(audit.find("positive_rate", None, grouping.name, group, scope))
                part = _part_cell(audit.find("stage_part", None, grouping.name, group, scope))
                rows.append([with_reference(grouping, group), stage, passed, cell(ratio), part])
            elif ratio:
                count = ratio.number("count")
                rows.append([group, stage, "" if count is None else f"{count:,} of {ratio.n:,}", cell(ratio), ""])
    name = audit.words.column(grouping.name)
    columns = [Column(name), Column("Stage"), Column("Passed, of those who reached it", "share")]
    columns += [Column(f"Ratio to {grouping.reference}", "ratio"), Column("Part in the overall ratio", "share")]
    caption = (
        "A stage's part is its share of the logarithm of the overall ratio, and is negative where it works against the "
        "others. It is given only where that ratio clearly differs from 1."
    )
    return Grid(f"The funnel, by {name}", columns, rows, caption, attribute=grouping.name)


def _out_of_order(audit: Audit) -> list[Block]:
    sentences: list[str] = []
    for stage in audit.plan.stages:
        size = audit.find("stage_size", scope={STAGE: stage.name})
        skipped, undecided = (int(extra_number(size, key) or 0) for key in ("skipped", "undecided"))
        sentences += irregularities(stage.name, skipped, undecided, bool(stage.counts))
    return [Paragraph(" ".join(sentences), quiet=True)] if sentences else []


def stage_blocks(audit: Audit, name: str) -> list[Block]:
    if not audit.select("funnel_ratio", attribute=name):
        return []
    grouping = audit.grouping(name)
    return [*noting_unknown(audit, grouping, [_chart(audit, grouping), _grid(audit, grouping)]), *_out_of_order(audit)]


STAGES = Section(
    key="stages",
    title="Stages",
    page="breakdown",
    metrics=("stage_size", "funnel_ratio", "stage_part"),
    build=partial(for_each_attribute, build=stage_blocks),
)
SECTIONS = (STAGES,)
