"""Raw and adjusted gaps side by side, what each control accounts for, and how far to trust the comparison."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import accumulate

from fairdash.audit import Audit
from fairdash.charts.spec import NEUTRAL, Axis, Bars, Series
from fairdash.comparisons import comparison_of
from fairdash.comparisons.reading import quantity_of_form
from fairdash.data.roles.amounts import score_is_the_result
from fairdash.data.summary import Grouping
from fairdash.formatting import Unit, people
from fairdash.metrics.base import Result
from fairdash.plan import Plan
from fairdash.views.blocks import Aside, Block, Bullets, Cell, Column, Grid, Paragraph
from fairdash.views.gaps.amounts import in_unit, table_unit
from fairdash.views.group_figures import is_small, listed_groups, noting_unknown, rows_by_group
from fairdash.views.like_with_like.coefficients import coefficient_table, lines_of
from fairdash.views.like_with_like.control_cautions import after_controls, cautions
from fairdash.views.section import Section, by_attribute
from fairdash.views.tables import cell, counted_cell, extra_cell, extra_estimate, or_blank, without_empty_columns

_MOST_STEPS = 12
_MOST_WATERFALLS = 6
CAVEAT = (
    "Whether a control is a legitimate reason for treating people differently is a judgement that the data cannot "
    "make. What a control accounts for is not thereby justified, and what is left is not thereby discrimination."
)


def _unit(plan: Plan, form: str) -> Unit:
    return "points" if form == "decision" else table_unit(plan)


def _raw_cell(audit: Audit, row: Result) -> Cell:
    metric, form = ("rate_difference", "positive_rate") if row.form == "decision" else ("score_difference", None)
    raw = audit.find(metric, form, row.attribute, row.group)
    return cell(raw) if raw else extra_cell(row, "raw")


def _table(audit: Audit, grouping: Grouping, form: str, rows: Sequence[Result]) -> Grid:
    plan, unit = audit.plan, _unit(audit.plan, form)
    is_decision = form == "decision"
    beside = rows_by_group(
        audit, "adjusted_odds_ratio" if is_decision else "adjusted_percent_difference", grouping.name
    )

    def people_affected(row: Result) -> Cell:
        """A sample's total is not the population's, and a total of amounts would read as damages."""
        value = row.number("total")
        return round(value) if value is not None and is_decision and not plan.weight else ""

    table: list[list[Cell]] = [
        [
            str(row.group),
            _raw_cell(audit, row),
            counted_cell(row),
            "" if row.value is None else cell(beside.get(str(row.group))),
            people_affected(row),
            or_blank(row.p),
        ]
        for row in rows
    ]
    columns = [Column("Group"), Column("Raw gap", unit), Column("After controls", unit)]
    columns += [Column("Odds ratio", "ratio") if is_decision else Column("In per cent (geometric)", "share")]
    columns += [Column("People affected", "people")]
    caption = f"Gaps are from “{grouping.reference}”, with 95% intervals. " + (
        f"After controls, the gap is how much more often the group's own people are {audit.words.positive} than they "
        "would be in the reference group."
        if is_decision
        else in_unit(plan)
    )
    noun, name = quantity_of_form(plan, form).noun, audit.words.column(grouping.name)
    title = f"Gap in {noun} before and after controls, by {name}"
    return without_empty_columns(
        Grid(title, [*columns, Column("p-value", "p")], table, caption, attribute=grouping.name)
    )


def _waterfall(audit: Audit, grouping: Grouping, row: Result) -> list[Block]:
    raw, quantity = row.number("raw"), quantity_of_form(audit.plan, row.form)
    accounts = [
        line for line in lines_of(audit, "control_accounts", grouping.name, row.form) if line["group"] == row.group
    ]
    if raw is None or not accounts or any(line["accounts_for"] is None for line in accounts):
        return []
    accounts.sort(key=lambda line: -abs(line["accounts_for"]))
    steps = [
        (audit.words.column(line["control"]) + (" *" if line["predicts_group"] else ""), -line["accounts_for"])
        for line in accounts
    ]
    named = len(steps) if len(steps) <= _MOST_STEPS else _MOST_STEPS - 1
    if rest := steps[named:]:
        steps[named:] = [(f"{len(rest)} other controls", sum(change for _, change in rest))]
    names, changes = zip(*steps, strict=True)
    starts = list(accumulate(changes[:-1], initial=raw))
    blank, style = [None] * (len(steps) + 1), grouping.groups.index(str(row.group))
    caption = "Each grey bar is what one control accounts for, whatever their order, with sampling error of its own."
    if any(line["predicts_group"] for line in accounts[:named]):
        caption += f" A starred control predicts {audit.words.column(grouping.name)}, and may itself carry the bias."
    chart = Bars(
        title=f"What the controls account for: “{row.group}” against “{grouping.reference}”",
        caption=caption,
        sample=f"{people(row.n or 0)} in the group",
        categories=["Raw gap", *names, "After controls"],
        series=[
            Series("Gap", [raw, *changes, row.value], [*blank, row.low], [*blank, row.high], starts=[0, *starts, 0])
        ],
        x=Axis(f"Gap in {quantity.noun}", quantity.gap_unit),
        category_styles=[style, *[NEUTRAL] * len(steps), style],
    )
    return [chart]


def _checks(audit: Audit, form: str, rows: Sequence[Result]) -> Grid:
    unit = _unit(audit.plan, form)
    table: list[list[Cell]] = [
        [
            str(row.group),
            extra_estimate(row, "curved"),
            *(extra_cell(row, key) for key in ("over_everyone", "unmatched", "robustness", "strongest_strength")),
        ]
        for row in rows
    ]
    columns = [Column("Group"), Column("With curved controls", unit), Column("Over everyone", unit)]
    columns += [Column(label, "share") for label in ("Nobody alike", "Omitted factor needed", "Strongest control")]
    caption = (
        "The gap again, with each numeric control free to curve. "
        + ("Then averaged over everyone, and not over the group's own people. " if form == "decision" else "")
        + "“Nobody alike” is the share of the group who, by the controls, lie beyond 99% of the reference group. To "
        "explain the gap away, an omitted factor would need the share shown of what the controls leave unexplained, "
        "both in group and in result; the strongest control is on the same scale."
    )
    return without_empty_columns(Grid("Checks on the regression", columns, table, caption, attribute=rows[0].attribute))


def _form_blocks(audit: Audit, grouping: Grouping, form: str) -> list[Block]:
    by_group = rows_by_group(audit, "adjusted_difference", grouping.name, form)
    if not (rows := [by_group[group] for group in listed_groups(grouping, by_group)]):
        return []
    blocks: list[Block] = [_table(audit, grouping, form, rows)]
    if not (usable := [row for row in rows if row.p is not None and comparison_of(audit, row)]):
        return blocks
    surest = sorted(usable, key=lambda row: (is_small(row), row.p))[:_MOST_WATERFALLS]
    first, *others = (_waterfall(audit, grouping, row) for row in surest)
    folded = [chart for charts in others for chart in charts]
    if grouping.parts:
        first, folded = [], [*first, *folded]
    blocks = [*first, Paragraph(after_controls(audit, surest[0])), *blocks]
    if listed := cautions(audit, grouping, surest):
        blocks.append(Bullets([text for _, text in listed], labels=[label for label, _ in listed]))
    if folded:
        blocks.append(Aside("What the controls account for in other groups", folded))
    for_an_expert = [_checks(audit, form, usable), *coefficient_table(audit, grouping, form)]
    return [*blocks, Aside("The regression in full", for_an_expert, essential=not grouping.parts)]


def control_blocks(audit: Audit, name: str) -> list[Block]:
    grouping = audit.grouping(name)
    decisions, scores = (_form_blocks(audit, grouping, form) for form in ("decision", "score"))
    if score_is_the_result(audit.plan):
        return noting_unknown(audit, grouping, [*scores, *decisions])
    tables = [block for block in scores if isinstance(block, Grid)]
    table_alone: list[Block] = [Aside("The score itself, after controls", tables[:1], essential=True)] if tables else []
    return noting_unknown(audit, grouping, [*decisions, *table_alone])


CONTROLS = Section(
    key="controls",
    title="After controls",
    page="like_with_like",
    metrics=("adjusted_difference", "adjusted_odds_ratio", "adjusted_percent_difference"),
    build=partial(by_attribute, build=control_blocks, caveat=CAVEAT),
)
SECTIONS = (CONTROLS,)
