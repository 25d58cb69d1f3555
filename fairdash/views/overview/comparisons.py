"""The comparisons that the leading findings rest on, as one table or one picture, whichever measures they use."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from fairdash.audit import Audit
from fairdash.charts.spec import NEUTRAL, Axis, Chart, Dots, Mark
from fairdash.data.roles.attributes import CROSS
from fairdash.findings import Finding
from fairdash.findings.evidence import Check, Evidence
from fairdash.findings.finding import heads
from fairdash.formatting import Unit, join_words, mid_sentence
from fairdash.metrics import registry
from fairdash.metrics.base import Result
from fairdash.plan.breakdown import STAGE
from fairdash.plan.wording import at_stage, words
from fairdash.topics import declared
from fairdash.views.blocks import Block, Cell, Column, Estimate, Grid
from fairdash.views.contents import SECTIONS
from fairdash.views.gaps.rate_words import as_positive, figure_title, turned_round
from fairdash.views.group_figures import (
    largest_groups,
    name_of,
    noting_unknown,
    number,
    rows_by_group,
    series_of,
    with_reference,
)
from fairdash.views.section import sourced, unit_of

_MOST_LINES = 6
_MOST_DRAWN = 8
_INTERVALS = "Lines are 95% intervals: the range that the data leave open."


@dataclass
class _Comparison:
    """One line of the table, with `group` on top in every figure."""

    row: Result
    """As it is saved."""
    group: str
    other: str
    gap: Result | None = None
    ratio: Result | None = None
    levels: dict[str | None, Result] = field(default_factory=dict)
    """Each side's own rate or average."""

    @property
    def figure(self) -> Result:
        return self.gap or self.ratio or self.row


def _rows(audit: Audit, finding: Finding) -> list[Result]:
    """Where there are stages, a finding about decisions is followed by the same figures for each of them."""
    first = finding.rows[0] if finding.rows else None
    if first is None or not audit.plan.stages or (first.scope and STAGE not in first.scope):
        return list(finding.rows)
    quoted = {row.key: row for row in finding.rows if row.scope == first.scope}.values()
    scopes = [None, *({STAGE: stage.name} for stage in audit.plan.stages)]
    rows = (audit.find(row.metric, row.form, row.attribute, row.group, scope) for scope in scopes for row in quoted)
    return [row for row in rows if row] or list(finding.rows)


def _comparisons(audit: Audit, finding: Finding) -> list[_Comparison]:
    """A finding lists each gap, followed by the two sides' own figures and their ratio where it quotes them."""
    lines: list[_Comparison] = []
    for row in _rows(audit, finding):
        if row.attribute is None or row.value is None or row.group not in audit.grouping(row.attribute).groups:
            continue
        better, last = registry.metric(row.metric).better, lines[-1] if lines else None
        continues = last is not None and last.row.scope == row.scope
        if last and continues and better is None and last.gap:
            if all(level.metric == row.metric for level in last.levels.values()):
                last.levels.setdefault(row.group, row)
        elif last and continues and better == "nearer 1" and not last.ratio and row.group == last.row.group:
            last.ratio = _with_on_top(audit, row, last.group)
        elif better in ("nearer 0", "nearer 1"):
            lines.append(_start(audit, finding, row))
    return [line if len(line.levels) == 2 else replace(line, levels={}) for line in lines]


def _start(audit: Audit, finding: Finding, row: Result) -> _Comparison:
    assert row.attribute
    group, other = str(row.group), str(row.extra.get("compared_with", audit.grouping(row.attribute).reference))
    if finding.group == other:
        group, other = other, group
    line, figure = _Comparison(row, group, other), _with_on_top(audit, row, group)
    if _is_ratio(row):
        return replace(line, ratio=figure)
    if (ratio := number(row, "ratio")) is None:
        return replace(line, gap=figure)
    own = replace(row, metric="rate_ratio", value=ratio, low=number(row, "ratio_low"), high=number(row, "ratio_high"))
    return replace(line, gap=figure, ratio=_with_on_top(audit, own, group))


def _is_ratio(row: Result) -> bool:
    return registry.metric(row.metric).better == "nearer 1"


def _with_on_top(audit: Audit, row: Result, group: str) -> Result:
    row = as_positive(audit.plan, row)
    return row if row.group == group else turned_round(row, is_ratio=_is_ratio(row))


def _unit(audit: Audit, row: Result) -> Unit:
    return unit_of(audit, row.metric, row.form)


def _where(audit: Audit, row: Result) -> str:
    plain = words(audit.plan).column
    parts = [f"{plain(name)}: {value}" for name, value in (row.scope or {}).items()]
    if "stratum" in row.extra:
        parts.append(f"{plain(CROSS.join(audit.plan.strata))}: {row.extra['stratum']}")
    return ", ".join(parts)


