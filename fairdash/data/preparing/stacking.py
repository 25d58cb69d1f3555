"""Further files with the same columns, stacked beneath the first."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from fairdash.arrays import IntArray
from fairdash.data.capacity import check_shape
from fairdash.data.columns.values import quote_some
from fairdash.data.history import FileUsed
from fairdash.data.table import Source, Table
from fairdash.errors import InputError
from fairdash.formatting import plural
from fairdash.plan.preparation import Stack, file_and_sheet

FILE_COLUMN = "source file"
_ROWS_EXAMINED, _FEWEST_IDENTIFIERS = 5_000, 20


def stack_files(first: Table, stacks: Sequence[Stack], others: Sequence[Table]) -> Table:
    tables = [first, *others]
    contents = [(table.sha256 or id(table), table.detected.sheet) for table in tables]
    for content, times in Counter(contents).items():
        if times > 1:
            twins = [table.name for table, own in zip(tables, contents, strict=True) if own == content]
            raise InputError(f"{quote_some(twins)} are the same file, so stacking them would count everyone twice.")
    check_shape(sum(map(len, tables)), len(first.columns))
    frames = [_with_same_columns(first, table) for table in tables]
    frame = pd.concat(frames, ignore_index=True)
    labels = [first.name, *map(file_and_sheet, stacks)]
    parts = np.repeat(np.arange(len(tables)), [len(table) for table in tables])
    warnings = _overlap(frame, parts)
    if FILE_COLUMN not in frame:
        frame[FILE_COLUMN] = pd.array(labels, dtype="str").take(parts)
    sizes = [f"{plural(len(table), 'row')} from “{label}”" for table, label in zip(tables, labels, strict=True)]
    further = [
        (table, FileUsed(stack.file, table.sha256, len(table), "stacked"))
        for stack, table in zip(stacks, others, strict=True)
    ]
    step = f"The files are stacked: {', '.join(sizes)}."
    stacked = first.followed_by(frame, steps={("stack",): step}, warnings=warnings, further=further)
    stacked.history = replace(stacked.history, stacked=tuple(tables))
    stacked.lines = np.concatenate([np.arange(1, len(t) + 1) if t.lines is None else t.lines for t in tables])
    for name in first.columns:
        stacked.read_afresh(name, [Source(table, table.column_like(name) or name) for table in tables])
    if len({table.detected.decimal for table in tables} - {None}) > 1:
        stacked.detected = first.detected.model_copy(update={"decimal": None})
    return stacked


def _overlap(frame: pd.DataFrame, parts: IntArray) -> list[str]:
    """Extracts for periods that overlap hold some people twice. That shows only where a column tells rows apart."""
    sample = frame[parts == 0].head(_ROWS_EXAMINED)
    variety = sample.nunique()
    if variety.max() < max(_FEWEST_IDENTIFIERS, len(sample) / 2):
        return []
    alike = frame[variety.idxmax()].duplicated(keep=False).to_numpy()
    rows = pd.Series(parts[alike]).groupby([frame[name][alike].to_numpy() for name in frame])
    if not (copies := int((rows.transform("min") < parts[alike]).sum())):
        return []
    evidence = f"an earlier file holds an exact copy of {plural(copies, 'row')}"
    return [f"The stacked files may overlap: {evidence}. Each copy counts as a further person."]


def _with_same_columns(first: Table, table: Table) -> pd.DataFrame:
    """As text, since one file may be typed and another not, and under the first file's names."""
    own = {name: table.column_like(name) for name in first.columns}
    lacking = [name for name, found in own.items() if found is None]
    extra = [name for name in table.columns if name not in own.values()]
    if lacking or extra:
        faults = [f"{verb} {quote_some(names)}" for verb, names in (("lacks", lacking), ("adds", extra)) if names]
        raise InputError(
            f"Stacked files must have the same columns, but beside “{first.name}”, “{table.name}” "
            f"{' and '.join(faults)}. To add columns for the same people, join the file instead."
        )
    return pd.DataFrame({name: table.texts(found) for name, found in own.items() if found})
