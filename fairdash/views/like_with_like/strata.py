"""Groups compared like with like, and a warning where pooling misleads."""

from __future__ import annotations

from functools import partial

import pandas as pd

from fairdash.audit import Audit
from fairdash.charts.spec import Axis, Dots
from fairdash.comparisons import comparison_of
from fairdash.comparisons.like_with_like import strata_words
from fairdash.comparisons.reading import ratio_from
from fairdash.data.summary import Grouping
from fairdash.formatting import format_value, people
from fairdash.metrics.base import Result
from fairdash.metrics.like_with_like.regressions import MOST_STRATA_KEPT
from fairdash.metrics.like_with_like.strata import FEWEST_COMPARED
from fairdash.metrics.sizes import LARGE_GAP
from fairdash.plan.quantities import decision_quantity
from fairdash.views.blocks import Aside, Block, Bullets, Cell, Column, Estimate, Grid, Notice, Paragraph
from fairdash.views.charting import MOST_CHARTED, keep_largest, largest_groups, series_by_group
from fairdash.views.group_figures import (
    Rows,
    estimate_words,
    extra_number,
    is_significant,
    is_small,
    listed_groups,
    rows_by_group,
    unknown_words,
)
from fairdash.views.section import Section, by_attribute
from fairdash.views.tables import cell, or_blank

_MOST_ANSWERS = 6
_MOST_STRATA = 10
CAVEAT = (
    "Whether the strata are a legitimate reason for treating people differently is a judgement that the data cannot "
    "make. A gap that they explain may still be a gap in access to the better strata."
)


def _compared(row: Result) -> str:
    """How many of the group had anyone to be compared with."""
    decided = row.number("decided")
    return f"{row.n or 0:,} of {people(decided)}" if decided and decided != row.n else people(row.n or 0)


def _p_same_in_strata(audit: Audit, row: Result) -> float | None:
    """Results of formats 1 and 2 hold it beside the odds ratio alone."""
    odds = audit.find("stratified_odds_ratio", None, row.attribute, row.group)
    return (row if "p_breslow_day" in row.extra else odds or row).number("p_breslow_day")


def _answer(audit: Audit, grouping: Grouping, row: Result) -> str:
    """The figures and their limits. Whether they amount to a gap is for the findings to say."""
    decided = row.number("decided")
    found = comparison_of(audit, row)
    if not (found and found.gap):
        return f"The gap for “{row.group}” has no interval."
    sentences = [
        f"The share {audit.words.positive} in “{row.group}” less that in “{grouping.reference}” is "
        f"{estimate_words(found.gap)}, comparing {_compared(row)}."
    ]
    if decided and (row.n or 0) < FEWEST_COMPARED * decided:
        sentences.append("Most of the group have nobody to be compared with, so this cannot speak for them.")
    if is_significant(_p_same_in_strata(audit, row)):
        sentences += ["The gap differs between strata, so this average does not describe them all."]
        sentences += _extreme_strata(audit, row)
    return " ".join(sentences)


def _extreme_strata(audit: Audit, row: Result) -> list[str]:
    rows = [audit.find("stratum_difference", form, row.attribute, row.group) for form in ("behind", "ahead")]
    compared = (comparison_of(audit, one) for one in rows)
    return [
        f"In “{one.row.extra['stratum']}” it is {estimate_words(one.gap)}."
        for one in compared
        if one and one.gap and one.gap.excludes_zero
    ]


def _gap_cell(audit: Audit, row: Result | None) -> Cell:
    found = comparison_of(audit, row)
    if found and found.gap:
        return Estimate(*found.gap, _compared(found.row) + (", small group" if found.is_of_few else ""))
    return cell(row) if row is None or row.value is None else "no interval"


def _odds_cell(audit: Audit, row: Result | None) -> Cell:
    """The figure is saved for the favourable decision, and shown for the positive one."""
    if row is None or row.value is None or decision_quantity(audit.plan).high_is_good:
        return cell(row)
    if not row.value:
        return Estimate(None, note="Nothing can be divided by a rate of 0.")
    odds = ratio_from(row.value, row.low, row.high)
    return Estimate(*odds.inverted()) if odds else 1 / row.value


