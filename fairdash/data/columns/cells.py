"""Typed values as the text that a CSV file of them would hold."""

import datetime
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

_PADDING = "\0 \t\r\n\v\f\x1a\u00a0\u2002\u2003\u2007\u2009\u202f\u3000\u200b\u200e\u200f\u2060\ufeff"
_LARGEST_EXACT_WHOLE = 2**53


def trim(text: str) -> str:
    """Without the spaces around it, visible or not."""
    return text.strip(_PADDING)


def trimmed(texts: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    return pc.utf8_trim(texts, _PADDING)


def is_typed_number(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf"


def cell_text(value: Any) -> str:
    """One value that is not missing.

    >>> cell_text(1.0), cell_text(0.25), cell_text(datetime.datetime(2024, 3, 1))
    ('1', '0.25', '2024-03-01')
    """
    if isinstance(value, float) and value.is_integer() and abs(value) < _LARGEST_EXACT_WHOLE:
        return str(int(value))
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value)


def cell_texts(values: pd.Series) -> pa.Array:
    """Values none of which is missing."""
    if values.dtype.kind == "f":
        # Adding zero turns -0.0 into 0.0.
        numbers = pa.array(values.to_numpy() + 0)
        whole = pc.and_(pc.equal(pc.floor(numbers), numbers), pc.less(pc.abs(numbers), float(_LARGEST_EXACT_WHOLE)))
        whole_texts = pc.if_else(whole, numbers, None).cast(pa.int64()).cast(pa.large_string())
        return pc.coalesce(whole_texts, numbers.cast(pa.large_string()))
    if is_typed_number(values) or isinstance(values.dtype, pd.StringDtype):
        return pa.table({"values": values})["values"].cast(pa.large_string()).combine_chunks()
    return pa.array([cell_text(value) for value in values], pa.large_string())
