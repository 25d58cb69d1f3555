"""Whole groups compared on a rate, an average or a slope, and a subgroup compared with the rest."""

from __future__ import annotations

import math
from dataclasses import replace

from fairdash.comparisons.reading import (
    Readers,
    as_count,
    beside,
    measured,
    of_two_rates,
    other_group,
    quantity_of_form,
    ratio_from,
    size_in_amount,
    size_in_points,
    started,
)
from fairdash.comparisons.record import Comparison, Measured, Side
from fairdash.figures import Figures
from fairdash.formatting import CROSS
from fairdash.metrics.base import Result
from fairdash.metrics.sizes import LARGE_GAP, ratio_scale
from fairdash.plan.groups import people_in
from fairdash.plan.quantities import decision_quantity, score_quantity, tail_quantity

THE_REST = "everyone else"
"""What a subgroup is compared with."""


def _levels(figures: Figures, row: Result, metric: str) -> list[Result]:
    """The two groups' own figures, of those that are defined."""
    groups = (row.group, other_group(figures, row))
    found = (figures.find(metric, None, row.attribute, group, row.scope) for group in groups)
    return [level for level in found if level and level.value is not None]


def _side(figures: Figures, level: Result) -> Side:
    is_plain_count = not figures.plan.weight and not figures.plan.is_estimated(str(level.attribute))
    is_plain_count = is_plain_count and level.number("least") == level.number("most") and "guessed" not in level.extra
    return Side(str(level.group), level.value, level.n, as_count(level.number("count")) if is_plain_count else None)


def _extra_ratio(row: Result, key: str) -> Measured | None:
    """One that a row holds among its further keys."""
    return ratio_from(row.number(key), row.number(f"{key}_low"), row.number(f"{key}_high"))


def _rates(figures: Figures, row: Result, gap: Measured) -> Comparison | None:
    """The row's form names the measure that holds the two rates."""
    levels = _levels(figures, row, str(row.form))
    if len(levels) < 2:
        return None
    ratio_row = beside(figures, row, "rate_ratio", row.form) if row.metric == "rate_difference" else None
    ratio = ratio_from(ratio_row.value, ratio_row.low, ratio_row.high) if ratio_row else _extra_ratio(row, "ratio")
    other_side = _extra_ratio(ratio_row or row, "other_side")
    is_rare = sum(level.value or 0 for level in levels) <= 1
    return started(figures, row, figures.quantity_of(str(row.form), row.scope))(
        first=_side(figures, levels[0]),
        second=_side(figures, levels[1]),
        gap=gap,
        size=_size_of_rate_gap(gap, ratio if is_rare else other_side, is_rare),
        ratio=ratio,
        other_side_ratio=other_side,
        quoted=(*levels, *filter(None, [ratio_row])),
    )


def _size_of_rate_gap(gap: Measured, rarer_ratio: Measured | None, is_rare: bool) -> Measured:
    """Each end is that of the difference or of the rarer side's ratio, whichever makes more of it."""
    by_points = by_ratio = size_in_amount(gap, LARGE_GAP)
    if rarer_ratio:
        by_ratio = Measured(*map(ratio_scale, rarer_ratio))
        by_ratio = by_ratio if is_rare else by_ratio.negated()
    elif gap.value:
        # Something against nothing: the ratio is unbounded, and the interval of the difference says how surely.
        unbounded = Measured(ratio_scale(math.inf), 0, ratio_scale(math.inf))
        by_ratio = unbounded if gap.value > 0 else unbounded.negated()
    return Measured(*(max(ends, key=abs) for ends in zip(by_points, by_ratio, strict=True)))


