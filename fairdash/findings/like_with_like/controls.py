"""Gaps that remain, or fade, when legitimate factors are held equal."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from fairdash.comparisons import Comparison, Measured, comparison_of
from fairdash.comparisons.like_with_like import with_curved_controls
from fairdash.data.roles.amounts import score_is_the_result
from fairdash.figures import Figures
from fairdash.findings.evidence import Check, Evidence, Gathered, evidence_of
from fairdash.findings.finding import Finding
from fairdash.findings.gaps.amounts import score_is_a_step
from fairdash.findings.gaps.rates import has_decision
from fairdash.findings.judging import ALLOWANCE
from fairdash.findings.like_with_like.remaining import what_remains
from fairdash.findings.sentences import gap_words
from fairdash.findings.story import Remark, Story
from fairdash.formatting import format_estimate, format_value, name_some
from fairdash.metrics.base import Result, ScopeNames
from fairdash.metrics.like_with_like.controls import POOR_OVERLAP
from fairdash.metrics.like_with_like.strata import FEWEST_COMPARED
from fairdash.metrics.withholding import is_withheld
from fairdash.plan import Plan
from fairdash.plan.groups import people_in

_METRIC = "adjusted_difference"
# A control that accounts for less of the raw gap than this is not worth a sentence.
_NOTABLE_PART = 0.1


def _unmatched(row: Result) -> float:
    return row.number("unmatched") or 0


def _is_extrapolated(row: Result) -> bool:
    """Whether most of the group has nobody like them, so that the figure comes from the model and not from people."""
    return _unmatched(row) > 1 - FEWEST_COMPARED


def _gather(form: str, figures: Figures, part: ScopeNames | None) -> Gathered:
    for row in figures.select(_METRIC, form, scope=part):
        straight = comparison_of(figures, row)
        yield _by_both_fits(straight, with_curved_controls(figures, row)) if straight else row


def _by_both_fits(straight: Comparison, curved: Comparison | None) -> Evidence:
    """A gap is clear only if the groups overlap, and if it is so whether or not controls may curve."""
    overlaps = _unmatched(straight.row) < POOR_OVERLAP
    told, p, can_be_clear = straight, straight.p, overlaps and curved is not None
    if curved and p is not None and curved.p is not None:
        only_when_curved = curved.p < ALLOWANCE and (p >= ALLOWANCE or curved.size.value * straight.size.value < 0)
        if only_when_curved:
            told, p, can_be_clear = curved, curved.p, False
        else:
            p = max(p, curved.p)
    told = told.worse_first()
    harms = [fit.starting_with(told.first.group).harm for fit in (straight, curved) if fit]
    return evidence_of(
        told,
        harm=Measured(told.harm.value, min(harm.low for harm in harms), max(harm.high for harm in harms)),
        p=None if _is_extrapolated(straight.row) else p,
        can_be_clear=can_be_clear,
        speaks_for_group=overlaps,
    )


def overlap_words(plan: Plan, row: Result) -> str:
    """Empty unless the groups barely overlap."""
    if _unmatched(row) < POOR_OVERLAP:
        return ""
    who = people_in(plan, str(row.attribute), str(row.group))
    return f"{format_value(_unmatched(row), 'share')} of {who} have almost nobody to be compared with"


def _remarks(story: Story) -> Iterator[Remark]:
    figures = story.figures
    for judged in (story.head, *story.adjustments()):
        row, overlap = judged.row, overlap_words(figures.plan, judged.row)
        if row.metric != _METRIC:
            continue
        if _is_extrapolated(row):
            yield Remark(f"The controls cannot settle it: {overlap}.", rows=(row,))
            continue
        if judged is not story.head:
            yield what_remains(story, judged)
        yield _other_fit(story, judged.comparison)
        yield _odds(figures.plan, story.oriented(judged.comparison))
        yield Remark(overlap and f"The groups barely overlap: {overlap}.")
        yield Remark(_control_that_is_a_proxy(figures, judged.comparison))


def _other_fit(story: Story, told: Comparison) -> Remark:
    is_curved = told.held_equal == "curved controls"
    other = (comparison_of if is_curved else with_curved_controls)(story.figures, told.row)
    if other is None or not told.row.extra.get("reading_changes"):
        return Remark("")
    how = "straight lines" if is_curved else "curves"
    return Remark(f"If numbers act through {how}, it is {gap_words(story.oriented(other), with_interval=True)}.")


def _odds(plan: Plan, comparison: Comparison) -> Remark:
    odds = next((row for row in comparison.quoted if row.metric == "adjusted_odds_ratio"), None)
    if odds is None:
        return Remark("")
    group, ends = str(odds.group), (odds.value, odds.low, odds.high)
    if group != comparison.first.group and odds.value and odds.low and odds.high:
        group, ends = comparison.first.group, Measured(odds.value, odds.low, odds.high).inverted()
    who = people_in(plan, comparison.attribute, group)
    return Remark(f"The odds ratio for {who} is {format_estimate(*ends, 'ratio')}.")


def _control_that_is_a_proxy(figures: Figures, comparison: Comparison) -> str:
    """The control that takes most from the gap, among those that themselves predict the group."""
    row, raw = comparison.row, comparison.row.number("raw")
    table = None if row.scope else figures.detail("control_accounts", row.attribute)
    if table is None or table.empty or not raw:
        return ""
    own = table[(table["form"] == row.form) & (table["group"] == row.group)].dropna()
    own = own[own["predicts_group"].astype(bool) & (own["accounts_for"] / raw >= _NOTABLE_PART)]
    if own.empty:
        return ""
    most, column = own.loc[own["accounts_for"].abs().idxmax()], figures.words.column
    part = format_value(abs(most["accounts_for"]), comparison.quantity.gap_unit)
    return (
        f"“{column(most['control'])}” accounts for {part} of the raw gap, but it predicts "
        f"{column(comparison.attribute)} and may itself carry the bias."
    )


def _not_compared(figures: Figures) -> Iterator[Finding]:
    """A comparison that the auditor asked for and did not get must not pass in silence."""
    plan = figures.plan
    asked = {"decision": "decisions"} | ({"score": "amounts"} if score_is_the_result(plan) else {})
    for form, what in asked.items():
        for attribute in plan.protected:
            rows = [
                row
                for row in figures.select(_METRIC, form, attribute)
                if row.value is None or _is_extrapolated(row)
                if not is_withheld(row) and (row.n or 0) >= max(plan.min_group_size, 1)
            ]
            if not rows:
                continue
            who = name_some([people_in(plan, attribute, str(row.group)) for row in rows])
            yield Finding(
                kind="warning",
                metric=_METRIC,
                attribute=attribute,
                claim=f"By {figures.words.column(attribute)}, the {what} of {who} could not be compared with the "
                "controls held equal.",
                figures=f"{overlap}." if (overlap := overlap_words(plan, rows[0])) else rows[0].note or "",
                section="controls",
                rows=tuple(rows),
            )


CHECKS = (
    Check(
        key="controls",
        section="controls",
        weight=lambda plan: 3 * (has_decision(plan) and bool(plan.controls)),
        gather=partial(_gather, "decision"),
        rank=21,
        story="decision",
        adjusts="decisions",
    ),
    Check(
        key="amounts_after_controls",
        section="controls",
        weight=lambda plan: 3 * (score_is_the_result(plan) and bool(plan.controls)),
        gather=partial(_gather, "score"),
        rank=19,
        story="amount",
        adjusts="amounts",
    ),
    Check(
        key="scores_after_controls",
        section="controls",
        weight=lambda plan: 0.5 * (score_is_a_step(plan) and bool(plan.controls)),
        gather=partial(_gather, "score"),
        rank=37,
        adjusts="scores",
    ),
)
REMARKS = (_remarks,)
OBSERVATIONS = (_not_compared,)
