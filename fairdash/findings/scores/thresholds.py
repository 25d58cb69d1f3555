"""Gaps that another cutoff on the score would show."""

from fairdash.figures import Figures
from fairdash.findings.evidence import Check, Gathered, as_evidence
from fairdash.metrics import registry
from fairdash.metrics.base import ScopeNames


def _gather(figures: Figures, part: ScopeNames | None) -> Gathered:
    can_be_clear = registry.metric("ks").design_caution(figures.plan) is None
    for row in figures.select("ks", "score", scope=part):
        if row.attribute in figures.plan.protected and row.group:
            yield as_evidence(figures, row, can_be_clear=can_be_clear)


CHECKS = (
    Check(
        key="distributions",
        section="thresholds",
        weight=lambda plan: 0.5 * (plan.score is not None),
        gather=_gather,
        rank=36,
    ),
)
