"""Gaps in decisions and amounts within strata: on average, and in single strata that differ from the rest."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from fairdash.comparisons.reading import beside, measured
from fairdash.data.roles.amounts import score_is_the_result
from fairdash.figures import Figures
from fairdash.findings.evidence import Check, Gathered, as_evidence
from fairdash.findings.finding import Finding, heads
from fairdash.findings.gaps.amounts import score_is_a_step
from fairdash.findings.gaps.rates import has_decision
from fairdash.findings.judging import ALLOWANCE
from fairdash.findings.like_with_like.remaining import what_remains
from fairdash.findings.sentences import claim
from fairdash.findings.story import Remark, Story
from fairdash.formatting import name_some, p_words
from fairdash.metrics.base import Result, ScopeNames
from fairdash.metrics.like_with_like.strata import FEWEST_COMPARED
from fairdash.metrics.withholding import is_withheld
from fairdash.plan.groups import people_in

_AVERAGES = {"stratified_difference": "positive_rate", "stratified_score_difference": "mean_score"}
"""Each with the measure that counts the whole group."""
_SINGLE = ("stratum_difference", "stratum_score_difference")


def _whole_group(figures: Figures, row: Result) -> int:
    """How many of the row's group had a result, with or without anyone to be compared with."""
    return (beside(figures, row, _AVERAGES[row.metric]) or row).n or 0


def _is_mostly_compared(figures: Figures, row: Result) -> bool:
    return (row.n or 0) >= FEWEST_COMPARED * _whole_group(figures, row)


def _p_same_in_strata(row: Result) -> float:
    found = (row.number(key) for key in ("p_breslow_day", "p_same_in_strata"))
    return next((p for p in found if p is not None), 1.0)


def _on_average(metric: str, figures: Figures, part: ScopeNames | None) -> Gathered:
    for row in figures.select(metric, scope=part):
        # Opposite gaps in pay can cancel in any average. A stratum's own gap in decisions is told beside the fading.
        may_cancel = metric == "stratified_score_difference" and _p_same_in_strata(row) < ALLOWANCE
        speaks_for_group = _is_mostly_compared(figures, row) and not may_cancel
        yield as_evidence(figures, row, can_be_clear=not row.extra.get("sparse"), speaks_for_group=speaks_for_group)


def _in_one_stratum(metric: str, figures: Figures, part: ScopeNames | None) -> Gathered:
    for row in figures.select(metric, scope=part):
        if measured(row) is None or _p_same_in_strata(row) < ALLOWANCE or _average_misses(figures, row):
            yield as_evidence(figures, row, picked_from=row.number("strata") or 1)


def _average_misses(figures: Figures, row: Result) -> bool:
    """Whether a gap in decisions in one stratum is not already shown by the average over them all."""
    if row.metric != "stratum_difference":
        return False
    average = beside(figures, row, "stratified_difference")
    if average is None or average.value is None or average.p is None:
        return True
    return average.p >= ALLOWANCE or average.value * (row.value or 0) <= 0


def _remarks(story: Story) -> Iterator[Remark]:
    figures, head = story.figures, story.head
    for judged in (head, *story.adjustments()):
        if judged.row.metric not in _AVERAGES:
            continue
        if judged is not head:
            yield what_remains(story, judged)
        compared, everyone = judged.row.n or 0, _whole_group(figures, judged.row)
        if compared < everyone:
            who = people_in(figures.plan, str(judged.row.attribute), str(judged.row.group))
            yield Remark(f"Of {everyone:,} {who}, that covers the {compared:,} who had anyone to be compared with.")
    single = [judged for judged in story.of_the_pair() if judged.row.metric in _SINGLE and judged.story == head.story]
    stands_out = next((judged for judged in single if judged.is_clear and judged.pair == head.pair), None)
    if stands_out:
        yield Remark(claim(figures, stands_out.comparison), (stands_out.comparison,))
    row = stands_out.row if stands_out else head.row
    if row.metric in _SINGLE and (p := _p_same_in_strata(row)) < ALLOWANCE:
        yield Remark(f"The gap differs between strata ({p_words(p)}).")


def _uncompared_words(figures: Figures, row: Result) -> str:
    everyone, compared = _whole_group(figures, row), 0 if row.value is None else row.n or 0
    return f"{everyone - compared:,} of {heads(figures.plan, everyone)} in “{row.group}”"


def _mostly_uncompared(figures: Figures) -> Iterator[Finding]:
    plan = figures.plan
    metrics = list(_AVERAGES) if score_is_the_result(plan) else ["stratified_difference"]
    for name in plan.protected:
        rows = {
            row.group: row
            for metric in metrics
            for row in figures.select(metric, None, name)
            if row.n is not None and not is_withheld(row) and _whole_group(figures, row) >= max(plan.min_group_size, 1)
            if not _is_mostly_compared(figures, row) or (row.value is None and metric != "stratified_difference")
        }
        counts = [_uncompared_words(figures, row) for row in rows.values()]
        if rows:
            yield Finding(
                kind="warning",
                metric=next(iter(rows.values())).metric,
                attribute=name,
                claim=f"By {figures.words.column(name)}, most of a group could not be compared within strata.",
                figures=f"That is {name_some(counts)}, against “{figures.grouping(name).reference}”. Use fewer or "
                "broader strata, or make these columns controls.",
                section="strata" if has_decision(plan) else "amounts_in_strata",
                rows=tuple(rows.values()),
            )


_decisions = partial(
    Check, section="strata", weight=lambda plan: bool(plan.strata) and has_decision(plan), story="decision"
)
_amounts = partial(Check, section="amounts_in_strata", story="amount")
_scores_on_average = partial(_on_average, "stratified_score_difference")

CHECKS = (
    _decisions(key="strata", gather=partial(_on_average, "stratified_difference"), rank=22, adjusts="decisions"),
    _decisions(key="stratum", gather=partial(_in_one_stratum, "stratum_difference"), rank=40, is_of_parts=True),
    _amounts(
        key="amounts_in_strata",
        weight=lambda plan: 2 * (score_is_the_result(plan) and bool(plan.strata)),
        gather=_scores_on_average,
        rank=19,
        adjusts="amounts",
    ),
    _amounts(
        key="amounts_in_one_stratum",
        weight=lambda plan: score_is_the_result(plan) and bool(plan.strata),
        gather=partial(_in_one_stratum, "stratum_score_difference"),
        rank=40,
        is_of_parts=True,
    ),
    _amounts(
        key="scores_in_strata",
        weight=lambda plan: 0.25 * (score_is_a_step(plan) and bool(plan.strata)),
        gather=_scores_on_average,
        rank=37,
        story=None,
        adjusts="scores",
    ),
)
REMARKS = (_remarks,)
OBSERVATIONS = (_mostly_uncompared,)
