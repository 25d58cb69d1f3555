"""A further file joined beside the first by an identifier. It adds columns, and never rows."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fairdash.arrays import BoolArray, IntArray
from fairdash.data.capacity import check_shape
from fairdash.data.columns.cells import cell_texts
from fairdash.data.columns.dates import dates_in, holds_dates
from fairdash.data.columns.numbers import is_missing_mark
from fairdash.data.columns.values import quote_some, rows_holding
from fairdash.data.history import FileUsed
from fairdash.data.table import Source, Table
from fairdash.errors import InputError
from fairdash.formatting import plural
from fairdash.plan.preparation import Join, file_and_sheet

_ROWS_EXAMINED = 1_000
_MOST_MATCH = 0.9


def join_file(
    table: Table, join: Join, other: Table, marks: Sequence[Sequence[str]], date_order: str | None = None
) -> Table:
    """Every row of the table, once, with the further file's columns beside it."""
    ours = [_key_column(table, name) for name in join.on]
    theirs = [_key_column(other, name) for name in join.on_in_file or join.on]
    our_keys, their_keys, respelt = _shared_keys(
        [_comparable(table, our, other, their, date_order) for our, their in zip(ours, theirs, strict=True)],
        [rows_holding(table, name, listed) for name, listed in zip(ours, marks, strict=True)],
    )
    # The last place stands for the key -1, which matches nothing.
    first_row = np.full(max(our_keys.max(), their_keys.max()) + 2, -1)
    first_row[their_keys[::-1]] = np.arange(len(other))[::-1]
    first_row[-1] = -1
    source = first_row[our_keys]
    if (unmatched := source < 0).all():
        pairs = [
            (table.levels(our).labels, other.levels(their).labels) for our, their in zip(ours, theirs, strict=True)
        ]
        our_texts, their_texts = min(pairs, key=lambda pair: len(set(pair[0]) & set(pair[1])))
        raise InputError(
            f"No row of “{file_and_sheet(join)}” matches on {quote_some(join.on)}. The first file has "
            f"{quote_some(our_texts, most=2)}, and this one {quote_some(their_texts, most=2)}."
        )
    is_used = np.zeros(len(first_row), bool)
    is_used[our_keys[~unmatched]] = True
    repeats = np.flatnonzero(is_used[their_keys] & (first_row[their_keys] != np.arange(len(other))))
    names = _names_beside(table, other, [name for name in other.columns if name not in theirs])
    check_shape(len(table), len(table.columns) + len(names))
    added, disputed, taken = {}, {}, {}
    for own, name in names.items():
        rows, disputed[own] = _agreed_rows(other, own, their_keys, first_row, repeats)
        taken[own] = source if rows is first_row else rows[our_keys]
        added[name] = _take(other, own, taken[own])
    report = _report(join, unmatched, int((~is_used[their_keys]).sum()), len(np.unique(their_keys[repeats])))
    notes = [f"“{own}” from “{file_and_sheet(join)}” is called “{name}”." for own, name in names.items() if own != name]
    if respelt:
        notes.append(
            f"In joining “{file_and_sheet(join)}”, {plural(respelt, 'identifier')} matched only once letter case "
            "and leading zeros were ignored."
        )
    joined = table.followed_by(
        pd.concat([table.frame, pd.DataFrame(added, index=table.frame.index)], axis="columns"),
        steps={("join", join): report},
        notes=notes,
        warnings=_disputes(join, disputed),
        further=[(other, FileUsed(join.file, other.sha256, len(other), "joined"))],
        unmatched={join: unmatched},
    )
    joined.share_readings(table)
    for own, name in names.items():
        joined.read_afresh(name, [Source(other, own, taken[own])], other.settings_of(own))
    return joined


def _key_column(table: Table, name: str) -> str:
    found = table.column_like(name) or name
    try:
        table.require(found, "identifier to join on")
    except InputError as error:
        raise InputError(f"In “{table.name}”: {error}") from None
    return found


def _comparable(table: Table, ours: str, other: Table, theirs: str, order: str | None) -> tuple[pa.Array, pa.Array]:
    """The texts of a key in each file. Days that the two write in different ways are written in one."""
    texts = table.trimmed_texts(ours), other.trimmed_texts(theirs)
    if not all(holds_dates(_first_rows(*side), side[1]) for side in ((table, ours), (other, theirs))):
        return texts
    has_times = any(pc.any(pc.match_substring_regex(side, r"[1-9]\d?:\d\d|:[1-5]\d|:0[1-9]")).as_py() for side in texts)
    orders = {side.settings_of(name).date_order for side, name in ((table, ours), (other, theirs))}
    is_written_alike = len(orders) == 1 and pc.mean(pc.is_in(texts[0], texts[1])).as_py() > _MOST_MATCH
    if has_times or is_written_alike:
        return texts
    our_days, their_days = (dates_in(side, name, (), order).values for side, name in ((table, ours), (other, theirs)))
    return (
        pc.coalesce(pa.array(our_days).cast(pa.large_string()), texts[0]),
        pc.coalesce(pa.array(their_days).cast(pa.large_string()), texts[1]),
    )


def _first_rows(table: Table, name: str) -> Table:
    """Enough to tell dates from identifiers, which are slow to sort into distinct texts."""
    return Table(table.frame[[name]].head(_ROWS_EXAMINED), table.name)


