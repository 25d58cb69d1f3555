"""The picture of the leading finding, and the list of what was tested, both read from the comparisons made."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

from fairdash.audit import Audit
from fairdash.charts.spec import NEUTRAL, Axis, Chart, Dots, Mark, Series
from fairdash.comparisons import Comparison, Measured
from fairdash.findings import Finding
from fairdash.findings.breakdown.parts import same_comparison_in
from fairdash.findings.finding import heads
from fairdash.findings.judging import judge
from fairdash.findings.sentences import both_named, held_equal_words, setting
from fairdash.formatting import capitalised, join_words
from fairdash.metrics import registry
from fairdash.plan.breakdown import STAGE
from fairdash.views.blocks import Block
from fairdash.views.charting import largest_groups, series_of
from fairdash.views.contents import SECTIONS
from fairdash.views.group_figures import is_small, noting_unknown, with_reference
from fairdash.views.section import sourced

_MOST_DRAWN = 12
_INTERVALS = "Lines are 95% intervals: the range that the data leave open."


def what_was_tested(audit: Audit, attributes: Sequence[str]) -> list[str]:
    """Each kind of comparison that was made, and so could have given a finding."""
    dossiers = judge(audit.with_supporting())
    made = (judged.comparison for name, dossier in dossiers.items() if name in attributes for judged in dossier.judged)
    kinds = {(one.row.metric, one.row.form, *one.scope.part): one for one in made}
    return list(dict.fromkeys(_kind_of(audit, comparison) for comparison in kinds.values()))


def _kind_of(audit: Audit, comparison: Comparison) -> str:
    quantity, parts = comparison.quantity, join_words(map(audit.words.column, comparison.scope.part))
    if comparison.where or comparison.first.phrase or comparison.row.metric in ("ks", "tail_difference"):
        return registry.metric(comparison.row.metric).title + (f", for each {parts}" if parts else "")
    noun = "passing" if STAGE in comparison.scope.part else quantity.noun
    clauses = (noun, quantity.among, held_equal_words(audit.plan, comparison), parts and f"for each {parts}")
    return capitalised(", ".join(filter(None, clauses)))


def picture(audit: Audit, findings: Sequence[Finding]) -> list[Block]:
    """One chart, of the first finding that can be drawn."""
    for finding in findings:
        if finding.attribute and (chart := _chart(audit, finding)):
            grouping = audit.grouping(finding.attribute)
            return sourced(audit, noting_unknown(audit, grouping, [chart]))
    return []


def _chart(audit: Audit, finding: Finding) -> Chart | None:
    """Whichever shows the story best: where the gap arises, what becomes of it, or else each group's level."""
    if not finding.comparisons:
        return _from_its_section(audit, finding)
    head, *others = finding.comparisons
    in_parts = [one for one in finding.comparisons if one.scope.part and one.row.metric == head.row.metric]
    # A chart of segments holds two groups, and would drop the others.
    has_more_groups = bool(head.quoted) and len(audit.grouping(head.attribute).groups) > 2
    alike = [one for one in others if (one.quantity, one.groups) == (head.quantity, head.groups) and not one.scope.part]
    fades = finding.kind == "warning" and any(one.held_equal for one in alike)
    if in_parts and not fades and (STAGE in in_parts[0].scope.part or not has_more_groups):
        return _across_parts(audit, in_parts[0])
    if alike and head.gap:
        ordered = sorted([head, *alike], key=lambda one: bool(one.held_equal))
        return _gaps(audit, {capitalised(setting(audit, one)) or "Overall": one for one in ordered})
    if head.first.level is not None:
        return _levels(audit, head)
    return _from_its_section(audit, finding) or _gaps(audit, {capitalised(setting(audit, head)) or "Overall": head})


def _from_its_section(audit: Audit, finding: Finding) -> Chart | None:
    sections = (section for section in SECTIONS if section.key == finding.section)
    blocks = (block for section in sections for block in section.build(audit, [str(finding.attribute)]))
    return next((block for block in blocks if isinstance(block, Chart)), None)


