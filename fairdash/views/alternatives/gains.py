"""The held-out test of an alternative, be it a model or a cutoff: its answer, and every group's figures."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from fairdash.audit import Audit
from fairdash.findings.alternatives.gains import held_out_figures
from fairdash.findings.finding import Finding
from fairdash.formatting import format_value
from fairdash.metrics.base import Result
from fairdash.views.blocks import Block, Claim, Claims, Column, Grid, Notice, Paragraph
from fairdash.views.tables import estimate


def sought(rows: Sequence[Result]) -> Result | None:
    """The row of the group whose gap was to be narrowed."""
    return next((row for row in rows if "confirmed" in row.extra and row.value is not None), None)


def answer(audit: Audit, rows: Sequence[Result], findings: Iterable[Finding], *, kind: str, best: str) -> Block:
    """For one attribute. `kind` says what was looked for, and `best` follows the words "The most promising"."""
    if found := next((finding for finding in findings if finding.attribute == rows[0].attribute), None):
        return Claims([Claim("Confirmed", found.claim, found.figures)], first_number=None)
    if (row := sought(rows)) is None:
        return Notice(next((each.note for each in rows if each.value is None and each.note), "Nothing was tested."))
    loss, tolerance = -(row.number("accuracy_change_at_least") or 0), audit.plan.repair.accuracy_tolerance
    at_worst, allowed = (format_value(each, "points") for each in (loss, tolerance))
    doubt = f" Allowing for chance, it could cost {at_worst} of accuracy, where {allowed} may be given up."
    return Paragraph(
        f"No less discriminatory {kind} was confirmed, which does not show that there is none. The most promising"
        f"{best} was tested. {held_out_figures(audit, row)}{doubt if loss > tolerance else ''}"
    )


def gains_table(audit: Audit, title: str, rows: Sequence[Result]) -> Grid:
    return Grid(
        title,
        [
            Column("Group"),
            Column("Held-out people", "people"),
            Column("Impact ratio, audited", "ratio"),
            Column("Impact ratio, alternative", "ratio"),
            Column("Gain", "ratio"),
            Column(f"Change in the number {audit.words.favourable}", "people"),
        ],
        [
            [
                str(row.group),
                row.n,
                row.number("ratio_before"),
                row.number("ratio_after"),
                estimate(row, row.note or ""),
                row.number("people_helped"),
            ]
            for row in rows
        ],
        f"Ratios are to “{rows[0].extra.get('compared_with')}”, with 95% intervals for the gain. The last column is "
        "scaled up to everyone audited.",
        attribute=rows[0].attribute,
    )
