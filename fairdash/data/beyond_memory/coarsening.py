"""Bins for a continuous column that leave every group measure exactly as it is."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial

import narwhals as nw
import numpy as np

from fairdash.arrays import FloatArray, IntArray
from fairdash.data.beyond_memory.backends import Engine
from fairdash.data.beyond_memory.counting import UNREAD_ROLES
from fairdash.data.beyond_memory.group_by import Binning, group_by
from fairdash.data.columns.column import MOST_NUMBERS_READ_AS_CODES, read_column, unknown_marks
from fairdash.data.columns.values import match_key
from fairdash.data.preparing.funnel import EVERY_STAGE, with_overall_column
from fairdash.data.preparing.steps import columns_by_role
from fairdash.data.roles.attributes import is_numeric_attribute
from fairdash.data.rows import audited_rows
from fairdash.data.table import Table
from fairdash.plan import Plan, ScoreRole
from fairdash.progress import Progress, ignore_progress

Span = tuple[float, float]

BINS_PER_PASS = 4096
MOST_ROWS_KEPT_EXACT = 100_000

_MOST_PASSES = 8
# Scores within a rounding error of a cutoff are taken to meet it, so each of them is kept as it is.
_NEAR_CUTOFF = 1e-11
_ROLES_THAT_BANDS_SERVE = {"protected attribute", "score", "score of another system", *UNREAD_ROLES}


def _columns_that_choose_rows(plan: Plan) -> list[str]:
    named = [*plan.filter, *(role.column for role in (plan.decision, plan.outcome) if role)]
    named = [name for name in named if name != EVERY_STAGE] + [stage.column for stage in plan.stages]
    return list(dict.fromkeys(named + ([plan.count] if plan.count else [])))


def can_coarsen(sample: Table, plan: Plan, name: str) -> bool:
    if not {role for column, role in columns_by_role(plan) if column == name} <= _ROLES_THAT_BANDS_SERVE:
        return False
    distinct = len(_distinct_numbers(sample, plan, name))
    if name in plan.protected:
        return distinct > MOST_NUMBERS_READ_AS_CODES and is_numeric_attribute(sample, plan, name)
    return distinct > 1


def exact_binning(engine: Engine, sample: Table, plan: Plan, name: str, progress: Progress) -> Binning:
    """Bins that keep each number near a median or quartile to itself, and never straddle a cut-off or band edge."""
    settings, seen = plan.attribute_settings(name), _distinct_numbers(sample, plan, name)
    cutoffs = [role.cutoff for role in _score_roles(plan, name) if role.cutoff is not None]
    spans = [(point - _NEAR_CUTOFF * abs(point), point + _NEAR_CUTOFF * abs(point)) for point in cutoffs]
    spans += [(point, point) for point in (*settings.bands, *_missing_numbers(engine, plan, name))]
    shares = [0.5] if _score_roles(plan, name) else []
    if name in plan.protected:
        shares = shares if settings.bands else [0.25, 0.5, 0.75]
        # Enough numbers stay distinct for the column still to be taken for numbers, not codes.
        spans.append((float(seen[0]), float(seen[MOST_NUMBERS_READ_AS_CODES])))
    if shares:
        spans += _close_in_on_quantiles(engine, plan, name, shares, (float(seen[0]), float(seen[-1])), progress)
    return partial(_exact_within, spans)


def _score_roles(plan: Plan, name: str) -> list[ScoreRole]:
    return [role for role in (plan.score, *plan.other_scores) if role and role.column == name]


def _missing_numbers(engine: Engine, plan: Plan, name: str) -> list[float]:
    keys = (match_key(mark, engine.detected.decimal) for mark in unknown_marks(plan, name))
    return [float(key) for key in keys if re.fullmatch(r"-?\d+(\.\d+)?", key)]


def _distinct_numbers(sample: Table, plan: Plan, name: str) -> FloatArray:
    numbers = read_column(sample, plan, name).numbers()
    return np.unique(numbers[~np.isnan(numbers)])


def _exact_within(spans: Sequence[Span], number: nw.Expr) -> list[nw.Expr]:
    inside = nw.any_horizontal((number.is_between(low, high) for low, high in spans), ignore_nulls=True)
    spans_passed = nw.sum_horizontal((number > high).cast(nw.Int32) for _, high in spans)
    return [nw.when(inside).then(number), spans_passed]


def _even_bins(spans: Sequence[Span], number: nw.Expr) -> list[nw.Expr]:
    """Each span in equal bins, with one more for all that lies below it and one for all above."""
    return [
        nw.when(number < low)
        .then(-1.0)
        .otherwise(
            nw.when(number > high)
            .then(BINS_PER_PASS + 1.0)
            .otherwise(((number.clip(low, high) - low) / ((high - low) or 1.0) * BINS_PER_PASS).floor())
        )
        for low, high in spans
    ]


def _close_in_on_quantiles(
    engine: Engine, plan: Plan, name: str, shares: Sequence[float], first_guess: Span, progress: Progress
) -> list[Span]:
    """Spans that hold few rows, and are sure to hold the numbers on both sides of each quantile of the audited rows.

    With every bin's rows put at its lowest number, a quantile can only fall; put at its highest, it can only rise.
    """
    spans, codes = [first_guess], [(code, code) for code in _missing_numbers(engine, plan, name)]
    for _ in range(_MOST_PASSES):
        columns = [*_columns_that_choose_rows(plan), name]
        grouped = group_by(engine, columns, {name: partial(_even_bins, spans + codes)}, progress)
        tables = [
            Table(frame, "", detected=engine.detected, repeats=grouped.repeats)
            for frame in (grouped.lowest, grouped.highest)
        ]
        rows, counts = _audited_rows(tables[0], plan)
        lowest, highest = (read_column(table, plan, name).numbers() for table in tables)
        if np.isnan(lowest[rows]).all():
            return [first_guess[:1] * 2]
        lows, highs = (_quantile_neighbours(numbers[rows], counts, shares) for numbers in (lowest, highest))
        spans = sorted(set(zip(lows, highs, strict=True)))
        crowded = (grouped.repeats[(highest >= low) & (lowest <= high)].sum() for low, high in spans if low < high)
        if max(crowded, default=0) <= MOST_ROWS_KEPT_EXACT:
            break
        progress = ignore_progress
    return spans


def _audited_rows(table: Table, plan: Plan) -> tuple[IntArray, IntArray]:
    audited = audited_rows(with_overall_column(table, plan), plan)
    assert audited.counts is not None
    return audited.rows, audited.counts


def _quantile_neighbours(numbers: FloatArray, counts: IntArray, shares: Sequence[float]) -> list[float]:
    order = np.argsort(numbers)[: np.count_nonzero(~np.isnan(numbers))]
    people_up_to = np.cumsum(counts[order])
    positions = (people_up_to[-1] - 1) * np.array(shares)
    ranks = np.concatenate([np.floor(positions), np.ceil(positions)])
    return numbers[order][np.searchsorted(people_up_to, ranks, side="right")].tolist()
