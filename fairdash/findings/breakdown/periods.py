"""Gaps in single periods or on one side of a named date, and gaps that move."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from fairdash.figures import Figures
from fairdash.findings.breakdown.segments import QUANTITIES, gap_in, p_words, surest, within_segments
from fairdash.findings.evidence import Check, Evidence, Size, Wording, is_usable, sides, size_of, size_of_rate_gap
from fairdash.findings.finding import Finding, attribute_words, gets_the_decision
from fairdash.formatting import format_estimate, format_value
from fairdash.metrics.base import Result
from fairdash.plan import Plan


def _higher_is_good(plan: Plan, quantity: str) -> bool:
    higher_is_positive = quantity == "rate" or plan.score is None or plan.score.positive_when in (">=", ">")
    return higher_is_positive == (plan.positive_is == "favourable")


def _size(row: Result, quantity: str) -> Size | None:
    if not is_usable(row):
        return None
    if quantity == "rate":
        return size_of_rate_gap(row, float(row.extra["reference_value"] or 0))
    return size_of(row, float(large)) if (large := row.extra["large"]) else None


def _on_each_side(figures: Figures) -> Iterator[Evidence | Result]:
    for quantity in QUANTITIES:
        for row in figures.select(f"{quantity}_gap_change"):
            if row.form == "change":
                continue
            if (size := _size(row, quantity)) is None:
                yield row
                continue
            harm = size.turned() if _higher_is_good(figures.plan, quantity) else size
            worse, better, size = sides(row, figures.grouping(str(row.attribute)).reference, harm)
            others = [
                figures.find(row.metric, form, row.attribute, row.group) for form in ("before", "after", "change")
            ]
            quoted = tuple(other for other in others if other and other is not row and is_usable(other))
            wording = partial(_side_wording, figures, quantity, row, quoted, worse, better)
            yield Evidence(row=row, worse=worse, better=better, size=size, wording=wording, quoted=quoted)


def _side_wording(
    figures: Figures, quantity: str, row: Result, quoted: tuple[Result, ...], worse: str, better: str
) -> Wording:
    plan = figures.plan
    assert plan.segments is not None
    (of, unit), day = gap_in(plan, quantity), plan.segments.change_on
    when = {"before": f"before {day}", "after": f"from {day} on"}
    is_lower = _higher_is_good(plan, quantity)
    if quantity == "rate":
        fares = f"{gets_the_decision(plan)} {'less' if is_lower else 'more'} often"
    else:
        fares = f"has a {'lower' if is_lower else 'higher'} {of}"
    own, *others = ((each, format_estimate(each.value, each.low, each.high, unit)) for each in (row, *quoted))
    reference = figures.grouping(str(row.attribute)).reference
    further = [
        f"a change of {figure}" if each.form == "change" else f"against {figure} {when[str(each.form)]}"
        for each, figure in others
    ]
    opening = f"The gap of “{row.group}” from “{reference}” is {own[1]} {when[str(row.form)]}"
    gaps = ", ".join([opening, *further]) + "."
    return Wording(
        claim=f"{when[str(row.form)]}, “{worse}” {fares} than “{better}”",
        subject=f"{of} between “{worse}” and “{better}” {when[str(row.form)]}",
        figures=gaps,
        aside=gaps,
    )


def _trends(figures: Figures) -> Iterator[Finding]:
    plan = figures.plan
    for name in plan.protected if plan.segments else ():
        for quantity in QUANTITIES:
            row = surest(figures, figures.select(f"{quantity}_gap_trend", attribute=name))
            if row is None or row.value is None:
                continue
            change = figures.select(f"{quantity}_gap_change", "change", name)
            if surest(figures, (each for each in change if each.group == row.group)):
                continue  # A step at the named date makes a slope too, and is told already.
            of, unit = gap_in(plan, quantity)
            ground = "gaining ground on" if (row.value > 0) == _higher_is_good(plan, quantity) else "losing ground to"
            yield Finding(
                kind="warning",
                metric=row.metric,
                attribute=name,
                claim=f"By {attribute_words(plan, name)}, “{row.group}” is {ground} "
                f"“{figures.grouping(name).reference}” over time.",
                figures=f"Over {row.extra['periods']} periods, its gap in {of} moves by "
                f"{format_value(row.value, unit)} a year ({p_words(float(row.extra['p_holm'] or 0))}), so the figure "
                "for the whole file may not describe the present.",
                section="periods",
                rows=(row,),
            )


CHECKS = (
    Check(
        key="change",
        section="periods",
        weight=lambda figures: bool(figures.plan.segments and figures.plan.segments.change_on),
        gather=_on_each_side,
        rank=28,
        is_of_parts=True,
        only_if_new=True,
    ),
    Check(
        key="periods",
        section="periods",
        weight=lambda figures: bool(figures.plan.segments and figures.plan.segments.period),
        gather=partial(within_segments, dated=True),
        rank=42,
        is_of_parts=True,
    ),
)
OBSERVATIONS = (_trends,)
