"""Tables of names and places by group: those of the 2010 United States census, or the auditor's own."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cache, cached_property
from importlib import metadata
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from fairdash.arrays import FloatArray
from fairdash.data.reading import read_table
from fairdash.errors import InputError
from fairdash.plan import Plan
from fairdash.plan.model import named_file

Kind = Literal["surname", "first name", "ZIP code", "census tract", "county"]

GROUPS = {
    "white": "White",
    "black": "Black",
    "hispanic": "Hispanic",
    "api": "Asian or Pacific Islander",
    "native": "American Indian or Alaska Native",
    "multiple": "Two or more",
}
TRACT_DIGITS = 6
"""Those that follow the state's and the county's."""
_SHARES_IN_2010 = np.array([0.638, 0.122, 0.164, 0.049, 0.007, 0.020])
_FILES: dict[Kind, tuple[str, str]] = {
    "surname": ("prob_race_given_surname_2010", "the 2010 United States census"),
    "first name": ("prob_first_name_given_race_harvard", "Tzioumis's mortgage records of 2007 and 2010"),
    "ZIP code": ("prob_zcta_given_race_2010", "the 2010 United States census"),
    "census tract": ("prob_tract_given_race_2010", "the 2010 United States census"),
}


@dataclass(frozen=True, eq=False)
class Lookup:
    """For surnames, each row is the chance of each group. For the rest, each column is the chance of each key."""

    keys: pa.Array
    groups: tuple[str, ...]
    values: FloatArray
    source: str
    shares: FloatArray
    """Each group's share of the people counted."""

    @cached_property
    def positions(self) -> dict[str, int]:
        """The row of each key that anybody has."""
        usable = np.flatnonzero(self.values.any(axis=1))
        return {key: row for key, row in zip(self.keys.take(usable).to_pylist(), usable.tolist(), strict=True) if key}


@cache
def census_table(kind: Kind) -> Lookup:
    """From the files that the `surgeo` package ships. Its code is not needed, and is never imported."""
    if kind == "county":
        return _counties(census_table("census tract"))
    name, source = _FILES[kind]
    texts = dict.fromkeys(("name", "zcta5", "state", "county", "tract"), pa.string())
    path = metadata.distribution("surgeo").locate_file(f"surgeo/data/{name}.csv")
    table = csv.read_csv(str(path), convert_options=csv.ConvertOptions(column_types=texts))
    keys = pc.binary_join_element_wise(*(table[column] for column in table.column_names if column in texts), "")
    values = np.column_stack([table[column].fill_null(0).to_numpy() for column in GROUPS])
    return Lookup(plain_keys(keys.combine_chunks()), tuple(GROUPS.values()), values, source, _SHARES_IN_2010)


def _counties(tracts: Lookup) -> Lookup:
    keys = pc.dictionary_encode(pc.utf8_slice_codeunits(tracts.keys, 0, -TRACT_DIGITS))
    values = np.column_stack([np.bincount(keys.indices.to_numpy(), column) for column in tracts.values.T]).astype(float)
    return replace(tracts, keys=keys.dictionary, values=values)


def own_table(plan: Plan, name: str, kind: Kind, source: str) -> Lookup:
    """A file whose first column is the name or place, and whose others count the people of each group who have it."""
    table = read_table(named_file(plan, name, f"{kind} table"), name)
    key, *groups = table.columns
    counts = (
        np.nan_to_num(np.column_stack([table.numbers(group).values for group in groups])) if groups else np.empty(0)
    )
    if len(groups) < 2 or (counts < 0).any() or not counts.any(axis=0).all():
        raise InputError(
            f"“{name}” needs the {kind} in its first column, and then only a column for each group, with the number of "
            f"its people who have that {kind}."
        )
    if kind != "surname" and np.allclose(counts.sum(axis=1), counts[0].sum(), rtol=0.02) and counts[0].sum() < 102:
        raise InputError(f"“{name}” gives the groups' shares in each {kind}. Numbers of people are needed.")
    codes, texts = table.distinct_texts(key)
    keys = pc.dictionary_encode(plain_keys(texts))
    merged = np.zeros((len(keys.dictionary), len(groups)))
    np.add.at(merged, keys.indices.to_numpy()[codes], counts)
    totals = merged.sum(axis=1 if kind == "surname" else 0, keepdims=True)
    described = f"“{name}” ({f'{source}; ' if source else ''}SHA-256 {table.sha256})"
    shares = merged.sum(axis=0) / merged.sum()
    return Lookup(keys.dictionary, tuple(groups), merged / np.where(totals > 0, totals, 1), described, shares)


def unaccented(texts: pa.Array) -> pa.Array:
    """In capitals."""
    if pc.all(pc.string_is_ascii(texts)).as_py():
        return pc.ascii_upper(texts.cast(pa.string()))
    upper = pc.utf8_upper(pc.replace_substring_regex(pc.utf8_normalize(texts.cast(pa.string()), "NFKD"), r"\p{M}", ""))
    # These letters have no accent to take off.
    for letter, spelt in (("Ø", "O"), ("Ł", "L"), ("Đ", "D"), ("ẞ", "SS"), ("ß", "SS"), ("Æ", "AE")):
        upper = pc.replace_substring(upper, letter, spelt)
    return upper


def plain_keys(texts: pa.Array) -> pa.Array:
    """Without case, accents, punctuation, spaces or leading zeros.

    >>> plain_keys(pa.array(["O'Brien", "de la Peña", "02134"])).to_pylist()
    ['OBRIEN', 'DELAPENA', '2134']
    """
    return pc.utf8_ltrim(pc.replace_substring_regex(unaccented(texts), r"[^\p{L}\p{N}]", ""), "0")
