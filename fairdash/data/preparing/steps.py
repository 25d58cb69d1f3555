"""The steps in their order: stack, join, unpivot, match names, derive, and unfold a count table."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from fairdash.data.columns.column import unknown_marks
from fairdash.data.preparing.arithmetic import is_head_count
from fairdash.data.preparing.deriving import derive
from fairdash.data.preparing.funnel import with_overall_column
from fairdash.data.preparing.further_files import further_table, release_unused
from fairdash.data.preparing.joining import join_file
from fairdash.data.preparing.stacking import stack_files
from fairdash.data.preparing.unpivoting import unpivot_table
from fairdash.data.table import Source, Table
from fairdash.errors import InputError
from fairdash.plan import Plan
from fairdash.plan.model import with_uploads
from fairdash.plan.preparation import PREPARING_KEYS
from fairdash.plan.section import sections_within
from fairdash.plan.tables import CountColumns


def prepare_table(table: Table, plan: Plan) -> Table:
    """The table that the plan makes of its files; the table itself where the plan asks for nothing.

    A table that was itself prepared is prepared afresh from its own files. While a step's result is in use anywhere,
    the same settings and files give that very object again.
    """
    release_unused(table.as_read, plan)
    table = with_columns(table.as_read, plan)
    if counts := plan.decision_counts:
        table = table.made(counts, partial(_unfold, table, counts))
    return table


def columns_to_choose_from(table: Table, draft: Mapping[str, Any], uploads: Mapping[str, bytes]) -> Table:
    """For a form: the table with every column that a half-finished set-up can already make. Never raises."""
    with suppress(InputError):
        return with_columns(table, with_uploads(Plan(**draft), uploads))
    for last in range(len(PREPARING_KEYS), 0, -1):
        with suppress(InputError):
            return with_columns(table, preparing_plan(draft, uploads, PREPARING_KEYS[:last]))
    return table


def preparing_plan(
    draft: Mapping[str, Any], uploads: Mapping[str, bytes], steps: Sequence[str] = PREPARING_KEYS
) -> Plan:
    """A plan that holds only a draft's preparation, which can be right before any role is chosen."""
    keys = {key: draft[key] for key in (*steps, "file", "missing") if draft.get(key)}
    return with_uploads(Plan(protected=["\0"], positive_is="adverse", **keys), uploads)


def needs_whole_file(plan: Plan) -> list[str]:
    """What the plan asks for that cannot be done to a file that is counted without being loaded."""
    asked = {
        "stacked files": plan.stack,
        "joined files": plan.join,
        "unpivoted columns": plan.unpivot,
        "a random sample": plan.sample,
        "derived columns": plan.columns,
        "estimated groups": plan.estimated_attributes,
        "a count table": plan.decision_counts,
    }
    return [words for words, setting in asked.items() if setting]


def columns_by_role(plan: Plan) -> list[tuple[str, str]]:
    """Every column that the plan names in the prepared table, with what it is used for."""
    named = [(column, "protected attribute") for column in plan.protected if not plan.is_estimated(column)]
    named += [(spec.column, role) for role in ("score", "decision", "outcome") if (spec := getattr(plan, role))]
    named += [(spec.column, "score of another system") for spec in plan.other_scores]
    named += [(column, "row filter") for column in plan.filter]
    return named + [use for section in sections_within(plan) for use in section.columns_used()]


def with_columns(first: Table, plan: Plan) -> Table:
    table = first
    if table.repeats is not None and (asked := needs_whole_file(plan)):
        raise InputError(f"Data that is counted without being loaded cannot have {' or '.join(asked)}.")
    if plan.stack:
        files = tuple(further_table(first, plan, stack) for stack in plan.stack)
        table = table.made((plan.stack, files), partial(stack_files, table, plan.stack, files))
    for join in plan.join:
        file = further_table(first, plan, join)
        marks = tuple(plan.missing.get(name, ()) for name in join.on)
        order = plan.file.date_order
        table = table.made((join, file, marks, order), partial(join_file, table, join, file, marks, order))
    if plan.unpivot:
        table = table.made(repr(plan.unpivot), partial(unpivot_table, table, plan.unpivot))
    sources = [name for column in plan.columns.values() for name in column.sources()]
    named = [*sources, *(name for name, _ in columns_by_role(plan))]
    if spellings := _other_spellings(table, [name for name in named if name not in plan.columns]):
        table = table.made(spellings, partial(_respell, table, dict(spellings)))
    for name, column in plan.columns.items():
        marks = tuple(unknown_marks(plan, source) for source in column.sources())
        key = (name, repr(column), marks, plan.file.date_order, is_head_count(plan, name))
        table = table.made(key, partial(derive, table, plan, name, column))
    return with_overall_column(table, plan)


def _other_spellings(table: Table, named: Sequence[str]) -> tuple[tuple[str, str], ...]:
    """The file's columns that the plan writes in another letter case, each with the plan's spelling."""
    found = {name: table.column_like(name) for name in sorted(set(named))}
    columns = list(found.values())
    return tuple((own, name) for name, own in found.items() if own and own != name and columns.count(own) == 1)


def _respell(table: Table, spellings: dict[str, str]) -> Table:
    notes = [f"The plan's “{name}” is taken to be the file's “{own}”." for own, name in spellings.items()]
    respelt = table.followed_by(table.frame.rename(columns=spellings), notes=notes)
    respelt.share_readings(table, renamed=spellings)
    return respelt


def _unfold(table: Table, counts: CountColumns) -> Table:
    """Each row twice: once for its people with the positive decision, and once for the rest."""
    for column, role in counts.columns_used():
        table.require(column, role)
    rows = np.repeat(np.arange(len(table)), 2)
    frame = table.frame.take(rows).reset_index(drop=True)
    frame[counts.column] = pd.array(np.tile(["1", "0"], len(table)), dtype="str")
    unfolded = table.followed_by(frame, rows=rows)
    for name in set(table.columns) - {counts.column}:
        unfolded.read_afresh(name, [Source(table, name, rows)], table.settings_of(name))
    return unfolded
