"""The measures that are set side by side, and the one figure that stands for each under an attribute."""

from __future__ import annotations

import math
from dataclasses import dataclass

from fairdash.audit import Audit
from fairdash.formatting import Unit, format_digits, join_words, plural
from fairdash.metrics import registry
from fairdash.metrics.base import Result
from fairdash.metrics.withholding import is_withheld
from fairdash.views.group_figures import groups_compared, is_small
from fairdash.views.individuals.hfm import leading_excess
from fairdash.views.section import unit_of

EXCESS = "hfm_excess"
"""It is one-sided, so its leading group is not the one furthest from 0."""


@dataclass(frozen=True)
class HeadlineRow:
    title: str
    metric: str
    form: str | None
    unit: Unit
    meaning: str


HEADLINES = tuple(
    HeadlineRow(headline.title, metric.key, headline.form, metric.unit_of(headline.form), headline.meaning)
    for metric in registry.METRICS
    for headline in metric.headlines
)


def figure_of(audit: Audit, headline: HeadlineRow, attribute: str | None) -> Result | None:
    """The attribute's own figure or, for a measure taken group by group, that of its widest group."""
    if headline.metric == EXCESS:
        return leading_excess(audit, attribute) if attribute else None
    rows = audit.select(headline.metric, headline.form, attribute)
    if not rows or rows[0].group is None or attribute is None:
        return rows[0] if rows else None
    grouping = audit.grouping(attribute)
    rows = [row for row in rows if row.group != grouping.reference] or rows
    defined = [row for row in rows if row.value is not None]
    large = [row for row in defined if not is_small(row)]
    answers = [row for row in large if row.group not in grouping.non_answers]
    return max(answers or large or defined or rows, key=lambda row: _distance_from_parity(headline, row))


def _distance_from_parity(headline: HeadlineRow, row: Result) -> float:
    if row.value is None:
        return 0.0
    if headline.unit == "ratio":
        return max(row.value, 1 / row.value) if row.value else math.inf
    return abs(row.value)


def _passed_over(audit: Audit, headline: HeadlineRow, result: Result) -> list[str]:
    """The groups that were not in the running for a widest gap."""
    others = [
        row for row in audit.select(headline.metric, headline.form, result.attribute) if row.group != result.group
    ]
    defined = [row for row in others if row.value is not None]
    small = result.number("left_out") or (0 if is_small(result) else sum(map(is_small, defined)))
    unanswered = audit.grouping(result.attribute).non_answers if result.attribute else ()
    return [
        *([plural(small, "small group")] if small else []),
        *(str(row.group) for row in defined if row.group in unanswered and not is_small(row)),
        *(["withheld groups"] if any(map(is_withheld, others)) else []),
    ]


def qualifications(audit: Audit, headline: HeadlineRow, result: Result) -> list[str]:
    """Whom a figure compares, and whatever else must be read with it."""
    chance, passed_over = result.number("chance"), _passed_over(audit, headline, result)
    unit = unit_of(audit, headline.metric, headline.form)
    notes = [
        groups_compared(audit, result),
        "the interval allows for trying every cutoff" if "cutoff" in result.extra else "",
        f"leaves out {join_words(passed_over)}" if passed_over else "",
        "" if chance is None else f"chance level {format_digits(chance, unit)}",
        f"a {result.extra['range']} range" if result.extra.get("range") else "",
        "poorly determined" if result.extra.get("poorly_determined") else "",
        "a lower bound" if result.extra.get("proxy_found") is False else "",
        "range to follow" if result.low is None and headline.metric in audit.unfinished else "",
    ]
    return [note for note in notes if note]
