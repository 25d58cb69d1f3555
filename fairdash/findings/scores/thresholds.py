"""Gaps that another cutoff on the score would show."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from fairdash.figures import Figures
from fairdash.findings.evidence import Check, Evidence, Wording, is_usable, size_of
from fairdash.findings.finding import gap_words
from fairdash.formatting import format_value
from fairdash.metrics import registry
from fairdash.metrics.base import Result
from fairdash.metrics.sizes import LARGE_GAP


def _gather(figures: Figures) -> Iterator[Evidence | Result]:
    plan = figures.plan
    for row in figures.select("ks", "score"):
        if row.attribute not in plan.protected:
            continue
        if not is_usable(row):
            yield row
            continue
        reference = figures.grouping(row.attribute).reference
        own, other = row.extra.get("favoured"), row.extra.get("reference_favoured")
        if not isinstance(own, int | float) or not isinstance(other, int | float):
            own, other = (_above_median(figures, row.attribute, group) for group in (row.group, reference))
        worse, better = (str(row.group), reference) if own <= other else (reference, str(row.group))
        yield Evidence(
            row=row,
            worse=worse,
            better=better,
            size=size_of(row, LARGE_GAP),
            wording=partial(_wording, row, worse, better),
            can_be_clear=registry.metric("ks").design_caution(plan) is None,
        )


def _above_median(figures: Figures, attribute: str, group: str | None) -> float:
    """Tells who is ahead in a format 1 result, which does not say."""
    row = figures.find("scoring_rate", None, attribute, group)
    return 0.0 if row is None or row.value is None else row.value


def _wording(row: Result, worse: str, better: str) -> Wording:
    assert row.value is not None and row.low is not None and row.high is not None
    cutoff = format_value(float(row.extra["cutoff"] or 0))
    return Wording(
        claim=f"the scores of “{worse}” are spread differently from those of “{better}”",
        subject=f"how the scores of “{worse}” and “{better}” are spread",
        figures=f"A cutoff at {cutoff} would favour “{better}” by {gap_words(row.value, row.low, row.high)}.",
    )


CHECKS = (
    Check(
        key="distributions",
        section="thresholds",
        weight=lambda figures: 0.5 * (figures.plan.score is not None),
        gather=_gather,
        rank=36,
        only_if_new=True,
    ),
)
