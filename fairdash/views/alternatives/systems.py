"""Several systems in one file, side by side."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fairdash.arrays import FloatArray
from fairdash.audit import Audit
from fairdash.charts.spec import Axis, Point, Scatter
from fairdash.formatting import join_words, people, plural
from fairdash.metrics import registry
from fairdash.metrics.alternatives.systems import KEY, figures_of_format_1, is_repeated_for_systems
from fairdash.metrics.base import SYSTEM, Result
from fairdash.repair.trade_offs import unbeaten
from fairdash.views.alternatives.trade_offs import WIDEST_GAP, frontier_chart
from fairdash.views.blocks import Aside, Block, Cell, Column, Estimate, Grid, Heading, Notice, Paragraph
from fairdash.views.section import Section, unit_of
from fairdash.views.tables import continued_tables, estimate

_GAPS = ("demographic_parity", "equal_opportunity", "predictive_parity")
_SYSTEMS_PER_TABLE = 5
_UNFINISHED = "not finished"
_PRINTED_BY_GROUP = {("impact_ratio", "vs_highest"), ("scoring_ratio", "vs_highest"), ("ks", "score")}
"""Every figure for every group would run to many pages of a report."""


def _with_other_systems(audit: Audit) -> Audit:
    """The audit with every system's figures among its results, whatever format it was saved in."""
    earlier = tuple(figures_of_format_1(audit.details))
    return replace(audit, results=audit.results + earlier) if earlier else audit


def _estimate(audit: Audit, metric: str, result: Result | None) -> Estimate:
    note = _UNFINISHED if metric in audit.unfinished else ""
    return Estimate(None, note=note) if result is None else estimate(result, note)


def _shown(figure: Estimate) -> Cell:
    """A figure that is still to come is not undefined."""
    return _UNFINISHED if figure.value is None and figure.note == _UNFINISHED else figure


def _estimates(
    audit: Audit, systems: Sequence[str], metric: str, form: str | None = None, attribute: str | None = None
) -> list[Estimate]:
    """Each system's one figure of this kind that is not about a single group."""
    return [_estimate(audit, metric, audit.find(metric, form, attribute, scope={SYSTEM: system})) for system in systems]


def _values(estimates: Sequence[Estimate | Result]) -> FloatArray:
    return np.array([figure.value for figure in estimates], float)


def _figures(audit: Audit, attribute: str | None) -> list[Result]:
    return [row for row in audit.results if row.attribute == attribute and SYSTEM in (row.scope or {})]


def _every_measure(audit: Audit, figures: Sequence[Result], systems: Sequence[str], scope: str) -> list[Block]:
    title, measures = f"Systems compared {scope}", {measure.key: measure for measure in registry.METRICS}
    rows: dict[str, dict[str, Cell]] = {}
    for figure in figures:
        if figure.scope and (measure := measures.get(figure.metric)):
            form = measure.forms.get(figure.form or "", figure.form)
            cells = rows.setdefault(" · ".join(filter(None, [measure.title, form, figure.group])), {})
            unit = unit_of(audit, figure.metric, figure.form)
            cells[figure.scope[SYSTEM]] = replace(_estimate(audit, figure.metric, figure), unit=unit)
    return [
        Grid(
            title,
            [Column("Measure"), *(Column(system, "number") for system in some)],
            [[label, *(cells.get(system, "") for system in some)] for label, cells in rows.items()],
            caption="With 95% intervals where a measure has them. A blank means that it does not apply to that system.",
        )
        for _, some in continued_tables(title, systems, _SYSTEMS_PER_TABLE)
    ]


def _individual_against_group(
    name: str, systems: Sequence[str], theil: FloatArray, gaps: FloatArray, best: Sequence[bool]
) -> Scatter:
    return Scatter(
        title=f"Individual against group fairness, by {name}",
        caption="Down and to the left is better. The Theil index measures how unevenly a system's mistakes fall on "
        "individuals, whatever their group. Marked systems are those that no other beats on both accuracy and gap.",
        points=[
            Point(gap, index, system, highlight=marked)
            for system, index, gap, marked in zip(systems, theil.tolist(), gaps.tolist(), best, strict=True)
            if not np.isnan(index + gap)
        ],
        x=Axis(WIDEST_GAP, "points"),
        y=Axis("Theil index"),
    )


