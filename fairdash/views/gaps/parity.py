"""Each group's rates, the gaps between them, and what binarising hides."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from fairdash.audit import Audit
from fairdash.charts.spec import NEUTRAL, Axis, Dots
from fairdash.data.summary import Grouping
from fairdash.formatting import format_digits, format_value, join_sentences, join_words, mid_sentence, people
from fairdash.metrics import registry
from fairdash.metrics.base import Result
from fairdash.metrics.gaps.parity import FORM_TITLES, RATES_OF, Measure
from fairdash.views.blocks import Aside, Block, Bullets, Cell, Column, Estimate, Grid, Paragraph
from fairdash.views.charting import group_chart, series_of
from fairdash.views.gaps.rate_words import hardts_measure, hardts_words, rate_label, rate_title
from fairdash.views.group_figures import (
    Rows,
    beyond_chance,
    estimate_words,
    extra_number,
    groups_compared,
    listed_groups,
    noting_unknown,
    rows_by_group,
    with_reference,
)
from fairdash.views.section import Section, by_attribute
from fairdash.views.tables import cell, extra_cell, grid_of_groups, or_blank, rate_cell

_ERROR_RATES = ("false_positive_rate", "false_negative_rate", "true_positive_rate", "precision")
_FORMS_EXPLAINED = (
    "The chance level is the gap that luck alone stays within 19 times in 20. A widest gap's interval allows for "
    "picking its groups after seeing the data."
)
P_EXPLAINED = "The adjusted p-value (Holm's) allows for the number of groups."


def what_it_compares(audit: Audit, measure: Measure) -> str:
    """The rates behind a parity measure, in the audit's own words."""
    compared = join_words(f"the {mid_sentence(rate_title(audit.plan, rate))}" for rate in RATES_OF[measure])
    hardt = f" {hardts_words(audit.plan)}" if measure in ("equal_opportunity", hardts_measure(audit.plan)) else ""
    return f"Compares {compared}.{hardt}"


def _gaps(audit: Audit, name: str, measure: Measure) -> dict[str | None, Result]:
    return {row.form: row for row in audit.select(measure, attribute=name)}


def _rates(audit: Audit, name: str, measure: Measure) -> dict[str, Rows]:
    return {rate: rows for rate in RATES_OF[measure] if (rows := rows_by_group(audit, rate, name))}


def measure_blocks(audit: Audit, name: str, measure: Measure) -> list[Block]:
    """One parity measure in full: its rates by group, and its gap in every form."""
    grouping, gaps = audit.grouping(name), _gaps(audit, name, measure)
    rates = _rates(audit, name, measure)
    defined = {rate: rows for rate, rows in rates.items() if any(row.value is not None for row in rows.values())}
    blocks = [_rate_chart(audit, grouping, rate, rows) for rate, rows in defined.items()]
    blocks += _lead(audit, name, measure)
    blocks += [_against_reference(audit, grouping, rate, rows) for rate, rows in defined.items()]
    if _can_binarise(grouping, gaps):
        blocks += [_forms_chart(audit, grouping, measure, gaps), _what_binarising_hides(grouping, gaps)]
    return noting_unknown(audit, grouping, blocks)


def _lead(audit: Audit, name: str, measure: Measure) -> list[Block]:
    widest = audit.find(measure, "max_pairwise", name)
    if widest is None:
        return []
    if widest.value is None:
        return [Paragraph(f"The widest gap cannot be given. {widest.note}")]
    rates = RATES_OF[measure]
    ends = [audit.find(rates[0], None, name, str(widest.extra.get(end))) for end in ("highest", "lowest")]
    between = join_words(f"“{end.group}” ({format_value(end.value, 'share')})" for end in ends if end)
    subject = f"the {mid_sentence(rate_title(audit.plan, rates[0]))}," if len(rates) == 1 else "either rate,"
    gap = f"In {subject} the widest gap is {estimate_words(widest)}"
    is_picked = len(audit.grouping(name).groups) > 2
    picked = "That interval allows for picking the widest pair." if is_picked else ""
    sentences = [f"{gap}, between {between}." if between else f"{gap}.", picked, beyond_chance(widest), widest.note]
    return [Paragraph(join_sentences(*sentences))]


def _rate_chart(audit: Audit, grouping: Grouping, rate: str, rows: Rows) -> Block:
    title = rate_title(audit.plan, rate)
    axis = Axis(rate_label(audit.plan, rate), "share", low=0)
    return group_chart(audit, grouping, rows, f"{title}, by {audit.words.column(grouping.name)}", axis)


