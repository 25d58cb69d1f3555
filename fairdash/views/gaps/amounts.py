"""Scores, prices and pay in their own unit: overall, and within strata."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from fairdash.audit import Audit
from fairdash.charts.spec import Axis, Curve, Dots, Lines
from fairdash.comparisons.like_with_like import strata_words
from fairdash.data.roles.amounts import score_is_the_result
from fairdash.data.summary import Grouping
from fairdash.formatting import Unit, people
from fairdash.metrics.base import Result
from fairdash.plan import Plan
from fairdash.plan.quantities import score_quantity
from fairdash.plan.wording import words
from fairdash.views.blocks import Aside, Block, Bullets, Cell, Column, Grid
from fairdash.views.charting import figures_of, keep_largest, series_by_group
from fairdash.views.group_figures import count_groups, listed_groups, noting_unknown, rows_by_group, with_reference
from fairdash.views.section import Section, by_attribute
from fairdash.views.tables import cell, counted_cell, extra_cell, or_blank, without_empty_columns

_MOST_STRATA = 10
_MOST_NOTES = 10


def score_name(plan: Plan) -> str:
    assert plan.score is not None
    return words(plan).column(plan.score.column)


def table_unit(plan: Plan) -> Unit:
    """A currency sign is short enough for every cell. Words are said once, by `in_unit`."""
    unit = score_quantity(plan).unit
    return unit if isinstance(unit, str) or unit.is_sign else "amount"


def in_unit(plan: Plan) -> str:
    """The sentence that tells how to read a table of amounts."""
    assert plan.score is not None
    named = f"Amounts are in {plan.score.unit}. " if plan.score.unit and table_unit(plan) == "amount" else ""
    return f"{named}Higher is {'better' if score_quantity(plan).high_is_good else 'worse'} for the person."


def _notes_on(rows: Sequence[Result]) -> list[Block]:
    notes = [f"“{row.group}”: {row.note}" for row in rows if row.note and row.value is not None]
    return [Bullets(notes[:_MOST_NOTES])] if notes else []


def _table(audit: Audit, grouping: Grouping) -> Grid:
    plan, name, unit = audit.plan, grouping.name, table_unit(audit.plan)
    means, gaps = (rows_by_group(audit, metric, name) for metric in ("mean_score", "score_difference"))
    of_means, of_medians = (rows_by_group(audit, "percent_of_reference", name, form) for form in ("mean", "median"))
    rows: list[list[Cell]] = [
        [
            with_reference(grouping, group),
            counted_cell(means.get(group)),
            extra_cell(means.get(group), "median"),
            *(cell(figures.get(group)) for figures in (gaps, of_means, of_medians)),
            or_blank(gaps[group].p) if group in gaps else "",
        ]
        for group in listed_groups(grouping, means or gaps)
    ]
    columns = [Column("Group"), Column("Mean", unit), Column("Median", unit), Column("Gap in means", unit)]
    columns += [Column("In per cent", "share"), Column("Medians, in per cent", "share"), Column("p-value", "p")]
    caption = f"Gaps are from “{grouping.reference}”, with 95% intervals. {in_unit(plan)}"
    title = f"Average {score_name(plan)}, by {audit.words.column(name)}"
    return without_empty_columns(Grid(title, columns, rows, caption, attribute=grouping.name))


def _distributions(audit: Audit, grouping: Grouping) -> list[Block]:
    bins, plan = audit.detail("score_distribution", grouping.name), audit.plan
    if bins is None or bins.empty or (bins := bins.dropna(subset=["group", "score"]))["score"].nunique() < 2:
        return []
    curves = [
        Curve(str(group), own["score"].tolist(), figures_of(own["share"]), step="middle", style=style)
        for style, group in enumerate(grouping.groups)
        if not (own := bins[bins["group"] == group]).empty
    ]
    caption = "The steps at either end take in anyone beyond them."
    if len(curves) < count_groups(grouping):
        caption += " Only the largest groups are drawn."
    chart = Lines(
        title=f"How {score_name(plan)} is spread, by {audit.words.column(grouping.name)}",
        caption=caption,
        sample=people(bins["n"].sum()),
        curves=curves,
        x=Axis(score_name(plan), score_quantity(plan).unit),
        y=Axis("Share of the group", "share", low=0),
        attribute=grouping.name,
    )
    return [chart]


def amount_blocks(audit: Audit, name: str) -> list[Block]:
    if not (audit.select("mean_score", None, name) or audit.select("score_difference", None, name)):
        return []
    grouping = audit.grouping(name)
    table, drawn = _table(audit, grouping), _distributions(audit, grouping)
    return noting_unknown(audit, grouping, _drawn_first(audit, grouping, drawn, [table], "The distributions"))


def _drawn_first(audit: Audit, grouping: Grouping, drawn: list[Block], rest: list[Block], title: str) -> list[Block]:
    """A score that is only a step to a decision, or an intersection's many groups, are drawn in an aside."""
    if drawn and (grouping.parts or not score_is_the_result(audit.plan)):
        return [*rest, Aside(title, drawn)]
    return [*drawn, *rest]


