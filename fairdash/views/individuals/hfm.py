"""HFM, each group's distances, and the look-alikes behind them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from fairdash.audit import Audit
from fairdash.charts.spec import Axis, Dots, Mark, Series
from fairdash.formatting import format_estimate, format_value, join_words, mid_sentence, people, plural
from fairdash.metrics import registry
from fairdash.metrics.base import Result
from fairdash.metrics.context import Context
from fairdash.metrics.individuals.look_alikes import Pair, Person, closest_pairs_decided_differently
from fairdash.views.blocks import Aside, Block, Cell, Column, Grid, Notice, Paragraph
from fairdash.views.charting import MOST_CHARTED, series_of
from fairdash.views.group_figures import is_significant, is_small
from fairdash.views.section import TOGETHER, Section
from fairdash.views.tables import cell

_DISTANCES = ("mean_outcome", "mean_decision", "max_outcome", "max_decision")
_CLEARS_NOTHING = "HFM can raise an alarm but never clear a system: it cannot see proxies, or bias in the outcomes."


def _build(audit: Audit, names: Sequence[str]) -> list[Block]:
    blocks = overview_blocks(audit, names)
    for name in names:
        if by_group := group_blocks(audit, name):
            blocks.append(Aside(f"Each group's distances: {name}", by_group))
    return blocks


def overview_blocks(audit: Audit, names: Sequence[str]) -> list[Block]:
    names = [name for name in names if any(audit.select(key, attribute=name) for key in ("hfm", "hfm_excess"))]
    if not names:
        return []
    readings = [Paragraph(reading) for name in names if (reading := _excess_finding(audit, name))]
    published: list[Block] = [Paragraph(_published_reading(audit, names)), _variants(audit, names)]
    if audit.plan.hfm.method != "exact":
        warning = (
            f"These figures are approximate (seed {audit.plan.seed}). Each distance is an upper bound, and the error "
            "can change HFM's size and sign. Rely on the exact method."
        )
        published.insert(0, Notice(warning, "warning"))
    if not readings:
        return published
    charts = [chart for name in names for chart in _excess_chart(audit, name)]
    folded = Aside("HFM as its authors define it", published, essential=True)
    return [*readings, Paragraph(_CLEARS_NOTHING, quiet=True), *charts, folded]


def is_beyond_chance(row: Result) -> bool:
    """Allowing for each of the attribute's groups having been tested."""
    return is_significant(row.number("p_holm"))


def leading_excess(audit: Audit, name: str) -> Result | None:
    """The largest excess that is beyond chance or, failing that, the nearest to being so."""
    rows = audit.select("hfm_excess", attribute=name)
    tested = [row for row in rows if row.value is not None]
    if beyond := [row for row in tested if is_beyond_chance(row)]:
        return max(beyond, key=lambda row: (not is_small(row), row.value))
    return min(tested, key=lambda row: (is_small(row), row.p or 1), default=rows[0] if rows else None)


def excess_reading(audit: Audit, name: str) -> str:
    """What an attribute's excess shows, and what it cannot."""
    row, finding = leading_excess(audit, name), _excess_finding(audit, name)
    return finding if row is None or is_beyond_chance(row) else f"{finding} {_CLEARS_NOTHING}"


def _excess_finding(audit: Audit, name: str) -> str:
    row, plain, reference = leading_excess(audit, name), audit.words.column(name), audit.grouping(name).reference
    if row is None:
        return ""
    if row.value is None:
        return f"HFM could not be tested by {plain}. {row.note}"
    figures = (
        f"an excess of {format_estimate(row.value, row.low, row.high)} between “{row.group}” and “{reference}”, "
        f"where luck reaches {format_value(row.number('chance'))}"
    )
    if is_beyond_chance(row):
        caution = registry.metric("hfm_excess").design_caution(audit.plan) or ""
        return (
            f"Decisions appear to depend on {plain}, or on something tied to it, beyond the listed features: "
            f"{figures}. {caution}"
        ).strip()
    several = ", which among several groups could be luck" if is_significant(row.p) else ""
    return f"By {plain}, HFM is inconclusive: {figures}{several}."


