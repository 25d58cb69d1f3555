"""What really happened to each group at the same score, and who would be selected by the outcomes instead."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from fairdash.audit import Audit
from fairdash.charts.spec import Axis, Curve, Lines
from fairdash.comparisons import comparison_of
from fairdash.data.roles.amounts import outcome_roles
from fairdash.data.summary import Grouping
from fairdash.findings.like_with_like.outcomes import chosen_words
from fairdash.formatting import capitalised, people
from fairdash.plan import LabelRole
from fairdash.plan.quantities import outcome_quantity
from fairdash.views.blocks import Aside, Block, Cell, Column, Grid
from fairdash.views.charting import figures_of, groups_drawn_note
from fairdash.views.group_figures import listed_groups, noting_unknown, rows_by_group, with_reference
from fairdash.views.section import Section, by_attribute
from fairdash.views.tables import counted_cell, extra_cell

CAVEAT = (
    "An outcome can itself be biased, as cost is where a group gets less care for the same need, and one group can "
    "read higher at the same score merely because the score is noisy and the group is higher overall."
)


def _gaps(audit: Audit, grouping: Grouping, roles: Sequence[LabelRole]) -> list[Block]:
    plan = audit.plan
    gaps = [rows_by_group(audit, "outcome_at_equal_score", grouping.name, role.column) for role in roles]
    if not any(gaps):
        return []
    groups = dict.fromkeys(group for rows in gaps for group in listed_groups(grouping, rows))
    table: list[list[Cell]] = [[group, *(counted_cell(rows.get(group)) for rows in gaps)] for group in groups]
    columns = [Column("Group")]
    caption = f"Each group's outcome less that of “{grouping.reference}” at the same score, with 95% intervals."
    for role, rows in zip(roles, gaps, strict=True):
        name = audit.words.column(role.column)
        columns.append(Column(name, outcome_quantity(plan, role).gap_unit))
        if found := next(filter(None, (comparison_of(audit, row) for row in rows.values())), None):
            side = "Below" if found.quantity.high_is_good else "Above"
            caption += f" {side} 0 in {name}, the score works against the group."
    return [
        Grid(
            f"Outcome at equal score, by {audit.words.column(grouping.name)}",
            columns,
            table,
            caption,
            attribute=grouping.name,
        )
    ]


def _curves(audit: Audit, grouping: Grouping, role: LabelRole) -> list[Block]:
    points, plan = audit.detail("outcome_curves", grouping.name), audit.plan
    if points is None or points.empty:
        return []
    points = points[points["outcome"] == role.column].dropna(subset=["rank", "value", "n"])
    points = points[points["n"] >= min(plan.min_group_size, 10)]
    curves = []
    for style, group in enumerate(grouping.groups):
        if len(own := points[points["group"] == group]) > 1:
            value, low, high = (figures_of(own[part]) for part in ("value", "low", "high"))
            curves.append(Curve(group, own["rank"].tolist(), value, low, high, points=True, style=style))
    if len(curves) < 2:
        return []
    label = capitalised(outcome_quantity(plan, role).noun.removeprefix("the "))
    chart = Lines(
        title=f"{label} along the score, by {audit.words.column(grouping.name)}",
        caption="If the score meant the same for every group, the lines would lie together. Shading is the 95% "
        f"interval.{groups_drawn_note(grouping, len(curves))}",
        sample=people(points["n"].sum()),
        curves=curves,
        x=Axis("Share of people with a lower score", "share", low=0, high=1),
        y=Axis(label, "amount" if role.kind == "numeric" else "share"),
        attribute=grouping.name,
    )
    return [chart]


def _selected(audit: Audit, grouping: Grouping, roles: Sequence[LabelRole]) -> list[Block]:
    said = audit.words
    by_outcome = {
        role.column: rows_by_group(audit, "selected_by_outcome", grouping.name, role.column) for role in roles
    }
    ranked = {column: rows for column, rows in by_outcome.items() if rows}
    if not ranked:
        return []
    # An outcome that some people lack ranks only the others, and so has a starting point of its own.
    baselines = {
        column: [extra_cell(row, "make_up_as_it_is") for row in rows.values()] for column, rows in ranked.items()
    }
    is_shared = len({tuple(baseline) for baseline in baselines.values()}) == 1
    shown: list[tuple[str, str, str]] = []
    for column in ranked:
        if not shown or not is_shared:
            among = "" if is_shared else f", where {said.column(column)} is known"
            shown.append((f"As it is{among}", column, "make_up_as_it_is"))
        shown.append((f"Ranked by {said.column(column)}", column, "make_up"))
    table: list[list[Cell]] = [
        [with_reference(grouping, group), *(extra_cell(ranked[column].get(group), key) for _, column, key in shown)]
        for group in listed_groups(grouping, next(iter(ranked.values())))
    ]
    columns = [Column("Group"), *(Column(label, "share") for label, _, _ in shown)]
    caption = f"Each group's share of {chosen_words(audit.plan)}, and of as many people taken by what really happened."
    return [
        Grid(
            f"Who would be {said.positive} by each outcome, by {said.column(grouping.name)}",
            columns,
            table,
            caption,
            attribute=grouping.name,
        )
    ]


def outcome_blocks(audit: Audit, name: str) -> list[Block]:
    grouping, roles = audit.grouping(name), outcome_roles(audit.plan)
    curves = [chart for role in roles for chart in _curves(audit, grouping, role)]
    selected = _selected(audit, grouping, roles)
    shown, folded = ([], curves) if grouping.parts else (curves[:2], curves[2:])
    tables = _gaps(audit, grouping, roles)
    if any(role.kind == "numeric" for role in roles) and not grouping.parts:
        tables += selected
    else:
        folded = [*folded, *selected]
    more: list[Block] = [Aside("More on the outcomes", folded)] if folded else []
    return noting_unknown(audit, grouping, [*shown, *tables, *more])


OUTCOMES = Section(
    key="outcomes",
    title="Outcome at equal score",
    page="like_with_like",
    metrics=("outcome_at_equal_score", "selected_by_outcome"),
    build=partial(by_attribute, build=outcome_blocks, caveat=CAVEAT),
)
SECTIONS = (OUTCOMES,)
