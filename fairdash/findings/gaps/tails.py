"""A group that gets more than its share of the worst scores, or less of the best."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from fairdash.figures import Figures
from fairdash.findings.amount_words import high_score_is_good, score_unit
from fairdash.findings.evidence import Check, Evidence, Wording, is_usable, sides, size_of_rate_gap
from fairdash.findings.finding import gap_words, heads
from fairdash.formatting import format_value
from fairdash.metrics.base import Result
from fairdash.plan import Plan


def _gather(figures: Figures) -> Iterator[Evidence | Result]:
    for row in figures.select("tail_difference"):
        if not is_usable(row):
            yield row
            continue
        size = size_of_rate_gap(row, float(row.extra["other_rate"] or 0))
        reference = figures.grouping(str(row.attribute)).reference
        worse, better, size = sides(row, reference, size if row.form == "worst" else size.turned())
        wording = partial(_wording, figures.plan, row, worse, better)
        yield Evidence(row=row, worse=worse, better=better, size=size, wording=wording, rank=row.form == "best")


def _wording(plan: Plan, row: Result, worse: str, better: str) -> Wording:
    assert row.value is not None and row.low is not None and row.high is not None and plan.score is not None
    other_rate = float(row.extra["other_rate"] or 0)
    own, other = (other_rate + row.value, row.n or 0), (other_rate, int(row.extra["other_n"] or 0))
    (rate, size), (better_rate, better_size) = (own, other) if worse == row.group else (other, own)
    low, high = (row.low, row.high) if row.value > 0 else (-row.high, -row.low)
    beyond = "less" if high_score_is_good(plan) == (row.form == "worst") else "more"
    edge, what = float(row.extra["edge"] or 0), "amounts" if plan.score.unit else "scores"
    stated = format_value(edge, score_unit(plan)) if plan.score.unit else format_value(edge)
    gets = f"gets one of the {row.form} {what} ({stated} or {beyond})"
    often = "more" if row.form == "worst" else "less"
    shares = f"{format_value(rate, 'share')} against {format_value(better_rate, 'share')}"
    return Wording(
        aside=f"“{worse}” {gets} {often} often: {shares}.",
        claim=f"“{worse}” {gets} {often} often than “{better}”",
        subject=f"how often “{worse}” {gets} compared with “{better}”",
        figures=f"{format_value(rate, 'share')} of {heads(plan, size)} against {format_value(better_rate, 'share')} "
        f"of {better_size:,}. The gap is {gap_words(abs(row.value), low, high)}.",
    )


CHECKS = (
    Check(
        key="tails",
        section="thresholds",
        weight=lambda figures: 0.5 * (figures.plan.score is not None),
        gather=_gather,
        rank=34,
        only_if_new=True,
    ),
)
