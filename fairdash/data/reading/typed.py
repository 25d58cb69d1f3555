"""Tables whose columns have types: a caller's DataFrame, and Parquet files."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fairdash.data import capacity
from fairdash.data.reading.layout import name_typed_columns
from fairdash.data.table import Table
from fairdash.errors import InputError
from fairdash.plan import FileSettings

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
        frame = _as_frame(_with_far_dates_as_text(_expand_texts(cells)))
    except (pa.ArrowException, OSError, UnicodeError):
        raise InputError("The Parquet file is damaged or cut short. Ask for it again.") from None
    except InputError:
        raise
    except (OverflowError, ValueError) as error:
        raise InputError(
            f"The Parquet file holds a value that cannot be read ({error}). Leave out its column."
        ) from None
    return table_from_frame(frame, settings, name)


def _as_frame(cells: pa.Table) -> pd.DataFrame:
    """Whole numbers stay whole beside a null. As floats, long identifiers would lose their last digits."""
    frame = cells.to_pandas(ignore_metadata=True)
    for position, column in enumerate(cells.columns):
        if pa.types.is_integer(column.type) and column.null_count:
            whole = pd.UInt64Dtype() if pa.types.is_uint64(column.type) else pd.Int64Dtype()
            frame.isetitem(position, whole.__from_arrow__(column))
    return frame


def _with_far_dates_as_text(cells: pa.Table) -> pa.Table:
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