def _line_title(audit: Audit, line: _Comparison) -> str:
    stage = (line.row.scope or {}).get(STAGE) if audit.plan.stages else None
    plan = at_stage(audit.plan, stage) if stage else audit.plan
    title = figure_title(plan, next(iter(line.levels.values()), line.row))
    return f"{title} ({where})" if (where := _where(audit, line.row)) else title


def _cell(audit: Audit, row: Result | None, *, with_interval: bool = True) -> Cell:
    if row is None or row.value is None:
        return ""
    low, high = (row.low, row.high) if with_interval else (None, None)
    is_another_kind_of_ratio = _is_ratio(row) and row.metric != "rate_ratio"
    note = mid_sentence(registry.metric(row.metric).title) if is_another_kind_of_ratio else ""
    return Estimate(row.value, low, high, note, _unit(audit, row))


def _lines_that_fit(by_finding: Sequence[Sequence[_Comparison]]) -> list[_Comparison]:
    """Each comparison once, with every finding's first given a place before any finding's second."""
    every = {line.row.key: line for lines in by_finding for line in lines}
    firsts = [lines[0].row.key for lines in by_finding if lines]
    kept = list(dict.fromkeys([*firsts, *every]))[:_MOST_LINES]
    return [line for key, line in every.items() if key in kept]


def main_comparisons(audit: Audit, findings: Sequence[Finding]) -> list[Block]:
    """A table of the findings' comparisons."""
    lines = _lines_that_fit([_comparisons(audit, finding) for finding in findings])
    columns: dict[Column, list[Cell]] = {
        Column("Groups"): [f"{line.group} against {line.other}" for line in lines],
        Column("Measure"): [_line_title(audit, line) for line in lines],
        Column("First", "number"): [_cell(audit, line.levels.get(line.group), with_interval=False) for line in lines],
        Column("Second", "number"): [_cell(audit, line.levels.get(line.other), with_interval=False) for line in lines],
        Column("Difference", "number"): [_cell(audit, line.gap) for line in lines],
        Column("Ratio", "number"): [_cell(audit, line.ratio) for line in lines],
    }
    used = {column: cells for column, cells in columns.items() if any(cell != "" for cell in cells)}
    caption = "The first group is set against the second. Brackets hold the 95% interval."
    return [Grid("The main comparisons", list(used), list(zip(*used.values(), strict=True)), caption)] if lines else []


def what_was_tested(audit: Audit, attributes: Sequence[str]) -> list[str]:
    """The title of each kind of comparison that could have given a finding."""
    checks: list[Check] = [check for check in declared("findings", "CHECKS") if check.weight(audit)]
    rows = (one.row for check in checks for one in check.gather(audit) if isinstance(one, Evidence))
    kinds = {(row.metric, row.form, *(row.scope or ())): row for row in rows if row.attribute in attributes}
    plain = words(audit.plan).column
    titles = (
        figure_title(audit.plan, row) + (f", for each {join_words(map(plain, row.scope))}" if row.scope else "")
        for row in kinds.values()
    )
    return list(dict.fromkeys(titles))


def picture(audit: Audit, findings: Sequence[Finding]) -> list[Block]:
    """One chart, of the first finding that can be drawn."""
    for finding in findings:
        if finding.attribute and (chart := next(_charts(audit, finding, findings), None)):
            return sourced(audit, [chart])
    return []


def _charts(audit: Audit, finding: Finding, others: Sequence[Finding]) -> Iterator[Block]:
    """The charts that suit a finding, the most telling first."""
    assert finding.attribute
    grouping, lines = audit.grouping(finding.attribute), _comparisons(audit, finding)
    if lines and not lines[0].levels:
        # An adjusted gap is best seen beside the raw one, which may be a finding of its own.
        raw = [
            line for other in others if other.attribute == finding.attribute for line in _comparisons(audit, other)[:1]
        ]
        lines = [
            *(line for line in raw if line.levels and not line.row.scope and _is_like(audit, line, lines[0])),
            *lines,
        ]
    own: list[Block] = []
    if scoped := [line for line in lines if line.row.scope]:
        own = [_across_parts(audit, scoped[0])]
    elif lines and len(alike := [line for line in lines if _is_like(audit, line, lines[0])]) > 1:
        are_all_levels = all(line.levels for line in alike)
        own = [_levels(audit, alike) if are_all_levels else _gaps(audit, alike)]
    elif lines and lines[0].levels:
        own = [_levels(audit, lines[:1])]
    yield from noting_unknown(own, grouping, name_of(audit, grouping))
    yield from _from_its_section(audit, finding)
    if lines:
        yield from noting_unknown([_gaps(audit, lines[:1])], grouping, name_of(audit, grouping))


def _is_like(audit: Audit, line: _Comparison, first: _Comparison) -> bool:
    """Whether two comparisons are of the same groups, and can share an axis."""
    has_same_groups = (line.group, line.other) == (first.group, first.other)
    is_of_one_column = _column_named(line.row) == _column_named(first.row)
    return has_same_groups and is_of_one_column and _unit(audit, line.figure) == _unit(audit, first.figure)