def _for_attribute(audit: Audit, name: str, accuracies: Sequence[Result]) -> list[Block]:
    systems, accuracy = [str(result.form) for result in accuracies], _values(accuracies)
    by_gap = [_estimates(audit, systems, key, "max_pairwise", name) for key in _GAPS]
    theil = _estimates(audit, systems, "theil_index")
    gaps = _values(by_gap[0])
    best = unbeaten(accuracy, gaps).tolist()
    blocks: list[Block] = [Heading(f"The systems by {name}")]
    if (compared := np.count_nonzero(~np.isnan(accuracy + gaps))) > 1:
        kept = join_words(f"“{system}”" for system, marked in zip(systems, best, strict=True) if marked)
        caption = "A system that gives fewer or more positive decisions can have a smaller gap for that reason alone."
        blocks += [
            frontier_chart(f"Accuracy and gap by {name} of each system", caption, systems, accuracy, gaps, WIDEST_GAP),
            Paragraph(
                f"Of {compared} systems, these are not beaten by another on both accuracy and the gap in positive "
                f"decisions: {kept}. Where intervals overlap, the order may be chance."
            ),
        ]
    if not np.isnan(gaps).all():
        rows: list[list[Cell]] = [
            [
                system + (" (audited)" if result.extra.get("audited") else ""),
                estimate(result, "unbeaten" if best[index] and compared > 1 else ""),
                *(_shown(estimates[index]) for estimates in (*by_gap, theil)),
            ]
            for index, (system, result) in enumerate(zip(systems, accuracies, strict=True))
        ]
        columns = [Column(registry.metric(key).title, "points") for key in _GAPS]
        blocks.append(
            Grid(
                f"The systems side by side, by {name}",
                [Column("System"), Column("Accuracy", "share"), *columns, Column("Theil index", "number")],
                rows,
                caption="With 95% intervals. Each gap is the widest between two groups. "
                "Lower is better for all but accuracy.",
            )
        )
    if np.count_nonzero(~np.isnan(_values(theil) + gaps)) > 1:
        blocks.append(_individual_against_group(name, systems, _values(theil), gaps, best))
    printed = [row for row in _figures(audit, name) if not row.group or (row.metric, row.form) in _PRINTED_BY_GROUP]
    return [*blocks, Aside(f"All the measures, by {name}", _every_measure(audit, printed, systems, f"by {name}"))]


def group_by_group(audit: Audit, name: str) -> list[Block]:
    """Each system's figures for each group."""
    figures = [row for row in _figures(_with_other_systems(audit), name) if row.group]
    systems = [str(result.form) for result in audit.select(KEY)]
    tables = _every_measure(audit, figures, systems, f"for each group of {name}")
    return [Aside("Each group's figures", tables)] if figures else []


def _who_is_compared(accuracies: Sequence[Result], compared: str, left_out: int) -> list[Block]:
    if left_out:
        text = (
            f"The systems are compared on the {compared} who have a result from every one. The other {left_out:,} are "
            "left out here, so the audited system's figures can differ from those elsewhere."
        )
        return [Notice(text, "warning")]
    if len({result.n for result in accuracies if result.n}) > 1:
        return [
            Notice("The systems were measured on different people, so they cannot be compared directly.", "warning")
        ]
    return []


def _build(audit: Audit, attributes: Sequence[str]) -> list[Block]:
    if not (accuracies := audit.select(KEY)):
        return []
    audit = _with_other_systems(audit)
    left_out = int(accuracies[0].number("not_shared") or 0)
    sample = people(audit.input.people - left_out)
    blocks = _who_is_compared(accuracies, sample, left_out)
    if waiting := [key for key in audit.unfinished if is_repeated_for_systems(registry.metric(key), audit.plan)]:
        blocks.append(Notice(f"The comparison is not finished: {plural(len(waiting), 'measure')} still to come."))
    blocks += [Notice(f"“{row.form}” has no accuracy. {row.note}") for row in accuracies if row.value is None]
    for name in attributes:
        if _figures(audit, name) and not audit.grouping(name).parts:
            blocks += _for_attribute(audit, name, accuracies)
    if together := _figures(audit, None):
        tables = _every_measure(audit, together, [str(row.form) for row in accuracies], "for all attributes together")
        blocks.append(Aside("All the measures, for all attributes together", tables))
    return [replace(block, sample=sample) if isinstance(block, Scatter) else block for block in blocks]


SYSTEMS = Section(key="systems", title="Several systems compared", page="alternatives", metrics=(KEY,), build=_build)
SECTIONS = (SYSTEMS,)