def _warning(audit: Audit, grouping: Grouping, row: Result) -> Notice:
    pooled, strata = row.number("pooled") or 0, strata_words(audit)
    overall = (
        f"Overall, “{row.group}” fares {format_value(abs(pooled), 'points')} {'worse' if pooled < 0 else 'better'} "
        f"than “{grouping.reference}”"
    )
    if row.extra["pooling"] == "hides":
        return Notice(f"Pooling hides a gap. {overall}, which understates the gap within {strata}.", "warning")
    is_reversed = row.extra["pooling"] == "reverses" and is_significant(row.p)
    return Notice(
        f"Pooling misleads here. {overall}, but within {strata} that gap {'reverses' if is_reversed else 'fades'} on "
        f"average. The overall figure reflects how the groups are spread over {strata} (Simpson's paradox).",
        "warning",
    )


def _pooling_matters(row: Result) -> bool:
    """A result of format 1 also marks gaps that are merely unresolved, whose interval still holds much of the gap."""
    pooled = row.number("pooled")
    if not row.extra.get("pooling") or pooled is None or row.low is None or row.high is None:
        return False
    most_that_remains = row.high if pooled > 0 else -row.low
    return row.extra["pooling"] == "hides" or most_that_remains <= LARGE_GAP


def _cells(audit: Audit, name: str) -> pd.DataFrame:
    """Each group's rate of positive decisions in each stratum kept. A result of format 1 holds counts alone."""
    cells = audit.detail("strata", name)
    if cells is None or cells.empty:
        return pd.DataFrame()
    cells = cells.dropna(subset=["count", "n"]).astype({"count": int, "n": int})
    if "rate" not in cells:
        cells = cells.assign(rate=cells["count"] / cells["n"], low=float("nan"), high=float("nan"))
    if audit.plan.positive_is == "favourable":
        return cells
    return cells.assign(
        count=cells["n"] - cells["count"], rate=1 - cells["rate"], low=1 - cells["high"], high=1 - cells["low"]
    )


def _chart(audit: Audit, grouping: Grouping, cells: pd.DataFrame) -> Dots:
    plan, sizes = audit.plan, cells.groupby("stratum", sort=False)["n"].sum()
    strata = list(keep_largest(sizes, _MOST_STRATA).index)
    groups = largest_groups(grouping, MOST_CHARTED)
    rates = cells.rename(columns={"rate": "value"})
    series = series_by_group(grouping, rates, "stratum", strata, groups=groups, small_under=plan.min_group_size)
    caption = f"Lines are 95% intervals, and hollow dots rest on fewer than {plan.min_group_size} people."
    if len(groups) < len(grouping.groups):
        caption += f" Only the reference and the {len(groups) - 1} largest other groups are drawn."
    if len(strata) < len(sizes):
        caption += f" Only the {len(strata)} largest strata are drawn."
    label = f"Share {audit.words.positive}"
    return Dots(
        title=f"{label}, by {audit.words.column(grouping.name)} within {strata_words(audit)}",
        caption=caption,
        sample=people(int(cells.loc[cells["group"].isin(groups) & cells["stratum"].isin(strata), "n"].sum())),
        categories=strata,
        series=series,
        x=Axis(label, "share", low=0),
        category_label=strata_words(audit),
        attribute=grouping.name,
    )


