"""Doubts about a published table: zeros that may be withheld, and rates that may be in per cent."""

from __future__ import annotations

import re

import numpy as np

from fairdash.data.checking.questions import Answer, OpenQuestion, ask, in_a_plan
from fairdash.data.columns.filters import rows_in_filter
from fairdash.data.dataset import Dataset
from fairdash.data.roles.counts import CountColumn, shares_in
from fairdash.data.roles.design import cross_cells
from fairdash.formatting import plural

_LOWEST_THRESHOLD = 5
_FEWEST_SHOWN = 6
_PER_CENT = re.compile(r"(?i)%|per ?cent")
_PER_MANY = re.compile(r"(?i)per[ _]?(?:1[,.]?000|10+[,.]000|10{4,}|1?0*k\b|thousand|mille)")


def questions_about_counts(data: Dataset) -> list[OpenQuestion]:
    return [*_zeros(data), *_scale_of_rates(data)]


def _zeros(data: Dataset) -> list[OpenQuestion]:
    """Several zeros for the same people, in a table that shows no small count anywhere."""
    plan, table = data.plan, data.table
    if not plan.count or plan.score or table.repeats is not None:
        return []
    column = CountColumn.read(table, plan, plan.count)
    shown = column.people[column.people > 0]
    zero = (column.people == 0) & ~column.hidden & ~column.wrong
    if zero.sum() < 2 or len(shown) < _FEWEST_SHOWN or shown.min() < _LOWEST_THRESHOLD:
        return []
    zero &= rows_in_filter(table, plan)
    blocks = cross_cells(table, [name for name in plan.grouping_columns if name in table.columns])
    in_block = zero & (np.bincount(blocks, zero) >= 2)[blocks]
    if plan.strata:
        # It is ordinary for a stratum to have nobody of some group.
        in_block &= (np.bincount(blocks, column.people) > 0)[blocks]
    if not in_block.any():
        return []
    marks = [*plan.missing.get(plan.count, ()), "0"]
    return ask(
        plan,
        plan.count,
        f"Do the zeros in “{plan.count}” mean nobody, or that the count is withheld?",
        f"It has “0” in {plural(int(in_block.sum()), 'row')} that come together, first on "
        f"{table.place(int(in_block.argmax()))}, and no other count is under {shown.min():,}.",
        setting=f"If they are withheld, write {in_a_plan(plan.count, marks)} under [missing].",
        answers=[Answer("They are withheld", {"missing": {plan.count: marks}})],
        as_read="They mean nobody",
        points=["0"],
    )


def _scale_of_rates(data: Dataset) -> list[OpenQuestion]:
    """Rates whose name gives another scale than their size suggests."""
    plan, counts = data.plan, data.plan.decision_counts
    if not counts or counts.positive:
        return []
    wide, name = data.table.before_last_step, counts.column
    if wide.has_percentages(name) or name in plan.columns:
        return []
    is_per_cent = shares_in(wide, plan, name)[1]
    is_named_for_another_scale = _PER_MANY.search(name) or (_PER_CENT.search(name) and not is_per_cent)
    if not is_named_for_another_scale:
        return []
    reading = "per cent" if is_per_cent else "a share of 1"
    return ask(
        plan,
        name,
        f"Out of how many are the rates in “{name}”?",
        f"It begins with “{wide.text(name, 0)}”, and is read as {reading}, which its name does not suggest.",
        setting="To give the scale, make a column that is its ratio to that number, and use that as the rate.",
        answers=[
            Answer(
                f"Out of {scale:,}",
                {"columns": {"share": {"ratio": [name, scale]}}, "decision": {"counts": {"rate": "share"}}},
            )
            for scale in (100, 1_000, 10_000, 100_000)
        ],
        as_read=f"It is {reading}",
        points=["scale"],
    )
