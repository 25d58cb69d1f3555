"""Any comparison in words. Every sentence takes its groups, direction and figures from that one record."""

from __future__ import annotations

import math

from fairdash.comparisons import Comparison, Measured, Side
from fairdash.figures import Figures
from fairdash.findings.finding import heads
from fairdash.findings.phrases import interval_words, part_words, sentence, size_words
from fairdash.formatting import SIGNIFICANCE_LEVEL, Amount, format_bare, format_value, join_sentences, name_some
from fairdash.metrics.sizes import LARGE_GAP, ratio_scale
from fairdash.plan import Plan
from fairdash.plan.groups import people_in
from fairdash.plan.wording import words


def named(figures: Figures, comparison: Comparison, side: Side) -> str:
    return side.phrase or people_in(figures.plan, comparison.attribute, side.group)


def both_named(figures: Figures, comparison: Comparison) -> tuple[str, str]:
    """The second is "those whose …" where the first has said what they are."""
    first, second = (named(figures, comparison, side) for side in (comparison.first, comparison.second))
    opening = f"{figures.words.members} whose "
    is_repeated = first.startswith(opening) and second.startswith(opening)
    return first, f"those whose {second.removeprefix(opening)}" if is_repeated else second


def held_equal_words(plan: Plan, comparison: Comparison) -> str:
    column, controls = words(plan).column, plan.controls
    after = f"with {column(controls[0])} held equal" if len(controls) == 1 else f"after {len(controls):,} controls"
    return {
        None: "",
        "strata": f"within {name_some([column(name) for name in plan.strata], 'more columns')}",
        "controls": after,
        "curved controls": f"{after}, if numbers may act through curves",
        "score": "at the same score",
    }[comparison.held_equal]


def setting(figures: Figures, comparison: Comparison) -> str:
    """Where, when and among whom, if not among everyone audited."""
    held_equal = held_equal_words(figures.plan, comparison)
    clauses = (part_words(figures, comparison.scope.part), comparison.where, held_equal, comparison.quantity.among)
    return ", ".join(filter(None, clauses))


def by_estimate(plan: Plan, attribute: str) -> str:
    """Opens a claim about groups that nobody recorded."""
    return f"by {words(plan).column(attribute)}" if plan.is_estimated(attribute) else ""


def fared(comparison: Comparison, who: str, whom: str, by: str = "") -> str:
    """Such as: women were hired less often than men."""
    quantity, direction = comparison.quantity, _direction(comparison)
    if quantity.happens:
        often = {-1: "less often than", 0: "as often as", 1: "more often than"}[direction]
        return f"{who} {quantity.happens} {often} {whom}"
    if not direction:
        return f"{quantity.noun} was the same for {who} as for {whom}"
    return f"{quantity.noun} was {by}{'higher' if direction > 0 else 'lower'} for {who} than for {whom}"


def _direction(comparison: Comparison) -> int:
    value = comparison.gap.value if comparison.gap else comparison.size.value
    return 0 if abs(value) < 1e-12 else int(math.copysign(1, value))


def clause(figures: Figures, comparison: Comparison) -> str:
    """Who fared how, without where or by how much."""
    said = fared(comparison, *both_named(figures, comparison), by=_per_cent(figures.plan, comparison))
    if comparison.held_equal == "score" and (direction := _direction(comparison)):
        return f"{said}, so the score {'understates' if direction > 0 else 'overstates'} it"
    return said


def _per_cent(plan: Plan, comparison: Comparison) -> str:
    """Pay and prices are compared in per cent, unless they are themselves percentages."""
    unit = comparison.quantity.unit
    if isinstance(unit, Amount):
        is_pay_or_price = not any(word in unit.name for word in ("%", "cent", "point"))
    else:
        is_pay_or_price = unit == "amount" and plan.wording.subject == "prices"
    return f"{format_value(abs(comparison.ratio.value - 1), 'share')} " if comparison.ratio and is_pay_or_price else ""


def levels(comparison: Comparison) -> str:
    """Such as "32.5% against 9.2%" or, where only their ratio is known, that. It may be empty."""
    first, second, unit = comparison.first.level, comparison.second.level, comparison.quantity.unit
    if first is not None and second is not None:
        return f"{format_bare(first, unit)} against {format_value(second, unit)}"
    return ratio_words(comparison) if comparison.gap is None else ""


def ratio_words(comparison: Comparison, *, with_interval: bool = False) -> str:
    """Such as "3.53 times as often". Empty unless it is of shares, and their ratio is finite and above 0."""
    return _times_as_often(comparison.ratio, with_interval=with_interval) if comparison.quantity.is_share else ""


