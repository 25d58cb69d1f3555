"""The people in the file against the population that they were drawn from."""

from __future__ import annotations

from functools import partial

from fairdash.audit import Audit
from fairdash.charts.spec import NEUTRAL, Axis, Bars, Series
from fairdash.plan.wording import words
from fairdash.views.blocks import Block, Cell, Column, Grid, Paragraph
from fairdash.views.group_figures import (
    MOST_CHARTED,
    by_attribute,
    cell,
    noting_unknown,
    number,
    rows_by_group,
    series_of,
    with_reference,
)
from fairdash.views.section import Section

_CAVEAT = (
    "The answer is only as apt as the benchmark. It should hold the people who could have been selected, at the same "
    "time and place and with groups recorded in the same way. The intervals do not allow for a poor match."
)


def population_blocks(audit: Audit, name: str) -> list[Block]:
    shares, ratios, excesses = (
        rows_by_group(audit, key, name) for key in ("selected_share", "representation_ratio", "excess_selected")
    )
    if not shares:
        return []
    grouping, by = audit.grouping(name), words(audit.plan).column(name)
    in_population = {group: number(row, "population_share") for group, row in shares.items()}
    charted = list(shares)[:MOST_CHARTED]
    chart = Bars(
        title=f"Share of the file and of the population, by {by}",
        caption="If group made no difference to who is selected, each pair of bars would be about equally long.",
        categories=charted,
        series=[
            series_of("In the file", [shares[group] for group in charted], 0),
            Series("In the population", [in_population[group] for group in charted], style=NEUTRAL),
        ],
        x=Axis("Share", "share"),
    )
    rows: list[list[Cell]] = [
        [
            with_reference(grouping, group),
            cell(share, f"{share.n or 0:,} in all"),
            "" if in_population[group] is None else in_population[group],
            cell(ratios.get(group)),
            cell(excesses.get(group)),
        ]
        for group, share in shares.items()
    ]
    columns = [Column(by), Column("Share of the file", "share"), Column("Share of the population", "share")]
    columns += [Column(f"Ratio to {grouping.reference}", "ratio"), Column("People in excess", "people")]
    caption = (
        "The ratio is a group's chance of being in the file over the reference's. The excess is counted from what its "
        "share of the population would give, and is negative where there are fewer. Intervals are at 95%"
    )
    is_sample = audit.plan.attributes[name].population_is_sample
    caption += (
        ", and allow for the population's being a sample." if is_sample else ", and take the population as exact."
    )
    grid = Grid(f"The file against the population, by {by}", columns, rows, caption)
    return [Paragraph(_CAVEAT), *noting_unknown([chart, grid], grouping)]


POPULATIONS = Section(
    key="populations",
    title="Against a population",
    page="breakdown",
    metrics=("representation_ratio", "selected_share", "excess_selected"),
    build=partial(by_attribute, build=population_blocks),
)
SECTIONS = (POPULATIONS,)
