"""A group that gets more than its share of the worst scores, or less of the best."""

from fairdash.figures import Figures
from fairdash.findings.evidence import Check, Gathered, as_evidence
from fairdash.metrics.base import ScopeNames


def _gather(figures: Figures, part: ScopeNames | None) -> Gathered:
    return (as_evidence(figures, row, rank=row.form == "best") for row in figures.select("tail_difference", scope=part))


CHECKS = (
    Check(
        key="tails", section="thresholds", weight=lambda plan: 0.5 * (plan.score is not None), gather=_gather, rank=34
    ),
)