def _ratio_cell(audit: Audit, rate: str, row: Result | None, reference: Result | None) -> Cell:
    """Near 100% a ratio is close to 1 whatever happens, so the rarer side's is given too."""
    other_side = extra_number(row, "other_side")
    if other_side is None or reference is None or reference.value is None or reference.value <= 0.5:
        return cell(row)
    side = "the other outcome" if rate == "precision" else audit.words.negative
    return cell(row, f"{side}: {format_value(other_side, 'ratio')}")


def _against_reference(audit: Audit, grouping: Grouping, rate: str, rows: Rows) -> Grid:
    differences, ratios = (rows_by_group(audit, key, grouping.name, rate) for key in ("rate_difference", "rate_ratio"))
    groups, reference = listed_groups(grouping, rows), rows.get(grouping.reference)
    columns: dict[Column, list[Cell]] = {
        Column("Group"): [with_reference(grouping, group) for group in groups],
        Column("Share", "share"): [rate_cell(rows[group]) for group in groups],
    }
    if ratios:
        columns[Column("Ratio", "ratio")] = [_ratio_cell(audit, rate, ratios.get(group), reference) for group in groups]
    if differences:
        compared = [differences.get(group) for group in groups]
        columns[Column("Difference", "points")] = [cell(row) for row in compared]
        columns[Column("p-value", "p")] = [or_blank(row.p if row else None) for row in compared]
        columns[Column("Adjusted p", "p")] = [extra_cell(row, "p_holm") for row in compared]
    weighted = " Shares are weighted." if audit.plan.weight else ""
    name = audit.words.column(grouping.name)
    title = f"{rate_title(audit.plan, rate)}: each group of {name} against “{grouping.reference}”"
    caption = f"Brackets hold the 95% interval.{weighted} {P_EXPLAINED if differences else ''}"
    return grid_of_groups(grouping.name, title, columns, caption)


def _can_binarise(grouping: Grouping, gaps: dict[str | None, Result]) -> bool:
    return len(grouping.groups) > 2 and not grouping.parts and any(row.value is not None for row in gaps.values())


def _hides_a_gap(gaps: dict[str | None, Result]) -> bool:
    pooled, widest = gaps.get("binarised"), gaps.get("max_pairwise")
    if pooled is None or widest is None or pooled.high is None or widest.low is None:
        return False
    return widest.low > pooled.high


def _what_binarising_hides(grouping: Grouping, gaps: dict[str | None, Result]) -> Paragraph:
    pooled, widest = gaps.get("binarised"), gaps.get("max_pairwise")
    start = f"Binarising sets “{grouping.reference}” against everyone else pooled."
    if pooled is None or widest is None or pooled.value is None or widest.value is None:
        return Paragraph(f"{start} That comparison cannot be given here.")
    seen, there = (format_value(row.value, "points") for row in (pooled, widest))
    if _hides_a_gap(gaps):
        return Paragraph(f"{start} Here that hides a gap: it shows {seen}, while two groups are {there} apart.")
    return Paragraph(f"{start} Here that shows {seen}, against {there} for the widest pair.")


def _forms_chart(audit: Audit, grouping: Grouping, measure: Measure, gaps: dict[str | None, Result]) -> Dots:
    rows = [gaps.get(form) for form in FORM_TITLES]
    title = registry.metric(measure).title
    question = "What binarising hides" if _hides_a_gap(gaps) else "Binarised or not"
    return Dots(
        title=f"{question}: {title.lower()} by {audit.words.column(grouping.name)}",
        caption="One gap in five forms, with 95% intervals. A dot to the right of its tick is more than chance.",
        sample=people(max(row.n or 0 for row in gaps.values())),
        categories=list(FORM_TITLES.values()),
        series=[replace(series_of(title, rows, NEUTRAL), chance=[extra_number(row, "chance") for row in rows])],
        x=Axis("Gap", "points", low=0),
    )


def tests_of_gaps(audit: Audit, name: str, measure: Measure) -> list[Block]:
    grouping = audit.grouping(name)
    rows = [
        [
            FORM_TITLES[str(row.form)],
            cell(row, groups_compared(audit, row)),
            extra_cell(row, "chance"),
            or_blank(row.p),
            extra_cell(row, "p_holm"),
        ]
        for row in audit.select(measure, attribute=name)
    ]
    columns = [Column("Form"), Column("Gap", "points"), Column("Chance level", "points")]
    columns += [Column("p-value", "p"), Column("Adjusted p", "p")]
    caption = f"{_FORMS_EXPLAINED} The adjusted p-value allows for testing every attribute."
    title = f"{registry.metric(measure).title} by {audit.words.column(grouping.name)}, in five forms"
    return noting_unknown(audit, grouping, [Grid(title, columns, rows, caption)] if rows else [])


