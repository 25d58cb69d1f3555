"""Which pages can say nothing about a file, for want of something that no page can supply."""

from fairdash.metrics import registry
from fairdash.metrics.base import Need
from fairdash.metrics.context import Context
from fairdash.views.contents import SECTIONS
from fairdash.views.gaps.estimated import ESTIMATED

_WANTS = {
    Need.ROWS: "needs rows",
    Need.SCORE: "needs a score",
    Need.MEDIAN: "needs a score",
    Need.DECISION: "needs a decision",
    Need.DECISION_CLASSES: "needs a decision",
    Need.DECISION_OR_SCORE: "needs a decision",
    Need.OUTCOME: "needs an outcome",
    Need.OUTCOME_CLASSES: "needs an outcome",
    Need.SOME_OUTCOME: "needs an outcome",
}


def pages_that_cannot_apply(context: Context) -> dict[str, str]:
    """Each such page's script, with what its first measure lacks."""
    unmet = [need for need in _WANTS if not need.is_met(context)]
    wants: dict[str, list[str | None]] = {}
    for section in SECTIONS:
        for key in section.metrics:
            lacking = (_WANTS[need] for need in unmet if need in registry.metric(key).needs)
            wants.setdefault(section.page, []).append(next(lacking, None))
    marked = {page: str(each[0]) for page, each in wants.items() if all(each)}
    plan = context.plan
    if not ESTIMATED.suits(plan):
        marked[ESTIMATED.page] = "none in this audit"
    if all(map(plan.is_estimated, plan.protected)):
        marked |= {page: "needs recorded groups" for page in wants if not takes_estimated_groups(page)}
    return marked


def takes_estimated_groups(page: str) -> bool:
    keys = [key for section in SECTIONS if section.page == page for key in section.metrics]
    return not keys or any("estimated" in registry.metric(key).honours for key in keys)