def _table(audit: Audit, grouping: Grouping, differences: Rows, odds: Rows) -> Grid:
    """Every column is of the positive decision, so that all point the same way."""
    is_favourable = audit.plan.positive_is == "favourable"
    table: list[list[Cell]] = []
    for group in listed_groups(grouping, differences or odds):
        row, ratio = differences.get(group), odds.get(group)
        pooled = extra_number(row, "pooled")
        overall = or_blank(pooled if is_favourable or pooled is None else -pooled)
        tested = row or odds[group]
        tests = [or_blank(p) for p in (tested.p, extra_number(tested, "p_holm"), _p_same_in_strata(audit, tested))]
        table.append([group, overall, _gap_cell(audit, row), _odds_cell(audit, ratio), *tests])
    columns = [Column("Group"), Column("Overall difference", "points"), Column("Like with like", "points")]
    columns += [Column("Odds ratio", "ratio"), Column("p-value", "p"), Column("Adjusted p", "p")]
    columns += [Column("Same in all strata? (p)", "p")]
    name = audit.words.column(grouping.name)
    caption = (
        f"The differences and the odds ratio (Mantel-Haenszel) are of being {audit.words.positive}. A last "
        f"column under 0.05 (Breslow-Day) means that the gap differs between strata. {unknown_words(audit, grouping)}"
    )
    title = f"Each group of {name} against “{grouping.reference}”, within {strata_words(audit)}"
    return Grid(title, columns, table, caption.strip(), attribute=grouping.name)


def _largest_gap(row: Result) -> str:
    if row.value is None:
        return str(row.note)
    return (
        "The largest like-with-like gap from the reference group (conditional statistical parity) is "
        f"{format_value(row.value, 'points')}; chance alone gives up to "
        f"{format_value(row.number('chance'), 'points')}. {row.note or ''}"
    ).strip()


def _counts(audit: Audit, grouping: Grouping, cells: pd.DataFrame) -> Grid:
    table = [
        [line["stratum"], line["group"], line["n"], line["count"], Estimate(line["rate"], line["low"], line["high"])]
        for line in cells.to_dict("records")
    ]
    columns = [Column(strata_words(audit)), Column("Group"), Column("People", "people")]
    columns += [Column(f"Number {audit.words.positive}", "people"), Column("Share", "share")]
    title = f"Counts by {audit.words.column(grouping.name)} within {strata_words(audit)}"
    return Grid(title, columns, table, f"At most the {MOST_STRATA_KEPT} largest strata.", attribute=grouping.name)


def strata_blocks(audit: Audit, name: str, *, with_counts: bool = False) -> list[Block]:
    grouping, cells = audit.grouping(name), _cells(audit, name)
    differences, odds = (rows_by_group(audit, f"stratified_{figure}", name) for figure in ("difference", "odds_ratio"))
    defined = sorted((row for row in differences.values() if row.value is not None), key=lambda row: -(row.n or 0))
    significant = [row for row in defined if is_significant(row.p)]
    others = [row for row in defined if row not in significant and not is_small(row)]
    told = (significant + others or defined)[:_MOST_ANSWERS]
    blocks: list[Block] = [_chart(audit, grouping, cells)] if told and not cells.empty else []
    blocks += [_warning(audit, grouping, row) for row in told if _pooling_matters(row)]
    if told:
        opening = f"Comparing only people with the same {strata_words(audit)}:"
        blocks += [Paragraph(opening), Bullets([_answer(audit, grouping, row) for row in told])]
    if differences or odds:
        blocks.append(_table(audit, grouping, differences, odds))
    if (largest := audit.find("conditional_statistical_parity", attribute=name)) and len(grouping.groups) > 2:
        blocks.append(Paragraph(_largest_gap(largest)))
    if notes := [f"“{row.group}”: {row.note}" for row in defined if row.note]:
        blocks.append(Aside("Cautions about single groups", [Bullets(notes[:MOST_CHARTED])]))
    if with_counts and not cells.empty:
        blocks.append(Aside("The counts in each stratum", [_counts(audit, grouping, cells)]))
    return blocks


STRATA = Section(
    key="strata",
    title="Like with like",
    page="like_with_like",
    metrics=("stratified_difference", "stratified_odds_ratio", "conditional_statistical_parity", "stratum_difference"),
    build=partial(by_attribute, build=strata_blocks, caveat=CAVEAT),
)
SECTIONS = (STRATA,)