def _error_rates(audit: Audit, grouping: Grouping) -> list[Block]:
    """The two kinds of mistake and precision. The true positive rate is 100% less the second kind."""
    by_rate = {rate: rows for rate in _ERROR_RATES if (rows := rows_by_group(audit, rate, grouping.name))}
    if "false_negative_rate" in by_rate:
        by_rate.pop("true_positive_rate", None)
    if not by_rate:
        return []
    ratios = {rate: rows_by_group(audit, "rate_ratio", grouping.name, rate) for rate in by_rate}
    table = [
        [
            with_reference(grouping, group),
            *(_with_ratio(rows.get(group), ratios[rate].get(group)) for rate, rows in by_rate.items()),
        ]
        for group in listed_groups(grouping, next(iter(by_rate.values())))
    ]
    names = join_words(registry.metric(rate).title.lower() for rate in by_rate)
    caption = f"These are the {names}. Each ratio is to the reference group. {hardts_words(audit.plan)}"
    columns = [Column("Group"), *(Column(rate_title(audit.plan, rate), "share") for rate in by_rate)]
    return [
        Grid(
            f"Right and wrong decisions, by {audit.words.column(grouping.name)}",
            columns,
            table,
            caption,
            attribute=grouping.name,
        )
    ]


def _with_ratio(rate: Result | None, ratio: Result | None) -> Cell:
    shown = rate_cell(rate)
    if not isinstance(shown, Estimate) or shown.value is None or ratio is None or ratio.value is None:
        return shown
    return replace(shown, note=f"{shown.note}; ratio {format_value(ratio.value, 'ratio')}")


def _every_measure(audit: Audit, grouping: Grouping) -> list[Block]:
    gaps = {measure: forms for measure in RATES_OF if (forms := audit.select(measure, attribute=grouping.name))}
    if not gaps.keys() - {"demographic_parity"}:
        return tests_of_gaps(audit, grouping.name, "demographic_parity")
    table, titles = [], dict[str | None, list[str]]()
    for measure, forms in gaps.items():
        title = registry.metric(measure).title
        hardt = ": Hardt's measure" if measure == hardts_measure(audit.plan) else ""
        table.append([title + hardt, *(_gap_cell(audit, row) for row in forms)])
        titles.setdefault(forms[-1].note, []).append(title)
    columns = [Column("Measure"), *(Column(title, "points") for title in FORM_TITLES.values())]
    name = audit.words.column(grouping.name)
    blocks: list[Block] = [
        Grid(f"Every parity measure, by {name}", columns, table, f"{_FORMS_EXPLAINED} {hardts_words(audit.plan)}")
    ]
    if notes := [f"{join_words(names)}. {note}" for note, names in titles.items() if note]:
        blocks.append(Aside("Groups left out of these gaps", [Bullets(notes)]))
    return noting_unknown(audit, grouping, blocks)


def _gap_cell(audit: Audit, row: Result) -> Cell:
    if row.value is None:
        return None
    chance = row.number("chance")
    notes = [groups_compared(audit, row), "" if chance is None else f"chance level {format_digits(chance, 'points')}"]
    return cell(row, "; ".join(filter(None, notes)))


def overview_blocks(audit: Audit, name: str) -> list[Block]:
    """The rates that need an outcome, and every measure in every form."""
    grouping = audit.grouping(name)
    errors = noting_unknown(audit, grouping, _error_rates(audit, grouping))
    return errors + _every_measure(audit, grouping)


def _report_blocks(audit: Audit, name: str) -> list[Block]:
    """One table for the decisions and one for the mistakes, with a chart where there are enough groups to need one."""
    grouping, gaps = audit.grouping(name), _gaps(audit, name, "demographic_parity")
    blocks = _lead(audit, name, "demographic_parity")
    if _can_binarise(grouping, gaps):
        blocks.append(_what_binarising_hides(grouping, gaps))
    for rate, rows in _rates(audit, name, "demographic_parity").items():
        blocks += [_rate_chart(audit, grouping, rate, rows)] if len(grouping.groups) > 2 else []
        blocks.append(_against_reference(audit, grouping, rate, rows))
    blocks = noting_unknown(audit, grouping, blocks + _error_rates(audit, grouping))
    forms = _every_measure(audit, grouping)
    return blocks + ([Aside("Every form of the gap", forms)] if forms else [])


PARITY = Section(
    key="parity",
    title="Parity between groups",
    page="parity",
    metrics=("positive_rate", "rate_difference", "rate_ratio", "gap_to_best", *_ERROR_RATES, *RATES_OF),
    build=partial(by_attribute, build=_report_blocks),
    further_charts=lambda audit, name, _: [
        block for measure in RATES_OF if measure in audit.computed for block in measure_blocks(audit, name, measure)
    ],
)
SECTIONS = (PARITY,)
