"""A table with some columns for each group, as one with a row for each."""

from __future__ import annotations

import numpy as np
import pandas as pd
import pyarrow as pa

from fairdash.data.capacity import check_shape
from fairdash.data.columns.values import quote_some
from fairdash.data.table import Source, Table
from fairdash.errors import InputError
from fairdash.formatting import plural
from fairdash.plan.tables import SOURCE_ROW, Unpivot


def unpivot_table(wide: Table, unpivot: Unpivot) -> Table:
    """All of one group's rows come before the next's, so that no text is copied."""
    own = {name: wide.column_like(name) or name for name in unpivot.sources}
    for name in own.values():
        wide.require(name, "column to unpivot")
    kept = [name for name in wide.columns if name not in own.values()]
    if taken := [name for name in unpivot.made if name in kept]:
        raise InputError(f"The file already has a column “{taken[0]}”, so unpivoting cannot make one of that name.")
    groups = len(unpivot.groups)
    check_shape(len(wide) * groups, len(kept) + len(unpivot.made))
    parts = {name: [own[columns[name]] for columns in unpivot.groups.values()] for name in unpivot.measures}
    parts |= {name: [name] * groups for name in kept}
    rows = np.tile(np.arange(len(wide)), groups)
    labels = pd.Index(list(unpivot.groups), dtype="str")
    cells = {unpivot.into: pd.Series(pd.Categorical.from_codes(np.repeat(np.arange(groups), len(wide)), labels))}
    cells |= {name: _end_to_end(wide, sources) for name, sources in parts.items()}
    cells[SOURCE_ROW] = pd.Series(pd.array(pa.array(rows + 1).cast(pa.large_string()), dtype="str"))
    step = (
        f"Each of the {plural(len(wide), 'row')} becomes one for each “{unpivot.into}” "
        f"({quote_some(unpivot.groups)}), with its own {quote_some(unpivot.measures)}."
    )
    long = wide.followed_by(pd.DataFrame(cells, copy=False), steps={("unpivot",): step}, rows=rows)
    for name, sources in parts.items():
        settings = wide.settings_of(name) if name in kept else None
        long.read_afresh(name, [Source(wide, source) for source in sources], settings)
    return long


def _end_to_end(wide: Table, names: list[str]) -> pd.Series:
    is_one_type = len({wide.frame[name].dtype for name in names}) == 1
    return pd.concat([wide.frame[name] if is_one_type else wide.texts(name) for name in names], ignore_index=True)
