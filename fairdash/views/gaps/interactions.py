"""Pairs of attributes in which one's gap depends on the other."""

from __future__ import annotations

from collections.abc import Sequence

from fairdash.audit import Audit
from fairdash.charts.spec import Axis, Dots
from fairdash.comparisons.reading import quantity_of_form
from fairdash.formatting import SIGNIFICANCE_LEVEL, format_p, format_value, people
from fairdash.metrics.base import Result
from fairdash.metrics.gaps.interactions import CELLS, KEY
from fairdash.views.blocks import Aside, Block, Cell, Column, Grid, Paragraph
from fairdash.views.charting import series_by_group
from fairdash.views.tables import estimate


def _attributes(audit: Audit, row: Result) -> tuple[str, str]:
    plain = audit.words.column
    return plain(str(row.attribute)), plain(str(row.extra["second_attribute"]))


def _chart(audit: Audit, row: Result) -> list[Block]:
    cells = audit.detail(CELLS, row.attribute)
    if cells is None:
        return []
    cells = cells[(cells["form"] == row.form) & (cells["second_attribute"] == row.extra["second_attribute"])]
    quantity, categories = quantity_of_form(audit.plan, row.form), list(dict.fromkeys(cells["second_group"]))
    first, second = _attributes(audit, row)
    chart = Dots(
        title=f"How {quantity.noun} depends on {first} and {second} together",
        caption="Lines are 95% intervals. Small combinations are not drawn.",
        sample=people(cells["n"].sum()),
        categories=categories,
        category_label=second,
        series=series_by_group(audit.grouping(str(row.attribute)), cells, "second_group", categories),
        x=Axis(quantity.noun.removeprefix("the ").capitalize(), quantity.unit),
        absent="too few",
        attribute=row.attribute,
    )
    return [chart]


def _sentence(audit: Audit, row: Result) -> Paragraph:
    quantity = quantity_of_form(audit.plan, row.form)
    first, second = _attributes(audit, row)
    own, other = (format_value(row.number(key), quantity.unit) for key in ("level", "other_level"))
    return Paragraph(
        f"The gap by {first} depends on {second}. Where {row.group}, {quantity.noun} is {own}, against {other} for "
        "everyone else."
    )


def _table(audit: Audit, rows: Sequence[Result]) -> Grid:
    lines: list[list[Cell]] = []
    for row in rows:
        quantity = quantity_of_form(audit.plan, row.form)
        gap = estimate(row, people(row.n or 0), quantity.gap_unit)
        lines.append([str(row.group), quantity.noun, gap, format_p(row.p), format_p(row.number("interaction_p"))])
    labels = ("Combination", "Gap in", "Against everyone else", "p-value", "Same gap in every group? (p)")
    caption = "A last column under 0.05 means that one attribute's gap depends on the other."
    return Grid("The combination that stands out in each pair", [*map(Column, labels)], lines, caption)


def interaction_blocks(audit: Audit, names: Sequence[str]) -> list[Block]:
    rows = [row for row in audit.select(KEY) if {row.attribute, row.extra.get("second_attribute")} <= set(names)]
    blocks: list[Block] = []
    for row in rows:
        if (p := row.number("interaction_p")) is not None and p * len(rows) <= SIGNIFICANCE_LEVEL:
            blocks += [*_chart(audit, row), _sentence(audit, row)]
    return [*blocks, Aside("Each pair of attributes", [_table(audit, rows)], essential=bool(blocks))] if rows else []