def _column_named(row: Result) -> str | None:
    """Some measures have a form for each of the auditor's columns, and each has its own unit."""
    return None if row.form in registry.metric(row.metric).forms else row.form


def _from_its_section(audit: Audit, finding: Finding) -> Iterator[Block]:
    assert finding.attribute
    column = _column_named(finding.rows[0]) if finding.rows else None
    subject = words(audit.plan).column(column) if column else ""
    for section in SECTIONS:
        if section.key == finding.section:
            blocks = section.build(audit, [finding.attribute])
            yield from (block for block in blocks if isinstance(block, Chart) and subject in block.title)


def _levels(audit: Audit, lines: Sequence[_Comparison]) -> Dots:
    first, compared = lines[0], (lines[0].group, lines[0].other)
    grouping = audit.grouping(str(first.row.attribute))
    drawn = {*largest_groups(grouping, _MOST_DRAWN - 1), *compared}
    groups = [group for group in grouping.groups if group in drawn]
    levels = [next(iter(line.levels.values())) for line in lines[:2]]
    by_level = [_every_group(audit, line, level) for line, level in zip(lines, levels, strict=False)]
    titles = [figure_title(audit.plan, level) for level in levels]
    caption = _INTERVALS
    if any(row.extra.get("small") for rows in by_level for row in rows.values()):
        caption += f" Hollow dots rest on fewer than {audit.plan.min_group_size} people."
    if len(groups) < len(grouping.groups):
        caption += (
            f" {len(groups)} of {len(grouping.groups):,} groups are drawn: the largest, and those in the finding."
        )
    unit = _unit(audit, levels[0])
    return Dots(
        title=f"{titles[0]}, by {name_of(audit, grouping)}",
        caption=caption,
        sample=heads(audit.plan, sum(row.n or 0 for group, row in by_level[0].items() if group in drawn)),
        categories=[with_reference(grouping, group) for group in groups],
        series=[series_of(title, [*map(rows.get, groups)]) for title, rows in zip(titles, by_level, strict=True)],
        x=Axis(titles[0].partition(", among")[0], unit, low=0 if unit == "share" else None),
        category_styles=[grouping.groups.index(group) for group in groups] if len(levels) == 1 else (),
    )


def _every_group(audit: Audit, line: _Comparison, level: Result) -> dict[str, Result]:
    own = {str(group): row for group, row in line.levels.items()}
    return own | rows_by_group(audit, level.metric, str(level.attribute), level.form)


def _gaps(audit: Audit, lines: Sequence[_Comparison]) -> Dots:
    rows = {_gap_title(audit, line): line.figure for line in lines}
    return _against(audit, lines[0], rows, "the gap")


def _gap_title(audit: Audit, line: _Comparison) -> str:
    return f"{_line_title(audit, line)}, overall" if line.levels else _line_title(audit, line)


def _across_parts(audit: Audit, line: _Comparison) -> Dots:
    """The same comparison in each segment, period or stage, and overall. Stages multiply, so they take the ratio."""
    assert line.row.scope
    figure = line.ratio if line.ratio and STAGE in line.row.scope else line.figure
    everywhere = audit.select(figure.metric, figure.form, figure.attribute, ...)
    own = [row for row in everywhere if row.group == figure.group]
    parts = [row for row in own if row.scope and row.scope.keys() == line.row.scope.keys()]
    kept = sorted(parts, key=lambda row: (row.scope != line.row.scope, -(row.n or 0)))[: _MOST_DRAWN - 1]
    drawn = [row for row in own if not row.scope] + [row for row in parts if row in kept]
    rows = {", ".join((row.scope or {}).values()) or "Overall": _with_on_top(audit, row, line.group) for row in drawn}
    chart = _against(audit, line, rows, mid_sentence(figure_title(audit.plan, figure)))
    omitted = f" {len(kept)} of {len(parts):,} parts are drawn." if len(kept) < len(parts) else ""
    return replace(chart, caption=chart.caption + omitted)


def _against(audit: Audit, line: _Comparison, rows: dict[str, Result], subject: str) -> Dots:
    first = next(iter(rows.values()))
    is_ratio = _is_ratio(first)
    label = f"“{line.group}” {'divided by' if is_ratio else 'less'} “{line.other}”"
    size = max(number(row, "decided") or row.n or 0 for row in rows.values())
    return Dots(
        title=f"“{line.group}” against “{line.other}”: {subject}",
        caption=_INTERVALS,
        sample=f"{heads(audit.plan, size)} of “{line.row.group}”, and those they are compared with",
        categories=list(rows),
        series=[series_of(label, list(rows.values()), NEUTRAL)],
        x=Axis(label, _unit(audit, first)),
        marks=[Mark("No gap", x=1 if is_ratio else 0)],
    )
