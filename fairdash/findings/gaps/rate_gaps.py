"""Evidence from a gap between two groups' rates, judged and worded in points and as a ratio."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from fairdash.figures import Figures
from fairdash.findings.evidence import Evidence, Size, Wording, is_usable, sides
from fairdash.findings.finding import gap_words, gets_the_decision, heads
from fairdash.formatting import format_interval, format_value
from fairdash.metrics.base import Result
from fairdash.metrics.sizes import LARGE_GAP, ratio_scale
from fairdash.plan import Plan

_INFINITY = float("inf")


@dataclass(frozen=True, kw_only=True)
class RateWords:
    high_is_good: bool
    verb: str
    """Completes “Group” … more often."""
    other_verb: str = ""
    """The same for the other side of the rate, where that can be said as plainly."""
    among: str = ""
    """Whom the rate is among, or where: "among people who did not reoffend", "in “Nurse”"."""


def decision_words(plan: Plan, among: str = "") -> RateWords:
    return RateWords(
        high_is_good=plan.positive_is == "favourable",
        verb=gets_the_decision(plan),
        other_verb=gets_the_decision(plan, positive=False),
        among=among,
    )


class _Ratio(NamedTuple):
    value: float
    low: float
    high: float

    def inverted(self) -> _Ratio:
        return _Ratio(*(1 / part if part else _INFINITY for part in (self.value, self.high, self.low)))


def rate_evidence(figures: Figures, difference: Result, words: RateWords, **keys: Any) -> Evidence | Result:
    """From a row, of any scope, whose value is its group's rate less another's. `keys` go to the `Evidence`.

    The row's form names the measure that holds the two rates.
    """
    assert difference.attribute is not None and difference.form is not None
    other = str(difference.extra.get("compared_with") or figures.grouping(difference.attribute).reference)
    own_rate, other_rate = (
        figures.find(difference.form, None, difference.attribute, group, difference.scope)
        for group in (difference.group, other)
    )
    if (
        not is_usable(difference)
        or own_rate is None
        or other_rate is None
        or None in (own_rate.value, other_rate.value)
    ):
        return difference
    is_against_reference = difference.metric == "rate_difference"
    ratio = figures.find("rate_ratio", *difference.key[1:]) if is_against_reference else None
    gap = _Gap(figures.plan, words, difference, own_rate, other_rate, ratio)
    worse, better, size = sides(difference, other, gap.harm)
    quoted = (own_rate, other_rate, *([ratio] if ratio else []))
    return Evidence(row=difference, worse=worse, better=better, size=size, wording=gap.wording, quoted=quoted, **keys)


def _number(value: object) -> float:
    assert isinstance(value, int | float)
    return float(value)


@dataclass(frozen=True)
class _Gap:
    plan: Plan
    words: RateWords
    difference: Result
    own: Result
    other: Result
    ratio_row: Result | None

    @property
    def is_rare(self) -> bool:
        """Whether the rate's own side is the rarer, and so the one whose ratio is judged."""
        return _number(self.own.value) + _number(self.other.value) <= 1

    def _ratio(self, *, own_side: bool) -> _Ratio | None:
        """The group's rate over the other's. None where the other's is 0."""
        row = self.ratio_row or self.difference
        if own_side and self.ratio_row:
            value, low, high = row.value, row.low, row.high
        else:
            name = "ratio" if own_side else "other_side"
            value, low, high = (row.extra.get(name + end) for end in ("", "_low", "_high"))  # type: ignore[assignment]
        return None if value is None or low is None else _Ratio(value, low, _INFINITY if high is None else high)

    @cached_property
    def harm(self) -> Size:
        """Each end is that of the difference or of the rarer side's ratio, whichever makes more of it."""
        row = self.difference
        by_points = Size(*(_number(part) / LARGE_GAP for part in (row.value, row.low, row.high)))
        if ratio := self._ratio(own_side=self.is_rare):
            by_ratio = Size(*map(ratio_scale, ratio))
            by_ratio = by_ratio if self.is_rare else by_ratio.turned()
        elif row.value:
            # Something against nothing: the ratio is unbounded, and the interval of the difference says how surely.
            unbounded = ratio_scale(_INFINITY)
            by_ratio = Size(unbounded, 0, unbounded) if row.value > 0 else Size(-unbounded, -unbounded, 0)
        else:
            by_ratio = by_points
        size = Size(*(max(ends, key=abs) for ends in zip(by_points, by_ratio, strict=True)))
        return size.turned() if self.words.high_is_good else size

    def wording(self) -> Wording:
        words, is_own_worse = self.words, self.harm.value >= 0
        worse, better = (self.own, self.other) if is_own_worse else (self.other, self.own)
        sign = 1 if is_own_worse != words.high_is_good else -1
        gap = sign * _number(self.difference.value)
        low, high = sorted(sign * _number(end) for end in (self.difference.low, self.difference.high))
        rates = [format_value(side.value, "share") for side in (worse, better)]
        among = f"{words.among}, " if words.among else ""
        often = "less" if words.high_is_good else "more"
        weighted = " (weighted)" if self.plan.weight else ""
        return Wording(
            claim=f"{among}“{worse.group}” {words.verb} {often} often than “{better.group}”",
            subject=f"how often “{worse.group}” {words.verb} compared with “{better.group}” {words.among}".strip(),
            figures=(
                f"{rates[0]} of {heads(self.plan, worse.n or 0)} against {rates[1]} of {better.n:,}{weighted}"
                f"{self._ratio_words(is_own_worse, with_interval=True)}. "
                f"The gap is {gap_words(abs(gap), low, high)}{self._in_people(gap, low, worse)}."
            ),
            aside=(
                f"{among[:1].upper()}{among[1:]}it is {rates[0]} against {rates[1]}"
                f"{self._ratio_words(is_own_worse, with_interval=False)}."
                if among
                else ""
            ),
        )

    def _ratio_words(self, is_own_worse: bool, *, with_interval: bool) -> str:
        """Where most of both groups are on the rate's own side, its ratio would say little, so the other's is given."""
        own_side = min(_number(self.own.value), _number(self.other.value)) <= 0.5 or not self.words.other_verb
        ratio = self._ratio(own_side=own_side)
        if ratio is None:
            return ""
        ratio = ratio if is_own_worse else ratio.inverted()
        if ratio.value in (0, _INFINITY):
            return ""
        limits = format_interval(ratio.low, None if ratio.high == _INFINITY else ratio.high, "ratio")
        times = f"{format_value(ratio.value, 'ratio')} times"
        interval = f" ({limits})" if with_interval else ""
        if own_side:
            return f": {times} as likely{interval}"
        worse = self.own if is_own_worse else self.other
        return f": “{worse.group}” {self.words.other_verb} {times} as often{interval}"

    def _in_people(self, gap: float, low: float, worse: Result) -> str:
        affected = round(gap * (worse.n or 0))
        if low <= 0 or affected <= 1 or self.plan.weight:
            return ""
        unit = "" if self.plan.cluster else " people"
        return f", or about {affected:,} {'fewer' if self.words.high_is_good else 'more'}{unit} than at equal rates"
