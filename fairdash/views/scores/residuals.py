"""A score before and after an attribute's share is taken out of it: what improves, what worsens and for whom."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from fairdash.audit import Audit
from fairdash.charts.spec import Axis, Curve, Lines
from fairdash.formatting import Unit, format_bare, format_value, name_some, people
from fairdash.metrics.base import Result
from fairdash.metrics.scores.dial import STEPS, TARGETS
from fairdash.metrics.scores.forms import FORMS
from fairdash.metrics.scores.protected_share import is_poorly_determined
from fairdash.metrics.scores.residuals import BEFORE_AND_AFTER, EARLIER_HISTOGRAMS
from fairdash.plan.quantities import decision_quantity
from fairdash.views.blocks import Block, Cell, Column, Grid, Notice, Paragraph
from fairdash.views.group_figures import extra_number, is_small, rows_by_group, with_small_noted
from fairdash.views.scores.dial import SHAPES, Dial
from fairdash.views.scores.sweep import by_group
from fairdash.views.scores.thresholds import ranked_gaps
from fairdash.views.section import Section, by_attribute
from fairdash.views.tables import cell, estimate

WHAT_IF = "This is a what-if, not a remedy: it uses each person's protected attribute, which may itself be unlawful."
_NEGLIGIBLE = 0.005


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
        if (low := self.after.number("change_low")) is not None:
            # Only accuracy has an interval of its change, and there a rise is for the better.
            clear, rise = low * (self.after.number("change_high") or 0) > 0, -rise
        elif (chance := (self.after if rise > 0 else self.before).number("chance")) is not None:
            clear = max(before, after) > chance
        else:
            clear = not (self.before.low or 0) <= after <= (self.before.high or 0)
        if abs(rise) < _NEGLIGIBLE or not clear:
            return "no clear change"
        return "worse" if rise > 0 else "better"

    @property
    def words(self) -> str:
        return f"from {format_bare(self.before.value, self.unit)} to {format_value(self.after.value, self.unit)}"


def _change(audit: Audit, metric: str, name: str, group: str | None, label: str, unit: Unit) -> list[_Change]:
    before, after = (audit.find(metric, form, name, group) for form in BEFORE_AND_AFTER)
    if before is None or after is None or before.value is None or after.value is None:
        return []
    return [_Change(label, before, after, unit)]


def _changes(audit: Audit, name: str) -> dict[str, list[_Change]]:
    ranked = ranked_gaps(audit, name)
    large = [row for row in ranked if not is_small(row)]
    groups = [row.group for row in large or ranked]
    gaps = {"ks": "Widest gap at any cutoff (KS)", "tv": "Widest gap over any bands (TV)"}
    changes: dict[str, list[_Change]] = {metric: [] for metric in gaps}
    for metric, label in gaps.items():
        for group in groups:
            changes[metric] += _change(audit, metric, name, group, f"{label}: {group}", "points")
    guessing = f"Guessing {name} from the score (AUC)"
    changes["recoverability"] = _change(audit, "recoverability", name, None, guessing, "ratio")
    changes["accuracy"] = _change(audit, "residual_accuracy", name, None, "Decisions that match the outcome", "share")
    return changes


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
            f"{people(round(changed.number('count') or 0))} ({format_value(changed.value, 'share')}) would get a "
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
    text = f"With all of the paper's residual, some things get worse. {' '.join(sentences)}"
    return [Notice(text, "warning")] if sentences else []


def cautions(audit: Audit, name: str) -> list[Block]:
    """What to know before reading any figure after the adjustment."""
    notices: list[Block] = []
    rows = (audit.find("recoverability", "residual", name), audit.find("r2_prot", "with_proxies", name))
    if any(row and is_poorly_determined(row) for row in rows):
        text = (
            f"The share that “{audit.words.column(name)}” explains through proxies is poorly determined, and so "
            "is the paper's residual: it may take out far too much, or too little."
        )
        notices.append(Notice(text, "warning"))
    audited = audit.find("residual_accuracy", "score", name)
    if audit.plan.decision and audited and audited.value is not None:
        before, by_score = format_value(audited.value, "share"), audited.number("by_score_alone")
        if by_score is None:
            notices.append(Notice(f"The {before} accuracy is of a ranking by score, and not of the audited decisions."))
        elif abs(by_score - audited.value) >= _NEGLIGIBLE:
            text = (
                f"The audited decisions are {before} accurate. Some do not follow the score, which alone would give "
                f"{format_value(by_score, 'share')}. The changes below include undoing them."
            )
            notices.append(Notice(text))
    return notices


def _before_and_after(audit: Audit, name: str, changes: dict[str, list[_Change]]) -> list[Block]:
    shown = [change for found in changes.values() for change in found]
    rows: list[list[Cell]] = []
    for change in shown:
        matched = audit.find(change.before.metric, "quantile_matched", name, change.before.group)
        before, after, other = (cell(row, unit=change.unit) for row in (change.before, change.after, matched))
        rows.append([change.label, before, after, change.reading, other])
    caption = (
        f"Gaps are from “{audit.grouping(name).reference}”, without small groups. Matched quantiles close them by "
        "construction, ties apart. An AUC of 0.5 is a coin toss and 1 is certainty. "
    )
    caption += " ".join(dict.fromkeys(change.after.note for change in shown if change.after.note))
    columns = [Column("Figure"), Column("Before", "number"), Column("Residual", "number"), Column("Change")]
    columns.append(Column("Matched quantiles", "number"))
    return [Grid(f"Before and after taking out {name}", columns, rows, caption.strip())] if rows else []


def _people_cell(row: Result | None) -> Cell:
    count = extra_number(row, "count")
    if row is None or row.value is None or count is None:
        return None
    return estimate(row, ("" if count == round(count) else "about ") + people(round(count)))


def _whose_decisions(audit: Audit, name: str) -> list[Block]:
    gains, losses = (rows_by_group(audit, "changed_decisions", name, form) for form in ("gains", "loses"))
    rows: list[list[Cell]] = [
        [with_small_noted(group, row), row.n, _people_cell(row), _people_cell(losses.get(group))]
        for group, row in gains.items()
        if row.value is not None
    ]
    labels = [f"{change} {audit.words.positive}" for change in ("Newly", "No longer")]
    if not decision_quantity(audit.plan).high_is_good:
        labels.reverse()
    columns = [Column("Group"), Column("People", "people"), *(Column(label, "share") for label in labels)]
    caption = (
        "Both scores select the same number of people. Those tied for the last places share them, so a count can be "
        f"approximate. {next((row.note for row in gains.values() if row.value is not None), None) or ''}"
    )
    return (
        [Grid(f"Whose decisions would change, by {name}", columns, rows, caption.strip(), attribute=name)]
        if rows
        else []
    )


def _earlier_histograms(audit: Audit, name: str) -> list[Block]:
    """A result of format 1 or 2 has no dial, and holds its largest groups alone."""
    groups = audit.grouping(name).groups
    return [
        Lines(
            title=f"{FORMS[form]} by {name}",
            caption="The share of each of the largest groups in each band. The end bands take in outliers.",
            curves=[
                Curve(group, rows["score"].tolist(), rows["share"].tolist(), step="middle", style=groups.index(group))
                for group, rows in tables.items()
            ],
            x=Axis(FORMS[form]),
            y=Axis("Share of the group", "share", low=0),
            attribute=name,
        )
        for form, detail in EARLIER_HISTOGRAMS.items()
        if (tables := by_group(audit.detail(detail, name)))
    ]


def what_gets_worse(audit: Audit, name: str) -> list[Block]:
    return _warning(name, _changes(audit, name))


def residual_tables(audit: Audit, name: str) -> list[Block]:
    return [*_before_and_after(audit, name, _changes(audit, name)), *_whose_decisions(audit, name)]


def residual_blocks(audit: Audit, name: str) -> list[Block]:
    """One attribute's comparison, with the dial turned all the way."""
    row = audit.find("recoverability", "residual", name)
    if audit.grouping(name).parts or row is None:
        return []
    changes, dial = _changes(audit, name), Dial.of(audit, name)
    if not any(changes.values()):
        return [Paragraph(f"There is nothing to compare. {row.note or ''}".strip())]
    lead = _lead(audit, name, changes)
    return [
        *([Paragraph(lead)] if lead else []),
        *cautions(audit, name),
        *_warning(name, changes),
        *(dial.charts(TARGETS[0], STEPS[-1], dial.clearest_shape) if dial else _earlier_histograms(audit, name)),
        *_before_and_after(audit, name, changes),
        *_whose_decisions(audit, name),
    ]


def _build(audit: Audit, names: Sequence[str]) -> list[Block]:
    blocks = by_attribute(audit, names, residual_blocks)
    removed = "the attribute and its proxies explain" if audit.plan.features else "the attribute explains"
    preface = f"A residualised score is the score less the part that {removed}, at the same average. {WHAT_IF}"
    return [Paragraph(preface), *blocks] if blocks else []


def _page_charts(audit: Audit, name: str, step: float | None) -> list[Block]:
    if (dial := Dial.of(audit, name)) is None:
        return []
    nearest = STEPS[-1] if step is None else min(STEPS, key=lambda stop: abs(stop - step))
    charts = (chart for target in TARGETS for shape in SHAPES for chart in dial.charts(target, nearest, shape))
    return list({chart.title: chart for chart in charts}.values())


RESIDUALS = Section(
    key="residuals",
    title="Residualised scores",
    page="residual_scores",
    metrics=("recoverability", "residual_accuracy", "changed_decisions"),
    build=_build,
    further_charts=_page_charts,
)
SECTIONS = (RESIDUALS,)