def _strata_table(audit: Audit, grouping: Grouping) -> Grid:
    plan, unit = audit.plan, table_unit(audit.plan)
    overall, within = (
        rows_by_group(audit, metric, grouping.name) for metric in ("score_difference", "stratified_score_difference")
    )
    rows: list[list[Cell]] = [
        [
            group,
            cell(overall.get(group)),
            counted_cell(within[group]),
            or_blank(within[group].p),
            extra_cell(within[group], "p_same_in_strata"),
        ]
        for group in listed_groups(grouping, within)
    ]
    columns = [Column("Group"), Column("Overall gap", unit), Column("Like with like", unit)]
    columns += [Column("p-value", "p"), Column("Same in all strata? (p)", "p")]
    caption = (
        f"Gaps are from “{grouping.reference}”, with 95% intervals. {in_unit(plan)} A last column under 0.05 means "
        "that the gap differs between strata."
    )
    title = f"Gap in {score_name(plan)} within {strata_words(audit)}, by {audit.words.column(grouping.name)}"
    return without_empty_columns(Grid(title, columns, rows, caption, attribute=grouping.name))


def _strata_chart(audit: Audit, grouping: Grouping) -> list[Block]:
    cells, plan = audit.detail("score_strata", grouping.name), audit.plan
    if cells is None or cells.empty or (cells := cells.dropna(subset=["value", "n"])).empty:
        return []
    sizes = keep_largest(cells.groupby("stratum", sort=False)["n"].sum().astype(int), _MOST_STRATA)
    strata = list(sizes.index)
    chart = Dots(
        title=f"Average {score_name(plan)} within {strata_words(audit)}, by {audit.words.column(grouping.name)}",
        caption="Dots within one row compare like with like, and lines are 95% intervals. Only the largest groups and "
        "strata are drawn.",
        sample=people(sizes.sum()),
        categories=strata,
        series=series_by_group(grouping, cells, "stratum", strata, small_under=plan.min_group_size),
        x=Axis(f"Average {score_name(plan)}", score_quantity(plan).unit),
        category_label=strata_words(audit),
        absent="no figure",
        attribute=grouping.name,
    )
    return [chart]


def strata_amount_blocks(audit: Audit, name: str) -> list[Block]:
    if not (rows := audit.select("stratified_score_difference", None, name)):
        return []
    grouping = audit.grouping(name)
    drawn, rest = _strata_chart(audit, grouping), [_strata_table(audit, grouping), *_notes_on(rows)]
    return noting_unknown(audit, grouping, _drawn_first(audit, grouping, drawn, rest, "The averages in each stratum"))


AMOUNTS = Section(
    key="amounts",
    title="Average scores and amounts",
    page="like_with_like",
    metrics=("score_difference", "mean_score", "percent_of_reference"),
    build=partial(by_attribute, build=amount_blocks),
)
AMOUNTS_IN_STRATA = Section(
    key="amounts_in_strata",
    title="Scores and amounts within strata",
    page="like_with_like",
    metrics=("stratified_score_difference", "stratum_score_difference"),
    build=partial(by_attribute, build=strata_amount_blocks),
)
SECTIONS = (AMOUNTS, AMOUNTS_IN_STRATA)
