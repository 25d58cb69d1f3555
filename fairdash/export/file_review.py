"""The workbook for a comparative file review. It names individuals, and is not for publication."""

from __future__ import annotations

import io
from collections.abc import Callable, Iterator

import numpy as np
import xlsxwriter

from fairdash.data.checking.asking import open_questions
from fairdash.data.columns.column import read_column
from fairdash.data.dataset import Dataset
from fairdash.data.roles.controls import Control
from fairdash.export.workbook import add_sheet
from fairdash.formatting import join_words
from fairdash.metrics.like_with_like.file_review import (
    MOST_CASES,
    GroupReview,
    MatchingRule,
    Review,
    review_files,
    reviews_amounts,
)
from fairdash.plan.wording import words
from fairdash.progress import Progress, ignore_progress
from fairdash.scope import Scope

_MOST_ROWS_IN_A_SHEET = 1_000_000
_Read = Callable[[int], object]


def file_review_workbook(
    data: Dataset,
    attribute: str | None = None,
    group: str | None = None,
    progress: Progress = ignore_progress,
    scope: Scope | None = None,
) -> bytes:
    """For one group, for each group of one attribute or, with neither named, for those of every attribute."""
    review = review_files(data, attribute, group, progress)
    columns = _columns(data, review)
    header = ["Case", "Role", "Attribute", "Group", *(title for title, _ in columns)]
    readers = [read for _, read in columns]
    matched: list[list[object]] = []
    alone: list[list[object]] = []
    for number, (part, case, nearest, people) in enumerate(_cases(review), start=1):
        name, labels = part.grouping.name, part.grouping.labels
        line = [number, "Case", name, labels[part.group], *(read(case) for read in readers)]
        if not people:
            alone.append(line)
            continue
        matched.append([*line, people, None])
        names = [number, "Comparator", name, labels[part.grouping.reference]]
        matched += [[*names, *(read(row) for read in readers), None, None] for row in nearest]
    packed = io.BytesIO()
    with xlsxwriter.Workbook(packed, {"in_memory": True}) as book:
        covers = ("Scope", (scope or Scope(filter=data.plan.filter, people=words(data.plan).people)).statement)
        questions = [("Open question", question.text) for question in open_questions(data)]
        add_sheet(book, "About", ["Item", "Value"], [*questions, covers, *_about(data, review)], prose=True)
        _add_sheets(book, "Cases", [*header, "Comparators in all", "Reviewer's explanation"], matched)
        _add_sheets(book, "No comparator", header, alone)
    return packed.getvalue()


def _add_sheets(book: xlsxwriter.Workbook, title: str, header: list[str], rows: list[list[object]]) -> None:
    for start in range(0, max(len(rows), 1), _MOST_ROWS_IN_A_SHEET):
        add_sheet(book, title, header, rows[start : start + _MOST_ROWS_IN_A_SHEET])


def _cases(review: Review) -> Iterator[tuple[GroupReview, int, list[int], int]]:
    """Within each group, those with the most comparators first: their treatment is the hardest to explain."""
    for part in review.groups:
        cases = zip(part.cases.tolist(), part.matches, strict=True)
        for case, found in sorted(cases, key=lambda each: -each[1].people):
            yield part, case, found.nearest.tolist(), found.people


def _columns(data: Dataset, review: Review) -> list[tuple[str, _Read]]:
    plan, said = data.plan, words(data.plan)

    def as_written(column: str) -> _Read:
        levels = data.table.levels(column)
        return lambda row: levels.labels[levels.codes[data.rows[row]]]

    def as_read(control: Control) -> _Read:
        if levels := control.levels:
            return lambda row: levels[control.values[row]]
        column = read_column(data.table, plan, control.name)
        if column.kind == "date":
            return as_written(control.name)
        is_range = column.spans.is_range[data.rows]

        def read(row: int) -> object:
            if is_range[row]:
                return data.table.text(control.name, int(data.rows[row]))
            return None if np.isnan(control.values[row]) else control.values.item(row)

        return read

    columns = [(plan.identifier, as_written(plan.identifier))] if plan.identifier else []
    columns.append(("Row of data", data.row_numbers.item))
    if data.counts is not None:
        columns.append(("People", data.counts.item))
    if (decision := data.decision) is not None:
        columns.append(("Decision", lambda row: said.positive if decision[row] else said.negative))
    if plan.score and data.score is not None:
        columns.append((plan.score.column, as_read(Control(plan.score.column, data.score))))
    columns += [(name, as_written(name)) for name in plan.strata if name not in plan.controls]
    return columns + [(control.name, as_read(control)) for control in review.controls]


def _rule(rule: MatchingRule) -> str:
    limit = f"at most {rule.tolerance:g} {rule.better}" if rule.tolerance else f"no {rule.better}"
    return f"{rule.better.capitalize()} is better. A comparator's is {limit} than the case's."


def _about(data: Dataset, review: Review) -> list[tuple[str, str]]:
    plan, said = data.plan, words(data.plan)
    if plan.score and reviews_amounts(data):
        margin = plan.file_review.tolerances.get(plan.score.column)
        better = "higher" if data.plan.high_score_is_favourable else "lower"
        by_over = f", by over {margin:g}" if margin else ""
        who, fared = "with an amount", f"had a {better} {plan.score.column}{by_over}"
    else:
        who, fared = f"who were {said.adverse}", f"were {said.favourable}"
    facts = [
        ("File", data.table.name + (f", SHA-256 {data.table.sha256}" if data.table.sha256 else "")),
        ("Confidential", "This workbook names individuals. Nothing in it is withheld."),
        (
            "How to read",
            f"Each case is followed by up to {plan.file_review.comparators} comparators, the most alike first: people "
            f"of the reference group who were no better on any control, yet {fared}. One person may be a comparator "
            "for several cases.",
        ),
        (
            "What it shows",
            "Which files to read. A pair is not evidence of discrimination, since the files may hold a good reason "
            "that the data lack, and such pairs also occur where there is no gap.",
        ),
        *((rule.control, _rule(rule)) for rule in review.rules),
    ]
    if exact := list(dict.fromkeys([*plan.strata, *(each.name for each in review.controls if each.levels)])):
        facts.append(("Matched exactly", join_words(exact)))
    if lacking := [each.name for each in review.controls if each.missing.any()]:
        facts.append(("Missing values", f"People who lack {join_words(lacking, 'or')} match only others who do."))
    counts = data.row_counts
    for part in review.groups:
        grouping = part.grouping
        matched = sum(int(counts[case]) for case, found in zip(part.cases, part.matches, strict=True) if found.people)
        drawn = f" {MOST_CASES:,} rows were drawn at random for review, and" if part.is_sampled else ""
        summary = f"Of {part.adverse:,} {who},{drawn} {matched:,} have a comparator."
        pair = f"{grouping.name}: {grouping.labels[part.group]} against {grouping.labels[grouping.reference]}"
        facts.append((pair, summary))
    return facts
