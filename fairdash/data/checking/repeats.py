"""Signs that rows are not independent people: an identifier that repeats, and exact copies."""

from __future__ import annotations

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fairdash.arrays import IntArray
from fairdash.data.dataset import Dataset
from fairdash.data.preparing.steps import columns_by_role
from fairdash.data.roles.design import FEWEST_CLUSTERS, combinations, same_rows
from fairdash.formatting import plural
from fairdash.plan.keys import WHOLE_ROW

_IDENTIFIER = re.compile(
    r"(^|[\W_])(id|uuid|identifier|ref|reference)$|^id[\W_]"
    r"|^(applicant|application|candidate|case|client|customer|employee|household|pair|patient|person|respondent|"
    r"student|subject)[\W_]*(id|no|nr|number|key)?$"
)
_FEWEST_VALUES = 20
_MOST_ROWS_EACH = 50
"""A column with more rows than this to each value names a place or a product, not a person."""
_FEWEST_REPEATS = 0.02
_FEWEST_COPIES_OF_CATEGORIES = 0.25
# Columns go together, so real people are alike far more often than independent columns would make them.
_CHANCE_COPIES_IN_FILE = 1e-3
_CHANCE_COPIES_IN_DESIGN = 0.2
_MOST_COPIES = 0.75
_ROWS_SAMPLED = 20_000


@dataclass(frozen=True)
class Repeats:
    cluster: str
    """The setting that allows for them."""
    evidence: str


def find_repeats(data: Dataset) -> Repeats | None:
    if data.plan.cluster or data.counts is not None:
        return None
    return _repeating_identifier(data) or _exact_copies(data)


def _repeating_identifier(data: Dataset) -> Repeats | None:
    plan = data.plan
    taken = {column for column, role in columns_by_role(plan) if role != "identifier"}
    named = [column for column in data.table.columns if _IDENTIFIER.search(_in_words(column)) and column not in taken]
    for column in dict.fromkeys(filter(None, [plan.identifier, *named])):
        if _plainly_differ(data.table.frame[column]):
            continue
        cells = data.table.frame[column].iloc[data.rows].dropna()
        cells = cells[cells != ""]
        rows, distinct = len(cells), cells.nunique()
        names_people = column == plan.identifier or distinct >= max(_FEWEST_VALUES, rows / _MOST_ROWS_EACH)
        if names_people and distinct >= FEWEST_CLUSTERS and rows - distinct > _FEWEST_REPEATS * rows:
            return Repeats(column, f"{plural(rows, 'row')} hold only {distinct:,} different values of “{column}”.")
    return None


def _plainly_differ(cells: pd.Series) -> bool:
    """Spares a large file the counting of every identifier. Those that end alike are a sample with all its repeats."""
    if len(cells) < _ROWS_SAMPLED or cells.dtype != "str":
        return False
    sample = cells[cells.str.endswith(str(cells.iloc[0])[-1:])]
    return len(sample) >= _ROWS_SAMPLED and sample.is_unique


def _in_words(column: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column).lower()


def _exact_copies(data: Dataset) -> Repeats | None:
    """Only where rows hold so much detail that two different people would hardly ever be alike."""
    # A glance at some rows spares a large file of different people the work of comparing them all.
    cells = data.table.frame.iloc[data.rows[:_ROWS_SAMPLED]]
    columns = [_codes(column) for _, column in cells.items()]
    sizes, times = [np.bincount(codes) for codes in columns], np.bincount(combinations(columns))
    chance_alike = np.prod([((each / len(cells)) ** 2).sum() for each in sizes])
    # The same number of times, as when a join has multiplied them. A balanced design of a few columns does that too.
    every_row_is_copied = len(times) >= _FEWEST_VALUES and times.min() == times.max()
    every_row_is_copied &= chance_alike * len(times) < _CHANCE_COPIES_IN_DESIGN
    is_detailed = chance_alike * len(cells) < _CHANCE_COPIES_IN_FILE or every_row_is_copied
    if not is_detailed or times.max() == 1:
        return None
    times = np.bincount(same_rows(data.table, data.rows))
    distinct, copies = len(times), np.bincount(times, times - 1)
    has_own_numbers = max(map(len, sizes)) > len(cells) / 2
    # People who are alike by chance come in twos, threes and dozens. Rows that were entered again come in twos.
    are_copied_alike = copies.max() >= _MOST_COPIES * copies.sum()
    fewest = _FEWEST_REPEATS if has_own_numbers and are_copied_alike else _FEWEST_COPIES_OF_CATEGORIES
    if len(data) - distinct <= fewest * len(data) or distinct < FEWEST_CLUSTERS:
        return None
    return Repeats(WHOLE_ROW, f"{len(data) - distinct:,} of the {len(data):,} rows are exact copies of another.")


def _codes(column: pd.Series) -> IntArray:
    # Lists and records cannot be hashed until they are text.
    is_plain = column.dtype.kind != "O" or column.dtype == "str"
    return pd.factorize(column if is_plain else column.astype(str), use_na_sentinel=False)[0]
