"""A part of the report, which is also what a page shows."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from fairdash.audit import Audit
from fairdash.charts.spec import Chart
from fairdash.findings.finding import heads
from fairdash.formatting import Unit, in_own_unit, join_words
from fairdash.metrics import registry
from fairdash.metrics.context import Context
from fairdash.metrics.recorded import why_refused
from fairdash.plan import Plan
from fairdash.plan.quantities import outcome_quantity
from fairdash.views.blocks import Block, Grid, Heading, Notice, Paragraph, map_charts_and_tables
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
    further_charts: Callable[[Audit, str, float | None], Sequence[Block]] = lambda audit, name, setting: ()
    """Charts that only its page shows, for one attribute and a chart's `setting`, so that they can be exhibits."""
    suits: Callable[[Plan], bool] = lambda plan: True
    """Whether a report on the plan's subject holds it without being asked."""
    individuals: Callable[[Audit, Context, str], Sequence[Block]] | None = None
    """The people behind its figures for one attribute, for a report that asks for them."""

    def blocks(self, audit: Audit, attributes: Sequence[str] | None = None) -> list[Block]:
        names = [grouping.name for grouping in audit.input.groupings] if attributes is None else attributes
        if self.page != "breakdown" and (unpooled := never_pooled(audit, self.metrics)):
            return [unpooled]
        within = [name for name in names if not needs_recorded_groups(audit, name, self.metrics)]
        blocks = list(self.build(audit, within)) if within or not names else []
        return [as_published(audit, block) for block in sourced(audit, [*blocks, *self._refusals(audit, names)])]

    def _refusals(self, audit: Audit, names: Sequence[str]) -> Iterator[Notice]:
        """For each attribute, the measures that were taken for others and could not be for it."""
        metrics = [registry.metric(key) for key in self.metrics if key in audit.computed]
        for name in names:
            refused = {metric.title: why for metric in metrics if (why := why_refused(metric, audit.plan, name))}
            for why in dict.fromkeys(refused.values()):
                titles = f"{join_words(refused)}, by" if len(refused) < len(metrics) else "By"
                yield Notice(f"{titles} {audit.words.column(name)}: {why}")


def by_attribute(
    audit: Audit, names: Sequence[str], build: Callable[[Audit, str], list[Block]], caveat: str = ""
) -> list[Block]:
    """Each attribute's blocks under a heading, leaving out those that have none. A caveat closes them all."""
    blocks: list[Block] = []
    for name in names:
        if own := build(audit, name):
            blocks += [Heading(f"By {audit.words.column(name)}"), *own]
    return [*blocks, Paragraph(caveat, quiet=True)] if blocks and caveat else blocks


def never_pooled(audit: Audit, keys: Sequence[str]) -> Notice | None:
    """Why these measures have figures for each segment and none overall, where that is so."""
    segments = audit.plan.segments
    if not (segments and segments.same_people) or any(map(audit.select, keys)):
        return None
    if not any(audit.select(key, scope=...) for key in keys):
        return None
    return Notice(
        f"Each “{segments.by[0]}” is another system on the same people, so they are never pooled. See them on "
        "Breakdown, or slice on one."
    )


def needs_recorded_groups(audit: Audit, name: str, keys: Sequence[str]) -> bool:
    """Whether an attribute's groups are estimated, and none of these measures can be taken on such groups."""
    return bool(keys) and all(why_refused(registry.metric(key), audit.plan, name) for key in keys)


def source_line(audit: Audit) -> str:
    fingerprint = f", SHA-256 {audit.input.sha256[:12]}" if audit.input.sha256 else ""
    return f"Source: {audit.input.name}{fingerprint}; fairdash {audit.versions.get('fairdash', '')}"


def sourced(audit: Audit, blocks: Iterable[Block]) -> list[Block]:
    """Give each chart its source line, and charts and tables the audit's size and scope where they state none."""
    source, scope, everyone = source_line(audit), audit.scope_of(), heads(audit.plan, audit.input.people)

    def fill(block: Chart | Grid) -> Block:
        if isinstance(block, Grid):
            return replace(block, scope=block.scope or scope.statement)
        narrowed = "" if scope.is_whole_file else scope.statement
        return replace(
            block, sample=block.sample or everyone, source=block.source or source, scope=block.scope or narrowed
        )

    return map_charts_and_tables(blocks, fill)


def unit_of(audit: Audit, key: str, form: str | None = None) -> Unit:
    """A measure's unit, which for an amount is the one that the plan gives the score."""
    plan, metric = audit.plan, registry.metric(key)
    # Some measures have a form for each outcome column.
    outcomes = {role.column: role for role in (plan.outcome, *plan.other_outcomes) if role}
    if form in outcomes and metric.unit == "number" and not metric.forms:
        return outcome_quantity(plan, outcomes[form]).gap_unit
    return in_own_unit(metric.unit_of(form), plan.score.unit if plan.score else None)


def why_absent(audit: Audit, key: str) -> str | None:
    """Why a measure has no figures in this audit, or None if it has."""
    if key in audit.computed:
        return None
    return audit.skipped.get(key) or ("Not computed yet." if key in audit.unfinished else "Not asked for.")


def absences(audit: Audit, keys: Iterable[str]) -> list[Notice]:
    """One notice for each reason why some of these measures have no figures."""
    reasons = ((registry.metric(key).title, why_absent(audit, key)) for key in keys)
    return [Notice(sentence) for sentence in each_reason_once(reasons)]


def each_reason_once(reasons: Iterable[tuple[str, str | None]]) -> list[str]:
    """From pairs of a title and its reason, if it has one, sentences such as "A and B: the reason"."""
    titles: dict[str, list[str]] = {}
    for title, reason in reasons:
        if reason:
            titles.setdefault(reason, []).append(title)
    return [f"{join_words(names)}: {reason}" for reason, names in titles.items()]