def _levels(audit: Audit, comparison: Comparison) -> Dots:
    """Every group's own rate or average where those are on record, and otherwise the two that are compared."""
    grouping, quantity = audit.grouping(comparison.attribute), comparison.quantity
    name = capitalised(quantity.noun)
    where = setting(audit, comparison)
    title = ", ".join(filter(None, (name, where, f"by {audit.words.column(grouping.name)}")))
    axis = Axis(name, quantity.unit, low=0 if quantity.is_share else None)
    if not comparison.quoted:
        sides = (comparison.first, comparison.second)
        return Dots(
            title=title,
            caption="The finding gives the interval of the gap between the two.",
            categories=[capitalised(side.phrase) or side.group for side in sides],
            series=[Series(name, [side.level for side in sides], style=NEUTRAL)],
            x=axis,
            attribute=grouping.name,
        )
    level = comparison.quoted[0]
    rows = {row.group: row for row in audit.with_supporting().select(level.metric, None, grouping.name, level.scope)}
    drawn = {*largest_groups(grouping, _MOST_DRAWN - 1), *comparison.groups}
    groups = [group for group in grouping.groups if group in drawn and group in rows]
    caption = _INTERVALS
    if any(is_small(rows[group]) for group in groups):
        caption += f" Hollow dots rest on fewer than {heads(audit.plan, audit.plan.min_group_size)}."
    if len(groups) < len(rows):
        caption += f" {len(groups)} of {len(rows):,} groups are drawn: the largest, and those in the finding."
    return Dots(
        title=title,
        caption=caption,
        sample=heads(audit.plan, sum(rows[group].n or 0 for group in groups)),
        categories=[with_reference(grouping, group) for group in groups],
        series=[series_of(name, [rows[group] for group in groups])],
        x=axis,
        category_styles=[grouping.groups.index(group) for group in groups],
        attribute=grouping.name,
    )


def _across_parts(audit: Audit, comparison: Comparison) -> Dots:
    """The same comparison overall and in each segment, period or stage. Stages multiply, so they take the ratio."""
    figures, row = audit.with_supporting(), comparison.row
    scopes = [one.scope for one in figures.select(row.metric, row.form, row.attribute, ...) if one.group == row.group]
    alike = [scope for scope in scopes if scope and scope.keys() == comparison.scope.part.keys()]
    parts = [found for scope in alike if (found := same_comparison_in(figures, comparison, scope))]
    kept = sorted(parts, key=lambda one: (one.scope != comparison.scope, -(one.row.n or 0)))[: _MOST_DRAWN - 1]
    drawn = filter(None, [same_comparison_in(figures, comparison, None), *(one for one in parts if one in kept)])
    lines = {", ".join(one.scope.part.values()) or "Overall": one for one in drawn}
    omitted = f" {len(kept)} of {len(parts):,} parts are drawn." if len(kept) < len(parts) else ""
    chart = _gaps(audit, lines, omitted, as_ratios=STAGE in comparison.scope.part)
    return replace(chart, category_label=join_words(map(audit.words.column, comparison.scope.part)))


def _gaps(audit: Audit, lines: dict[str, Comparison], note: str = "", *, as_ratios: bool = False) -> Dots:
    first = next(iter(lines.values()))
    as_ratios = first.gap is None or (as_ratios and all(_is_finite(one.ratio) for one in lines.values()))
    figures = [one.ratio if as_ratios else one.gap for one in lines.values()]
    values, low, high = (
        [figure[end] if figure and math.isfinite(figure[end]) else None for figure in figures] for end in range(3)
    )
    who, whom = both_named(audit, first)
    label = f"{'Ratio of' if as_ratios else 'Gap in'} {first.quantity.noun}"
    return Dots(
        title=f"{capitalised(who)} against {whom}: {first.quantity.noun}",
        caption=f"Further right is higher for {who}. {_INTERVALS}{note}",
        categories=list(lines),
        series=[Series(label, values, low, high, small=[one.is_of_few for one in lines.values()], style=NEUTRAL)],
        x=Axis(label, "ratio" if as_ratios else first.quantity.gap_unit),
        marks=[Mark("No gap", x=1 if as_ratios else 0)],
    )


def _is_finite(ratio: Measured | None) -> bool:
    return ratio is not None and math.isfinite(ratio.value)