def _times_as_often(ratio: Measured | None, *, with_interval: bool) -> str:
    if ratio is None or ratio.value in (0, math.inf):
        return ""
    interval = f" ({interval_words(ratio, 'ratio')})" if with_interval else ""
    return f"{format_value(ratio.value, 'ratio')} times as often{interval}"


def claim(figures: Figures, comparison: Comparison, lead_in: str = "") -> str:
    """The comparison in one sentence."""
    said = ": ".join(filter(None, (lead_in + clause(figures, comparison), levels(comparison))))
    return sentence(by_estimate(figures.plan, comparison.attribute), setting(figures, comparison), said)


def gap_in(comparison: Comparison) -> str:
    """A story may touch on decisions, errors and scores, so a further gap in it says which it is of."""
    return f"the gap in {comparison.quantity.noun} {comparison.quantity.among}".strip()


def subject(figures: Figures, comparison: Comparison) -> str:
    """Completes "there is no clear gap in …"."""
    (first, second), where = both_named(figures, comparison), setting(figures, comparison)
    return f"{comparison.quantity.noun} between {first} and {second}" + (f", {where}" if where else "")


def support(figures: Figures, comparison: Comparison) -> str:
    """The sentences that follow a claim: how many people, by how much and how surely."""
    plan, gap, first, second = figures.plan, comparison.gap, comparison.first, comparison.second
    if gap is None:
        return f"The 95% interval is {interval_words(comparison.ratio, 'ratio')}." if comparison.ratio else ""
    size = size_words(gap, comparison.quantity.gap_unit) + _in_people(plan, comparison)
    ratio = ratio_words(comparison, with_interval=True)
    if None not in (first.count, second.count, first.n, second.n):
        counts = f"that is {first.count:,} of {heads(plan, first.n or 0)} against {second.count:,} of {second.n:,}"
        said = [sentence(counts, ratio and f"or {ratio}"), f"The gap is {size}."]
    else:
        said = [sentence(_among(plan, comparison), f"the gap is {size}"), ratio and f"That is {ratio}."]
    return join_sentences(*said, _other_side(comparison))


def statement(figures: Figures, comparison: Comparison) -> str:
    """The claim with its support. A direction that luck could well have given is not stated as a fact."""
    is_sure = comparison.p is not None and comparison.p < SIGNIFICANCE_LEVEL
    lead_in = "" if is_sure else "there is no clear gap, though on these figures "
    return f"{claim(figures, comparison, lead_in)} {support(figures, comparison)}".strip()


def _among(plan: Plan, comparison: Comparison) -> str:
    first, second = comparison.first.n, comparison.second.n
    if first is None or second is None:
        return ""
    about = "about " if plan.is_estimated(comparison.attribute) else ""
    return f"among {about}{first:,} and {heads(plan, second)}{' (weighted)' if plan.weight else ''}"


def _in_people(plan: Plan, comparison: Comparison) -> str:
    """How many of the first group the gap amounts to. A sample's count would not be the population's."""
    gap, first = comparison.gap, comparison.first
    is_countable = comparison.quantity.happens and not plan.weight and not first.phrase
    if not (is_countable and gap and gap.excludes_zero):
        return ""
    affected = round(abs(gap.value) * (first.n or 0))
    if affected <= 1:
        return ""
    return f": about {affected:,} {'more' if gap.value > 0 else 'fewer'} than at equal rates"


def _other_side(comparison: Comparison) -> str:
    """99.5% against 97.0% looks small on the side that the plan names, and is six times as many on the other."""
    gap, ratio, other = comparison.gap, comparison.ratio, comparison.other_side_ratio
    if not (gap and ratio and other and comparison.quantity.happens_not):
        return ""
    looks_small = abs(gap.value) < LARGE_GAP and abs(ratio_scale(ratio.value)) < 1
    times = _times_as_often(other, with_interval=True)
    if times and looks_small and ratio_scale(other.value) > 1:
        return f"Put the other way, they {comparison.quantity.happens_not} {times}."
    return ""


def gap_words(comparison: Comparison, *, with_interval: bool = False) -> str:
    """A further gap in a story about the first group, which says so if it runs the other way."""
    gap, unit = comparison.shortfall, comparison.quantity.gap_unit
    way = " the other way" if gap.value < -1e-12 else ""
    return size_words(gap, unit, way) if with_interval else format_value(abs(gap.value), unit) + way
