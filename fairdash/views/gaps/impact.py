"""Adverse impact: ratios against four-fifths, their tests, and the same for scores."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from fairdash.audit import Audit
from fairdash.charts.spec import Axis, Mark
from fairdash.comparisons import comparison_of
from fairdash.data.summary import Grouping
from fairdash.formatting import format_p, format_value, join_words, mid_sentence, name_some, people
from fairdash.metrics.base import Result
from fairdash.metrics.withholding import is_withheld
from fairdash.plan.wording import words
from fairdash.views.blocks import Aside, Block, Cell, Column, Estimate, Grid, Paragraph
from fairdash.views.charting import group_chart
from fairdash.views.gaps.parity import P_EXPLAINED
from fairdash.views.gaps.rate_words import rate_title
from fairdash.views.group_figures import (
    Rows,
    estimate_words,
    extra_number,
    is_small,
    listed_groups,
    noting_unknown,
    rows_by_group,
    with_reference,
)
from fairdash.views.overview.answer import is_found
from fairdash.views.section import Section, by_attribute
from fairdash.views.tables import cell, extra_cell, grid_of_groups, rate_cell

_FOUR_FIFTHS = 0.8
# Above this favourable rate, a group can get the other decision twice as often and still reach four-fifths.
_NEARLY_EVERYONE = 5 / 6


def _compared_with(rows: Rows) -> str:
    return next((str(row.extra["compared_with"]) for row in rows.values() if row.extra.get("compared_with")), "")


def _listed(rows: Sequence[Result]) -> str:
    return name_some([f"“{row.group}” ({format_value(row.value, 'ratio')})" for row in sorted(rows, key=is_small)])


def _lead(audit: Audit, grouping: Grouping, ratios: Rows, rate: str) -> Paragraph:
    read = [row for row in ratios.values() if "under_four_fifths" in row.extra and row.value is not None]
    read.sort(key=lambda row: row.value or 0)
    if not read:
        reason = next((row.note for row in ratios.values() if row.value is None), "")
        return Paragraph(f"No ratio can be given. {reason}")
    is_for_decisions = rate == "favourable_rate"
    sentences = [f"“{_compared_with(ratios)}” has the highest {mid_sentence(rate_title(audit.plan, rate))}."]
    if audit.words.four_fifths and (under := [row for row in read if row.extra["under_four_fifths"]]):
        sentences += _under_four_fifths(under)
    else:
        lowest = next((row for row in read if not is_small(row)), read[0])
        sentences.append(f"The lowest ratio to it is that of {_listed([lowest])}.")
        if lower := read[: read.index(lowest)]:
            sentences.append(f"Lower still, among few people: {_listed(lower)}.")
        if is_for_decisions and not lowest.extra["under_four_fifths"] and _nearly_everyone(audit, grouping, ratios):
            sentences.append(_on_the_adverse_side(audit, grouping, lowest))
        elif audit.words.four_fifths:
            sentences.append(_none_under(audit, grouping, ratios, read))
    if (chance := read[0].number("chance")) is not None and chance < _FOUR_FIFTHS:
        floor = format_value(chance, "ratio")
        sentences.append(f"With groups of these sizes, chance alone can bring the lowest ratio down to {floor}.")
    if above := [row for row in read if (row.value or 0) > 1]:
        sentences.append(f"Higher still, but too small or too vague to be the benchmark: {_listed(above)}.")
    return Paragraph(" ".join(sentences))


def _under_four_fifths(under: Sequence[Result]) -> list[str]:
    sure = [row for row in under if row.high is not None and row.high < _FOUR_FIFTHS]
    unsure = [row for row in under if row not in sure]
    return [
        f"{opening}: {_listed(rows)}."
        for opening, rows in (
            ("Under four-fifths of it, with the whole 95% interval below that line", sure),
            ("Under four-fifths, but with an interval that reaches the line", unsure),
        )
        if rows
    ]


def _none_under(audit: Audit, grouping: Grouping, ratios: Rows, read: Sequence[Result]) -> str:
    """Whatever keeps this from being an all-clear is said in the same breath."""
    if any(map(is_withheld, ratios.values())):
        return "Some groups are withheld, and any of them may be under four-fifths."
    sizes, fewest = dict(zip(grouping.groups, grouping.sizes, strict=True)), max(audit.plan.min_group_size, 1)
    if lacking := [f"“{group}”" for group, row in ratios.items() if row.value is None and sizes[group] >= fewest]:
        return f"There is no figure for {join_words(lacking)}, which may be under four-fifths."
    if unsure := [row for row in read if row.low is None or row.low < _FOUR_FIFTHS]:
        return f"That is not under four-fifths, but the interval reaches below it for {_listed(unsure)}."
    if any(is_found(found) and found.attribute == grouping.name for found in audit.findings):
        return "That is not under four-fifths, but the findings report a gap that this rule does not show."
    return "No group is under four-fifths of it."


def _nearly_everyone(audit: Audit, grouping: Grouping, ratios: Rows) -> bool:
    highest = audit.find("favourable_rate", None, grouping.name, _compared_with(ratios))
    return highest is not None and highest.value is not None and highest.value > _NEARLY_EVERYONE


def _on_the_adverse_side(audit: Audit, grouping: Grouping, lowest: Result) -> str:
    said = audit.words
    rule = "the four-fifths rule" if said.four_fifths else "this ratio"
    caution = f"Nearly everyone is {said.favourable}, so {rule} says little"
    found = comparison_of(audit, audit.find("gap_to_best", "positive_rate", grouping.name, lowest.group))
    ratio = found and (found.other_side_ratio if found.quantity.high_is_good else found.ratio)
    if not (found and ratio):
        return f"{caution}: compare how often each group is {said.adverse}."
    own, other = (f"“{group}”" for group in found.groups)
    return f"{caution}. The share {said.adverse} in {own} is {estimate_words(ratio, 'ratio')} times that in {other}."


def _chart(audit: Audit, grouping: Grouping, ratios: Rows, title: str) -> Block:
    axis, title = Axis("Ratio to the highest group", "ratio", low=0), f"{title}, by {audit.words.column(grouping.name)}"
    if not audit.words.four_fifths:
        return group_chart(audit, grouping, ratios, title, axis)
    return group_chart(audit, grouping, ratios, title, axis, [Mark("Four-fifths", x=_FOUR_FIFTHS)], _FOUR_FIFTHS)


def _ratio_cell(audit: Audit, row: Result | None) -> Cell:
    if row and row.extra.get("under_four_fifths") and audit.words.four_fifths:
        return cell(row, "under four-fifths")
    return cell(row, "the benchmark" if row and row.group == row.extra.get("compared_with") else "")


def _shortfall_cell(row: Result | None) -> Cell:
    if row is None or row.value is None or row.value > 0:
        return cell(row, "" if row is None or (row.low or 0) > 0 else "may be none")
    return "none"


def _decision_blocks(audit: Audit, grouping: Grouping, *, with_chart: bool) -> list[Block]:
    name = grouping.name
    highest, reference = (rows_by_group(audit, "impact_ratio", name, form) for form in ("vs_highest", "vs_reference"))
    if not highest:
        return []
    rates, shortfalls = (rows_by_group(audit, metric, name) for metric in ("favourable_rate", "shortfall"))
    groups, is_one_benchmark = listed_groups(grouping, highest), _compared_with(highest) == grouping.reference
    columns: dict[Column, list[Cell]] = {Column("Group"): [with_reference(grouping, group) for group in groups]}
    for column, rows, show in (
        (Column(f"Share {audit.words.favourable}", "share"), rates, rate_cell),
        (Column("Ratio to the highest", "ratio"), highest, partial(_ratio_cell, audit)),
        (Column("Ratio to the reference", "ratio"), {} if is_one_benchmark else reference, partial(_ratio_cell, audit)),
        (Column("Shortfall in people", "people"), shortfalls, _shortfall_cell),
    ):
        if rows:
            columns[column] = [show(rows.get(group)) for group in groups]
    caption = (
        f"The shortfall is how many more would have been {audit.words.favourable} at the reference group's rate. "
        "Brackets hold the 95% interval."
    )
    benchmarks = [reference] if is_one_benchmark else [reference, highest]
    tests = [_tests(audit, grouping, rows) for rows in benchmarks if rows]
    return [
        *([_chart(audit, grouping, highest, "Impact ratio")] if with_chart else []),
        _lead(audit, grouping, highest, "favourable_rate"),
        grid_of_groups(name, f"Impact ratios, by {audit.words.column(name)}", columns, caption),
        *([Aside("Could it be chance?", tests[:1], essential=True)] if tests else []),
        *([Aside("The same tests against the highest group", tests[1:])] if tests[1:] else []),
    ]


def _deviations_cell(row: Result) -> Cell:
    if (z := row.number("z")) is None:
        return Estimate(None, note="everyone had the same decision")
    return Estimate(z, note=f"{'beyond' if abs(z) > 2 else 'within'} two; p {format_p(row.number('p_z'))}")


def _whether_one_changes_it(row: Result) -> str:
    if (to_change := row.number("decisions_to_change")) is None:
        return ""
    return "Yes" if to_change == 1 else f"No, it takes {people(to_change)}"


def _tests(audit: Audit, grouping: Grouping, ratios: Rows) -> Grid:
    other = _compared_with(ratios)
    has_rule = audit.words.four_fifths and any("decisions_to_change" in row.extra for row in ratios.values())
    table: list[list[Cell]] = []
    for group in listed_groups(grouping, ratios):
        row = ratios[group]
        if row.p is None:
            continue
        table.append([group, _deviations_cell(row), row.p, extra_cell(row, "p_holm")])
        if has_rule:
            table[-1].append(_whether_one_changes_it(row))
    columns = [Column("Group"), Column("Standard deviations", "ratio")]
    columns += [Column("p-value", "p"), Column("Adjusted p", "p")]
    columns += [Column("Would one person change the four-fifths reading?")] if has_rule else []
    caption = (
        "United States courts often ask whether a difference is beyond two standard deviations; a minus sign means "
        f"that the group does worse. {P_EXPLAINED}"
    )
    title = f"Could it be chance? Each group of {audit.words.column(grouping.name)} against “{other}”"
    return Grid(title, columns, table, caption, attribute=grouping.name)


def _score_blocks(audit: Audit, grouping: Grouping, stands_alone: bool) -> list[Block]:
    name = grouping.name
    rates = rows_by_group(audit, "scoring_rate", name)
    ratios = rows_by_group(audit, "scoring_ratio", name, "vs_highest")
    differences = rows_by_group(audit, "standardised_mean_difference", name)
    if not (rates or ratios or differences):
        return []
    table = [
        [
            with_reference(grouping, group),
            rate_cell(rates.get(group)),
            _ratio_cell(audit, ratios.get(group)),
            extra_cell(ratios.get(group), "p_holm"),
            cell(differences.get(group)),
            extra_cell(differences.get(group), "p_holm"),
        ]
        for group in listed_groups(grouping, rates or ratios or differences)
    ]
    columns = [Column("Group"), Column("Scoring rate", "share"), Column("Ratio to the highest", "ratio")]
    columns += [Column("Adjusted p of ratio", "p"), Column("Standardised difference", "ratio")]
    columns += [Column("Adjusted p of difference", "p")]
    median = extra_number(next(iter(rates.values()), None), "median")
    caption = (
        "The scoring rate is the share whose score is strictly better than the median"
        f"{'' if median is None else f' ({median:.6g})'}. The standardised difference is in standard deviations, "
        "and negative where the group fares worse than the reference."
    )
    grid = Grid(f"Scores, by {audit.words.column(grouping.name)}", columns, table, caption, attribute=grouping.name)
    if not stands_alone:
        return [Aside("The scores themselves, whatever the cutoff", [grid])]
    if not ratios:
        return [grid]
    return [_chart(audit, grouping, ratios, "Scoring ratio"), _lead(audit, grouping, ratios, "scoring_rate"), grid]


def impact_blocks(audit: Audit, name: str, *, with_chart: bool = True) -> list[Block]:
    grouping = audit.grouping(name)
    decisions = _decision_blocks(audit, grouping, with_chart=with_chart)
    scores = _score_blocks(audit, grouping, stands_alone=not decisions)
    return noting_unknown(audit, grouping, decisions + scores)


def convention(audit: Audit) -> str:
    """Where the rule that is cited comes from, if one is."""
    if not audit.words.four_fifths:
        return "A ratio is evidence, not a legal conclusion."
    return (
        "Four-fifths is a rule of thumb from the United States' Uniform Guidelines on Employee Selection Procedures. "
        "A ratio on either side of it is evidence, not a legal conclusion."
    )


def _build(audit: Audit, names: Sequence[str]) -> list[Block]:
    """A chart of the ratios would repeat that of the rates."""
    blocks = by_attribute(audit, names, partial(impact_blocks, with_chart=False))
    return [Paragraph(convention(audit), quiet=True), *blocks] if blocks else []


IMPACT = Section(
    key="adverse_impact",
    title="Adverse impact",
    page="adverse_impact",
    metrics=(
        "impact_ratio",
        "favourable_rate",
        "shortfall",
        "scoring_rate",
        "scoring_ratio",
        "standardised_mean_difference",
    ),
    build=_build,
    further_charts=lambda audit, name, _: impact_blocks(audit, name),
    suits=lambda plan: words(plan).four_fifths,
)
SECTIONS = (IMPACT,)
