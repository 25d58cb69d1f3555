"""Tables whose columns have types: a caller's DataFrame, and Parquet, Stata, SPSS and SAS files."""

import json
import subprocess
import sys
from collections.abc import Mapping
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fairdash.data import capacity
from fairdash.data.columns.cells import cell_text
from fairdash.data.columns.values import quote_some
from fairdash.data.reading import readstat_child
from fairdash.data.reading.kinds import Kind
from fairdash.data.reading.layout import name_typed_columns
from fairdash.data.table import Table
from fairdash.errors import InputError
from fairdash.plan import FileSettings

STATISTICAL: dict[Kind, tuple[str, str]] = {
    "stata": ("Stata", "read_dta"),
    "spss": ("SPSS", "read_sav"),
    "sas": ("SAS", "read_sas7bdat"),
    "sas transport": ("SAS", "read_xport"),
}
_DETECT = FileSettings()


def table_from_frame(frame: pd.DataFrame, settings: FileSettings = _DETECT, name: str = "DataFrame") -> Table:
    """A caller's DataFrame, with its types kept and its data neither copied nor changed."""
    if frame.empty:
        raise InputError("The table has no rows of data.")
    names, notes = name_typed_columns(frame.columns)
    frame = frame.set_axis(names, axis="columns").reset_index(drop=True)
    return Table(frame, name, detected=FileSettings(decimal=settings.decimal), notes=tuple(notes))


def read_parquet(content: bytes, name: str, settings: FileSettings) -> Table:
    from pyarrow import parquet

    try:
        metadata = parquet.read_metadata(pa.BufferReader(content))
        groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
        capacity.check_shape(metadata.num_rows, metadata.num_columns)
        capacity.check_unpacked_size(sum(group.total_byte_size for group in groups))
        # Texts stay as dictionaries until their full size is known. Arrow cannot do that inside a list or a record.
        columns = [metadata.schema.column(index) for index in range(metadata.num_columns)]
        texts = [c.path for c in columns if c.physical_type == "BYTE_ARRAY" and c.path == c.name]
        cells = parquet.ParquetFile(pa.BufferReader(content), metadata=metadata, read_dictionary=texts).read()
        frame = with_far_dates_as_text(_expand_texts(cells)).to_pandas(ignore_metadata=True)
    except (pa.ArrowException, OSError, UnicodeError):
        raise InputError("The Parquet file is damaged or cut short. Ask for it again.") from None
    except InputError:
        raise
    except (OverflowError, ValueError) as error:
        raise InputError(
            f"The Parquet file holds a value that cannot be read ({error}). Leave out its column."
        ) from None
    return table_from_frame(frame, settings, name)


def with_far_dates_as_text(cells: pa.Table) -> pa.Table:
    """Python's calendar runs from year 1 to 9999, and databases write dates beyond it for "never"."""
    for position, column in enumerate(cells.columns):
        if pa.types.is_temporal(column.type) and not pa.types.is_duration(column.type):
            try:
                pc.min_max(column).as_py()
            except (OverflowError, ValueError):
                cells = cells.set_column(position, cells.column_names[position], column.cast(pa.large_string()))
    return cells


def _expand_texts(cells: pa.Table) -> pa.Table:
    size = 0
    for position, field in enumerate(cells.schema):
        if not pa.types.is_dictionary(field.type) or field.type.value_type not in (pa.string(), pa.large_string()):
            continue
        for chunk in cells.column(position).chunks:
            texts = chunk.dictionary
            if (pc.max(pc.utf8_length(texts)).as_py() or 0) > capacity.MAX_CELL_LENGTH:
                raise capacity.cell_too_long(f"a row of column {position + 1}")
            size += pc.sum(pc.binary_length(texts).take(chunk.indices)).as_py() or 0
        capacity.check_unpacked_size(size)
        cells = cells.set_column(position, field.name, cells.column(position).cast(pa.large_string()))
    return cells


def read_statistical(content: bytes, kind: Kind, name: str, settings: FileSettings) -> Table:
    program, reader = STATISTICAL[kind]
    command = [sys.executable, "-P", readstat_child.__file__, reader, settings.encoding or "", str(capacity.MAX_CELLS)]
    child = subprocess.run(command, input=content, capture_output=True, check=False)
    if child.returncode:
        cause = child.stdout.decode() if child.returncode == readstat_child.FAULT_IN_FILE else "it seems to be damaged"
        raise InputError(
            f"The {program} file cannot be read ({cause}). Ask for it again, or export it from {program} as CSV."
        )
    cells = pa.ipc.open_stream(child.stdout).read_all()
    capacity.check_shape(cells.num_rows, cells.num_columns)
    frame, described = cells.to_pandas(), json.loads(cells.schema.metadata[readstat_child.LABELS.encode()])
    labels = {} if settings.value_labels is False else {column: dict(pairs) for column, pairs in described.items()}
    used = [column for column in labels if column in frame and _mostly_labelled(frame[column], labels[column])]
    for column in used:
        texts = {code: labels[column].get(code) or cell_text(code) for code in frame[column].dropna().unique().tolist()}
        frame[column] = frame[column].map(texts).astype("str")
    table = table_from_frame(frame, settings, name)
    table.detected = table.detected.model_copy(update={"value_labels": bool(used)})
    table.notes += (f"Values that the {program} file declares missing are read as empty cells.",)
    if used:
        table.notes += (f"The file's value labels stand in place of the codes in {quote_some(used)}.",)
    if unused := [column for column in labels if column not in used]:
        table.notes += (f"Few values have labels in {quote_some(unused)}, so the numbers are kept.",)
    return table


def _mostly_labelled(codes: pd.Series, labels: Mapping[Any, str]) -> bool:
    """A scale with labels only at its ends, or an age with one for "refused", is still a column of numbers."""
    held = codes.dropna().unique().tolist()
    return 2 * sum(code in labels for code in held) > len(held)
