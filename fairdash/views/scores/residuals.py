"""A score before and after an attribute's share is taken out of it: what improves, what worsens and for whom."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from fairdash.audit import Audit
from fairdash.charts.spec import Axis, Curve, Lines
from fairdash.findings.finding import name_some
from fairdash.formatting import Unit, format_value
from fairdash.metrics.base import Result
from fairdash.metrics.scores.residuals import CUMULATIVE_DETAILS, FORMS, HISTOGRAM_DETAILS, MAX_DRAWN_GROUPS
from fairdash.plan.wording import words
from fairdash.views.blocks import Aside, Block, Cell, Column, Estimate, Grid, Notice, Paragraph
from fairdash.views.group_figures import by_attribute, is_small, number, people, rows_by_group, with_reference
from fairdash.views.scores.thresholds import drawn_groups, ranked_gaps, tables_by_group
from fairdash.views.section import Section

WHAT_IF = (
    "This is a what-if, not a remedy. The residual is worked out from each person's protected attribute, so people "
    "with the same features can get different residuals, and deciding on them may itself be unlawful."
)
_NEGLIGIBLE = 0.005
_MOST_GROUPS_COMPARED = 6


@dataclass(frozen=True)
class _Change:
    label: str
    before: Result
    after: Result
    unit: Unit

    @property
    def reading(self) -> str:
        """A gap that stays within its chance level, or a figure within the other's interval, has not clearly moved."""
        before, after = self.before.value or 0, self.after.value or 0
        rise = after - before
        if (low := number(self.after, "change_low")) is not None:
            clear, rise = low * (number(self.after, "change_high") or 0) > 0, -rise
        elif (chance := number(self.after if rise > 0 else self.before, "chance")) is not None:
            clear = max(before, after) > chance
        else:
            clear = not (self.before.low or 0) <= after <= (self.before.high or 0)
        return "no clear change" if abs(rise) < _NEGLIGIBLE or not clear else "worse" if rise > 0 else "better"

    @property
    def words(self) -> str:
        before, after = (format_value(row.value, self.unit) for row in (self.before, self.after))
        return f"from {before.removesuffix(' points')} to {after}"


def _change(audit: Audit, metric: str, name: str, group: str | None, label: str, unit: Unit) -> list[_Change]:
    before, after = (audit.find(metric, form, name, group) for form in FORMS)
    if before is None or after is None or before.value is None or after.value is None:
        return []
    return [_Change(label, before, after, unit)]


def _changes(audit: Audit, name: str) -> dict[str, list[_Change]]:
    groups = [row.group for row in sorted(ranked_gaps(audit, name), key=lambda row: -(row.n or 0))]
    gaps = {"ks": "Widest gap at any cutoff (KS)", "tv": "Widest gap over any bands (TV)"}
    return {
        metric: [
            change for group in groups for change in _change(audit, metric, name, group, f"{label}: {group}", "points")
        ]
        for metric, label in gaps.items()
    } | {
        "recoverability": _change(
            audit, "recoverability", name, None, f"Guessing {name} from the score (AUC)", "ratio"
        ),
        "accuracy": _change(audit, "residual_accuracy", name, None, "Decisions that match the outcome", "share"),
    }


def _lead(audit: Audit, name: str, changes: dict[str, list[_Change]]) -> str:
    sentences = []
    if changes["ks"]:
        clearest = max(changes["ks"], key=lambda change: change.before.low or 0)
        sentences.append(
            f"With what “{name}” explains taken out of the score, the widest gap between “{clearest.before.group}” and "
            f"“{audit.grouping(name).reference}” would go {clearest.words}."
        )
    if (changed := audit.find("changed_decisions", "any", name)) and changed.value is not None:
        sentences.append(
            f"{people(round(number(changed, 'count') or 0))} ({format_value(changed.value, 'share')}) would get a "
            "different decision from the one audited, with the same number selected in all."
        )
    sentences += [f"Accuracy would go {change.words}." for change in changes["accuracy"]]
    return " ".join(sentences)


def _warning(name: str, changes: dict[str, list[_Change]]) -> list[Block]:
    worse = {key: [change for change in found if change.reading == "worse"] for key, found in changes.items()}
    sentences = [
        f"The widest gap {over} grows for {name_some([f'“{c.before.group}” ({c.words})' for c in worse[key]])}."
        for key, over in (("ks", "at any cutoff"), ("tv", "over any bands of the score"))
        if worse[key]
    ]
    sentences += [f"It gets easier to guess “{name}” from the score (AUC {c.words})." for c in worse["recoverability"]]
    sentences += [f"Accuracy falls ({change.words})." for change in worse["accuracy"]]
    return [Notice(f"Some things get worse. {' '.join(sentences)}", "warning")] if sentences else []


