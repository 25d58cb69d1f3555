"""The survey about a system's features: its blank form, and the answers that come back on it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from fairdash.arrays import IntArray
from fairdash.data.columns.values import cell_key, match_key, quote_some
from fairdash.data.history import FileUsed
from fairdash.data.reading import read_table
from fairdash.data.roles.labels import NO_VALUE_MARKS
from fairdash.data.table import Table
from fairdash.errors import InputError
from fairdash.plan import Plan
from fairdash.plan.model import named_file, upload_name

Asked = Literal["apriori", "accuracy", "disparity"]

QUESTIONS: dict[Asked, str] = {
    "apriori": "Is it fair to use {}?",
    "accuracy": "Is it fair to use {} if that makes decisions more accurate?",
    "disparity": "Is it fair to use {} if that widens the gap between groups?",
}
INSTRUCTIONS = "Give each respondent one row, answer every question with yes or no, and leave the headings as they are."
_FORM_ROWS = 100
_ANSWERS = {"1": 1, "0": 0} | {match_key(mark): -1 for mark in NO_VALUE_MARKS}


@dataclass(frozen=True, eq=False)
class SurveyAnswers:
    file: FileUsed
    answers: Mapping[Asked, IntArray]
    """For each question, a row for each respondent and a column for each feature: 1 yes, 0 no, −1 no answer."""


def blank_form(plan: Plan) -> pd.DataFrame:
    """Three questions for each feature, and numbered rows to fill in."""
    if not plan.features:
        raise InputError("The survey asks about the system's features, so choose them first.")
    headings = [question.format(feature) for feature in plan.features for question in QUESTIONS.values()]
    return pd.DataFrame({"Respondent": range(1, _FORM_ROWS + 1), **dict.fromkeys(headings, "")})


def read_survey(plan: Plan) -> SurveyAnswers:
    """A row with no answer at all is an unused row of the form, and not a respondent."""
    assert plan.survey is not None
    name = upload_name(plan.survey.file)
    content = named_file(plan, plan.survey.file, "survey")
    try:
        table = read_table(content, name)
    except InputError as error:
        raise InputError(f"The survey “{name}” cannot be read. {error}") from None
    columns = {match_key(column): column for column in table.columns}
    headings = {
        feature: [columns.get(match_key(question.format(feature))) for question in QUESTIONS.values()]
        for feature in plan.features
    }
    if unasked := [feature for feature, found in headings.items() if None in found]:
        raise InputError(
            f"The survey “{name}” lacks questions about {quote_some(unasked)}. It needs all three for each feature, "
            f"headed as on the blank form, such as “{QUESTIONS['apriori'].format(unasked[0])}”"
        )
    answers = np.array([[_answers(table, str(column)) for column in found] for found in headings.values()])
    is_respondent = (answers >= 0).any(axis=(0, 1))
    if not is_respondent.any():
        raise InputError(f"The survey “{name}” has no answers yet. {INSTRUCTIONS}")
    by_question = {asked: answers[:, place, is_respondent].T for place, asked in enumerate(QUESTIONS)}
    return SurveyAnswers(FileUsed(name, table.sha256, len(table), "survey"), by_question)


def surveys_used(plan: Plan) -> list[FileUsed]:
    """A faulty survey gives no figure, so it is not among the files used. Its measures say what is wrong with it."""
    try:
        return [read_survey(plan).file] if plan.survey and plan.features else []
    except InputError:
        return []


def _answers(table: Table, column: str) -> IntArray:
    levels = table.levels(column)
    meanings = [_ANSWERS.get(cell_key(label)) for label in levels.labels]
    if None in meanings:
        level = meanings.index(None)
        raise InputError(
            f"The survey “{table.name}” has “{levels.labels[level]}” on "
            f"{table.place(int(np.argmax(levels.codes == level)))}, under “{column}” Each answer must be yes or no, or "
            "be left empty."
        )
    return np.array(meanings)[levels.codes]
