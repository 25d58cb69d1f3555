"""Two audits side by side: what changed, and whether by more than chance."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from fairdash.audit import Audit
from fairdash.charts.spec import Axis, Dots, Mark, Series
from fairdash.data.summary import cutoff_words
from fairdash.formatting import Unit, capitalised, format_estimate, format_value, join_words, people, plural
from fairdash.metrics.base import Metric, Result
from fairdash.metrics.registry import METRICS
from fairdash.metrics.sizes import LARGE_GAP
from fairdash.plan.messages import setting_in_words
from fairdash.views.blocks import Aside, Block, Bullets, Column, Estimate, Grid, Heading, Notice, Paragraph
from fairdash.views.charting import values_and_ends
from fairdash.views.group_figures import is_small
from fairdash.views.section import unit_of
from fairdash.views.tables import cell

_WIDEST_GAP = "max_pairwise"
_RATE = "favourable_rate"
_OF_EACH_GROUP = (_RATE, "score_difference", "adjusted_difference")
_MOST_GROUPS_DRAWN = 20
_MOST_LISTED = 6
_ROUNDING = 1e-12
_METHOD = (
    "Each change is the second audit's figure minus the first's. Its approximate 95% interval treats the audits as "
    "independent samples, and is not adjusted for the number of comparisons."
)


@dataclass(frozen=True)
class Change:
    metric: Metric
    first: Result
    second: Result
    difference: Estimate
    unit: Unit
    large: float | None
    """A change of this much counts as large, where the unit has such a yardstick."""

    @property
    def size(self) -> float:
        """In multiples of a large change, so that points and amounts can be ranked together. Others come last."""
        return abs(self.difference.value or 0) / self.large if self.large else 0.0

    @property
    def is_clear(self) -> bool:
        low, high = self.difference.low, self.difference.high
        return low is not None and high is not None and (low > _ROUNDING or high < -_ROUNDING)

    @property
    def reading(self) -> str:
        if self.difference.value is None:
            return "Cannot be compared"
        if abs(self.difference.value) < _ROUNDING:
            return "The same"
        direction = "Higher" if self.difference.value > 0 else "Lower"
        if self.difference.low is None:
            return f"{direction}; no interval"
        return f"Clearly {direction.lower()}" if self.is_clear else "Within chance"

    @property
    def title(self) -> str:
        form = self.metric.forms.get(self.first.form or "", self.first.form)
        return f"{self.metric.title}: {form}" if form else self.metric.title


def difference(first: Result, second: Result, unit: Unit) -> Estimate:
    """The second figure minus the first, with an interval where both have one.

    The interval squares and adds the distances to the ends of the two intervals, as in Newcombe, "Interval estimation
    for the difference between independent proportions" (1998).
    """
    unit = "points" if unit == "share" else unit
    if first.value is None or second.value is None:
        return Estimate(None, unit=unit)
    change = second.value - first.value
    if first.low is None or first.high is None or second.low is None or second.high is None:
        return Estimate(change, unit=unit)
    below = math.hypot(second.value - second.low, first.high - first.value)
    above = math.hypot(second.high - second.value, first.value - first.low)
    return Estimate(change, change - below, change + above, unit=unit)


def changes(first: Audit, second: Audit) -> list[Change]:
    """Every figure that both audits hold, matched by measure, form, attribute and group."""
    found = []
    for metric in METRICS:
        for later in second.select(metric.key):
            if earlier := first.find(*later.key):
                unit = unit_of(second, metric.key, later.form)
                change = difference(earlier, later, unit)
                found.append(Change(metric, earlier, later, change, unit, _large_change(second, later, unit)))
    return found


def _large_change(audit: Audit, row: Result, unit: Unit) -> float | None:
    if unit in ("share", "points"):
        return LARGE_GAP
    raw = audit.with_supporting().find("score_difference", None, row.attribute, row.group)
    return raw.number("large") if raw else None


def audit_label(audit: Audit) -> str:
    report = audit.plan.report
    named = ", ".join(filter(None, [report.system, report.date, audit.input.name]))
    return f"{named or 'a table'} ({people(audit.input.people)})"


def change_blocks(first: Audit, second: Audit, attributes: Sequence[str] | None = None) -> list[Block]:
    """The main figures of both audits, for each attribute that they share."""
    earlier = {grouping.name for grouping in first.input.groupings}
    names = [g.name for g in second.input.groupings if g.name in earlier and g.name in (attributes or earlier)]
    blocks: list[Block] = [Bullets([f"First audit: {audit_label(first)}.", f"Second audit: {audit_label(second)}."])]
    if not names:
        advice = "Attributes and groups are matched by name, so name them alike in both files."
        return [*blocks, Notice(f"The audits have no protected attribute in common. {advice}", "warning")]
    main = [change for change in changes(first, second) if change.first.attribute in names and _is_main(change)]
    blocks += [Notice(caution, "warning") for caution in _cautions(first, second, names)]
    blocks += _overview(main)
    sample = f"{first.input.people:,} and {second.input.people:,} people"
    source = f"Sources: {first.input.name} and {second.input.name}"
    for name in names:
        rates = [change for change in main if change.first.attribute == name and change.metric.key == _RATE]
        gaps = [change for change in main if change.first.attribute == name and change.metric.key != _RATE]
        blocks += [Heading(f"Changes by {name}")] if rates or gaps else []
        if rates:
            blocks.append(_rates_chart(name, rates, sample, source))
            labels = [change.first.group or "" for change in rates]
            blocks.append(_grid(f"Favourable decisions by {name} in both audits", "Group", labels, rates))
        if gaps:
            titles = [", ".join(filter(None, [change.title, change.first.group])) for change in gaps]
            blocks.append(_grid(f"Main measures for {name} in both audits", "Measure", titles, gaps))
    if (settings := _set_up_grid(first, second)).rows:
        blocks.append(Aside("How the set-ups differ", [settings], essential=True))
    return [*blocks, Paragraph(_METHOD, quiet=True)]


def every_change(first: Audit, second: Audit) -> Grid:
    matched = changes(first, second)
    labels = [", ".join(filter(None, [c.title, c.first.attribute, c.first.group])) for c in matched]
    return _grid("Every figure in both audits", "Figure", labels, matched)


def _is_main(change: Change) -> bool:
    forms = {headline.form for headline in change.metric.headlines} | {_WIDEST_GAP}
    is_of_an_attribute = change.first.group is None and change.first.form in forms
    return is_of_an_attribute or change.metric.key in _OF_EACH_GROUP


def _overview(main: list[Change]) -> list[Block]:
    tested = [change for change in main if change.difference.low is not None]
    clear = sorted((c for c in tested if c.is_clear), key=lambda change: -change.size)
    if not tested:
        return [Paragraph("No main figure has an interval in both audits, so no change can be told from chance.")]
    among = f"Of {plural(len(tested), 'main figure')} with an interval in both audits"
    if not clear:
        return [Paragraph(f"{among}, none changed by more than chance could explain.")]
    lead_in = "The largest changes:" if len(clear) > _MOST_LISTED else ""
    lines = []
    for change in clear[:_MOST_LISTED]:
        who = f"{change.first.group} ({change.first.attribute})" if change.first.group else change.first.attribute
        before, after = (format_value(result.value, change.unit) for result in (change.first, change.second))
        by = change.difference
        amount = format_estimate(by.value, by.low, by.high, by.unit or "number")
        lines.append(f"{change.title}, for {who}: from {before} to {after}, a change of {amount}.")
    return [Paragraph(f"{among}, {len(clear)} changed by more than chance would explain. {lead_in}"), Bullets(lines)]


def _other_cutoff(first: Audit, second: Audit) -> Iterator[str]:
    before, after = (None if audit.plan.decision else audit.plan.score for audit in (first, second))
    if before is None or after is None or before.cutoff is None or after.cutoff is None:
        return
    if cutoff_words(before) != cutoff_words(after):
        yield (
            f"The cutoffs differ: a score {cutoff_words(before)} is positive in the first audit, and one "
            f"{cutoff_words(after)} in the second. That alone can change every rate and gap in decisions."
        )


def _other_methods(first: Audit, second: Audit) -> Iterator[str]:
    for metric in METRICS:
        if metric.key not in first.computed or metric.key not in second.computed:
            continue
        if metric.settings and list(metric.settings(first.plan)) != list(metric.settings(second.plan)):
            yield f"“{metric.title}” has other settings in the two audits, which alone can change it."
        earlier, later = sorted((first.format, second.format))
        if metric.headlines and any(
            earlier < one.format <= later and one.portion.forms is None for one in metric.corrections
        ):
            yield f"The method of “{metric.title}” was corrected between the two audits, which alone can change it."


def _cautions(first: Audit, second: Audit, names: list[str]) -> list[str]:
    cautions = [*_other_cutoff(first, second), *_other_methods(first, second)]
    if first.plan.positive_is != second.plan.positive_is:
        cautions.append(
            "A positive decision is favourable in one audit and adverse in the other. Favourable rates can be "
            "compared; error rates count opposite things."
        )
    if first.plan.score and second.plan.score and first.plan.score.unit != second.plan.score.unit:
        cautions.append("The two audits give the score different units, so its gaps may not be comparable.")
    for name in names:
        before, after = first.grouping(name), second.grouping(name)
        if before.reference != after.reference and not after.parts:
            cautions.append(
                f"The reference group of “{name}” is “{before.reference}” in the first audit and “{after.reference}” "
                "in the second, so figures measured against it are not comparable."
            )
        if (unmatched := sorted(set(before.groups) ^ set(after.groups))) and not after.parts:
            some = [*(f"“{group}”" for group in unmatched[:8]), *(["others"] if len(unmatched) > 8 else [])]
            cautions.append(f"Only one audit has {join_words(some)} under “{name}”. That alone can change its gaps.")
    if lone := sorted(set(first.plan.protected) ^ set(second.plan.protected)):
        cautions.append(f"Only one audit covers {join_words(f'“{name}”' for name in lone)}.")
    if first.unfinished or second.unfinished:
        cautions.append("Some measures were unfinished in one of the audits, and are missing or lack an interval.")
    return cautions


def _rates_chart(name: str, rates: list[Change], sample: str, source: str) -> Dots:
    largest = sorted(rates, key=lambda change: -(change.second.n or 0))[:_MOST_GROUPS_DRAWN]
    drawn = [change for change in rates if change in largest]
    small = [is_small(change.first) or is_small(change.second) for change in drawn]
    return Dots(
        title=f"Change in the share with a favourable decision, by {name}",
        caption="A dot right of the dashed line is a group that fared better in the second audit. Where its 95% "
        "interval crosses the line, chance could explain the change."
        + (f" The {len(drawn)} largest of {len(rates)} groups are drawn." if len(drawn) < len(rates) else ""),
        categories=[change.first.group or "" for change in drawn],
        category_label=name,
        series=[Series("Change", *values_and_ends([change.difference for change in drawn]), small=small)],
        x=Axis("Second audit minus first", "points"),
        marks=[Mark("No change", x=0)],
        sample=sample,
        source=source,
    )


def _grid(title: str, heading: str, labels: list[str], rows: list[Change]) -> Grid:
    figures = [Column(label, "number") for label in ("First audit", "Second audit", "Change")]
    return Grid(
        title,
        [Column(heading), *figures, Column("Reading")],
        [
            [label, cell(row.first, unit=row.unit), cell(row.second, unit=row.unit), row.difference, row.reading]
            for label, row in zip(labels, rows, strict=True)
        ],
        "Brackets hold 95% intervals.",
    )


def _settings(keys: Mapping[str, object], within: tuple[str | int, ...] = ()) -> dict[str, str]:
    """Each of a plan's settings under its name in plain words."""
    flat: dict[str, str] = {}
    for key, value in keys.items():
        if isinstance(value, dict):
            flat |= _settings(value, (*within, key))
        elif isinstance(value, list) and any(isinstance(entry, dict) for entry in value):
            for place, entry in enumerate(value):
                flat |= _settings(entry, (*within, key, place))
        else:
            name = capitalised(setting_in_words((*within, key)))
            flat[name] = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
    return flat


def _set_up_grid(first: Audit, second: Audit) -> Grid:
    before, after = (
        _settings({key: value for key, value in audit.plan.to_dict().items() if key not in ("report", "limits")})
        | {f"Version of {name}": version for name, version in audit.versions.items()}
        for audit in (first, second)
    )
    keys = [key for key in before | after if before.get(key) != after.get(key)]
    return Grid(
        "Settings that differ between the audits",
        [Column("Setting"), Column("First audit"), Column("Second audit")],
        [[key, before.get(key, "default"), after.get(key, "default")] for key in keys],
        "A change of set-up can move a figure without any change in the system.",
    )
