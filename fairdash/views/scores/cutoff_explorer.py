"""Rates, ratios, people and errors at any cutoff, for the auditor to drag through."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from fairdash.audit import Audit
from fairdash.formatting import format_value
from fairdash.metrics.context import Context
from fairdash.metrics.scores.cutoffs import RatesByCutoff, cutoffs_to_slide, rates_by_cutoff
from fairdash.metrics.scores.thresholds import ANY_PAIR
from fairdash.views.group_figures import count_groups, unknown_words, with_reference
from fairdash.views.scores.explorer import Explorer, Stop, Track, signed
from fairdash.views.scores.sweep import audited_cutoff, decided_share, rates_lines, saved_rates, share_words


def cutoff_explorer(
    audit: Audit, context: Context | None, name: str, tried: float | None, drawn: Callable[[str], Sequence[str]]
) -> Explorer | None:
    """`drawn` gives the groups that the auditor chose of an attribute. Without the rows, the saved cutoffs serve."""
    if (saved := saved_rates(audit, name)) is None:
        return None
    others = [other for other in audit.plan.protected if other != name]
    tables = {other: table for other in others if (table := saved_rates(audit, other))}
    widest = row.number("cutoff") if (row := audit.find("ks", ANY_PAIR, name)) else None
    own = saved
    if context:
        named = (audited_cutoff(audit), widest, tried)
        cutoffs = cutoffs_to_slide(context, [cutoff for cutoff in named if cutoff is not None])
        own = rates_by_cutoff(context, name, cutoffs, errors=True)
        tables = {other: rates_by_cutoff(context, other, cutoffs) for other in tables}
    tables = {name: own} | tables

    shortcuts = {"Audited": audited_cutoff(audit), "As many as audited": _nearest_to_decided(audit, own)}
    offered = {text: cutoff for text, cutoff in (shortcuts | {"Widest gap": widest}).items() if cutoff is not None}
    offered = {text: cutoff for text, cutoff in offered.items() if cutoff in own.cutoffs}
    wanted = next(iter(offered.values()), own.cutoffs[len(own.cutoffs) // 2]) if tried is None else tried
    grouping = audit.grouping(name)
    listed = [place for place, group in enumerate(own.groups) if group in drawn(name)]
    stops = [
        Stop(
            value=cutoff,
            label=f"{cutoff:.15g}",
            sentence=f"{share_words(audit, cutoff, own.everyone[at])} {_widest_gap(audit, own, cutoff)}".strip(),
            rows=[_cells(audit, own, place, own.groups.index(grouping.reference), at) for place in listed],
            notes={place: _widest_gap(audit, table, cutoff) for place, table in enumerate(tables.values()) if place},
        )
        for at, cutoff in enumerate(own.cutoffs.tolist())
    ]
    errors = [] if own.false_positive_rates is None else ["False positives", "False negatives"]
    return Explorer(
        label="Cutoff",
        tracks=[Track([rates_lines(audit, each, table, drawn(each)) for each, table in tables.items()], stops)],
        start=float(own.cutoffs[np.abs(own.cutoffs - wanted).argmin()]),
        groups={with_reference(grouping, own.groups[at]): grouping.groups.index(own.groups[at]) for at in listed},
        columns=["Group", "Share", "Ratio", f"Gap in {audit.words.people}", *errors],
        caption=_caption(audit, name, own),
        shortcuts=offered,
        is_cutoff=True,
    )


def _nearest_to_decided(audit: Audit, table: RatesByCutoff) -> float | None:
    share = decided_share(audit)
    return None if share is None else float(table.cutoffs[np.abs(table.everyone - share).argmin()])


def _widest_gap(audit: Audit, table: RatesByCutoff, cutoff: float) -> str:
    """Between any two groups that are not small."""
    counted = np.flatnonzero(table.sizes >= audit.plan.min_group_size)
    at = int(table.cutoffs.searchsorted(cutoff))
    if len(counted) < 2 or at == len(table.cutoffs) or table.cutoffs[at] != cutoff:
        return ""
    rates = table.rates[:, at]
    lowest, highest = counted[rates[counted].argmin()], counted[rates[counted].argmax()]
    gap = format_value(rates[highest] - rates[lowest], "points")
    sides = " against ".join(f"“{table.groups[g]}” {format_value(rates[g], 'share')}" for g in (highest, lowest))
    return f"Widest gap: {gap}." if lowest == highest else f"Widest gap: {gap}, {sides}."


def _cells(audit: Audit, table: RatesByCutoff, group: int, reference: int, at: int) -> list[tuple[str, str]]:
    rate, base, size = table.rates[group, at], table.rates[reference, at], table.sizes[group]
    counted = f"from {size:,}" if audit.plan.weight else f"{table.selected[group, at]:,.0f} of {size:,}"
    cells = [(format_value(rate, "share"), counted + (", small" if size < audit.plan.min_group_size else ""))]
    ratio, gap = format_value(rate / base if base else None, "ratio"), round((rate - base) * size)
    cells += [("", "")] * 2 if group == reference else [(ratio, ""), (signed(gap), "")]
    errors = (table.false_positive_rates, table.false_negative_rates)
    return cells + [(format_value(rates[group, at], "share"), "") for rates in errors if rates is not None]


def _caption(audit: Audit, name: str, table: RatesByCutoff) -> str:
    said, in_all = audit.words, count_groups(audit.grouping(name))
    parts = [f"Ratio and gap are against “{audit.grouping(name).reference}”."]
    if table.false_positive_rates is not None:
        parts.append(f"Errors are shares of those {said.without_outcome}, and of those {said.with_outcome}.")
    if len(table.groups) < in_all:
        parts.append(f"This covers {len(table.groups)} of {in_all:,} groups, the largest with scores.")
    return " ".join([*parts, unknown_words(audit, audit.grouping(name))]).strip()
