"""Every open question about the data under a plan."""

from __future__ import annotations

from collections.abc import Iterator

from fairdash.data.checking.cells_in_doubt import questions_about_cells
from fairdash.data.checking.counts_in_doubt import questions_about_counts
from fairdash.data.checking.directions_in_doubt import questions_about_directions
from fairdash.data.checking.groups_in_doubt import questions_about_groups
from fairdash.data.checking.misspellings import questions_about_marks
from fairdash.data.checking.mortgages_in_doubt import questions_about_mortgages
from fairdash.data.checking.questions import OpenQuestion
from fairdash.data.checking.results_in_doubt import questions_about_results
from fairdash.data.checking.uses import columns_in_use
from fairdash.data.columns.values import quote_some
from fairdash.data.dataset import Dataset
from fairdash.plan.keys import WHOLE_ROW


def open_questions(data: Dataset) -> tuple[OpenQuestion, ...]:
    """Those that stop every figure come first."""
    about_cells = [
        question
        for used in columns_in_use(data)
        if used.column.name not in data.table.coarsened
        for question in questions_about_cells(data, used)
    ]
    topics = (
        questions_about_marks,
        questions_about_counts,
        questions_about_results,
        questions_about_directions,
        questions_about_groups,
        questions_about_mortgages,
    )
    asked = [*about_cells, *(question for topic in topics for question in topic(data))]
    return tuple(sorted(asked, key=lambda question: not question.stops_figures))


def confirmations(data: Dataset) -> Iterator[str]:
    """For the read-back: the questions that were answered by keeping a reading."""
    for name, points in data.plan.confirmed.items():
        about = "exact copies of rows" if name == WHOLE_ROW else f"“{name}”"
        yield f"Asked about {about}, the auditor confirmed the reading: {quote_some(points)}."