def _excess_chart(audit: Audit, name: str) -> list[Block]:
    grouping, plain = audit.grouping(name), audit.words.column(name)
    every = audit.select("hfm_excess", attribute=name)
    if not (rows := [row for row in every if row.value is not None]):
        return []
    untested = f" Not tested: {plural(len(every) - len(rows), 'group')}." if len(rows) < len(every) else ""
    chart = Dots(
        title=f"HFM beyond the features, by {plain}",
        caption=f"Each group with “{grouping.reference}”, and its 95% interval. Past the tick, the excess is more than "
        f"luck commonly gives. Short of it, nothing is ruled out.{untested}",
        categories=[str(row.group) for row in rows],
        category_styles=[grouping.groups.index(str(row.group)) for row in rows],
        series=[replace(series_of("Excess", rows), chance=[row.number("chance") for row in rows])],
        x=Axis("Average HFM, less its no-disparity level"),
        marks=[Mark("", x=0)],
        attribute=name,
    )
    return [chart]


def _published_reading(audit: Audit, names: Sequence[str]) -> str:
    changes = []
    for name in names:
        if (average := audit.find("hfm", "average", name)) and average.value is not None:
            change = 10**average.value - 1
            size = f"{format_value(abs(change), 'share')} {'longer' if change > 0 else 'shorter'}"
            changes.append(f"{size if change else 'unchanged'} by {name}")
    method = "HFM compares each person's distance to a look-alike in another group, with decisions and with outcomes."
    result = f" With decisions, the average distance is {join_words(changes)}." if changes else ""
    return f"{method}{result} A shorter distance does not show that the groups are treated alike."


def _variants(audit: Audit, names: Sequence[str]) -> Grid:
    forms = ("average", "maximal", "previous")
    rows: list[list[Cell]] = []
    for name in [*names, None] if len(audit.plan.protected) > 1 else names:
        found = [audit.find("hfm", form, name) for form in forms]
        rows.append([name or TOGETHER, *map(cell, found), (found[0] and found[0].n) or ""])
    titles = registry.metric("hfm").forms
    exact = "Exact for these rows, with no interval. " if audit.plan.hfm.method == "exact" else ""
    return Grid(
        "Distance that decisions add between groups (HFM)",
        [Column("Attribute"), *(Column(titles[form], "number") for form in forms), Column("People", "people")],
        rows,
        "Above 0, decisions set groups further apart than outcomes do; below 0, closer. The first two are logarithms "
        f"(0.041 is 10% further); the third is a proportion (0.1 is 10% further). {exact}A figure for the furthest "
        "person can rest on one row. HFM takes the recorded outcomes as its baseline, so it cannot see a bias in them.",
    )


def group_blocks(audit: Audit, name: str) -> list[Block]:
    table = audit.detail("hfm_groups", name)
    if table is None or table.empty:
        return []
    titles, drawn = registry.metric("hfm_distance").forms, table.head(MOST_CHARTED)
    subset = f" The first {len(drawn)} of {len(table)} groups are drawn." if len(drawn) < len(table) else ""
    bound = "" if audit.plan.hfm.method == "exact" else " The distances are approximate: upper bounds."
    small = [size is None or not size >= audit.plan.min_group_size for size in drawn["n"]]
    chart = Dots(
        title=f"Average distance to the nearest look-alike in another group, by {name}",
        caption="Where the mark for decisions lies to the right, the system sets that group further from the others "
        f"than real outcomes do.{subset}{bound}",
        sample=people(table["n"].sum()),
        categories=drawn["group"].tolist(),
        series=[
            Series("With outcomes", drawn["mean_outcome"].tolist(), small=small),
            Series("With decisions", drawn["mean_decision"].tolist(), small=small),
        ],
        x=Axis("Distance (0 is an exact twin)", low=0),
        attribute=name,
    )
    rows = table[["group", "n", *_DISTANCES]].to_numpy().tolist()
    overall = [audit.find("hfm_distance", form, name) for form in _DISTANCES]
    rows.append(["Everyone", overall[0] and overall[0].n, *(each and each.value for each in overall)])
    grid = Grid(
        f"{'Upper bounds on distances' if bound else 'Distances'} by {name}",
        [Column("Group"), Column("People", "people"), *(Column(titles[form], "number") for form in _DISTANCES)],
        rows,
        "A different outcome or decision alone gives a distance of 1, and a different category 1.414. "
        + _furthest(audit, name),
        attribute=name,
    )
    return [chart, grid]


