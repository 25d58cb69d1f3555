"""Some of a dataset's rows as a dataset of their own, with the whole file's groups and reference."""

from __future__ import annotations

from dataclasses import fields, replace

import numpy as np
import pandas as pd

from fairdash.arrays import BoolArray, IntArray
from fairdash.data.columns.values import people_by_code
from fairdash.data.dataset import Dataset
from fairdash.data.estimated.groups import expected_sizes
from fairdash.data.roles.attributes import Attribute
from fairdash.data.roles.design import Design
from fairdash.data.rows import EVERY_FIGURE, LeftOut
from fairdash.plan import Plan

ROW_OF_DATA = "Row of data"


def row_names(data: Dataset, positions: IntArray | None = None) -> pd.DataFrame:
    """The first columns of any table of people: the auditor's identifier as written, and the row's number."""
    chosen = slice(None) if positions is None else positions
    names = pd.DataFrame({ROW_OF_DATA: data.row_numbers[chosen]})
    if identifier := data.plan.identifier:
        codes, texts = data.table.distinct_texts(identifier)
        names.insert(0, identifier, texts.take(codes[data.rows[chosen]]).to_pandas(), allow_duplicates=True)
    return names


def narrow(data: Dataset, positions: IntArray, plan: Plan, others_are: str) -> Dataset:
    """The rows at these positions, under a plan of their own. `others_are` says why the rest are left out."""
    part = with_rows(data, positions, data.design.take(positions))
    others = LeftOut(others_are, data.people - part.people, EVERY_FIGURE)
    excluded = (*data.excluded, others) if others.people else data.excluded
    return replace(part, plan=plan, excluded=excluded, is_part=True)


def rows_where(data: Dataset, chosen: BoolArray) -> Dataset:
    return with_rows(data, np.flatnonzero(chosen), data.design.take(chosen))


def with_rows(data: Dataset, positions: IntArray, design: Design) -> Dataset:
    """The rows at these positions, which may repeat, standing for people as `design` says."""
    values = {field.name: getattr(data, field.name) for field in fields(data)}
    by_row = {name: value[positions] for name, value in values.items() if isinstance(value, np.ndarray)}
    return replace(
        data,
        design=design,
        attributes=tuple(_groups_of(attribute, positions, design) for attribute in data.attributes),
        intersections=tuple(_groups_of(crossed, positions, design) for crossed in data.intersections),
        **by_row,  # type: ignore[arg-type]
    )


def _groups_of(attribute: Attribute, positions: IntArray, design: Design) -> Attribute:
    codes = attribute.codes[positions]
    if attribute.membership is not None:
        membership = attribute.membership[positions]
        sizes = expected_sizes(membership, codes, design.counts)
        return replace(attribute, codes=codes, sizes=sizes, membership=membership)
    return replace(
        attribute,
        codes=codes,
        sizes=people_by_code(codes, len(attribute.labels), design.counts),
        numbers=None if attribute.numbers is None else attribute.numbers[positions],
    )
