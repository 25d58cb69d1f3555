"""The people in the file against the population that they were drawn from."""

from __future__ import annotations

from functools import partial

from fairdash.audit import Audit
from fairdash.charts.spec import NEUTRAL, Axis, Bars, Series
from fairdash.formatting import format_value
from fairdash.metrics.base import Result
from fairdash.views.blocks import Block, Cell, Column, Grid, Paragraph
from fairdash.views.charting import MOST_CHARTED, series_of
from fairdash.views.group_figures import noting_unknown, rows_by_group, with_reference
from fairdash.views.section import Section, by_attribute
from fairdash.views.tables import cell, or_blank, without_empty_columns

_CAVEAT = (
    "The answer is only as apt as the benchmark, which should hold the people who could have been in the file. The "
    "intervals do not allow for a poor match."
)
_MEASURES = ("selected_share", "representation_ratio", "excess_selected", "decision_representation")
_BY_OUTCOME = {"false_positive_rate": "false positive rates", "true_positive_rate": "true positive rates"}


def population_blocks(audit: Audit, name: str) -> list[Block]:
    shares, ratios, excesses, decided = (rows_by_group(audit, key, name) for key in _MEASURES)
    if not shares:
        return []
    grouping, by = audit.grouping(name), audit.words.column(name)
    in_population = {group: row.number("population_share") for group, row in shares.items()}
    charted = list(shares)[:MOST_CHARTED]
    is_everyone = not grouping.unknown and all(row.value is not None for row in shares.values())
    whom = ("the selected" if audit.plan.sample else "the file") if is_everyone else "those compared"
    chart = Bars(
        title=f"Share of {whom} and of the population, by {by}",
        caption="If group made no difference to who is in the file, each pair of bars would be about equally long.",
        categories=charted,
        series=[
            series_of(f"Of {whom}", [shares[group] for group in charted], 0),
            Series("Of the population", [in_population[group] for group in charted], style=NEUTRAL),
        ],
        x=Axis("Share", "share"),
        attribute=name,
    )
    rows: list[list[Cell]] = [
        [
            with_reference(grouping, group),
            cell(share, _head_count(share, is_everyone)),
            or_blank(in_population[group]),
            cell(ratios.get(group)),
            cell(excesses.get(group)),
            cell(decided.get(group)),
            *(cell(audit.find("representation_ratio", form, name, group)) for form in _BY_OUTCOME),
        ]
        for group, share in shares.items()
    ]
    columns = [Column(by), Column(f"Share of {whom}", "share"), Column("Share of the population", "share")]
    columns += [Column(f"Ratio to {grouping.reference}", "ratio"), Column("People in excess", "people")]
    columns += [Column(f"Ratio, of those {audit.words.positive}", "ratio")]
    columns += [Column(f"Ratio of {title}", "ratio") for title in _BY_OUTCOME.values()]
    is_sample = audit.plan.sample or audit.plan.attributes[name].population_is_sample
    caption = "The ratio is a group's chance of being in the file over the reference's. Intervals are at 95%, and "
    caption += "allow for the population's being a sample." if is_sample else "take the population as exact."
    grid = without_empty_columns(
        Grid(f"The file against the population, by {by}", columns, rows, caption, attribute=name)
    )
    return [*noting_unknown(audit, grouping, [chart, grid]), Paragraph(_CAVEAT, quiet=True)]


def _head_count(share: Result, is_everyone: bool) -> str:
    of_file = share.number("share_of_file")
    beside = "" if is_everyone or of_file is None else f", {format_value(of_file, 'share')} of the file"
    return f"{share.n or 0:,} in all{beside}"


POPULATIONS = Section(
    key="populations",
    title="Against a population",
    page="breakdown",
    metrics=_MEASURES,
    build=partial(by_attribute, build=population_blocks),
)
SECTIONS = (POPULATIONS,)