def _means(figures: Figures, row: Result, gap: Measured) -> Comparison:
    found = started(figures, row, score_quantity(figures.plan))(gap=gap, size=size_in_amount(gap, row.number("large")))
    if len(levels := _levels(figures, row, "mean_score")) == 2:
        found = replace(found, first=_side(figures, levels[0]), second=_side(figures, levels[1]), quoted=tuple(levels))
    per_cent = beside(figures, row, "percent_of_reference", "mean")
    if per_cent and (share := measured(per_cent)) and share.low > -1:
        found = replace(found, ratio=Measured(*(1 + end for end in share)), quoted=(*found.quoted, per_cent))
    return found


def _tail(figures: Figures, row: Result, gap: Measured) -> Comparison:
    quantity = tail_quantity(figures.plan, str(row.form), row.number("edge") or 0)
    return of_two_rates(figures, row, quantity, gap, row.number("other_rate") or 0)


def _subgroup(figures: Figures, row: Result, shortfall: Measured) -> Comparison:
    """The row holds how much less often the subgroup got the favourable decision, in the half held out."""
    quantity, inside = decision_quantity(figures.plan), row.number("rate")
    if inside is None:
        inside = (row.number("count") or 0) / max(row.n or 0, 1)
    gap, size = shortfall, size_in_points(shortfall, inside)
    if quantity.high_is_good:
        gap, size = gap.negated(), size.negated()
    level, others_n = inside if quantity.high_is_good else 1 - inside, row.number("others_n")
    return started(figures, row, quantity)(
        first=Side(str(row.group), level, row.n, phrase=f"{figures.words.members} whose {row.extra.get('who')}"),
        second=Side(THE_REST, level - gap.value, as_count(others_n), phrase=THE_REST),
        gap=gap,
        size=size,
        where=f"where {row.extra['setting']}" if row.extra.get("setting") else "",
    )


def _combination(figures: Figures, row: Result, gap: Measured) -> Comparison:
    """The combination of two attributes' groups that stands out most, against everyone else."""
    plan, keys, is_rate = figures.plan, row.extra, row.form == "positive_rate"
    attributes, groups = (row.attribute, keys["second_attribute"]), (keys["first_group"], keys["second_group"])
    who = people_in(plan, CROSS.join(map(str, attributes)), CROSS.join(map(str, groups)))
    count, others_count, others_n = (as_count(row.number(key)) for key in ("count", "others_count", "others_n"))
    other_level = row.number("other_level")
    return started(figures, row, quantity_of_form(plan, row.form))(
        first=Side(str(row.group), row.number("level"), row.n, None if plan.weight else count, who),
        second=Side(THE_REST, other_level, others_n, None if plan.weight else others_count, THE_REST),
        gap=gap,
        size=size_in_points(gap, other_level or 0) if is_rate else size_in_amount(gap, row.number("large")),
    )


def between_end_bands(figures: Figures, row: Result) -> Comparison | None:
    """A numeric attribute's `slope`, as the gap that it makes between the highest band and the lowest."""
    name, slope, span = str(row.attribute), measured(row), row.number("span")
    if not slope or not span:
        return None
    grouping, gap = figures.grouping(name), Measured(*(end * span for end in slope))
    bands = [band for band, size in zip(grouping.groups, grouping.sizes, strict=True) if size]
    if row.form == "decision":
        lowest = figures.find("positive_rate", None, name, bands[0])
        size = size_in_points(gap, lowest.value) if lowest and lowest.value is not None else None
    else:
        large = next(filter(None, (one.number("large") for one in figures.select("score_difference", ..., name))), None)
        size = size_in_amount(gap, large) if large else None
    if size is None:
        return None
    return started(figures, row, quantity_of_form(figures.plan, row.form))(
        first=Side(bands[-1]),
        second=Side(bands[0]),
        gap=gap,
        size=size,
        held_equal="controls" if figures.plan.controls else None,
        where="along a straight line",
        is_of_few=False,
    )


READERS: Readers = {
    "interaction": _combination,
    "rate_difference": _rates,
    "gap_to_best": _rates,
    "score_difference": _means,
    "tail_difference": _tail,
    "hidden_subgroup": _subgroup,
}
