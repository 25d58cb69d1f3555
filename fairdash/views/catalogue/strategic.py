"""Each group's errors before and after people move their scores."""

from __future__ import annotations

from collections.abc import Sequence

from fairdash.audit import Audit
from fairdash.formatting import format_estimate, format_value
from fairdash.metrics.base import Result
from fairdash.metrics.catalogue.strategic import ASSUMPTION, FORMS, KEY
from fairdash.views.blocks import Block, Cell, Column, Grid, Notice, Paragraph
from fairdash.views.group_figures import rows_by_group
from fairdash.views.section import Section
from fairdash.views.tables import cell, small_note

_IN_ORDER = ("unmoved", "at_cutoff", "best_cutoff")


def _blocks(audit: Audit, names: Sequence[str]) -> list[Block]:
    blocks = [block for name in names for block in _for_attribute(audit, name)]
    return [*blocks, Notice(ASSUMPTION)] if any(isinstance(block, Grid) for block in blocks) else blocks


def _for_attribute(audit: Audit, name: str) -> list[Block]:
    unmoved, moved, best = (audit.find(KEY, form, name) for form in _IN_ORDER)
    if moved is None:
        return []
    if unmoved is None or best is None or None in (unmoved.value, moved.value, best.value):
        return [Paragraph(f"{name}: {moved.note}", quiet=True)]
    by_form = [rows_by_group(audit, KEY, name, form) for form in _IN_ORDER]
    rows: list[list[Cell]] = [
        [group, row.n, row.number("reach"), *(cell(of[group], small_note(row)) for of in by_form)]
        for group, row in by_form[0].items()
    ]
    columns = [Column("Group"), Column("People", "people"), Column("Can move by", "number")]
    columns += [Column(FORMS[form], "share") for form in _IN_ORDER]
    caption = (
        "The share of decisions that differ from what really happened, with its 95% interval. The best cutoff was "
        "chosen on these same people, so it would do a little worse on others. Small groups do not choose it."
    )
    return [
        Paragraph(_sentence(name, unmoved, moved, best)),
        Grid(f"Error rates by {name}", columns, rows, caption, attribute=name),
    ]


def _sentence(name: str, unmoved: Result, moved: Result, best: Result) -> str:
    figure = format_estimate(moved.value, moved.low, moved.high, "share")
    opening = (
        f"By {name}, once people move their scores the highest error rate is {figure}, for "
        f"“{moved.extra['highest']}”. If nobody moves, the highest is {format_value(unmoved.value, 'share')}."
    )
    if best.extra["cutoff"] == moved.extra["cutoff"]:
        return f"{opening} No other cutoff would lower it."
    return (
        f"{opening} With people moving, a cutoff of {best.extra['cutoff']:.10g} in place of "
        f"{moved.extra['cutoff']:.10g} would bring it to {format_value(best.value, 'share')}."
    )


STRATEGIC = Section(
    key="strategic", title="If people move their scores", page="all_measures", metrics=(KEY,), build=_blocks
)
SECTIONS = (STRATEGIC,)
