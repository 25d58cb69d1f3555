"""CSV downloads that a spreadsheet opens without running any cell as a formula."""

from collections.abc import Sequence

import pandas as pd

from fairdash.views.blocks import Cell, Column, Estimate, Grid

_FORMULA_START = r"[\t\r]|\s*[=+\-@]"
_SIGN_OR_NUMBER = r"\s*[+-](?:\d*[.,]?\d[\d.,]*(?:[eE][+-]?\d+)?%?)?\s*"


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """The frame without its index, in UTF-8 with the mark that Excel needs.

    Text that a spreadsheet would run gains a leading apostrophe. Numbers, even as text, are left alone.

    >>> csv_bytes(pd.DataFrame({"group": ["=1+1", "-5"], "gap": [-0.5, None]})).decode("utf-8-sig").split()
    ['group,gap', "'=1+1,-0.5", '-5,']
    """
    safe = pd.DataFrame({position: _escaped(frame.iloc[:, position]) for position in range(frame.shape[1])})
    header = _escaped(pd.Series([str(name) for name in frame.columns], dtype="str")).tolist()
    return safe.to_csv(index=False, header=header, lineterminator="\r\n").encode("utf-8-sig")


def stating(frame: pd.DataFrame, scope: str, cautions: Sequence[str] = ()) -> pd.DataFrame:
    """The frame with its scope and any cautions on every row, so that they outlast sorting and copying."""
    stated = frame.copy(deep=False)
    for heading, text in (("Scope", scope), ("Caution about the data", " ".join(cautions))):
        if text:
            stated.insert(stated.shape[1], heading, text, allow_duplicates=True)
    return stated


def _escaped(cells: pd.Series) -> pd.Series:
    if pd.api.types.is_numeric_dtype(cells):
        return cells
    text = cells.astype("str")
    is_formula = text.str.match(f"(?:{_FORMULA_START})") & ~text.str.fullmatch(_SIGN_OR_NUMBER)
    return text.mask(is_formula, "'" + text)


def grid_frame(grid: Grid) -> pd.DataFrame:
    """A table's unrounded values, with intervals and notes in columns of their own. Shares stay fractions."""
    columns = [
        pd.Series(values, name=name, dtype=object)
        for position, column in enumerate(grid.columns)
        for name, values in _split_column(column, [row[position] for row in grid.rows])
    ]
    return pd.concat(columns, axis=1)


def _split_column(column: Column, cells: list[Cell]) -> list[tuple[str, list[object]]]:
    split: list[tuple[str, list[object]]] = [
        (column.label, [cell.value if isinstance(cell, Estimate) else cell for cell in cells])
    ]
    for part in ("low", "high", "note"):
        values = [getattr(cell, part) if isinstance(cell, Estimate) else None for cell in cells]
        if any(value not in (None, "") for value in values):
            split.append((f"{column.label} ({part})", values))
    return split
