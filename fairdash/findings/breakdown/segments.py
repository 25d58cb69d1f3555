"""Gaps within single segments, and gaps that differ between segments."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from fairdash.data.roles.segments import NO_DATE
from fairdash.figures import Figures
from fairdash.findings.breakdown.parts import evidence_within, followed_by
from fairdash.findings.evidence import Check, Evidence
from fairdash.findings.finding import Finding, attribute_words
from fairdash.findings.judging import ALLOWANCE
from fairdash.formatting import Unit, format_p, format_value, in_own_unit
from fairdash.metrics.base import Result, ScopeNames
from fairdash.plan import Plan
from fairdash.plan.wording import words

QUANTITIES = ("rate", "score")
_QUANTITY_OF = {("rate_difference", "positive_rate"): "rate", ("score_difference", None): "score"}
_NOT_SINGLED_OUT = "The whole file shows this gap too, and a test does not show that its parts differ."


@dataclass(frozen=True)
class Segment:
    column: str
    label: str
    is_period: bool
    is_incomplete: bool

    @property
    def scope(self) -> ScopeNames:
        return {self.column: self.label}

    @property
    def title(self) -> str:
        return f"{self.label} (incomplete)" if self.is_incomplete else self.label


def segments_by_column(figures: Figures, *, dated: bool) -> dict[str, list[Segment]]:
    """The segments of the date column, in order of time; or those of every other column, largest first."""
    sizes = [(*pair, row) for row in figures.select("segment_size", scope=...) for pair in row.key.scope]
    dates = {column for column, _, row in sizes if row.extra.get("incomplete") is not None}
    found: dict[str, list[Segment]] = {}
    for column, label, row in sizes:
        if (column in dates) == dated:
            segment = Segment(column, label, dated and label != NO_DATE, bool(row.extra.get("incomplete")))
            found.setdefault(column, []).append(segment)
    return found


def within_segments(figures: Figures, *, dated: bool) -> Iterator[Evidence | Result]:
    plan = figures.plan
    for column, segments in segments_by_column(figures, dated=dated).items():
        for part in segments:
            where = f"in {part.title}" if part.is_period else f"where {words(plan).column(column)} is “{part.label}”"
            for found in evidence_within(figures, part.scope, where, plan):
                if isinstance(found, Evidence) and _is_like_the_rest(figures, found.row, column):
                    found = followed_by(found, _NOT_SINGLED_OUT)
                yield found


def _is_like_the_rest(figures: Figures, row: Result, column: str) -> bool:
    """Whether the whole file shows this gap, and a test does not tell the segments' gaps apart."""
    quantity = _QUANTITY_OF.get((row.metric, row.form))
    if quantity is None:
        return False
    whole = figures.find(row.metric, row.form, row.attribute, row.group)
    spread = figures.find(f"{quantity}_gap_spread", column, row.attribute, row.group)
    if whole is None or spread is None or whole.p is None or spread.p is None:
        return False
    return whole.p < ALLOWANCE <= spread.p and (whole.value or 0) * (row.value or 0) > 0


def surest(figures: Figures, rows: Iterable[Result]) -> Result | None:
    """The row with the least p-value, if that stands after allowing for every group and attribute."""
    most = ALLOWANCE / len(figures.plan.protected)
    passing = [row for row in rows if isinstance(p := row.extra.get("p_holm"), int | float) and p <= most]
    return min(passing, key=lambda row: row.p or 0, default=None)


def gap_in(plan: Plan, quantity: str) -> tuple[str, Unit]:
    """What completes "the gap in …", and its unit."""
    if quantity == "rate" or plan.score is None:
        return f"the share {words(plan).positive}", "points"
    return f"mean {words(plan).column(plan.score.column)}", in_own_unit("amount", plan.score.unit)


def p_words(p: float | None) -> str:
    written = format_p(p)
    return f"p {written}" if written.startswith("<") else f"p = {written}"


def _differences_between_segments(figures: Figures) -> Iterator[Finding]:
    plan, dates = figures.plan, segments_by_column(figures, dated=True)
    for name in plan.protected if plan.segments else ():
        for quantity in QUANTITIES:
            tests = figures.select(f"{quantity}_gap_spread", attribute=name)
            if row := surest(figures, (test for test in tests if test.form not in dates)):
                of, unit = gap_in(plan, quantity)
                widest, chance = (format_value(each, unit) for each in (row.value, float(row.extra["chance"] or 0)))
                yield Finding(
                    kind="warning",
                    metric=row.metric,
                    attribute=name,
                    claim=f"By {attribute_words(plan, name)}, the gap in {of} between “{row.group}” and "
                    f"“{figures.grouping(name).reference}” differs by {words(plan).column(str(row.form))}, so no one "
                    "figure sums it up.",
                    figures=f"Over {row.extra['segments']} segments the gaps span {widest}, where chance alone would "
                    f"seldom pass {chance} ({p_words(float(row.extra['p_holm'] or 0))}).",
                    section="segments",
                    rows=(row,),
                )


def _has_values(figures: Figures) -> bool:
    """Whether some column besides a date divides the file."""
    settings = figures.plan.segments
    return settings is not None and len(settings.by) > bool(settings.period)


CHECKS = (
    Check(
        key="segments",
        section="segments",
        weight=lambda figures: 2 * _has_values(figures),
        gather=partial(within_segments, dated=False),
        rank=38,
        is_of_parts=True,
    ),
)
OBSERVATIONS = (_differences_between_segments,)