def _before_and_after(audit: Audit, name: str, changes: dict[str, list[_Change]]) -> list[Block]:
    shown = [change for found in changes.values() for change in found[:_MOST_GROUPS_COMPARED]]
    rows: list[list[Cell]] = [
        [c.label, *(Estimate(row.value, row.low, row.high, unit=c.unit) for row in (c.before, c.after)), c.reading]
        for c in shown
    ]
    caption = (
        f"Gaps are from “{audit.grouping(name).reference}”, for the larger groups. A change in a gap is reported as "
        "measured, unless both figures are within chance. An AUC of 0.5 is a coin toss and 1 is certainty. "
    )
    caption += " ".join(dict.fromkeys(change.after.note for change in shown if change.after.note))
    columns = [Column("Figure"), *(Column(title, "number") for title in FORMS.values()), Column("Change")]
    return [Grid(f"Before and after taking out {name}", columns, rows, caption.strip())] if rows else []


def _people_cell(row: Result | None) -> Cell:
    count = number(row, "count")
    if row is None or row.value is None or count is None:
        return None
    return Estimate(row.value, row.low, row.high, ("" if count == round(count) else "about ") + people(round(count)))


def _whose_decisions(audit: Audit, name: str) -> list[Block]:
    gains, losses = (rows_by_group(audit, "changed_decisions", name, form) for form in ("gains", "loses"))
    rows: list[list[Cell]] = [
        [group + (" (small group)" if is_small(row) else ""), row.n, _people_cell(row), _people_cell(losses.get(group))]
        for group, row in gains.items()
        if row.value is not None
    ]
    labels = [f"{change} {words(audit.plan).positive}" for change in ("Newly", "No longer")]
    if audit.plan.positive_is == "adverse":
        labels.reverse()
    columns = [Column("Group"), Column("People", "people"), *(Column(label, "share") for label in labels)]
    caption = (
        "Both scores select the same number of people. Those tied for the last places share them, so a count can be "
        f"approximate. {next((row.note for row in gains.values() if row.value is not None), None) or ''}"
    )
    return [Grid(f"Whose decisions would change, by {name}", columns, rows, caption.strip())] if rows else []


def _distribution_charts(audit: Audit, name: str, cumulative: bool) -> list[Block]:
    grouping, details = audit.grouping(name), CUMULATIVE_DETAILS if cumulative else HISTOGRAM_DETAILS
    reading = (
        "Each line is the share of a group at or below each score. The widest vertical gap between two lines is KS."
        if cumulative
        else "Each line is one group's histogram: the share of the group in each band. The end bands include outliers."
    )
    by_form = {form: tables_by_group(audit, detail, name) for form, detail in details.items()}
    # One scale for both, so that they can be compared by eye.
    tallest = max((rows["share"].max() for tables in by_form.values() for rows in tables.values()), default=1.0)
    charts: list[Block] = []
    for title, tables in zip(FORMS.values(), by_form.values(), strict=True):
        drawn, left_out = drawn_groups(audit, grouping, tables, MAX_DRAWN_GROUPS)
        curves = [
            Curve(
                with_reference(grouping, group),
                tables[group]["score"].tolist(),
                tables[group]["share"].tolist(),
                step="after" if cumulative else "middle",
                style=grouping.groups.index(group),
            )
            for group in drawn
        ]
        if curves:
            chart = Lines(
                title=f"{title} by {name}{', cumulative' if cumulative else ''}",
                caption=reading + left_out,
                sample=people(sum(tables[group]["n"].iloc[0] for group in drawn)),
                curves=curves,
                x=Axis(title),
                y=Axis("Share at or below" if cumulative else "Share of the group", "share", 0, min(1.05 * tallest, 1)),
            )
            charts.append(chart)
    return charts


def residual_blocks(audit: Audit, name: str, cumulative: bool = False) -> list[Block]:
    """One attribute's comparison. The cumulative charts are optional, since they repeat the histograms."""
    row = audit.find("recoverability", "residual", name)
    if audit.grouping(name).parts or row is None:
        return []
    changes = _changes(audit, name)
    if not any(changes.values()):
        return [Paragraph(f"There is nothing to compare. {row.note or ''}".strip())]
    lead = _lead(audit, name, changes)
    curves = _distribution_charts(audit, name, True) if cumulative else []
    return [
        *([Paragraph(lead)] if lead else []),
        *_warning(name, changes),
        *_distribution_charts(audit, name, False),
        *([Aside("Cumulative distributions, before and after", curves)] if curves else []),
        *_before_and_after(audit, name, changes),
        *_whose_decisions(audit, name),
    ]


def has_residuals(audit: Audit) -> bool:
    return any(audit.detail(HISTOGRAM_DETAILS["residual"], name) is not None for name in audit.plan.protected)


def preface(audit: Audit) -> list[Block]:
    """What a residualised score is, and is not."""
    removed = "the attribute and its proxies explain" if audit.plan.features else "the attribute explains"
    text = f"A residualised score is the score less the part that {removed}, shifted back to the same average. "
    return [Paragraph(text + WHAT_IF)]


def _build(audit: Audit, names: Sequence[str]) -> list[Block]:
    blocks = by_attribute(audit, names, residual_blocks)
    return [*preface(audit), *blocks] if blocks else []


RESIDUALS = Section(
    key="residuals",
    title="Residualised scores",
    page="residual_scores",
    metrics=("recoverability", "residual_accuracy", "changed_decisions"),
    build=_build,
)
SECTIONS = (RESIDUALS,)
