"""Any measure's figures as a table, for those with no view of their own."""

from collections import Counter
from collections.abc import Sequence

from fairdash.metrics.base import Metric, Result
from fairdash.views.blocks import Cell, Column, Grid
from fairdash.views.tables import estimate, small_note


def figure_table(metric: Metric, results: Sequence[Result], everyone: str) -> Grid:
    # A note that several rows share is said once, under the table.
    notes = Counter(result.note for result in results if result.note and result.value is not None)
    shared = [note for note, times in notes.items() if times == len(results) or (times > 1 and len(notes) == 1)]

    def whom(result: Result) -> str:
        if result.group is not None:
            return result.group
        return f"{result.attribute}, as a whole" if result.attribute else everyone

    def extra_cells(key: str) -> list[Cell]:
        return [result.extra.get(key) for result in results]

    cells: dict[Column, list[Cell]] = {
        Column("Who"): [whom(result) for result in results],
        Column("Part"): [", ".join((result.scope or {}).values()) or None for result in results],
        Column("Form"): [metric.forms.get(result.form or "", result.form) for result in results],
        Column("Figure", metric.unit): [estimate(row, small_note(row)) for row in results],
        Column("Chance level", metric.unit): extra_cells("chance"),
        Column("p", "p"): [result.p for result in results],
        Column("Adjusted p", "p"): extra_cells("p_holm"),
        Column("People", "people"): [result.n for result in results],
        Column("Note"): [None if result.note in shared else result.note for result in results],
    }
    cells = {column: values for column, values in cells.items() if any(value is not None for value in values)}
    rows = [["" if cell is None else cell for cell in row] for row in zip(*cells.values(), strict=True)]
    attribute = next((result.attribute for result in results if result.group is not None), None)
    return Grid(metric.title, list(cells), rows, " ".join([*_how_sure(results), *shared]), attribute=attribute)


def _how_sure(results: Sequence[Result]) -> list[str]:
    sentences = []
    if any(result.low is not None or result.high is not None for result in results):
        sentences.append("In brackets is the 95% interval.")
    if any(result.extra.get("chance") is not None for result in results):
        sentences.append("The chance level is as far as luck alone takes the figure, 19 times in 20.")
    if any(result.p is not None for result in results):
        sentences.append("p is how often chance alone would give a figure this extreme.")
    if any(result.extra.get("p_holm") is not None for result in results):
        sentences.append("Adjusted, it allows for the number of comparisons.")
    return sentences or ["These figures describe the rows in this file, and have no interval."]
