"""Gaps in single periods or on one side of a named date, and gaps that move."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from fairdash.comparisons import Comparison
from fairdash.data.roles.amounts import score_is_the_result
from fairdash.figures import Figures
from fairdash.findings.breakdown.segments import (
    GAPS,
    across_segments,
    most_significant,
    segments_by_column,
    significant_test,
    whole_gap,
    within_segments,
)
from fairdash.findings.evidence import Check, Gathered, as_evidence
from fairdash.findings.finding import Finding
from fairdash.findings.gaps.rates import has_decision
from fairdash.findings.phrases import sentence
from fairdash.findings.sentences import both_named, by_estimate, gap_in, gap_words
from fairdash.findings.story import Remark, Story
from fairdash.formatting import format_value, p_words
from fairdash.metrics.base import Result, ScopeNames
from fairdash.plan import Plan


def _on_each_side(kind: str, figures: Figures, _: ScopeNames | None) -> Gathered:
    return (as_evidence(figures, row) for row in figures.select(f"{kind}_gap_change") if row.form != "change")


def _around_the_date(story: Story, overall: Comparison) -> Remark | None:
    """The gap before and after, if it changed, is clear on one side only, or is itself the story."""
    head = story.head
    sides = [one for one in (head, *story.of_the_pair()) if one.check.key in _CHANGES and one.story == head.story]
    sides.sort(key=lambda judged: judged.row.form != "before")
    change = significant_test(story.figures, overall, "change", "change")
    if len(sides) < 2 or not (change or head in sides or sides[0].is_clear != sides[1].is_clear):
        return None
    before, after = (story.oriented(judged.comparison) for judged in sides)
    how_sure = p_words(change.number("p_holm")) if change else "a change that could be luck"
    until = f"{gap_in(before)} was {gap_words(before)} {before.where}"
    text = sentence(until, f"and {gap_words(after)} from then on ({how_sure})")
    return Remark(text, (before, after), (change,) if change else ())


def _movement(figures: Figures, comparison: Comparison, trend: Result) -> tuple[str, str]:
    """Who is gaining or losing ground, and how fast."""
    own = comparison.starting_with(str(trend.group))
    is_gaining = ((trend.value or 0) > 0) == own.quantity.high_is_good
    first, second = both_named(figures, comparison)
    ground = "gaining ground on" if is_gaining == (comparison.first.group == trend.group) else "losing ground to"
    pace = format_value(abs(trend.value or 0), own.quantity.gap_unit)
    periods = f"over {trend.extra['periods']} periods ({p_words(trend.number('p_holm'))})"
    return f"{first} are {ground} {second}", f"by {pace} a year {periods}"


def _remarks(story: Story) -> Iterator[Remark]:
    figures, overall = story.figures, story.overall()
    trend = significant_test(figures, overall, "trend") if overall else None
    if overall and (remark := _around_the_date(story, overall)):
        # A step at the named date makes a slope too.
        yield replace(remark, rows=(*remark.rows, trend)) if trend and remark.rows else remark
    elif overall and trend:
        yield Remark(sentence(f"in {overall.quantity.noun}", *_movement(figures, overall, trend)), rows=(trend,))
    else:
        for column, periods in segments_by_column(figures, dated=True).items():
            yield from across_segments(story, column, periods)


def _trends(figures: Figures) -> Iterator[Finding]:
    plan = figures.plan
    for name in plan.protected if plan.segments else ():
        for kind in GAPS:
            trend = most_significant(figures, figures.select(f"{kind}_gap_trend", attribute=name))
            whole = whole_gap(figures, kind, trend) if trend else None
            if trend is None or whole is None or significant_test(figures, whole, "change", "change"):
                continue
            who, pace = _movement(figures, whole, trend)
            yield Finding(
                kind="warning",
                metric=trend.metric,
                attribute=name,
                claim=sentence(by_estimate(plan, name), f"{who} over time"),
                figures=f"The gap in {whole.quantity.noun} moves {pace}, so the overall figure may not describe the "
                "present.",
                section="periods",
                rows=(trend,),
            )


def _weight_of_change(kind: str, plan: Plan) -> float:
    """One weight between the decision and the amount, where both are followed."""
    followed = {"rate": has_decision(plan), "score": score_is_the_result(plan)}
    return 1 / sum(followed.values()) if followed[kind] and plan.segments and plan.segments.change_on else 0


_CHANGES = {"change": ("rate", "decision"), "change_in_amounts": ("score", "amount")}
CHECKS = (
    *(
        Check(
            key=key,
            section="periods",
            weight=partial(_weight_of_change, kind),
            gather=partial(_on_each_side, kind),
            rank=28,
            story=story,
            is_of_parts=True,
        )
        for key, (kind, story) in _CHANGES.items()
    ),
    Check(
        key="periods",
        section="periods",
        weight=lambda plan: bool(plan.segments and plan.segments.period),
        gather=partial(within_segments, dated=True),
        rank=42,
        is_of_parts=True,
    ),
)
REMARKS = (_remarks,)
OBSERVATIONS = (_trends,)