def _furthest(audit: Audit, name: str) -> str:
    places = []
    for label in ("outcome", "decision"):
        result = audit.find("hfm_distance", f"max_{label}", name)
        if result and result.value and isinstance(row := result.extra.get("row"), int):
            count = result.extra.get("count")
            others = f" (one of {count:,} as far)" if isinstance(count, int) and count > 1 else ""
            places.append(f"row {row:,}{others} with {label}s")
    return f"The furthest person is in {join_words(places)}." if places else ""


def _described(person: Person) -> str:
    return f"Row {person.row:,} ({', '.join(filter(None, [person.identifier, person.group]))})"


def closest_pairs_blocks(pairs: Sequence[Pair], name: str) -> list[Block]:
    if not pairs:
        return [Paragraph("Nobody's decision differs from that of all their nearest look-alikes.", quiet=True)]
    columns = [
        Column("Person"),
        Column("Decision"),
        Column("Look-alike"),
        Column("Their decision"),
        Column("Distance", "number"),
        Column("Equally alike", "people"),
    ]
    rows: list[list[Cell]] = [
        [
            _described(pair.person),
            pair.person.decision,
            _described(pair.look_alike),
            pair.look_alike.decision,
            pair.distance,
            pair.equally_alike,
        ]
        for pair in pairs
    ]
    caption = (
        "People whose look-alikes all had another decision, nearest first. They were picked for being extreme, so "
        "they are leads to follow up and say nothing about how common this is."
    )
    return [Grid(f"Closest pairs with different decisions, by {name}", columns, rows, caption)]


def pair_blocks(pair: Pair) -> list[Block]:
    person, other = pair.person, pair.look_alike
    nearness = "the same features" if pair.distance == 0 else f"features {format_value(pair.distance)} apart"
    sentences = [f"{_described(person)} and {mid_sentence(_described(other))} have {nearness}."]
    if person.decision and pair.equally_alike > 1:
        sentences.append(
            f"{pair.equally_alike:,} people of other groups share that look-alike's features, and "
            f"{pair.decided_otherwise:,} of them had a different decision from row {person.row:,}."
        )
    elif person.decision and other.decision:
        sentences.append("Their decisions differ." if pair.decided_otherwise else "They had the same decision.")
    compared = [("Decision", person.decision or "", other.decision or "")] if person.decision or other.decision else []
    compared += [(column, text, other.cells[column]) for column, text in person.cells.items()]
    grid = Grid(
        f"Row {person.row:,} beside its nearest look-alike",
        [Column("Column"), Column(f"Row {person.row:,}"), Column(f"Row {other.row:,}"), Column("Differs")],
        [[*cells, "yes" if cells[1] != cells[2] else ""] for cells in compared],
        "People are matched on the features alone. Another protected attribute, or an input that the file lacks, may "
        "explain a difference. Rows are counted from the first row of data.",
    )
    return [Paragraph(" ".join(sentences)), grid]


def _individuals(audit: Audit, context: Context, name: str) -> list[Block]:
    if not audit.select("hfm", attribute=name):
        return []
    return closest_pairs_blocks(closest_pairs_decided_differently(context, name), name)


HFM = Section(
    key="hfm",
    title="Distance between groups (HFM)",
    page="individuals",
    metrics=("hfm", "hfm_excess", "hfm_distance"),
    build=_build,
    individuals=_individuals,
)
SECTIONS = (HFM,)
