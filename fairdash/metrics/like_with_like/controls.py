"""Gaps that remain when legitimate factors are held equal by regression."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from fairdash.data.dataset import Dataset
from fairdash.data.roles.amounts import require_positive_scores
from fairdash.data.roles.controls import is_numeric_control
from fairdash.data.suggesting.suggestions import recorded_afterwards
from fairdash.data.table import Table
from fairdash.errors import UndefinedError
from fairdash.formatting import format_value
from fairdash.metrics.base import Detail, Metric, Need, Question, Result
from fairdash.metrics.context import Context
from fairdash.metrics.further_keys import FurtherKey, with_interval
from fairdash.metrics.gaps.parity import with_holm
from fairdash.metrics.gaps.rates import FOR_FINDINGS
from fairdash.metrics.like_with_like.adjusting import (
    ABSORBING,
    AdjustedGroup,
    Adjustment,
    TableRow,
    UndefinedGroup,
    adjustment,
    size_of_regressions,
)
from fairdash.metrics.like_with_like.amounts_in_strata import FOR_AMOUNT_FINDINGS
from fairdash.metrics.like_with_like.responses import Response, responses_in
from fairdash.stats.inference.intervals import ALPHA
from fairdash.stats.like_with_like.regression.fit import Figure
from fairdash.stats.like_with_like.regression.gaps import FittedGap

POOR_OVERLAP = 0.25
"""From this share of a group with few like them in the reference group, the adjusted gap is largely extrapolated."""
_ROWS_EXAMINED = 3000


def _reading_changes(group: AdjustedGroup) -> bool:
    if group.curved is None:
        return False
    straight, curved = group.gap.difference, group.curved.difference
    if min(straight.p, curved.p) >= ALPHA:
        return False
    return max(straight.p, curved.p) >= ALPHA or not straight.low <= curved.value <= straight.high


def _notes(group: AdjustedGroup, found: Adjustment) -> list[str]:
    notes = list(group.notes)
    if group.accounts.unmatched >= POOR_OVERLAP:
        share = format_value(group.accounts.unmatched, "share")
        notes.append(
            f"The groups barely overlap: {share} of this one have almost nobody like them in the reference group."
        )
    if _reading_changes(group):
        notes.append("The reading changes when numeric controls may curve.")
    if group.curved is None:
        notes.append("The data cannot bear a check with curved controls.")
    if found.has_few_cases:
        notes.append("There are under ten cases for each term, so the fit is rough.")
    return notes


def _results(
    context: Context,
    metric: str,
    form: str | None,
    name: str,
    response: Response,
    read: Callable[[FittedGap], Figure],
    extra_keys: Callable[[AdjustedGroup], dict[str, Any]] | None = None,
) -> list[Result]:
    found, rows = adjustment(context, name, response), []
    for group in found.groups:
        if isinstance(group, UndefinedGroup):
            rows.append(group.row.undefined(metric, form, group.reason))
            continue
        keys: dict[str, Any] = {"penalised": group.gap.is_penalised, "thin": found.has_few_cases}
        keys |= extra_keys(group) if extra_keys else {}
        if group.curved:
            curved = read(group.curved)
            keys |= {"curved": curved.value, "curved_low": curved.low, "curved_high": curved.high, "p_curved": curved.p}
        rows.append(group.row.result(metric, form, read(group.gap), _notes(group, found), keys))
    return with_holm(rows)


def _difference_keys(group: AdjustedGroup) -> dict[str, Any]:
    strongest = max(group.accounts.controls, key=lambda account: account.strength, default=None)
    return {
        "raw": group.raw,
        "total": group.gap.difference.value * group.row.people,
        "over_everyone": group.gap.over_everyone,
        "reading_changes": _reading_changes(group),
        "unmatched": group.accounts.unmatched,
        "robustness": group.accounts.robustness,
        "strongest_control": strongest.control if strongest else None,
        "strongest_strength": strongest.strength if strongest else None,
    }


def _differences(context: Context) -> Iterator[Result | Detail]:
    has_own_scores = context.data.exact_score is not None
    responses = [response for response in responses_in(context.data) if response == "decision" or has_own_scores]
    if not responses:
        raise UndefinedError("Needs a decision, or each person's own score.")
    for grouping in context.data.groupings:
        name = grouping.name
        for response in responses:
            yield from _results(
                context, "adjusted_difference", response, name, response, lambda gap: gap.difference, _difference_keys
            )
        yield from _tables(name, {response: adjustment(context, name, response) for response in responses})


def _tables(name: str, by_form: dict[Response, Adjustment]) -> Iterator[Detail]:
    tables: dict[str, list[TableRow]] = {}
    for form, found in by_form.items():
        lines = [("control_uses", line) for line in found.uses]
        lines += [("group_coefficients" if line["group"] else "coefficients", line) for line in found.coefficients]
        lines += [
            ("control_accounts", {"group": group.row.group, **account._asdict()})
            for group in found.groups
            if isinstance(group, AdjustedGroup)
            for account in group.accounts.controls
        ]
        for table, line in lines:
            tables.setdefault(table, []).append({"form": form, **line})
    for table, rows in tables.items():
        yield Detail(table, name, {column: [row[column] for row in rows] for column in rows[0]})


def _exponentiated(figure: Figure | None, less: float = 0) -> Figure:
    """The standard error stays on the log scale."""
    assert figure is not None
    with np.errstate(over="ignore"):
        value, low, high = np.exp([figure.value, figure.low, figure.high]) - less
    return replace(figure, value=value, low=low, high=high)


def _odds_ratios(context: Context) -> Iterator[Result]:
    for grouping in context.data.groupings:
        yield from _results(
            context, "adjusted_odds_ratio", None, grouping.name, "decision", lambda gap: _exponentiated(gap.log_odds)
        )


def _percent_differences(context: Context) -> Iterator[Result]:
    require_positive_scores(context.data)
    for grouping in context.data.groupings:
        key, name = "adjusted_percent_difference", grouping.name
        yield from _results(context, key, None, name, "log_score", lambda gap: _exponentiated(gap.difference, less=1))


def _read_back(data: Dataset) -> Iterable[str]:
    numbers = [name for name in data.plan.controls if is_numeric_control(data, name)]
    categories = [name for name in data.plan.controls if name not in numbers]
    kinds = [
        f"{', '.join(f'“{name}”' for name in names)} as {kind}"
        for names, kind in ((numbers, "numbers"), (categories, "categories"))
        if names
    ]
    if kinds:
        yield f"Held equal by regression: {'; '.join(kinds)}."


def _check(data: Dataset) -> Iterable[str]:
    if not data.plan.controls or data.decision is None or data.table.repeats is not None:
        return
    rows = data.rows[:: max(len(data) // _ROWS_EXAMINED, 1)]
    some = Table(data.table.frame.iloc[rows], data.table.name, detected=data.table.detected)
    afterwards = recorded_afterwards(some, data.plan.to_dict())
    for name in data.plan.controls:
        if name in afterwards:
            yield (
                f"The control “{name}” looks as if it was recorded after the decision. If it was, remove it: holding "
                "it equal would hide a gap."
            )


def _is_large(context: Context) -> bool:
    return size_of_regressions(context).is_large


_measure = partial(Metric, question=Question.SELECTION, is_large=_is_large, corrections=(ABSORBING,))

FURTHER_KEYS = (
    FurtherKey("raw", "The gap with nothing held equal"),
    FurtherKey("total", "The gap times the group's people"),
    FurtherKey("over_everyone", "A logit's gap averaged over everyone, and not over the group's own people"),
    *with_interval("curved", "The figure when numeric controls may curve"),
    FurtherKey("p_curved", "The p-value of `curved`"),
    FurtherKey("reading_changes", "Whether curved controls change what a reader would conclude"),
    FurtherKey("unmatched", "The share of the group with few or none like them in the reference group"),
    FurtherKey("robustness", "The share of group and result that an omitted factor must explain to remove the gap"),
    FurtherKey("strongest_control", "The control that comes nearest to that"),
    FurtherKey("strongest_strength", "Its strength, on the scale of `robustness`"),
    FurtherKey("penalised", "Whether the logit was penalised to stay finite"),
    FurtherKey("thin", "Whether there are under ten cases for each term"),
)
DATA_CHECKS = (_check,)
READ_BACK = (_read_back,)
METRICS: tuple[Metric, ...] = (
    _measure(
        key="adjusted_difference",
        title="Difference after controls",
        explanation="A group's positive rate, or mean score, minus what the reference group would get with the same "
        "controls. The controls are held equal by regression.",
        source="Gelbach, “When do covariates matter? And which ones, and how much?”",
        needs=(Need.DECISION_OR_SCORE, Need.CONTROLS),
        better="nearer 0",
        unit="points",
        compute=_differences,
        forms={"decision": "Positive rate", "score": "Score"},
        form_units={"score": "amount"},
        honours=("cluster", "weight", "estimated"),
        repeated_for=("segment",),
        findings_need=(*FOR_FINDINGS, *FOR_AMOUNT_FINDINGS, "adjusted_odds_ratio"),
    ),
    _measure(
        key="adjusted_odds_ratio",
        title="Odds ratio after controls",
        explanation="A group's odds of the positive decision over the reference group's, with the controls held equal "
        "by a logit. At 1 there is no gap.",
        source="Munnell, Tootell, Browne and McEneaney, “Mortgage lending in Boston: interpreting HMDA data”",
        needs=(Need.DECISION, Need.CONTROLS),
        better="nearer 1",
        unit="ratio",
        compute=_odds_ratios,
        findings_need=(*FOR_FINDINGS, "adjusted_difference"),
        honours=("cluster", "weight"),
        repeated_for=("segment",),
    ),
    _measure(
        key="adjusted_percent_difference",
        title="Per cent difference after controls",
        explanation="How much higher or lower a group's typical amount is than the reference group's with the same "
        "controls, from a regression on its logarithm.",
        source="Halvorsen and Palmquist, “The interpretation of dummy variables in semilogarithmic equations”",
        needs=(Need.SCORE, Need.CONTROLS),
        better="nearer 0",
        unit="share",
        compute=_percent_differences,
        honours=("cluster", "weight", "estimated"),
    ),
)