def _shared_keys(
    texts: Sequence[tuple[pa.Array, pa.Array]], no_value: Sequence[BoolArray]
) -> tuple[IntArray, IntArray, int]:
    """A code for each row of each table, equal where they match and -1 where a row can match nothing."""
    our_rows, their_rows = map(len, texts[0])
    keys, respelt = np.zeros(our_rows + their_rows, np.int64), 0
    for position, (pair, lacking) in enumerate(zip(texts, no_value, strict=True)):
        codes, loosely = _shared_codes(*pair)
        codes[:our_rows][lacking] = -1
        respelt += loosely
        absent = (keys < 0) | (codes < 0)
        keys = codes if position == 0 else pd.factorize(keys * (their_rows + 1) + codes)[0]
        keys[absent] = -1
    return keys[:our_rows], keys[our_rows:], respelt


def _shared_codes(ours: pa.Array, theirs: pa.Array) -> tuple[IntArray, int]:
    """The codes of our rows and then of theirs, and how many identifiers matched only in another spelling."""
    encoded = pc.dictionary_encode(pa.chunked_array([theirs, ours]))
    texts = encoded.chunk(1).dictionary
    their_codes, our_codes = (chunk.indices.to_numpy() for chunk in encoded.chunks)
    in_theirs = np.arange(len(texts)) <= their_codes.max()
    in_ours = np.bincount(our_codes, minlength=len(texts)) > 0
    code_of = np.where(in_theirs, np.arange(len(texts)), -1)
    # A spreadsheet drops leading zeros, so what is left over on both sides is compared without them.
    only_theirs, only_ours = np.flatnonzero(~in_ours), np.flatnonzero(~in_theirs)
    their_forms, our_forms = (_unique_plain_forms(texts, side) for side in (only_theirs, only_ours))
    paired = our_forms.index.intersection(their_forms.index)
    code_of[our_forms.loc[paired]] = their_forms.loc[paired]
    code_of[is_missing_mark(texts)] = -1
    return code_of[np.concatenate([our_codes, their_codes])], len(paired)


def _unique_plain_forms(texts: pa.Array, codes: IntArray) -> pd.Series:
    """These codes, indexed by their text without letter case or leading zeros. Those that then clash are left out."""
    forms = pc.replace_substring_regex(pc.utf8_lower(texts.take(codes)), r"^0*(\d+)(?:\.0+)?$", r"\1")
    by_form = pd.Series(codes, index=pd.array(forms, dtype="str"))
    return by_form[~by_form.index.duplicated(keep=False)]


def _names_beside(table: Table, other: Table, columns: Sequence[str]) -> dict[str, str]:
    """A column whose name the first file already uses is told apart by its own file's name."""
    names, taken = {}, set(table.columns)
    for own in columns:
        name = own
        while name in taken:
            name = f"{name} ({other.name})"
        names[own] = name
        taken.add(name)
    return names


def _agreed_rows(
    other: Table, name: str, keys: IntArray, first_row: IntArray, repeats: IntArray
) -> tuple[IntArray, int]:
    """For each key, a row that holds its value, or -1 where its rows disagree; and how many keys' rows do."""
    if not len(repeats):
        return first_row, 0
    codes, texts = other.distinct_texts(name)
    is_filled = pc.not_equal(texts, "").to_numpy(zero_copy_only=False)[codes]
    filled, rows = repeats[is_filled[repeats]], first_row.copy()
    lacking = filled[~is_filled[rows[keys[filled]]]]
    rows[keys[lacking]] = lacking
    disputed = np.unique(keys[filled[codes[filled] != codes[rows[keys[filled]]]]])
    rows[disputed] = -1
    return rows, len(disputed)


def _take(other: Table, name: str, rows: IntArray) -> pd.api.extensions.ExtensionArray:
    cells = other.frame[name]
    if cells.dtype.kind == "f":
        return cells.array.take(rows, allow_fill=True)
    texts = pa.concat_arrays([cell_texts(other.texts(name)), pa.array([""], pa.large_string())])
    return pd.array(texts.take(np.where(rows < 0, len(other), rows)), dtype="str")


def _report(join: Join, unmatched: BoolArray, unused: int, repeated: int) -> str:
    lacking = int(unmatched.sum())
    report = f"“{file_and_sheet(join)}” is joined on {quote_some(join.on)}: {len(unmatched) - lacking:,} of "
    report += f"{plural(len(unmatched), 'row')} found a match"
    report += f", and the other {lacking:,} stay in the audit with its columns empty." if lacking else "."
    if unused:
        report += f" {plural(unused, 'row')} in it matched nobody."
    if repeated:
        report += f" It repeats {plural(repeated, 'identifier')}, which adds no rows."
    return report


def _disputes(join: Join, disputed: dict[str, int]) -> list[str]:
    listed = [f"“{name}” for {plural(keys, 'identifier')}" for name, keys in disputed.items() if keys]
    if not listed:
        return []
    more = f" and {len(listed) - 4:,} more" if len(listed) > 4 else ""
    return [
        f"“{file_and_sheet(join)}” has rows that share an identifier but disagree: on {', '.join(listed[:4])}{more}. "
        "Those cells are left empty. If a second column tells the rows apart, join on both."
    ]
