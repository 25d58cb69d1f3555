"""Car loans with names and ZIP codes but no race, and a mark-up that depends on it."""

from __future__ import annotations

import numpy as np
import pandas as pd
import pyarrow as pa

from fairdash.data.estimated.census import census_table, plain_keys
from fairdash.data.samples.sample import Sample
from fairdash.plan import Plan

PLANTED_MARK_UPS = {"Black": 0.30, "Hispanic": 0.20}
"""Points of interest."""
_SURNAMES = (
    "Smith Johnson Williams Brown Jones Miller Davis Wilson Anderson Taylor Thomas Moore Jackson Martin Lee Thompson "
    "White Harris Clark Lewis Robinson Walker Young Allen King Wright Scott Hill Green Adams Nelson Baker Campbell "
    "Mitchell Carter Roberts Murphy Olson Meyer Schmidt Sullivan O'Brien Washington Jefferson Banks Larson Snyder "
    "García Rodriguez Martínez Hernandez López Gonzalez Pérez Rivera Torres Nguyen Kim Patel Chen Begay"
)


def borrowers(size: int, random: np.random.Generator) -> pd.DataFrame:
    """A surname, a group as likely as the census makes it for that surname, and a ZIP code likewise for the group."""
    surnames, places = census_table("surname"), census_table("ZIP code")
    names = np.array(_SURNAMES.split())
    listed = pd.Index(surnames.keys.to_pylist()).get_indexer(plain_keys(pa.array(names)).to_pylist())
    drawn = random.integers(len(names), size=size)
    chances = surnames.values[listed[drawn]].cumsum(axis=1)
    groups = (random.random((size, 1)) * chances[:, -1:] > chances).sum(axis=1)
    homes = np.zeros(size, dtype=int)
    for group, shares in enumerate(places.values.T):
        homes[groups == group] = random.choice(len(shares), np.count_nonzero(groups == group), p=shares / shares.sum())
    codes = pd.Series(places.keys.take(homes).to_pylist()).str.zfill(5)
    return pd.DataFrame({"surname": names[drawn], "zip": codes, "group": np.array(surnames.groups)[groups]})


def car_loans() -> pd.DataFrame:
    size, random = 8000, np.random.default_rng(16)
    people = borrowers(size, random)
    planted = people.pop("group").map(PLANTED_MARK_UPS).fillna(0)
    people.insert(0, "loan_id", [f"V{number:05}" for number in range(1, size + 1)])
    people["credit_score"] = np.clip(random.normal(700, 55, size), 500, 850).astype(int)
    people["term_months"] = random.choice([48, 60, 72], size, p=[0.2, 0.45, 0.35])
    usual = random.gamma(3, 0.3, size) + 0.001 * (850 - people["credit_score"]) + 0.004 * (people["term_months"] - 48)
    people["mark_up"] = (usual + planted).round(2)
    return people


SAMPLE = Sample(
    "car-loans",
    "Car loans",
    "8,000 loans with a dealer's mark-up. Race was never recorded, so it is estimated from surnames and ZIP codes.",
    car_loans,
    Plan(
        protected=["race"],
        positive_is="adverse",
        controls=["credit_score", "term_months"],
        identifier="loan_id",
        score={"column": "mark_up", "unit": "points of interest"},
        attributes={"race": {"estimate": {"surname": "surname", "zip": "zip"}}},
        wording={"subject": "prices"},
    ),
)
