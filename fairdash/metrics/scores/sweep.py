"""Each group's rate, and its gap from the reference group's, at many cutoffs."""

from __future__ import annotations

import operator
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from fairdash.arrays import FloatArray
from fairdash.data.roles.attributes import Attribute
from fairdash.metrics.base import Detail
from fairdash.metrics.context import Context
from fairdash.metrics.scores.forms import (
    Form,
    cutoff_rule,
    distributions,
    drawn_groups,
    overall_distribution,
    per_group,
    pooled_distribution,
)
from fairdash.stats.inference.by_group import estimate_rates
from fairdash.stats.inference.counts import Tally
from fairdash.stats.inference.estimates import Estimates, ExactRates
from fairdash.stats.scores.distributions import Distribution, representative_cutoffs, selected_among_first
from fairdash.stats.scores.selection import selects_high

Columns = dict[str, Any]
SWEEP_DETAILS: dict[Form, str] = {"score": "thresholds.sweep", "residual": "thresholds.residual_sweep"}
DECIDED_DETAIL = "thresholds.decided"

_MEETS = {">=": operator.ge, ">": operator.gt, "<=": operator.le, "<": operator.lt}
# With weights or clusters, each cutoff takes a pass over the rows.
_MOST_ROWS_TIMES_CUTOFFS = 3_000_000
_FEWEST_CUTOFFS = 15


def cutoffs_to_sweep(context: Context, name: str) -> FloatArray:
    """Cutoffs across the range of the scores, and the plan's own."""
    assert context.plan.score
    cutoffs, own = representative_cutoffs(pooled_distribution(context, name)), context.plan.score.cutoff
    if not context.data.design.is_simple:
        assert context.data.score is not None
        affordable = max(_MOST_ROWS_TIMES_CUTOFFS // len(context.data.score), _FEWEST_CUTOFFS)
        cutoffs = cutoffs[:: -(-len(cutoffs) // affordable)]
    return np.union1d(cutoffs, [] if own is None else [own])


def decided(context: Context) -> list[Detail]:
    """The share of the recorded decisions that are positive, to set beside the share that meets any cutoff."""
    data = context.data
    if context.plan.decision is None or data.decision is None or (data.decision < 0).all():
        return []
    share = estimate_rates(data.decision, np.zeros(len(data), np.int64), 1, data.design).values
    return [Detail(DECIDED_DETAIL, None, {"share": share})]


def sweep(
    context: Context, grouping: Attribute, form: Form, cutoffs: FloatArray, widest_for: Mapping[float, str]
) -> Detail:
    """`widest_for` names the group for whose widest gap a cutoff was added."""
    groups = distributions(context, grouping.name)
    swept = drawn_groups(grouping, groups)
    if form == "score":
        rows = _sweep_of_scores(context, grouping, groups, swept, cutoffs)
    else:
        residuals = distributions(context, grouping.name, form)
        rows = _sweep_of_residuals(context, grouping, groups, residuals, swept, cutoffs)
    shared = {"cutoff": cutoffs, "widest_for": [widest_for.get(cutoff) for cutoff in cutoffs]}
    columns = per_group(grouping, groups, {code: shared | own for code, own in rows.items()})
    return Detail(SWEEP_DETAILS[form], grouping.name, columns)


def _sweep_of_scores(
    context: Context, grouping: Attribute, groups: Sequence[Distribution], swept: Sequence[int], cutoffs: FloatArray
) -> dict[int, Columns]:
    """The columns of each group in `swept`, with a row for each cutoff."""
    data, when = context.data, cutoff_rule(context.plan)
    assert data.score is not None
    if data.design.is_simple:
        selected = np.array([groups[code].selected(cutoffs, when) for code in swept])
        columns = _columns(grouping, swept, _exact(selected, [groups[code].size for code in swept]))
    else:
        places = np.full(len(grouping.labels) + 1, -1)
        places[list(swept)] = np.arange(len(swept))
        codes = np.where(np.isnan(data.score), -1, places[grouping.codes])
        hits = (_MEETS[when](data.score, cutoff).astype(np.int8) for cutoff in cutoffs)
        columns = _columns(grouping, swept, [estimate_rates(hit, codes, len(swept), data.design) for hit in hits])
    known, everyone = pooled_distribution(context, grouping.name), overall_distribution(context)
    shares = {
        "overall": known.selected(cutoffs, when) / known.size,
        "everyone": everyone.selected(cutoffs, when) / everyone.counts.sum(),
    }
    return {code: own | shares for code, own in columns.items()}


def _sweep_of_residuals(
    context: Context,
    grouping: Attribute,
    groups: Sequence[Distribution],
    residuals: Sequence[Distribution],
    swept: Sequence[int],
    cutoffs: FloatArray,
) -> dict[int, Columns]:
    """The same where the residual selects as many people in all as each cutoff does."""
    when = cutoff_rule(context.plan)
    places, pooled = pooled_distribution(context, grouping.name).selected(cutoffs, when), Distribution.pooled(residuals)
    selected = np.array([selected_among_first(residuals[code], pooled, places, selects_high(when)) for code in swept])
    return _columns(grouping, swept, _exact(selected, [groups[code].size for code in swept]))


def _exact(selected: Any, sizes: Sequence[int]) -> list[Estimates]:
    return [ExactRates(Tally(hits, np.array(sizes))) for hits in selected.T]


def _columns(grouping: Attribute, swept: Sequence[int], by_cutoff: Sequence[Estimates]) -> dict[int, Columns]:
    reference = swept.index(grouping.reference)
    intervals = [rates.interval() for rates in by_cutoff]
    gaps = [rates.difference(rates.groups, reference) for rates in by_cutoff]
    tables = {
        "selected": np.array([rates.hits for rates in by_cutoff]),
        "rate": np.array([rates.values for rates in by_cutoff]),
        "low": np.array([interval.low for interval in intervals]),
        "high": np.array([interval.high for interval in intervals]),
        "gap_low": np.array([gap.low for gap in gaps]),
        "gap_high": np.array([gap.high for gap in gaps]),
    }
    return {code: {name: table[:, place] for name, table in tables.items()} for place, code in enumerate(swept)}
