"""A part of the report, which is also what a page shows."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from fairdash.audit import Audit
from fairdash.charts.spec import Chart
from fairdash.findings.finding import heads
from fairdash.findings.like_with_like.outcomes import outcome_unit
from fairdash.formatting import Unit, in_own_unit, join_words
from fairdash.metrics import registry
from fairdash.metrics.base import NEEDS_RECORDED
from fairdash.metrics.context import Context
from fairdash.plan import Plan
from fairdash.plan.wording import words
from fairdash.views.blocks import Aside, Block, Notice
from fairdash.views.withholding import as_published

TOGETHER = "All together"
"""What tables call a figure for all the protected attributes at once."""


@dataclass(frozen=True, kw_only=True)
class Section:
    key: str
    title: str
    page: str
    """The script under pages/ that shows it, without ".py"."""
    metrics: tuple[str, ...]
    """The measures that it is the evidence for."""
    build: Callable[[Audit, Sequence[str]], Sequence[Block]]
    """Blocks for the attributes and intersections named. It leaves out whatever is not computed."""
    suits: Callable[[Plan], bool] = lambda plan: True
    """Whether a report on the plan's subject holds it without being asked."""
    individuals: Callable[[Audit, Context, str], Sequence[Block]] | None = None
    """The people behind its figures for one attribute, for a report that asks for them."""

    def blocks(self, audit: Audit, attributes: Sequence[str] | None = None) -> list[Block]:
        names = [grouping.name for grouping in audit.input.groupings] if attributes is None else attributes
        beyond = [name for name in names if needs_recorded_groups(audit, name, self.metrics)]
        within = [name for name in names if name not in beyond]
        blocks = list(self.build(audit, within)) if within or not beyond else []
        if blocks and beyond:
            blocks.append(Notice(f"By {join_words(map(words(audit.plan).column, beyond))}: {NEEDS_RECORDED}"))
        return [as_published(audit, block) for block in sourced(audit, blocks)]


def needs_recorded_groups(audit: Audit, name: str, keys: Sequence[str]) -> bool:
    """Whether an attribute's groups are estimated, and these measures cannot be taken on such groups."""
    if not keys or not audit.plan.is_estimated(name):
        return False
    return not any("estimated" in registry.metric(key).honours for key in keys)


def sourced(audit: Audit, blocks: Iterable[Block]) -> list[Block]:
    """Give each chart its source line, and the audit's size if it states none of its own."""
    fingerprint = f", SHA-256 {audit.input.sha256[:12]}" if audit.input.sha256 else ""
    source = f"Source: {audit.input.name}{fingerprint}; fairdash {audit.versions.get('fairdash', '')}"

    def fill(block: Block) -> Block:
        if isinstance(block, Aside):
            return replace(block, blocks=[fill(inner) for inner in block.blocks])
        if isinstance(block, Chart):
            sample = block.sample or heads(audit.plan, audit.input.people)
            return replace(block, sample=sample, source=block.source or source)
        return block

    return [fill(block) for block in blocks]


def unit_of(audit: Audit, key: str, form: str | None = None) -> Unit:
    """A measure's unit, which for an amount is the one that the plan gives the score."""
    plan, metric = audit.plan, registry.metric(key)
    # Some measures have a form for each outcome column.
    outcomes = {role.column: role for role in (plan.outcome, *plan.other_outcomes) if role}
    if form in outcomes and metric.unit == "number" and not metric.forms:
        return outcome_unit(outcomes[form])
    return in_own_unit(metric.unit_of(form), plan.score.unit if plan.score else None)


def why_absent(audit: Audit, key: str) -> str | None:
    """Why a measure has no figures in this audit, or None if it has."""
    if key in audit.computed:
        return None
    return audit.skipped.get(key) or ("Not computed yet." if key in audit.unfinished else "Not asked for.")


def absences(audit: Audit, keys: Iterable[str]) -> list[Notice]:
    """One notice for each reason why some of these measures have no figures."""
    titles: dict[str, list[str]] = {}
    for key in keys:
        if reason := why_absent(audit, key):
            titles.setdefault(reason, []).append(registry.metric(key).title)
    return [Notice(f"{join_words(names)}: {reason}") for reason, names in titles.items()]
