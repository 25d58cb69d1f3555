"""Data beyond memory, reduced by its own engine to a small table that gives the same group measures."""

from __future__ import annotations

from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from fairdash.data.capacity import MEGABYTE
from fairdash.data.columns.dates import holds_dates
from fairdash.data.preparing.funnel import EVERY_STAGE, with_overall_decision
from fairdash.data.preparing.steps import columns_by_role, needs_whole_file
from fairdash.data.table import Table
from fairdash.errors import InputError
from fairdash.plan import Plan
from fairdash.plan.keys import WHOLE_ROW
from fairdash.plan.preparation import Condition
from fairdash.progress import Progress, part_of

if TYPE_CHECKING:
    from fairdash.data.beyond_memory.backends import Engine

LARGE_ROWS = 5_000_000
LARGE_BYTES = 768 * MEGABYTE
MOST_DISTINCT_NUMBERS = 2_000
"""A column with more than this among its first rows is taken to be continuous."""
UNREAD_ROLES = {"feature", "identifier", "column with missing values"}
"""No measure that runs on counts reads a column for these."""


def group_in_engine(source: object, plan: Plan, progress: Progress, *, always: bool = False) -> Table | None:
    """Group a Spark DataFrame, or a large CSV or Parquet file, by the plan's columns.

    Gives None for data that is better read whole. `always` groups a file whatever its size.
    """
    engine = _engine_for(source, plan, always)
    if engine is None:
        return None
    plan = with_overall_decision(plan)
    copies = ["clusters of rows that are exact copies"] if plan.cluster == WHOLE_ROW else []
    if asked := needs_whole_file(plan) + copies:
        raise InputError(
            f"Data that is counted without being loaded cannot have {' or '.join(asked)}. "
            "Prepare the table where it lies, or audit a file that is small enough to load."
        )
    return _group(engine, plan, progress)


def _engine_for(source: object, plan: Plan, always: bool) -> Engine | None:
    if type(source).__module__.startswith("pyspark.sql"):
        from fairdash.data.beyond_memory.backends import Spark

        return Spark(source, plan.file)
    if not isinstance(source, str | PathLike):
        return None
    if not always and (not Path(source).is_file() or Path(source).stat().st_size < MEGABYTE):
        return None
    if find_spec("duckdb") is None:
        if always:
            raise InputError("Grouping a file needs DuckDB. Install fairdash with its “duckdb” extra.")
        return None
    from fairdash.data.reading.streams import open_stream

    stream = open_stream(Path(source), plan.file)
    if stream is None or not (always or stream.rows > LARGE_ROWS or stream.unpacked_size > LARGE_BYTES):
        return None
    from fairdash.data.beyond_memory.backends import DuckDb

    return DuckDb(stream)


def _take_the_plans_spelling(engine: Engine, plan: Plan) -> None:
    heading = Table(pd.DataFrame(columns=engine.names), "", detected=engine.detected)
    named = [(column, role) for column, role in columns_by_role(plan) if column != EVERY_STAGE]
    spellings = {heading.column_like(column): column for column, _ in named}
    engine.names = [spellings.get(name, name) for name in engine.names]
    heading = Table(pd.DataFrame(columns=engine.names), "", detected=engine.detected)
    for column, role in named:
        heading.require(column, role)


def _read_only_as_dates(sample: Table, plan: Plan) -> list[str]:
    ranges = [name for name, wanted in plan.filter.items() if isinstance(wanted, Condition) and not wanted.exclude]
    dating = {(name, "row filter") for name in ranges} | set(plan.segments.columns_used() if plan.segments else ())
    otherwise = {name for name, role in set(columns_by_role(plan)) - dating if role not in UNREAD_ROLES}
    return [name for name in sample.columns if name not in otherwise and holds_dates(sample, name)]


def _group(engine: Engine, plan: Plan, progress: Progress) -> Table:
    from fairdash.data.beyond_memory.backends import ByDay, TooManyCombinationsError
    from fairdash.data.beyond_memory.coarsening import can_coarsen, exact_binning
    from fairdash.data.beyond_memory.group_by import group_by

    _take_the_plans_spelling(engine, plan)
    roles = [(column, role) for column, role in columns_by_role(plan) if column != EVERY_STAGE]
    columns = list(dict.fromkeys(column for column, role in roles if role not in UNREAD_ROLES))
    sample = Table(engine.sample(columns), "", detected=engine.detected)
    engine = ByDay(engine, _read_only_as_dates(sample, plan))
    numeric = [name for name in columns if can_coarsen(sample, plan, name)]

    def coarsening(names: list[str]) -> Table:
        steps = len(names) + 1
        binnings = {
            name: exact_binning(engine, sample, plan, name, part_of(progress, step, steps))
            for step, name in enumerate(names)
        }
        grouped = group_by(engine, columns, binnings, part_of(progress, steps - 1, steps))
        frame = grouped.lowest
        # Features are left out of the grouping, but the plan may still name them.
        frame[[column for column in dict(roles) if column not in columns]] = ""
        table = engine.to_table(frame)
        table.repeats, table.coarsened, table.moments = grouped.repeats, frozenset(names), grouped.moments
        table.notes += (
            f"All {grouped.repeats.sum():,} rows were counted in groups, without being loaded. "
            "Group measures are exact; measures that need each person's row are skipped.",
        )
        if plan.segments and plan.score and plan.score.column in names:
            table.notes += ("Scores were counted in bands, so segments have means but no scoring rates.",)
        return table

    continuous = [name for name in numeric if len(sample.levels(name).labels) > MOST_DISTINCT_NUMBERS]
    try:
        return coarsening(continuous)
    except TooManyCombinationsError:
        if continuous == numeric:
            raise
        return coarsening(numeric)
