"""A subgroup that fares worse than its whole group does."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from fairdash.figures import Figures
from fairdash.findings.evidence import Check, Evidence, Wording, is_usable, size_of_rate_gap
from fairdash.findings.finding import gap_words, gets_the_decision, heads
from fairdash.findings.gaps.rates import has_decision
from fairdash.formatting import format_value
from fairdash.metrics.base import Result
from fairdash.plan import Plan

# A subgroup's gap must pass that of the whole group by this much to be a new fact.
_BEYOND_THE_GROUP = 0.02
_THE_REST = "everyone else"


def goes_beyond_its_group(row: Result) -> bool:
    return row.low is not None and row.low > float(row.extra.get("whole_group_gap") or 0) + _BEYOND_THE_GROUP


def _favourable_rate(row: Result) -> float:
    rate = row.extra.get("rate")
    return rate if isinstance(rate, int | float) else float(row.extra["count"] or 0) / max(row.n or 0, 1)


def subgroup_rates(plan: Plan, row: Result) -> tuple[float, float]:
    """How often the subgroup, and then the others like it, got the positive decision in the held-out half."""
    inside = _favourable_rate(row)
    others = inside + (row.value or 0)
    return (inside, others) if plan.positive_is == "favourable" else (1 - inside, 1 - others)


def _gather(figures: Figures) -> Iterator[Evidence | Result]:
    rows = figures.select("hidden_subgroup")
    news = [row for row in rows if is_usable(row) and goes_beyond_its_group(row)]
    if figures.plan.intersections:
        news = [row for row in news if row.extra["setting"]]
    # Searches that begin from different attributes often end at the same people, so only the strongest is told.
    strongest = max(news, key=lambda row: row.low or 0, default=None)
    for row in rows:
        if row is strongest:
            yield Evidence(
                row=row,
                worse=str(row.group),
                better=_THE_REST,
                size=size_of_rate_gap(row, _favourable_rate(row)),
                wording=partial(_wording, figures.plan, row),
            )
        else:
            yield row


def _wording(plan: Plan, row: Result) -> Wording:
    assert row.value is not None and row.low is not None and row.high is not None
    inside, others = (format_value(rate, "share") for rate in subgroup_rates(plan, row))
    who, gets = f"someone whose {row.extra['who']}", gets_the_decision(plan)
    where = f"where {row.extra['setting']}" if row.extra["setting"] else ""
    often = "less" if plan.positive_is == "favourable" else "more"
    return Wording(
        claim=f"{where + ', ' if where else ''}{who} {gets} {often} often than the rest",
        subject=f"how often {who} {gets} {where}".strip(),
        figures=f"{inside} against {others}, a gap of {gap_words(row.value, row.low, row.high)}. This subgroup of "
        f"{heads(plan, float(row.extra['people'] or 0))} was found on half of the data and measured on the other half.",
    )


def _weight(figures: Figures) -> bool:
    plan = figures.plan
    return has_decision(plan) and len(plan.protected + plan.features) > 1


CHECKS = (Check(key="subgroups", section="subgroups", weight=_weight, gather=_gather, rank=45, is_of_parts=True),)
